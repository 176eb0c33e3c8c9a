#!/usr/bin/env bash
# Checks that the crate and its tests compile for aarch64, where the kernels are the portable ones. It links nothing.
# It needs Debian's g++-aarch64-linux-gnu, for the C that some dependencies build.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
rustup target add aarch64-unknown-linux-gnu
CFLAGS=-O0 cargo clippy --locked --all-targets --target aarch64-unknown-linux-gnu -- -D warnings
