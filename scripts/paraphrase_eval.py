"""Measures `incong paraphrase` against gold data. docs/paraphrase-results.md gives the methods."""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCONG = os.environ.get("INCONG", str(ROOT / "target/release/incong"))
FOLDS = 4
SAMPLE = 1000

Links = set[tuple[int, int]]
Pair = tuple[str, str, Links]


def stage(*arguments: object, text: str | None = None) -> str:
    command = [INCONG, "paraphrase", *map(str, arguments)]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def read(path: Path) -> str:
    return subprocess.check_output(["zstd", "-dcfq", path], encoding="utf-8")


def trees(parser: Path, gold: Path) -> None:
    def words(conllu: str) -> list[list[str]]:
        return [line.split("\t") for line in conllu.split("\n") if re.match(r"\d+\t", line)]

    # The parser keeps the lemmas that it is given.
    bare = re.sub(r"^(\d+\t[^\t]*\t)[^\t]*", r"\1_", read(gold), flags=re.M)
    pairs = list(zip(words(read(gold)), words(stage("parse", "--parser", parser, "-", text=bare)), strict=True))
    lemmas = sum(a[2] == b[2] for a, b in pairs)
    upos = sum(a[3] == b[3] for a, b in pairs)
    heads = [a[7].split(":")[0] == b[7].split(":")[0] for a, b in pairs if a[6] == b[6]]
    shares = (f"{100 * count / len(pairs):.1f}" for count in (lemmas, upos, len(heads), sum(heads)))
    print("{}: {} words, lemmas {}, UPOS {}, UAS {}, LAS {}".format(gold.name, len(pairs), *shares))
    verbs = [b[3] for a, b in pairs if a[3] == "VERB"]
    print(f"{verbs.count('NOUN') + verbs.count('PROPN')} of {len(verbs)} verbs were taken for nouns")


def verbless(parser: Path, gold: Path) -> None:
    """Counts the parses with no verb among random headlines of the clusters."""
    cleaned = stage("clean", gold, "--format", "conllu").strip().split("\n\n")
    sample = random.Random(1).sample(cleaned, min(SAMPLE, len(cleaned)))
    parsed = stage("parse", "--parser", parser, "-", text="\n\n".join(sample)).strip().split("\n\n")
    count = sum(not re.search(r"^\d+\t[^\t]*\t[^\t]*\t(VERB|AUX)\t", sentence, re.M) for sentence in parsed)
    print(f"{count} of {len(parsed)} headlines have no verb")


def links(text: str) -> Links:
    return {(int(i), int(j)) for i, j in re.findall(r"(\d+)-(\d+)", text)}


def align(parser: Path, pairs: list[Pair], *options: object) -> list[Links]:
    text = "".join(f"{first}\t{second}\n" for first, second, _ in pairs)
    return [
        links(line) for line in stage("align", "--parser", parser, "--pairs", "-", *options, text=text).splitlines()
    ]


def identical(pair: Pair) -> Links:
    first, second = (sentence.lower().split() for sentence in pair[:2])
    return {(i, j) for i, a in enumerate(first) for j, b in enumerate(second) if a == b}


def report(name: str, found: list[Links], gold: list[Links]) -> None:
    right = sum(len(ours & theirs) for ours, theirs in zip(found, gold, strict=True))
    made, wanted = sum(map(len, found)), sum(map(len, gold))
    precision, recall, f1 = (100 * right / count for count in (made, wanted, (made + wanted) / 2))
    print(f"{name}: precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}")


