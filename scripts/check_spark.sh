#!/usr/bin/env bash
# Runs scripts/spark_score.py on a local cluster of two executor processes, and compares it with a plain run.
# It installs pyspark, and needs Java 17 or later. INCONG names a prebuilt binary.
source "$(dirname "$0")/common.sh"
find_incong
tools=${CARGO_TARGET_DIR:-$root/target}/spark
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check pyspark==4.0.1 pyarrow
PATH=$(realpath "$tools/bin"):$PATH SPARK_LOCAL_IP=127.0.0.1 python "$root/scripts/check_spark.py" "$(realpath "$incong")"
