#!/usr/bin/env bash
# Table 2 of Yoon et al. (2019): trains the six models and a fine-tuned transformer without and with IP, and our graph
# model, and writes OUT/report. Run again, it skips the rows that are done and resumes an interrupted one.
# usage: scripts/table2.sh CORPUS...|DATASET [CONFIG.toml] [MINUTES] [--seeds N] [--transformer ID|DIR] [--out OUT]
#   MINUTES is for each run (5); OUT is runs/table2. They can also be given as --config and --minutes.
#   --seeds N trains each row under N seeds, on one dataset, and reports their mean and standard deviation.
#   --transformer replaces the default encoder. If the default cannot be downloaded, its two rows are left out.
#   --labelled, --set, --seed, --device and --threads go to incong. INCONG names a prebuilt binary.
source "$(dirname "$0")/common.sh"

minutes=5 seeds=1 encoder= out=runs/table2 runs=()
read_arguments "$@"
find_incong
find_dataset
for row in {svm,xgb,cde,rde,ahde,hre}{,-ip} graph; do
  train $row
done
# Ctrl-C ends the script, and not just the row.
trap 'exit 130' INT
for row in transformer{,-ip}; do
  if ! train $row ${encoder:+--transformer "$encoder"}; then
    # No run is made if the encoder cannot be downloaded, or if the dataset holds token ids.
    [[ -z $encoder && ! -e $out/$row ]] || exit 1
    echo "table2.sh: warning: the table has no $row row, for the reason above" >&2
  fi
done
report
