"""Scores a corpus once and ten times over, and prints the ratios of peak memory and time.

usage: bench_size.py INCONG CORPUS.jsonl[.zst]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from bench import run

OUTPUTS = {
    "JSON Lines": ["--out", "scores.jsonl"],
    "Parquet, with the report": ["--out", "scores.parquet", "--report", "report.html"],
}


def main() -> None:
    incong, corpus = sys.argv[1:]
    print("| Output | MB | MB at ten times | Ratio | Seconds | Seconds at ten times | Ratio |\n|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        tenfold = Path(folder, "tenfold")
        with tenfold.open("wb") as copies:
            for _ in range(10):
                with open(corpus, "rb") as copy:
                    shutil.copyfileobj(copy, copies)
        for name, options in OUTPUTS.items():
            places = [part if part.startswith("--") else Path(folder, part) for part in options]
            once, ten = (run(incong, "score", source, *places) for source in (corpus, tenfold))
            pairs = [(once.peak_megabytes, ten.peak_megabytes), (once.seconds, ten.seconds)]
            print(f"| {name} |" + "".join(f" {a:.1f} | {b:.1f} | {b / a:.2f} |" for a, b in pairs))


if __name__ == "__main__":
    main()
