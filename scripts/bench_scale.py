"""Measures what the paper's scale costs, on a corpus recombined from a real one. It says nothing of accuracy.

usage: bench_scale.py INCONG CORPUS.jsonl[.zst] FOLDER [ARTICLES]
FOLDER gets the corpus, the dataset and the runs: 17 GB at the most, for the default of 1.9 million articles.
"""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from bench import PAPER

TOKENS = 520
# Made-up words, two of which end each text. They make it distinct, and fill the paper's vocabulary.
MARKS = 300_000
STEPS = 200


def recombine(source: str, corpus: Path, articles: int) -> None:
    """Each body is a run of the source's paragraphs from a random place."""
    real = [json.loads(line) for line in subprocess.check_output(["zstd", "-dcfq", source]).splitlines()]
    headlines = [json.dumps(article["headline"])[1:-1] for article in real]
    texts = (text for article in real for text in article["body"].split("\n\n"))
    counted = ((json.dumps(text)[1:-1], len(re.findall(r"\w+|[^\w\s]", text)) + 2) for text in texts)
    paragraphs = [paragraph for paragraph in counted if 25 <= paragraph[1] <= 200]
    rng, serial = random.Random(1), 0
    with corpus.open("w") as out:
        for number in range(articles):
            lines, at, tokens = [rng.choice(headlines)], rng.randrange(len(paragraphs) - TOKENS), 0
            while tokens + paragraphs[at][1] / 2 < TOKENS:
                lines.append(paragraphs[at][0])
                at, tokens = at + 1, tokens + paragraphs[at][1]
            headline, *body = (f"{line} q{n % MARKS} q{n // MARKS}" for n, line in enumerate(lines, serial))
            serial += len(lines)
            out.write('{{"id":{},"headline":"{}","body":"{}"}}\n'.format(number, headline, "\\n\\n".join(body)))


def watch(*command: object, log: Path | None = None) -> tuple[float, float, float]:
    """Gives the seconds, the peak MB that are not mapped files, and the seconds until `log` had a line."""
    start, peak, began = time.perf_counter(), 0.0, 0.0
    with subprocess.Popen(list(map(str, command)), stdout=sys.stderr) as child:
        while child.poll() is None:
            sizes = re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
            peak = max([peak, *(int(size) * 1024 / 1e6 for size in sizes)])
            if not began and log and log.exists() and log.stat().st_size:
                began = time.perf_counter() - start
            time.sleep(0.05)
    if child.returncode:
        sys.exit(f"bench: failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, peak, began


def main() -> None:
    incong, source, folder, articles = [*sys.argv[1:], "1900000"][:4]
    corpus, dataset = Path(folder, "corpus.jsonl"), Path(folder, "dataset")
    corpus.parent.mkdir(parents=True)
    for count in (int(articles) // 10, int(articles)):
        recombine(source, corpus, count)
        seconds, peak, _ = watch(incong, "build-dataset", corpus, "--config", PAPER, "--out", dataset, "--overwrite")
        print(f"build-dataset, {count:,} articles: {seconds:.0f} s, {peak:,.0f} MB", flush=True)
    corpus.unlink()
    train = [incong, "train", "--data", dataset, "--config", PAPER, "--set=train.dev_examples=500"]
    for model in (["ahde"], ["ahde", "--ip"]):
        log = Path(folder, "".join(model), "log.jsonl")
        options = [f"--set=train.steps={STEPS}", "--set=train.dev_passes=1", "--out", log.parent]
        _, peak, began = watch(*train, "--model", *model, *options, log=log)
        first, *_, last = map(json.loads, log.read_text().splitlines())
        tokens, seconds = (last[key] - first[key] for key in ("tokens", "seconds"))
        hours = seconds / (STEPS - 1) * len((dataset / "train/ids.jsonl").read_bytes().splitlines()) / 64 / 3600
        words = len(json.loads(log.with_name("tokenizer.json").read_bytes())["tokens"])
        speed = f"{tokens / seconds:,.0f} tokens a second, {hours:.1f} hours an epoch"
        print(f"{' '.join(model)}, {words:,} words: first step by {began:.1f} s, {speed}, {peak:,.0f} MB", flush=True)
    for name in ("xgb", "svm"):
        # Memory peaks once all rows are made, however good the vectors and however many the trees.
        quick = ["--set=vectors.start=random", "--set=xgb.rounds=3", "--out", Path(folder, name)]
        seconds, peak, _ = watch(*train, "--model", name, *quick)
        print(f"{name}: {seconds:.0f} s, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
