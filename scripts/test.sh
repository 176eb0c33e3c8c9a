#!/usr/bin/env bash
# Gets libtorch and runs every test. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
cargo test --locked "$@"
