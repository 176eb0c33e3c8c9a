"""Prints the sample articles with their scores beside them. usage: show.py ARTICLES.jsonl SCORES.jsonl"""

import json
import sys
import textwrap
from pathlib import Path


def show(score: float | None, text: str) -> None:
    mark = "" if score is None else f"{'>' if score > 0.5 else ''} {score:.2f}"
    print(f"{mark:>8}  {textwrap.shorten(text, 90, placeholder=' ...')}")


def main() -> None:
    articles, results = (map(json.loads, Path(path).read_text("utf-8").splitlines()) for path in sys.argv[1:])
    for article, result in zip(articles, results, strict=True):
        print(f"\n{result['id']}: score {result['score']:.2f}{', flagged' if result['flagged'] else ''}")
        show(result["headline_score"], article["headline"].upper())
        for score, paragraph in zip(result["paragraph_scores"], article["body"].split("\n\n"), strict=True):
            show(score, paragraph)


if __name__ == "__main__":
    main()
