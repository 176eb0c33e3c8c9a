"""Scores articles on a Spark cluster, and writes Parquet. It also takes the options of `incong score` below."""

import argparse
import importlib.util
import json
import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import SparkFiles, StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

QUOTE = pa.struct({"paragraph": pa.int64(), "text": pa.string()})
SCORES = {"id": pa.string(), "headline": pa.string(), "score": pa.float64(), "flagged": pa.bool_()}
SCORES |= {"headline_score": pa.float64(), "paragraph_scores": pa.list_(pa.float64()), "fault": pa.string()}
SCORES |= {"evidence": pa.list_(QUOTE), "claim_score": pa.float64(), "stance": pa.string()}
REJECTS = {"cause": pa.string(), "record": pa.string()}
SCHEMA = pa.schema(SCORES | REJECTS)

# The keywords of incong.Detector and of incong.read, with what argparse does for each.
DETECTOR = dict.fromkeys(["claims_model", "false_alarms", "device", "precision", "batch_kb"], "store")
DETECTOR |= {"claims": "store_true", "claims_fast": "store_true", "set_aside": "append"}
READING = {f"{field}_field": "store" for field in ["headline", "body", "id", "outlet", "category", "label"]}
READING |= {"encoding": "store", "table": "store", "strict": "store_true", "skip_unreadable": "store_true"}

Options = dict[str, Any]
Rows = list[dict[str, Any]]
# Scores a file, and writes its bad records to another. Also gives the error that ended it, if any.
Scorer = Callable[[Path, Path], tuple[Rows, str | None]]


def flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def with_module(options: Options, reading: Options) -> Scorer:
    import incong

    # Bad records go to _rejects, and a warning would name only a temporary file.
    logging.getLogger("incong").setLevel(logging.ERROR)
    detector = incong.Detector(threads=1, **options)

    def score(articles: Path, rejects: Path) -> tuple[Rows, str | None]:
        try:
            found = incong.read(articles, keep="_place", rejects=rejects, threads=1, **reading)
            return detector.score(found, keep="_place"), None
        except incong.Error as error:
            return [], str(error)

    return score


def with_program(program: str, options: Options) -> Scorer:
    """For executors that have the program and not the module."""
    command: list[Any] = [program, "score", "--threads=1", "--keep=_place"]
    for keyword, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            command.append(flag(keyword) if value is True else f"{flag(keyword)}={value}")

    def score(articles: Path, rejects: Path) -> tuple[Rows, str | None]:
        done = subprocess.run([*command, articles, "--rejects", rejects], capture_output=True, check=False)
        if done.returncode:
            return [], f"{program} ended with {done.returncode}: {done.stderr[-2000:].decode(errors='replace')}"
        return [json.loads(line) for line in done.stdout.splitlines()], None

    return score


def with_places(batch: pa.RecordBatch) -> Iterator[bytes]:
    """Gives each record its file and its number in the job as a field, and leaves out blank lines."""
    for file, number, record in zip(*(column.to_pylist() for column in batch.columns), strict=True):
        if text := record.removeprefix(b"\xef\xbb\xbf").strip():
            yield b'{"_place":%s,%s\n' % (json.dumps(f"{file}:{number}").encode(), text.removeprefix(b"{"))


def score_batch(scorer: Scorer, lines: list[bytes], is_strict: bool) -> Rows:
    """The lines go through incong's own reader, so that fields, encodings and bad records are as in the command."""
    with tempfile.TemporaryDirectory() as folder:
        articles, rejects = Path(folder, "articles.jsonl"), Path(folder, "rejects.jsonl")
        articles.write_bytes(b"".join(lines))
        rejects.touch()
        scores, error = scorer(articles, rejects)
        bad = [json.loads(line) for line in rejects.read_bytes().splitlines()]
    # incong refuses an input with no good record, as a small batch may be.
    if error and (is_strict or len(bad) < len(lines)):
        raise RuntimeError(error)
    if len(scores) + len(bad) < len(lines):
        raise RuntimeError(f"incong accounted for only {len(scores) + len(bad)} of {len(lines)} records")
    for row in scores:
        name = row["id"] if isinstance(row["id"], str) else json.dumps(row["id"], ensure_ascii=False)
        row["id"] = row["_place"] if name.startswith(f"{articles}:") else name
        if row.get("error"):
            bad.append({"cause": row["error"], "record": row["id"]})
    return [row for row in scores if not row.get("error")] + bad


def score_partition(arguments: argparse.Namespace, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """It leaves nothing behind, so Spark may run it again or twice at once."""
    options, reading = ({key: value for key in keys if (value := vars(arguments)[key])} for keys in (DETECTOR, READING))
    if arguments.run:
        options["run"] = SparkFiles.get("incong-run")
    scorer = None
    for lines in filter(None, (list(with_places(batch)) for batch in batches)):
        if scorer is None and not arguments.incong and importlib.util.find_spec("incong"):
            scorer = with_module(options, reading)
        scorer = scorer or with_program(arguments.incong or "incong", options | reading)
        yield pa.RecordBatch.from_pylist(score_batch(scorer, lines, arguments.strict), SCHEMA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("input", help="JSON Lines or, if its name ends in .parquet, Parquet: a file, folder or pattern")
    parser.add_argument("out", help="the folder to make; bad records go to _rejects inside it")
    parser.add_argument("--run", help="a run to ship to the executors [default: the built-in detector]")
    parser.add_argument("--incong", help="a program on the executors, to use in place of the module")
    parser.add_argument("--top", type=int, metavar="N", help="write only the N highest scores")
    parser.add_argument(
        "--keep", action="append", help="accepted, but has no effect: join the output to the input by id"
    )
    for keyword, action in (DETECTOR | READING).items():
        parser.add_argument(flag(keyword), action=action)
    arguments, others = parser.parse_known_args()
    # The job chooses its own output and threads. --overwrite has never had an effect here.
    if refused := [option for option in others if option != "--overwrite"]:
        parser.error(f"{refused[0]} is not supported on Spark")
    with tempfile.TemporaryDirectory() as folder:
        spark = SparkSession.builder.appName("incong").getOrCreate()
        if arguments.run:
            spark.sparkContext.addArchive(shutil.make_archive(f"{folder}/run", "zip", arguments.run) + "#incong-run")

        is_parquet = arguments.input.rstrip("/").endswith(".parquet")
        if is_parquet:
            table = spark.read.parquet(arguments.input)
        else:
            # By default Spark leaves out the files of subfolders.
            table = spark.read.text(arguments.input, recursiveFileLookup=True)
        text = "to_json(struct(*))" if is_parquet else "value"
        records = table.selectExpr("input_file_name() file", "monotonically_increasing_id() n", f"binary({text}) text")
        results = records.mapInArrow(partial(score_partition, arguments), from_arrow_schema(SCHEMA))
        results = results.persist(StorageLevel.DISK_ONLY)

        # This write is the first action, so Spark refuses an output that exists before anything is scored.
        scores, rejects = results.where("cause is null"), results.where("cause is not null")
        best = scores.where("fault is distinct from 'no-article'").orderBy("score", ascending=False)
        (best.limit(arguments.top) if arguments.top else scores).select(*SCORES).write.parquet(arguments.out)
        rejects.select(*REJECTS).write.json(f"{arguments.out}/_rejects")
        good, bad = scores.count(), rejects.count()
    print(f"articles: {good}, bad records: {bad}")
    if not good:
        sys.exit(f"{arguments.input} has no good record: {arguments.out}/_rejects says why")


if __name__ == "__main__":
    main()
