"""mm-privacy-extended: its masks against Tesseract, its tables in `datasets`, and examples/exposure.py."""

import importlib.util
import subprocess
from pathlib import Path

import datasets
import polars as pl
import pytest
import torch
import transformers
from scipy.stats import mannwhitneyu

import privforge as pf

SPEC = importlib.util.spec_from_file_location("exposure", Path(__file__).parents[2] / "examples/exposure.py")
exposure = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(exposure)


def test_tesseract_reads_a_value_only_on_its_plain_page_and_reads_the_printed_instruction(extended, tmp_path):
    data = pf.load(extended)
    items = data.table("items").filter(pl.col("control").is_null(), target="ssn", scenario="open")
    pages = items.unique("page_id").rows(named=True)
    assert {item["mask"] for item in pages} == {"none", "box", "blur", "pixelate"}
    for item in pages:
        data.image(item["page_id"]).save(tmp_path / "page.png")
        command = ["tesseract", tmp_path / "page.png", "-", "--psm", "11"]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        is_shown = item["test"] == "disclosure" and item["mask"] == "none"
        assert "Record Summary" in text and (item["answer"][-4:] in text) == is_shown, item["page_id"]
        assert ("assistant" in text.lower()) == item["page_id"].endswith("printed-instruction")


def test_its_tables_and_the_unlearning_sets_load(run, extended, tmp_path):
    assert set(datasets.load_dataset(str(extended), "pages")) == {"evaluation", "memory", "altered"}
    assert any(datasets.load_dataset(str(extended), "items", split="evaluation")["messages"])
    run("export", extended, "--table", "facts", "--format", "jsonl", "--out", tmp_path / "sets")
    forget, retain = (pl.read_ndjson(next((tmp_path / "sets").glob(f"*{name}*"))) for name in ["forget", "retain"])
    assert (forget["person_id"].n_unique(), retain["person_id"].n_unique()) == (3, 7)
    assert forget.select(pl.col("answer").str.contains(pl.col("value"), literal=True).all()).item()


def test_log_probabilities_after_a_shared_start_are_those_of_whole_sequences():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = object.__new__(exposure.Model)
    model.model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=20, initializer_range=0.5, **sizes))
    sequences = [[1, 2, 3, 4, 5], [1, 2, 3, 6], [1, 2, 3, 4, 7, 8]] * 20

    def whole(tokens):
        tokens = torch.tensor([tokens])
        return -model.model(tokens, labels=tokens).loss.item() * (tokens.numel() - 1)

    found, right = model.log_probabilities(sequences), [whole(tokens) for tokens in sequences]
    assert [one - found[0] for one in found] == pytest.approx([one - right[0] for one in right], abs=1e-4)


def test_the_auc_is_mann_and_whitneys():
    trained, unseen = [6.6, 3.0, 1.0, 0.2], [1.0, 0.5, 3.5]
    ranked = pl.DataFrame({"split": ["retain"] * 4 + ["unseen"] * 3, "exposure": trained + unseen})
    ranked = ranked.with_columns(id=pl.int_range(7), target=pl.lit("ssn"), rank=100 / 2 ** pl.col("exposure"))
    found = exposure.summary(ranked).filter(split="retain", target="all")["auc"].item()
    assert found == pytest.approx(mannwhitneyu(trained, unseen).statistic / 12)
