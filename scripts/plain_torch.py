"""CDE and RDE at the paper's sizes in plain libtorch operators, for bench.py. Prints training tokens a second.

Texts are sorted by length and padded in buckets: packed sequences are ten times slower backward on the CPU.
Reading and tokenising are not timed.
"""

import argparse
import itertools
import json
import re
import time
import zlib

import torch
from torch import Tensor, nn

WIDTH, FILTERS, TAPS = 300, 200, (1, 3, 5, 7, 9)
BATCH, BODY_TOKENS, STEPS = 64, 4096, 3
# Texts in a bucket. Smaller ones pad less, and larger ones multiply faster; --bucket tries another size.
BUCKET = {"cde": 4, "rde": 16}


class Buckets:
    def __init__(self, texts: list[Tensor], size: int) -> None:
        lengths = torch.tensor([len(text) for text in texts])
        order = lengths.argsort(descending=True)
        self.tokens, self.restore, self.lengths = int(lengths.sum()), order.argsort(), lengths[order].split(size)
        self.ids = [nn.utils.rnn.pad_sequence([texts[at] for at in part], True) for part in order.split(size)]


class DualEncoder(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, model: str, vocabulary: int) -> None:
        super().__init__()
        self.embedding, self.dropout = nn.Embedding(vocabulary, WIDTH), nn.Dropout(0.2)
        self.gru = nn.GRU(WIDTH, WIDTH, batch_first=True) if model == "rde" else None
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, FILTERS, n, padding=n // 2) for n in TAPS if model == "cde")
        size = WIDTH if self.gru else FILTERS * len(TAPS)
        self.match, self.bias = nn.Linear(size, size, bias=False), nn.Parameter(torch.zeros(1))

    def encode(self, words: Tensor, lengths: Tensor) -> Tensor:
        if self.gru:
            last: Tensor = self.gru(words)[0][torch.arange(len(lengths)), lengths - 1]
            return last
        padding = (torch.arange(words.shape[1]) >= lengths[:, None])[:, None]
        words = words.transpose(1, 2).masked_fill(padding, 0)
        return torch.cat([layer(words).masked_fill(padding, -torch.inf).max(2)[0] for layer in self.filters], 1).relu()

    def forward(self, sides: list[Buckets]) -> Tensor:
        # One lookup, so that the table's dense gradient is made once.
        buckets = [ids for side in sides for ids in side.ids]
        words = self.dropout(self.embedding(torch.cat([ids.flatten() for ids in buckets])))
        parts = (
            p.view(*ids.shape, WIDTH) for p, ids in zip(words.split([b.numel() for b in buckets]), buckets, strict=True)
        )
        headlines, bodies = (
            torch.cat([self.encode(next(parts), n) for n in side.lengths])[side.restore] for side in sides
        )
        logits: Tensor = (self.match(headlines) * bodies).sum(1) + self.bias
        return logits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=BUCKET)
    parser.add_argument("articles")
    parser.add_argument("--vocabulary", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--bucket", type=int)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)

    def ids(text: str) -> Tensor:
        words = re.findall(r"\w+|[^\w\s]", text.lower())[:BODY_TOKENS] or [""]
        return torch.tensor([zlib.crc32(word.encode()) % arguments.vocabulary for word in words])

    model = DualEncoder(arguments.model, arguments.vocabulary)
    optimiser = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    sizes = {"headline": BATCH, "body": arguments.bucket or BUCKET[arguments.model]}
    steps = []
    with open(arguments.articles, encoding="utf-8") as lines:
        for _ in range(1 + STEPS):
            articles = [json.loads(line) for line in itertools.islice(lines, BATCH)]
            sides = [Buckets([ids(article[key]) for article in articles], size) for key, size in sizes.items()]
            began = time.perf_counter()
            loss = nn.functional.binary_cross_entropy_with_logits(model(sides), torch.arange(len(articles)) % 2.0)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            steps.append((sum(side.tokens for side in sides), time.perf_counter() - began))
    # The first step warms up.
    print(sum(tokens for tokens, _ in steps[1:]) / sum(seconds for _, seconds in steps[1:]))


if __name__ == "__main__":
    main()
