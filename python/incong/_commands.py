"""`build-dataset`, `train` and `eval` as functions. Each takes every option of its subcommand as a keyword."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from incong._errors import Error
from incong._frames import as_frame
from incong._notes import logger
from incong._options import PathLike, arguments, listed
from incong._process import run
from incong._rows import check_iterable, text_of, to_row


@contextmanager
def _inputs(data: Any) -> Iterator[tuple[list[str], IO[bytes] | None]]:
    """The paths to name, and the standard input to give. Articles in memory go through the latter."""
    if frame := as_frame(data):
        names = list(map(text_of, frame.labels))
        data = (dict(zip(names, values, strict=True)) for values in frame.rows(range(len(names))))
    elif isinstance(data, str | os.PathLike):
        data = [data]
    check_iterable(data)
    items: Iterator[Any] = iter(data)
    first = next(items, None)
    if isinstance(first, str | os.PathLike):
        yield listed(chain([first], items)), None
        return
    with tempfile.TemporaryFile() as file:
        for position, article in enumerate(chain([] if first is None else [first], items)):
            row = to_row(article)
            if row.error:
                raise Error(f"the row at position {position}: {row.error}")
            file.write(row.json + b"\n")
        file.seek(0)
        yield ["-"], file


def build_dataset(
    corpus: Any,
    out: PathLike = "dataset",
    *,
    overwrite: bool = False,
    labelled: bool = False,
    config: PathLike | None = None,
    set: Mapping[str, object] | None = None,
    seed: int | None = None,
    **options: object,
) -> Path:
    """Makes labelled train, dev and test sets of plain articles, or imports labelled ones. Gives the folder `out`.

    Args:
        corpus: One path or several, or articles as `Detector.score` takes them.
        set: Settings by their dotted keys, as in `{"dataset.dev": 0.2}`.
    """
    flags = arguments(out=out, overwrite=overwrite, labelled=labelled, config=config, set=set, seed=seed, **options)
    with _inputs(corpus) as (paths, stdin):
        logger.info("%s", run(["build-dataset", *flags, "--", *paths], stdin).strip())
    return Path(out)


def _run_name(model: str | None, ip: bool, from_: PathLike | None) -> str:
    """The name that the subcommand would give the run."""
    if from_ is not None:
        # The built-in detector has no manifest, and the subcommand reports one that is missing or damaged.
        with suppress(OSError, ValueError, LookupError, TypeError):
            about = json.loads(Path(from_, "run.json").read_bytes())
            model, ip = about["model"], about["ip"]
    return (model or "graph") + ("-ip" if ip else "") + ("" if from_ is None else "-adapted")


def train(
    model: str | None = None,
    data: PathLike = "dataset",
    out: PathLike | None = None,
    *,
    from_: PathLike | None = None,
    ip: bool = False,
    max_minutes: float | None = None,
    resume: bool = False,
    overwrite: bool = False,
    config: PathLike | None = None,
    set: Mapping[str, object] | None = None,
    seed: int | None = None,
    **options: object,
) -> Path:
    """Trains a model on a dataset, keeping the weights that do best on dev. Gives the run's folder.

    After Ctrl-C, the same call with `resume=True` goes on.

    Args:
        model: graph, claim, stance, transformer, or one of the paper's: svm, xgb, cde, rde, ahde or hre.
        out: The default is runs/MODEL, runs/MODEL-ip or runs/MODEL-adapted.
        from_: Adapt this run, or "built-in", instead of training a new model. `data` may then be a file of marks.
        set: Settings by their dotted keys, as in `{"train.epochs": 3}`.
    """
    out = Path("runs", _run_name(model, ip, from_)) if out is None else Path(out)
    flags = arguments(model=model, data=data, out=out, from_=from_, ip=ip, max_minutes=max_minutes, resume=resume)
    flags += arguments(overwrite=overwrite, config=config, set=set, seed=seed, **options)
    logger.info("%s", run(["train", *flags]).strip())
    return out


def evaluate(
    runs: PathLike | Iterable[PathLike] = (),
    data: Any = None,
    *,
    split: str | None = None,
    report: PathLike | None = None,
    **options: object,
) -> list[dict[str, Any]]:
    """Measures runs. Gives for each the figures of `incong eval --json`, such as `auroc` and `accuracy`.

    Args:
        runs: With none, the built-in detector.
        data: A dataset, a labelled file, or labelled articles as `Detector.score` takes them. The default is each
            run's own dataset.
    """
    flags = ["eval", *arguments(json=True, split=split, report=report, **options)]
    if data is None:
        lines = run([*flags, "--", *listed(runs)])
    else:
        with _inputs(data) as (paths, stdin):
            lines = run([*flags, *arguments(data=paths), "--", *listed(runs)], stdin)
    return [json.loads(line) for line in lines.split("\n") if line]
