#!/usr/bin/env bash
# Installs the last commit both ways, with cargo and as a wheel, and takes each through all four commands, outside the
# checkout and with no environment variables. The wheel's torch needs 5 GB in TMPDIR.
# usage: scripts/check_install.sh [cargo] [wheel]
source "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$root/scripts/setup.sh"
cd "$work"

install_cargo() {
  cargo install --git "file://$root" --locked --config "${XDG_CACHE_HOME:-$HOME/.cache}/incong/cargo.toml" --root cargo
}

install_wheel() {
  git clone --quiet "$root" clone
  clone/scripts/setup.sh
  python3 -m venv wheel
  wheel/bin/pip wheel --no-deps ./clone --wheel-dir built
  rm -rf clone
  wheel/bin/pip install --quiet --no-compile built/incong-*.whl
  env -i /usr/bin/ldd wheel/bin/incong | grep "libtorch_cpu.so => $work/wheel/"
}

[ $# -gt 0 ] || set -- cargo wheel
for way; do
  [[ $way =~ ^(cargo|wheel)$ ]] || wrong_usage "unknown way $way"
  "install_$way"
  mkdir "use-$way"
  cp "$root"/data/*.jsonl "use-$way"
  for command in "build-dataset sample.jsonl" "train --model graph --set train.steps=20" "eval runs/graph" \
    "score unseen.jsonl --run runs/graph" "score unseen.jsonl --top 1"; do
    env -i -C "use-$way" "$work/$way/bin/incong" $command
  done
  echo "check_install: $way works"
done
