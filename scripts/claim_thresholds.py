"""Fits the claim checker's thresholds on published articles, and prints them as builtin/claims.toml has them.

usage: python3 scripts/claim_thresholds.py SCORES.jsonl TABLE

SCORES is what `incong score --claims` wrote for published articles, and TABLE the table of builtin/claims.toml that it
used: english, multilingual or untuned. The joint thresholds are taken from the English run.
"""

import argparse
import json
import math
import sys
from pathlib import Path

import tomllib

DEFAULTS = Path(__file__).parent.parent / "builtin/claims.toml"
# The claim_score that 5% and 1% of published articles should reach.
SCORES = (0.5, 0.85)
RATES = (0.05, 0.01)


def logit(chance: float) -> float:
    return math.log(max(chance, 1e-15) / max(1 - chance, 1e-15))


def reached_by(values: list[float], rate: float) -> float:
    """A value that no more than this share of `values` reach."""
    ranked = sorted(values, reverse=True)
    at = int(rate * len(ranked))
    return (ranked[at - 1] + ranked[at]) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path)
    parser.add_argument("table", choices=["english", "multilingual", "untuned"])
    args = parser.parse_args()
    table = tomllib.loads(DEFAULTS.read_text())[args.table]
    old = table.get("settings", table)
    rows = [json.loads(line) for line in args.scores.read_text(encoding="utf-8").splitlines()]

    low, high = (logit(score) for score in SCORES)
    slope = (old["at_1_percent"] - old["at_5_percent"]) / (high - low)
    log_odds = [old["at_5_percent"] + (logit(row["claim_score"]) - low) * slope for row in rows]
    at_5, at_1 = (reached_by(log_odds, rate) for rate in RATES)
    # No article is flagged without the second reading, so fewer than 5% may reach this.
    at_5 = max(at_5, old["reread_from"])
    if at_1 <= at_5:
        sys.exit(f"{args.scores}: too few of its {len(rows)} articles score high enough to fit two thresholds")
    print(f"at_5_percent = {at_5:.3f}\nat_1_percent = {at_1:.3f}")

    def joint(row: dict[str, float], value: float) -> float:
        claim = 1 / (1 + math.exp(-low - (high - low) * (value - at_5) / (at_1 - at_5)))
        return max(claim, row["score"]) if row["score"] > row["claim_score"] else claim

    joints = [joint(row, value) for row, value in zip(rows, log_odds, strict=True)]
    for name, rate in zip(["5", "1"], RATES, strict=True):
        print(f"threshold_at_{name}_percent = {reached_by(joints, rate):.4f}")


if __name__ == "__main__":
    main()
