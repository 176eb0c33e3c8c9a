"""Has NumPy write tests/fixtures/released: a few rows of token ids in the layout that the paper's authors released."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "released"
# The delimiters have the ids of the Korean set.
TOKENS = ["", "<UNK>", "Ferry", "<EOS>", "boat", "U.S.", "배", "<EOP>", "bank", "loan"]


def write(folder: Path, split: str, bodies: list[list[int]], dtype: str) -> None:
    (folder / split).mkdir(parents=True, exist_ok=True)
    (folder / "dic_mincutN.txt").write_text("".join(f"{token}\n" for token in TOKENS), encoding="utf-8")
    arrays = {
        "title": np.array([[2, 4 + row % 3, 0] for row in range(4)], dtype),
        "body": np.array([(body + [0] * 10)[:10] for body in bodies * 2], dtype),
        "label": np.array([0, 1, 0, 1], "float32" if split == "dev" else dtype),
    }
    for name, array in arrays.items():
        np.save(folder / split / f"{split}_{name}.npy", array)


if __name__ == "__main__":
    # The second body is cut at the matrix's width, before its last delimiter.
    for name, kind in [("train", "<i4"), ("dev", "<i8"), ("test", ">i4")]:
        write(ROOT / "whole", name, [[2, 5, 3, 6, 1, 3, 7], [4, 3, 7, 8, 9, 3, 7, 6, 6, 6]], kind)
    write(ROOT / "para", "train", [[2, 5, 3, 6, 3], [8, 9, 3]], "<i4")
    np.save(ROOT / "whole" / "W_embedding.npy", np.arange(len(TOKENS) * 3, dtype="float32").reshape(-1, 3) / 30)
