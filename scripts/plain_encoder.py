"""sentence-transformers with its defaults, for bench.py. Prints the seconds that encoding the distinct texts takes.

usage: plain_encoder.py ENCODER ARTICLES.jsonl DEVICE THREADS
"""

import json
import sys
import time

import torch
from sentence_transformers import SentenceTransformer


def main() -> None:
    name, path, device, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    with open(path, encoding="utf-8") as lines:
        articles = list(map(json.loads, lines))
    texts = sorted({text for article in articles for text in [article["headline"], *article["body"].split("\n\n")]})
    model = SentenceTransformer(name, device=device)
    model.encode(texts[:32])
    began = time.perf_counter()
    model.encode(texts)
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main()
