"""Trains and scores every neural model and the claim checker on the CPU and on a GPU, and fails if they disagree.

It needs only the binary.

usage: cuda_parity.py INCONG [DEVICE]
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "data/sample.jsonl"
MODELS: list[list[object]] = [[name, *ip] for name in ("ahde", "rde", "cde", "hre") for ip in ([], ["--ip"])]
MODELS += [["graph"], ["graph", "--transformer", ROOT / "tests/fixtures/encoders/bert"]]
# The same two settings as for the checker below.
TUNED = ["--set=transformer.int8=false", "--set=transformer.dropout=0"]
MODELS += [["transformer", "--ip", "--transformer", ROOT / "tests/fixtures/encoders/bert", *TUNED]]
SMALL = "vectors.steps=5 vectors.skipgram_epochs=1 model.embedding=32 model.word_hidden=32 train.batch=8 train.steps=10"
ENTAILMENT_MODEL = ROOT / "tests/fixtures/classifiers/deberta-v3"
# On the CPU the checker's frozen layers default to int8, and its dropout is drawn for each pair and not for a batch.
SMALL_CHECKER = "claim.int8=false claim.dropout=0 train.batch=8 train.steps=10 train.learning_rate=0.01"
# The tolerance for a loss or a score. cuDNN's TF32 keeps ten bits of a number, and bf16 seven.
TOLERANCES = {"f32": 5e-3, "bf16": 1e-1}


def column(lines: str, key: str) -> list[float]:
    return [json.loads(line)[key] for line in lines.splitlines()]


def write_labelled(path: Path) -> None:
    """Writes each body of the sample under its own headline, and under the previous article's as a misleading one."""
    articles = list(map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines()))
    rows = (
        {"headline": articles[at - label]["headline"], "body": article["body"], "label": label}
        for at, article in enumerate(articles)
        for label in (0, 1)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def check(incong: Path, device: str) -> None:
    def run(*arguments: object) -> str:
        process = subprocess.run([incong, *map(str, arguments)], capture_output=True, text=True, check=False)
        if process.returncode:
            sys.exit(f"{process.stderr}parity: failed: incong {' '.join(map(str, arguments))}")
        return process.stdout

    def compare(what: str, precision: str, ours: list[float], theirs: list[float]) -> None:
        error = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        print(f"parity: {what} in {precision}: off by {error:.1e}", file=sys.stderr)
        if not math.isfinite(sum(theirs)) or error > TOLERANCES[precision]:
            sys.exit(f"parity: that is over {TOLERANCES[precision]}")

    sides = {name: ["--device", device, "--precision", name] for name in TOLERANCES if device != "cpu" or name == "f32"}
    # The checker would otherwise score in int8.
    cpu = ["--device", "cpu", "--precision", "f32"]
    with tempfile.TemporaryDirectory() as folder:
        dataset, labelled, out = Path(folder, "dataset"), Path(folder, "labelled"), Path(folder, "run")

        def scores(*options: object) -> list[float]:
            return column(run("score", SAMPLE, *options), "score")

        def claim_scores(model: Path, *options: object) -> list[float]:
            """As log-odds, because the untuned test model's scores all lie within 0.02 of each other."""
            found = column(run("score", SAMPLE, "--claims-model", model, *options), "claim_score")
            return [math.log((score + 1e-9) / (1 - score + 1e-9)) for score in found]

        def losses(*options: object, data: Path = dataset, small: str = SMALL) -> list[float]:
            settings = (f"--set={setting}" for setting in small.split())
            run("train", "--data", data, "--out", out, "--overwrite", *settings, "--model", *options)
            return column((out / "log.jsonl").read_text(), "loss")

        def claim_losses(*options: object) -> list[float]:
            return losses("claim", "--transformer", ENTAILMENT_MODEL, *options, data=labelled, small=SMALL_CHECKER)

        run("build-dataset", SAMPLE, "--out", dataset)
        write_labelled(labelled.with_suffix(".jsonl"))
        run("build-dataset", labelled.with_suffix(".jsonl"), "--labelled", "--out", labelled)
        for precision, side in sides.items():
            compare("the built-in detector", precision, scores(*cpu), scores(*side))
            for model in MODELS:
                # Starting weights, batches and dropout are the same on both, so the losses must be too.
                name = " ".join(map(str, model[:2]))
                compare(f"training {name}", precision, losses(*model, *cpu), losses(*model, *side))
                compare(f"scoring {name}", precision, scores("--run", out, *cpu), scores("--run", out, *side))
                run("eval", out, *side)
            compare("training the checker", precision, claim_losses(*cpu), claim_losses(*side))
            for name, checker in {"the untuned checker": ENTAILMENT_MODEL, "the tuned checker": out}.items():
                compare(name, precision, claim_scores(checker, *cpu), claim_scores(checker, *side))
            run("eval", out, *side)


if __name__ == "__main__":
    check(Path(sys.argv[1]).absolute(), sys.argv[2] if len(sys.argv) > 2 else "cuda")
