"""scripts/spark_score.py on a local cluster of two executor processes. scripts/check_spark.sh installs pyspark."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pyspark = pytest.importorskip("pyspark")
pytestmark = pytest.mark.skipif(shutil.which("java") is None, reason="no java on PATH")

JOB = Path(__file__).resolve().parents[2] / "scripts" / "spark_score.py"


def submit(*arguments, master="local-cluster[2,1,1024]"):
    settings = ["spark.ui.enabled=false", "spark.log.level=WARN", "spark.sql.files.minPartitionNum=8"]
    settings.append(f"spark.executorEnv.PYTHONPATH={os.environ['PYTHONPATH']}")
    home = Path(pyspark.__file__).parent
    start = [home / "bin" / "spark-submit", "--master", master, *(f"--conf={setting}" for setting in settings)]
    variables = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    return subprocess.run([*start, JOB, *arguments], env=os.environ | variables, capture_output=True, text=True)


def assert_scores_are_the_commands(done, command, *arguments):
    assert done.returncode == 0, done.stdout + done.stderr
    command("score", *arguments, "--out", "plain.parquet")
    spark, plain = (pq.read_table(path).sort_by("id").to_pylist() for path in ("scores", "plain.parquet"))
    # The job always writes these columns, and the command only with --claims or a stance model.
    assert plain and spark == [{"claim_score": None, "stance": None} | row for row in plain]


def rejects():
    return [json.loads(line) for path in Path("scores/_rejects").glob("*.json") for line in path.open()]


def test_json_lines_through_the_module_with_a_shipped_run(articles, run, command):
    Path("crawl/later").mkdir(parents=True)
    for name, part in [("a.jsonl", articles[:2]), ("later/b.jsonl", articles[2:])]:
        Path("crawl", name).write_text("".join(json.dumps(article) + "\n" for article in part))
    Path("crawl/broken.jsonl").write_text('{"headline": "cut\n')
    Path("crawl/blank.jsonl").write_text("\n\n")
    options = ["--run", run, "--false-alarms", "5"]
    done = submit("crawl", "scores", *options)
    assert_scores_are_the_commands(done, command, "crawl", *options)
    assert "articles: 4, bad records: 1" in done.stdout
    assert ["not a JSON object" in reject["cause"] and "cut" in reject["record"] for reject in rejects()] == [True]


def test_parquet_with_named_fields_and_claims(articles, command):
    rows = [{"id": row["id"], "title": row["headline"], "story": row["body"].split("\n\n")} for row in articles]
    pq.write_table(pa.Table.from_pylist(rows), "crawl.parquet")
    options = ["--body-field=story", "--claims-model", Path("fixtures/classifiers/deberta-v3").resolve()]
    done = submit("crawl.parquet", "scores", *options, master="local[1]")
    assert_scores_are_the_commands(done, command, "crawl.parquet", *options)
    again = submit("crawl.parquet", "scores", "--incong", "/nowhere", master="local[1]")
    assert again.returncode and "already exists" in again.stdout + again.stderr


def test_a_named_program_is_used_and_a_failed_task_is_run_again(articles, program):
    Path("crawl.jsonl").write_text(json.dumps({"title": articles[0]["headline"], "text": articles[0]["body"]}))
    wrapper = Path("incong").absolute()
    wrapper.write_text(f'#!/bin/sh\nif mkdir "$0.failed" 2>/dev/null; then exit 1; fi\nexec "{program}" "$@"\n')
    wrapper.chmod(0o755)
    done = submit("crawl.jsonl", "scores", "--incong", wrapper, master="local[1,2]")
    assert done.returncode == 0 and Path("incong.failed").exists(), done.stdout + done.stderr
    [row] = pq.read_table("scores").to_pylist()
    assert row["id"].endswith("/crawl.jsonl:0") and row["headline"] == articles[0]["headline"]


def test_top_ranks_the_whole_job(articles, command):
    Path("crawl.jsonl").write_text("".join(json.dumps(article) + "\n" for article in articles))
    done = submit("crawl.jsonl", "scores", "--top", "2", "--keep", "body", master="local[2]")
    assert_scores_are_the_commands(done, command, "crawl.jsonl", "--top", "2")
