"""Runs incong and a PyTorch baseline in turn, and prints the median of the ratios of their speeds."""

import argparse
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PAPER = Path(__file__).resolve().parent.parent / "configs" / "paper.toml"
PLAIN = Path(__file__).with_name("plain_torch.py")
TRAIN_STEPS = 20
SCORED_ARTICLES = 4000
# The baseline cleanses nothing, so incong must read every paragraph too.
NO_CLEANSING = ["repeats=0"] + [
    f"{rule}=false" for rule in ("bylines", "captions", "footers", "duplicates", "advertisements")
]


@dataclass
class Process:
    output: str
    seconds: float
    peak_megabytes: float


def run(*command: object) -> Process:
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, stderr=errors, text=True)
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{errors.read()}bench: failed: {' '.join(map(str, command))}")
    return Process(output, time.perf_counter() - began, usage.ru_maxrss / 1000)


def settings(table: str, values: list[str]) -> list[str]:
    return [f"--set={table}.{value}" for value in values]


def copy_first_articles(corpus: Path, to: Path) -> int:
    """Gives their tokens as the baseline counts them: words and marks, at most 200 a paragraph."""
    reader = ["zstd", "-dcq"] if corpus.suffix == ".zst" else ["cat"]
    with subprocess.Popen([*reader, corpus], stdout=subprocess.PIPE, encoding="utf-8") as source:
        assert source.stdout
        lines = list(itertools.islice(source.stdout, SCORED_ARTICLES))
    to.write_text("".join(lines), encoding="utf-8")
    texts = (
        text for article in map(json.loads, lines) for text in [article["headline"], *article["body"].split("\n\n")]
    )
    return sum(min(200, len(re.findall(r"\w+|[^\w\s]", text))) for text in texts)


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.articles, self.dataset, self.run = folder / "articles.jsonl", folder / "dataset", folder / "run"
        self.peaks: dict[str, float] = {}
        options = ["--config", PAPER, "--out", self.dataset, *settings("cleanse", NO_CLEANSING)]
        self.incong("build-dataset", arguments.corpus, *options)
        self.tokens = copy_first_articles(arguments.corpus, self.articles)

    def incong(self, command: str, *options: object) -> Process:
        process = run(self.arguments.incong, command, *options, "--threads", self.arguments.threads)
        self.peaks[command] = max(self.peaks.get(command, 0), process.peak_megabytes)
        return process

    def train(self, model: str) -> float:
        options = settings("train", [f"steps={TRAIN_STEPS}", "dev_passes=1", "dev_examples=16"])
        places = ["--data", self.dataset, "--out", self.run, "--overwrite"]
        self.incong("train", "--model", model, "--config", PAPER, "--device", "cpu", *places, *options)
        # The first step warms up, as the baseline's does.
        first, *_, last = map(json.loads, (self.run / "log.jsonl").read_text().splitlines())
        return float((last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"]))

    def score(self) -> float:
        return self.tokens / self.incong("score", self.articles, "--run", self.run, "--device", "cpu").seconds

    def plain(self, model: str) -> float:
        vocabulary = len(json.loads((self.run / "tokenizer.json").read_bytes())["tokens"])
        options = ["--vocabulary", vocabulary, "--threads", self.arguments.threads]
        return float(run(sys.executable, PLAIN, model, self.articles, *options).output)

    def round(self) -> dict[str, tuple[float, float]]:
        """For each row of the table: incong's tokens a second, and the other side's."""
        process = run(sys.executable, self.arguments.baseline, self.articles, "--threads", self.arguments.threads)
        baseline = json.loads(process.output)
        return {
            "Training AHDE": (self.train("ahde"), baseline["train_tokens_per_s"]),
            "Scoring with AHDE, the whole process": (self.score(), baseline["score_tokens_per_s"]),
            "Training CDE": (self.train("cde"), self.plain("cde")),
            "Training RDE": (self.train("rde"), self.plain("rde")),
        }


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench.sh", description=__doc__)
    parser.add_argument("baseline", type=Path, help="the PyTorch script")
    parser.add_argument("corpus", type=Path, help="JSON Lines with a headline and a body, plain or .zst")
    parser.add_argument("--incong", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, Path(folder))
        rounds = []
        for number in range(arguments.rounds):
            print(f"round {number + 1} of {arguments.rounds}", file=sys.stderr)
            rounds.append(bench.round())

    print("| Tokens a second | incong | Baseline | Median ratio | Range |\n|---|--:|--:|--:|--:|")
    for row in rounds[0]:
        ours, theirs = zip(*(measured[row] for measured in rounds), strict=True)
        ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
        speeds = f"{statistics.median(ours):,.0f} | {statistics.median(theirs):,.0f}"
        print(f"| {row} | {speeds} | {statistics.median(ratios):.1f} | {min(ratios):.1f} to {max(ratios):.1f} |")
    print("\nPeak memory: " + ", ".join(f"{command} {peak:,.0f} MB" for command, peak in bench.peaks.items()))


if __name__ == "__main__":
    main()
