#!/usr/bin/env bash
# Builds incong and shows the built-in detector at work. Then takes the sample through build-dataset, train, eval and
# score.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
cargo build --release --locked
built=${CARGO_TARGET_DIR:-target}
out=$built/demo

incong() {
  printf '\n$ incong %s\n' "$*"
  "$built/release/incong" "$@"
}
incong score data/unseen.jsonl --top 3 --format table

incong build-dataset data/sample.jsonl --out "$out/dataset" --overwrite
incong train --model ahde --ip --data "$out/dataset" --out "$out/run" --overwrite
incong eval "$out/run"
incong score data/unseen.jsonl --run "$out/run"
printf '\nThat run learned from 36 model-written articles: its figures only show the workflow.\n'
printf 'The program is %s/release/incong.\n' "$built"
