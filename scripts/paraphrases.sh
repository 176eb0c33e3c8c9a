#!/usr/bin/env bash
# From a treebank and clusters of headlines to a table of paraphrases. Run again, it skips the parser.
# usage: scripts/paraphrases.sh TREEBANK.conllu CLUSTERS... [--out OUT]
#   It writes the parser, each stage's result, figure.svg, classes.jsonl and table.md into OUT (runs/paraphrases).
#   --seed, --device and --threads go to incong, and --minutes bounds the parser (60). INCONG names a prebuilt binary.
source "$(dirname "$0")/common.sh"

minutes=60 out=runs/paraphrases
read_arguments "$@"
settings+=("${seed[@]}")
[ ${#inputs[@]} -ge 2 ] || wrong_usage "name a treebank and the clusters"
find_incong
stage() {
  "$incong" paraphrase "$@" "${threads[@]}"
}
mkdir -p "$out"
stage clean "${inputs[@]:1}" --out "$out/clean.conllu"
if [ -e "$out/parser/parser.json" ]; then
  echo "$(basename "$0"): using the parser that is in $out/parser" >&2
else
  stage train-parser "${inputs[0]}" --out "$out/parser" --max-minutes "$minutes" "${settings[@]}" "${hardware[@]}" >&2
fi
stage parse --parser "$out/parser" "$out/clean.conllu" --out "$out/parsed.conllu" "${hardware[@]}"
stage align "$out/parsed.conllu" --out "$out/aligned.conllu" --figure "$out/figure.svg" "${settings[@]}" "${hardware[@]}"
stage mine "$out/aligned.conllu" --out "$out/classes.jsonl" --table-out "$out/table.md" "${hardware[@]}"