def mtref(parser: Path, gold: Path) -> None:
    """Each quarter is aligned with weights fitted to the other three, since the built-in ones were fitted to all."""
    rows = [line.split("\t") for line in read(gold).splitlines()]
    pairs = [(row[1], row[3], links(row[7])) for row in rows]
    found: dict[str, list[Links]] = {"with edges": [], "without edges": []}
    with tempfile.TemporaryDirectory() as folder:
        weights = Path(folder, "weights.json")
        for fold in range(FOLDS):
            start, end = (len(rows) * at // FOLDS for at in (fold, fold + 1))
            others = "".join(f"{row[1]}\t{row[3]}\t{row[7]}\n" for row in rows[:start] + rows[end:])
            stage("fit-aligner", "--parser", parser, "-", "--out", weights, text=others)
            found["with edges"] += align(parser, pairs[start:end], "--weights", weights)
            found["without edges"] += align(parser, pairs[start:end], "--weights", weights, "--no-edges")
    for name, ours in {"identical words": list(map(identical, pairs)), **found}.items():
        report(name, ours, [pair[2] for pair in pairs])


def semeval(parser: Path, gold: Path) -> None:
    """Its links are between chunks, so ours become a link between the gold chunks that hold their words."""
    pairs: list[Pair] = []
    chunks: list[list[dict[int, int]]] = []
    for block in read(gold).split("<sentence ")[1:]:
        sides = [
            re.findall(r"^\d+ (\S+) :", block.split(f"<{tag}>")[1].split(f"</{tag}>")[0], re.M)
            for tag in ("source", "translation")
        ]
        owners: list[dict[int, int]] = [{}, {}]
        wanted: Links = set()
        for line in re.findall(r"^([\d ]+)<==>([\d ]+)//", block, re.M):
            ends = [[int(word) - 1 for word in side.split()] for side in line]
            first, second = (
                {owner.setdefault(word, side[0]) for word in side} for owner, side in zip(owners, ends, strict=True)
            )
            wanted |= {(a, b) for a in first for b in second if a >= 0 and b >= 0}
        pairs.append((" ".join(sides[0]), " ".join(sides[1]), wanted))
        chunks.append(owners)
    for name, found in {
        "identical words": list(map(identical, pairs)),
        "with edges": align(parser, pairs),
        "without edges": align(parser, pairs, "--no-edges"),
    }.items():
        lifted = [
            {(a[i], b[j]) for i, j in ours if i in a and j in b} for ours, (a, b) in zip(found, chunks, strict=True)
        ]
        report(name, lifted, [pair[2] for pair in pairs])


def growth(parser: Path, gold: Path) -> None:
    """Times `align` on 3,000 headlines of a parsed file, cut into clusters of 30, of 300 and of 3,000."""
    clusters: dict[str, list[str]] = {}
    for sentence in read(gold).strip().split("\n\n"):
        name = re.findall(r"^# cluster = .*\n", sentence, re.M)[0]
        clusters.setdefault(name, []).append(sentence.replace(name, ""))
    sentences = [sentence for cluster in sorted(clusters.values(), key=len, reverse=True) for sentence in cluster][
        :3000
    ]
    for size in (30, 300, 3000):
        text = "".join(f"# cluster = {at // size}\n{sentence}\n\n" for at, sentence in enumerate(sentences))
        began = time.perf_counter()
        stage("align", "--parser", parser, "--conllu", "-", "--threads", 1, text=text)
        print(f"{size} headlines: {(time.perf_counter() - began) * size / len(sentences):.3f} s a cluster")


def stems(template: str) -> list[str]:
    """A template's words, with its prepositions but not its slots, regardless of their order and inflection."""
    words = re.findall(r"[a-z]+", re.sub(r"^[XY] to |\b[XY]\b|['’]s\b", " ", template).lower())
    bare = (re.sub(r"(ing|ed|es|s|e)$", "", re.sub(r"ie[ds]$", "y", word)) for word in words)
    return sorted(re.sub(r"(.)\1$", r"\1", word) for word in bare)


def recall(parser: Path, gold: Path, listed: Path, options: list[str]) -> None:
    """Mines only the clusters of the list. A listed paraphrase is found if one class has both of its templates."""
    wanted = [line.split("\t") for line in read(listed).splitlines()[1:]]
    names = {name for name, _, _ in wanted}
    header, *rows = read(gold).split("\n")
    with tempfile.TemporaryDirectory() as folder:
        clusters = Path(folder, "clusters.tsv")
        clusters.write_text("\n".join([header, *(row for row in rows if row.split("\t")[0] in names)]), "utf-8")
        mined = stage("mine", "--parser", parser, clusters, *options).splitlines()
    classes = [[stems(template["words"]) for template in json.loads(line)["templates"]] for line in mined]
    found = [any(stems(a) in members and stems(b) in members for members in classes) for _, a, b in wanted]
    for (_, first, second), is_found in zip(wanted, found, strict=True):
        print("found " if is_found else "missed", first, "=", second)
    print(f"{listed.name}: found {sum(found)} of {len(wanted)}, among {len(classes)} classes of {len(names)} clusters")


def main() -> None:
    measures = {measure.__name__: measure for measure in (trees, verbless, mtref, semeval, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=[*measures, "recall"])
    parser.add_argument("parser", type=Path, help="the folder that train-parser made")
    parser.add_argument("gold", type=Path, help="CoNLL-U, MTRef's TSV, SemEval's .wa or the clusters; plain or .zst")
    parser.add_argument("options", nargs="*", help="for recall: options of mine, after --")
    parser.add_argument("--list", type=Path, default=ROOT / "data/paraphrases-test.tsv", help="for recall")
    arguments = parser.parse_intermixed_args()
    if arguments.measure == "recall":
        recall(arguments.parser, arguments.gold, arguments.list, arguments.options)
    else:
        measures[arguments.measure](arguments.parser, arguments.gold)


if __name__ == "__main__":
    main()
