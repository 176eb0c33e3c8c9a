"""Writes tests/fixtures/encoders: tiny random encoders, and what sentence-transformers makes of some texts.

usage: python scripts/encoder_fixture.py   (needs sentence-transformers, and downloads all-MiniLM-L6-v2)
"""

import json
import string
from collections.abc import Mapping
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel

FOLDER = Path(__file__).parent.parent / "tests/fixtures/encoders"
TEXTS = [
    "Ferry fares frozen",
    "Bank raises rates.",
    "The café’s owner, Zoë, paid $3.50 for “crème brûlée” in 서울.",
    "",
    "Rain fell on the harbour all night, and the ferry stayed in port. " * 40,
]
POSITIONS = 48
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
FAMILIES: dict[str, Mapping[str, float]] = {
    "bert": SIZES,
    "roberta": {**SIZES, "layer_norm_eps": 1e-5, "type_vocab_size": 1},
    "distilbert": {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 32},
}


def tokenizer() -> Tokenizer:
    """Spells any word letter by letter."""
    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase)]
    made = Tokenizer(models.WordPiece({token: at for at, token in enumerate(tokens)}, unk_token="[UNK]"))
    made.normalizer = normalizers.BertNormalizer()
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return made


def tiny(family: str) -> torch.Tensor:
    """Stores an encoder and gives its vectors. DistilBERT's are the first token's, and the others' the mean."""
    folder, spelling = FOLDER / family, tokenizer()
    sizes = {"vocab_size": spelling.get_vocab_size(), "max_position_embeddings": POSITIONS, **FAMILIES[family]}
    model = AutoModel.from_config(AutoConfig.for_model(family, **sizes)).eval()
    for weight in model.parameters():
        weight += 0.3 * torch.randn_like(weight)
    model.save_pretrained(folder)
    spelling.save(str(folder / "tokenizer.json"), pretty=False)
    if family == "distilbert":
        (folder / "1_Pooling").mkdir(exist_ok=True)
        (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}\n')
    spelling.enable_truncation(POSITIONS - 2 * (family == "roberta"))
    states = [model(torch.tensor([spelling.encode(text).ids])).last_hidden_state[0] for text in TEXTS]
    return torch.stack([state[0] if family == "distilbert" else state.mean(0) for state in states])


def main() -> None:
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    vectors = {family: tiny(family) for family in FAMILIES}
    name = "sentence-transformers/all-MiniLM-L6-v2"
    vectors[name] = SentenceTransformer(name).encode(TEXTS, convert_to_tensor=True)
    units = {name: torch.nn.functional.normalize(rows).double().round(decimals=6) for name, rows in vectors.items()}
    reference = {"texts": TEXTS, "vectors": {name: rows.tolist() for name, rows in units.items()}}
    (FOLDER / "reference.json").write_text(json.dumps(reference) + "\n")


if __name__ == "__main__":
    main()
