"""Scores articles on a Spark cluster, and writes Parquet. docs/scale.md says what the executors need."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from pyspark import SparkFiles, StorageLevel
from pyspark.sql import SparkSession

SCORES = "id string, headline string, score double, flagged boolean, headline_score double, paragraph_scores array<double>"
# incong refuses an input with no good record, as a small partition may be. Each begins with this one, which is dropped.
OPENER = b'{"headline": "the", "body": "the"}\n'

# A record's file, its place there, and its JSON.
Record = tuple[str, int, bytes]


def feed(records: Iterator[Record], pipe: IO[bytes]) -> None:
    # If the pipe breaks, incong has failed, and says why itself.
    with suppress(BrokenPipeError), pipe:
        pipe.write(OPENER)
        for file, place, record in records:
            record = bytes(record).removeprefix(b"\xef\xbb\xbf").strip()
            if record.startswith(b"{") and record != b"{}":
                # Of two fields of one name the later counts, so a record's own id stands.
                record = b'{"id":%s,%s' % (json.dumps(f"{file}:{place}").encode(), record[1:])
            pipe.write(record + b"\n")


def score(incong: str, run: str | None, records: Iterator[Record]) -> Iterator[tuple[bool, str]]:
    """Streams a partition through one process. Gives lines of JSON, each with whether it is of a score or a reject."""
    with tempfile.NamedTemporaryFile() as rejects, ThreadPoolExecutor(1) as pool:
        command = [incong, "score", "-", "--threads", "1", "--rejects", rejects.name]
        command += ["--run", SparkFiles.get(run)] if run else []
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            fed = pool.submit(feed, records, process.stdin)
            process.stdout.readline()
            yield from ((True, line.decode()) for line in process.stdout)
        fed.result()
        if process.returncode:
            raise RuntimeError(f"{incong} ended with {process.returncode}: the executor's stderr says why")
        yield from ((False, line.decode()) for line in rejects)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="JSON Lines or, if its name ends in .parquet, Parquet: a file, folder or pattern")
    parser.add_argument("out", help="the folder to make; bad records go to _rejects inside it")
    parser.add_argument("--run", type=Path, help="a run to ship to the executors [default: the built-in detector]")
    parser.add_argument("--incong", default="incong", help="the program on the executors")
    arguments = parser.parse_args()
    spark = SparkSession.builder.appName("incong").getOrCreate()
    run = arguments.run and arguments.run.resolve(strict=True)
    if run:
        spark.sparkContext.addFile(str(run), recursive=True)

    is_parquet = arguments.input.rstrip("/").endswith(".parquet")
    table = spark.read.parquet(arguments.input) if is_parquet else spark.read.text(arguments.input)
    text = "to_json(struct(*))" if is_parquet else "value"
    records = table.selectExpr("input_file_name()", "monotonically_increasing_id()", f"binary({text})")
    lines = records.rdd.mapPartitions(partial(score, arguments.incong, run and run.name)).persist(StorageLevel.DISK_ONLY)
    scores, rejects = (lines.filter(partial(lambda kind, line: line[0] == kind, kind)).values() for kind in (True, False))
    spark.read.json(scores, SCORES).write.parquet(arguments.out)
    spark.read.json(rejects, "cause string, record string").write.json(f"{arguments.out}/_rejects")
    print(f"articles: {scores.count()}, bad records: {rejects.count()}")


if __name__ == "__main__":
    main()
