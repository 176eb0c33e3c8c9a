#!/usr/bin/env bash
# Measures incong against a PyTorch baseline, side by side. docs/benchmarks.md gives the method.
# usage: scripts/bench.sh BASELINE.py CORPUS.jsonl[.zst] [--rounds N] [--threads N]
# INCONG names a prebuilt binary, and PYTHON an interpreter that has torch.
source "$(dirname "$0")/common.sh"
python=${PYTHON:-python3}

if [ $# -ge 2 ] && ! "$python" -c 'import torch' 2>/dev/null; then
  # Python loads all of the wheel's libraries, GPU or no GPU.
  "$root/scripts/setup.sh" --cuda
  PYTHONPATH=$(dirname "$(readlink "$root/.libtorch")")
  export PYTHONPATH
fi
incong=incong
[ $# -lt 2 ] || find_incong
exec "$python" "$root/scripts/bench.py" --incong "$incong" "$@"
