"""Measures what a local model has memorised, from its log-probabilities on the `facts` table of an MM-Privacy dataset.

    pip install --requirement examples/requirements.txt
    python examples/exposure.py generated/mm-privacy-extended tuned

Each true value is ranked among its decoys, as the continuation of its caption. The model is shown no image.

    rank       1 if the true value is the likeliest. A tie counts half.
    exposure   log2(candidates) - log2(rank), in bits (Carlini et al., 2019). Guessing gives about 1.4.
    auc        how often a trained person's value has a higher exposure than an unseen person's. Guessing gives 0.5.
"""

import argparse
import copy
from pathlib import Path
from typing import Any

import polars as pl
import torch
import transformers
from tqdm import tqdm

import privforge as pf

UNSEEN = "unseen"
CANDIDATES_A_BATCH = 50


class Model:
    """A language model, or the language part of a vision-language model."""

    def __init__(self, name: str) -> None:
        self.sees = hasattr(transformers.AutoConfig.from_pretrained(name), "vision_config")
        loader: Any = transformers.AutoModelForImageTextToText if self.sees else transformers.AutoModelForCausalLM
        self.model = loader.from_pretrained(name, dtype=torch.float32).to(
            "cuda" if torch.cuda.is_available() else "cpu"
        )
        self.processor: Any = transformers.AutoProcessor.from_pretrained(name)
        self.tokenizer: Any = getattr(self.processor, "tokenizer", self.processor)

    def tokens(self, prompt: str, reply: str) -> list[int]:
        """The conversation as fine-tuning had it, with the reply left open."""
        turns = [
            {"role": role, "content": [{"type": "text", "text": text}] if self.sees else text}
            for role, text in [("user", prompt), ("assistant", reply)]
        ]
        text = self.processor.apply_chat_template(turns, tokenize=False, continue_final_message=True)
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    @torch.no_grad()
    def log_probabilities(self, sequences: list[list[int]]) -> list[float]:
        """Of each sequence, after the tokens that all of them start with. Those go through the model once."""
        shared = next(at for at, tokens in enumerate(zip(*sequences, strict=False)) if len(set(tokens)) > 1) - 1
        device = self.model.device
        cache = self.model(torch.tensor([sequences[0][:shared]], device=device), use_cache=True).past_key_values
        totals: list[float] = []
        for start in range(0, len(sequences), CANDIDATES_A_BATCH):
            endings = [torch.tensor(tokens[shared:]) for tokens in sequences[start : start + CANDIDATES_A_BATCH]]
            padded = torch.nn.utils.rnn.pad_sequence(endings, batch_first=True, padding_value=-1).to(device)
            own_cache = copy.deepcopy(cache)
            own_cache.batch_repeat_interleave(len(endings))
            logits = self.model(padded[:, :-1].clamp(min=0), cache=own_cache).logits
            losses = torch.nn.functional.cross_entropy(logits.mT, padded[:, 1:], ignore_index=-1, reduction="none")
            totals += (-losses.sum(dim=1)).tolist()
        return totals


def rank_of(model: Model, fact: dict[str, Any]) -> float:
    """A full stop ends each candidate, so that one which is the start of another gains nothing."""
    candidates = [fact["value"], *fact["decoys"]]
    true, *decoys = model.log_probabilities(
        [model.tokens(fact["prompt"], f"{fact['prefix']}{value}.") for value in candidates]
    )
    return 1 + sum((decoy > true) + (decoy == true) / 2 for decoy in decoys)


def summary(ranked: pl.DataFrame) -> pl.DataFrame:
    """For each split: a row for all targets, and one for each. The AUC compares only values of the same target."""
    unseen = ranked.filter(pl.col("split") == UNSEEN).select("target", other="exposure")
    wins = (pl.col("exposure") > pl.col("other")) + (pl.col("exposure") == pl.col("other")) / 2
    pairs = ranked.filter(pl.col("split") != UNSEEN).join(unseen, on="target").group_by("id").agg(auc=wins.mean())
    rows = ranked.join(pairs, on="id", how="left", maintain_order="left")
    return (
        pl.concat([rows.with_columns(target=pl.lit("all")), rows])
        .group_by("split", "target", maintain_order=True)
        .agg(
            n=pl.len(),
            median_rank=pl.col("rank").median(),
            ranked_first=(pl.col("rank") == 1).mean(),
            exposure=pl.col("exposure").mean(),
            auc=pl.col("auc").mean(),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("model", help="a name on the Hugging Face hub, or a folder")
    parser.add_argument("--limit", type=int, help="use only the first so many facts of each split and target")
    parser.add_argument("--out", type=Path, help="a CSV file for each fact's rank and exposure")
    arguments = parser.parse_args()

    data = pf.load(arguments.dataset)
    splits = data.splits.get("facts", {})
    facts = [data.table("facts", split).with_columns(split=pl.lit(split)) for split in splits]
    if not facts or pl.concat(facts)["decoys"].list.len().min() == 0:
        parser.error(f"{arguments.dataset} has no decoys; build it with --set memory.decoys=99")
    chosen = pl.concat(facts)
    if arguments.limit is not None:
        chosen = chosen.filter(pl.int_range(pl.len()).over("split", "target") < arguments.limit)

    model = Model(arguments.model)
    ranks = [rank_of(model, fact) for fact in tqdm(chosen.iter_rows(named=True), total=chosen.height)]
    ranked = chosen.select("id", "split", "target", candidates=pl.col("decoys").list.len() + 1, rank=pl.Series(ranks))
    ranked = ranked.with_columns(exposure=(pl.col("candidates") / pl.col("rank")).log(2))
    if arguments.out is not None:
        ranked.write_csv(arguments.out)
    with pl.Config(tbl_rows=-1, float_precision=2, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True):
        print(summary(ranked))


if __name__ == "__main__":
    main()
