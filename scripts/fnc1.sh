#!/usr/bin/env bash
# FNC-1. First the experiment of Yoon et al. (2019), unrelated against the rest: each model alone, our graph model
# too, and XGB with each network. Then all four stances, with the stance model behind XGB, which downloads a transformer.
# It writes OUT/report and OUT/submission.csv. Run again, it skips the training that is done.
# usage: scripts/fnc1.sh FOLDER|DATASET [CONFIG.toml] [MINUTES] [--seeds N] [--out OUT]
#   FOLDER holds the challenge's four CSV files. MINUTES is for each model (5); OUT is runs/fnc1.
#   --seeds N trains each model under N seeds. The ensembles and the stance model have only the first.
#   --set, --seed, --device and --threads go to incong. INCONG names a prebuilt binary.
source "$(dirname "$0")/common.sh"

minutes=5 seeds=1 out=runs/fnc1 runs=()
read_arguments "$@"
find_incong
find_dataset
for model in svm xgb cde rde ahde hre graph; do
  train $model
done
for model in cde rde ahde hre graph; do
  runs+=("$out/xgb+$model")
  # Always refit the ensemble: it is quick, and a member may have been retrained.
  "$incong" ensemble "$out/xgb" "$out/$model" --data "$dataset" --out "$out/xgb+$model" --overwrite \
    "${hardware[@]}" "${threads[@]}" >&2
done
# Ctrl-C ends the script, and not just the run.
trap 'exit 130' INT
if train_run stance "$out/stance" --related "$out/xgb" "${seed[@]}"; then
  report --submission "$out/submission.csv"
else
  # No run is made if the entailment model cannot be downloaded, or if the dataset holds no stances.
  [[ ! -e $out/stance ]] || exit 1
  echo "fnc1.sh: warning: the stance model is left out, for the reason above" >&2
  report
fi
