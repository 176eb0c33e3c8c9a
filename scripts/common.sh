# What the experiment scripts share. Sourced, not run.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Prints the calling script's opening comment.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

wrong_usage() {
  echo "$(basename "$0"): $1" >&2
  usage >&2
  exit 2
}

# Sets `incong` to the program that INCONG names, or else builds it.
find_incong() {
  incong=${INCONG:-${CARGO_TARGET_DIR:-$root/target}/release/incong}
  [ -n "${INCONG:-}" ] || (cd "$root" && scripts/setup.sh && cargo build --release --locked)
}

# Sets `inputs`, the options for incong, `minutes`, `out` and, if the script has them, `seeds` and `encoder`. All but
# the first two come with their defaults.
read_arguments() {
  inputs=() labelled=() settings=() seed=() hardware=() threads=()
  while [ $# -gt 0 ]; do
    case $1 in
      -h | --help) usage; exit ;;
      --labelled) labelled=("$1") ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
      --*) [ $# -ge 2 ] || wrong_usage "$1 needs a value" ;;&
      --config | --set) settings+=("$1" "$2"); shift ;;
      --seed) seed=("$1" "$2"); shift ;;
      --seeds) [ -n "${seeds:-}" ] || wrong_usage "unknown option $1"; seeds=$2; shift ;;
      --transformer) [ -n "${encoder+has}" ] || wrong_usage "unknown option $1"; encoder=$2; shift ;;
      --device) hardware=("$1" "$2"); shift ;;
      --threads) threads=("$1" "$2"); shift ;;
      --minutes | --max-minutes) minutes=$2; shift ;;
      --out) out=$2; shift ;;
      --*) wrong_usage "unknown option $1" ;;
      *.toml) settings+=(--config "$1") ;;
      *) if [[ $1 =~ ^[0-9]*\.?[0-9]+$ && ! -e $1 ]]; then minutes=$1; else inputs+=("$1"); fi ;;
    esac
    shift
  done
  [ ${#inputs[@]} -gt 0 ] || wrong_usage "name the data"
  [[ $minutes =~ ^[0-9]*\.?[0-9]+$ && $minutes =~ [1-9] ]] || wrong_usage "the minutes must be a number above 0"
  [[ ${seeds-1} =~ ^[1-9][0-9]{0,2}$ ]] || wrong_usage "--seeds must be a whole number from 1 to 999"
}

# Sets `dataset` to the input if it is one, and else builds it in `out`, unless that has been done.
find_dataset() {
  dataset=${inputs[0]}
  if [ ${#inputs[@]} -eq 1 ] && [ -e "$dataset/dataset.json" ]; then return; fi
  dataset=$out/dataset
  local sources
  sources=$(realpath -m -- "${inputs[@]}")
  if [ ! -e "$dataset/dataset.json" ]; then
    "$incong" build-dataset "${inputs[@]}" --out "$dataset" "${labelled[@]}" "${settings[@]}" "${seed[@]}" \
      "${threads[@]}" >&2
    echo "$sources" > "$out/sources.txt"
  elif [ "$sources" != "$(cat "$out/sources.txt" 2>/dev/null || echo "$sources")" ]; then
    echo "$(basename "$0"): $out was made from $(paste -sd ' ' "$out/sources.txt"): name another --out" >&2
    exit 1
  fi
}

# usage: train_run MODEL|MODEL-ip FOLDER [OPTION...]
# It adds the folder to `runs`. --resume skips a finished run, and refuses other settings.
train_run() {
  local ip=()
  [[ $1 != *-ip ]] || ip=(--ip)
  "$incong" train --model "${1%-ip}" "${ip[@]}" --data "$dataset" --out "$2" --max-minutes "$minutes" --resume \
    "${settings[@]}" "${@:3}" "${hardware[@]}" "${threads[@]}" >&2 && runs+=("$2")
}

# Trains MODEL or MODEL-ip under that name, and with --seeds again under each following seed N, as MODEL-seedN.
# Further arguments go to incong.
train() {
  local first more
  train_run "$1" "$out/$1" "${seed[@]}" "${@:2}" || return
  first=$(sed -n 's/^seed = //p' "$out/$1/config.toml")
  for ((more = first + 1; more < first + ${seeds:-1}; more++)); do
    train_run "$1" "$out/$1-seed$more" --seed $more "${@:2}" || exit
  done
}

# Its options go to eval.
report() {
  "$incong" eval "${runs[@]}" --data "$dataset" --report "$out/report" "$@" "${hardware[@]}" "${threads[@]}"
}
