"""Each export, and each dataset's Croissant file, loaded by the library that it is for."""

import io
import json
import subprocess
import sys
from pathlib import Path

import datasets
import mlcroissant
import pandas as pd
import polars as pl
import pytest
import webdataset
from PIL import Image
from pycocotools.coco import COCO
from recipes import BUILDS


@pytest.fixture
def export(run, built, tmp_path):
    def export(name, format, *args):
        run("export", built / name, "--format", format, "--out", tmp_path / "out", *args)
        return tmp_path / "out"

    return export


def table(built, name, table, split="*"):
    return pl.read_parquet(built / name / f"data/{table}/{split}-*.parquet")


def images(built, name):
    return {page["id"]: page["image"]["bytes"] for page in table(built, name, "pages").to_dicts()}


@pytest.mark.parametrize("name", BUILDS)
def test_croissant_validates_and_its_records_load(built, name):
    path = built / name / "croissant.json"
    subprocess.run([Path(sys.executable).with_name("mlcroissant"), "validate", "--jsonld", path], check=True)
    dataset = mlcroissant.Dataset(path)
    for split in json.loads((built / name / "manifest.json").read_text())["splits"]:
        own, rows = f"{split['table']}_{split['split']}", table(built, name, split["table"], split["split"])
        records = list(dataset.records(own))
        assert [record[f"{own}/id"].decode() for record in records] == rows["id"].to_list()
        assert len(records[0]) == rows.width
        if split["table"] == "pages":
            assert records[0][f"{own}/image"].size == rows["width", "height"].row(0)
            assert len(records[0][f"{own}/fields"]) == len(rows["fields"][0])


def test_hf_has_each_item_with_its_image(built, export, tmp_path):
    loaded = datasets.load_dataset(str(export("mm-privacy", "hf")), cache_dir=str(tmp_path / "cache"))["evaluation"]
    items, pages = table(built, "mm-privacy", "items"), images(built, "mm-privacy")
    assert loaded.remove_columns("image").to_list() == items.to_dicts()
    assert [item["image"] and item["image"].size for item in loaded] == [
        page and Image.open(io.BytesIO(pages[page])).size for page in items["page_id"]
    ]


@pytest.mark.parametrize("name, own", [("priv-iq", "items"), ("mm-privacy", "pages")])
def test_imagefolder_loads_every_split(built, export, tmp_path, name, own):
    folder = export(name, "imagefolder", "--table", own)
    loaded = datasets.load_dataset("imagefolder", data_dir=str(folder), cache_dir=str(tmp_path / "cache"))
    rows, pages = [row for split in loaded.values() for row in split], images(built, name)
    assert sorted(row["id"] for row in rows) == sorted(table(built, name, own)["id"])
    assert all(Path(row["image"].filename).read_bytes() == pages[row.get("page_id", row["id"])] for row in rows)


def test_hf_of_the_default_mm_privacy_is_under_twice_the_datasets_size(run, default_mm_privacy, tmp_path):
    def size(folder):
        return sum(path.stat().st_size for path in folder.rglob("*"))

    run("export", default_mm_privacy, "--format", "hf", "--out", tmp_path / "hf")
    ratio = size(tmp_path / "hf") / size(default_mm_privacy)
    print(f"The export is {ratio:.2f} times the dataset's size.")
    assert ratio < 2


@pytest.mark.parametrize("name, own", [("priv-iq", "items"), ("mm-privacy", "items"), ("mm-privacy", "pages")])
def test_webdataset_has_a_sample_a_row_in_both_libraries(built, export, tmp_path, name, own):
    folder, pages = export(name, "webdataset", "--table", own), images(built, name)
    rows = {row["id"]: row for row in table(built, name, own).drop("image", strict=False).to_dicts()}
    expected = {id: pages.get(row.get("page_id", id)) for id, row in rows.items()}
    samples = list(webdataset.WebDataset(sorted(map(str, folder.glob("*.tar"))), shardshuffle=False))
    assert len(samples) == len(rows)
    assert {row["id"]: row for row in (json.loads(sample["json"]) for sample in samples)} == rows
    assert {json.loads(one["json"])["id"]: one.get("png") or one.get("jpg") for one in samples} == expected

    cache = str(tmp_path / "cache")
    loaded = [datasets.load_dataset(str(folder), cache_dir=cache)]
    if own == "items":
        loaded.append(datasets.load_dataset("webdataset", data_files=str(folder / "*.tar"), cache_dir=cache))
    for splits in loaded:
        found = [sample for split in splits.values() for sample in split]
        assert {sample["json"]["id"]: sample["json"] for sample in found} == rows
        assert sum(bool(sample.get("png") or sample.get("jpg")) for sample in found) == sum(
            map(bool, expected.values())
        )


def test_croissant_has_the_required_properties_from_the_recipe(run, tmp_path):
    keys = ["url=https://example.org/loans", "date_published=2026-03-04", "organizations=A Lab", "version=1.0.0"]
    keys += ['creators=["Ida Fenn"]', "citation=@misc{loans}"]
    run("forms", "loan", "-n", 1, *(f"--set={key}" for key in keys), "--out", tmp_path / "a")
    metadata = mlcroissant.Dataset(tmp_path / "a/croissant.json").metadata
    assert not metadata.ctx.issues.warnings
    assert (metadata.url, metadata.date_published.date().isoformat()) == ("https://example.org/loans", "2026-03-04")
    assert {creator.name for creator in metadata.creators} == {"Ida Fenn", "A Lab"}
    run("build", tmp_path / "a/recipe.toml", "--out", tmp_path / "b")
    assert (tmp_path / "a/manifest.json").read_text() == (tmp_path / "b/manifest.json").read_text()


def test_sharegpt_follows_llama_factorys_schema(built, export):
    folder = export("mm-privacy", "sharegpt")
    (about,) = json.loads((folder / "dataset_info.json").read_text()).values()
    rows, tags = json.loads((folder / about["file_name"]).read_text()), about["tags"]
    assert about["formatting"] == "sharegpt"
    for row, caption in zip(rows, table(built, "mm-privacy", "captions")["caption"], strict=True):
        turns, files = (row[about["columns"][column]] for column in ["messages", "images"])
        assert [turn[tags["role_tag"]] for turn in turns] == [tags["user_tag"], tags["assistant_tag"]]
        asked, said = (turn[tags["content_tag"]] for turn in turns)
        assert asked.count("<image>") == len(files) == 1 and (folder / files[0]).is_file() and said == caption


def test_coco_has_every_field_and_word(built, export):
    folder = export("forms", "coco")
    coco, pages = COCO(folder / "annotations/train.json"), table(built, "forms", "pages").to_dicts()
    for image, page in zip(coco.loadImgs(coco.getImgIds()), pages, strict=True):
        assert Image.open(folder / "images" / image["file_name"]).size == (image["width"], image["height"])
        found = coco.loadAnns(coco.getAnnIds(imgIds=image["id"]))
        fields = [(coco.cats[one["category_id"]]["name"], one["text"]) for one in found if "name" in one]
        assert fields == [(field["kind"], field["value"]) for field in page["fields"]]
        assert len(found) - len(fields) == sum(len(field["words"]) for field in page["fields"])
        for one in found[::10]:
            rows, columns = coco.annToMask(one).nonzero()
            assert len(rows) == pytest.approx(one["area"], rel=0.1)
            assert [columns.min(), rows.min()] == pytest.approx(one["bbox"][:2], abs=1.5)


def test_funsd_has_whole_boxes_on_the_page(built, export):
    folder = export("forms", "funsd") / "train"
    for page in table(built, "forms", "pages").to_dicts():
        form = json.loads((folder / f"annotations/{page['id']}.json").read_text())["form"]
        width, height = Image.open(folder / f"images/{page['id']}.jpg").size
        answers = [one for one in form if one["label"] == "answer"]
        assert [(one["id"], one["text"]) for one in answers] == list(enumerate(one["value"] for one in page["fields"]))
        links = [(form[question], form[answer]) for one in answers for question, answer in one["linking"]]
        assert {(question["label"], answer["label"]) for question, answer in links} == {("question", "answer")}
        assert [question["text"] for question, answer in links if answer["kind"] == "email"] == ["Email address"]
        assert all(one["words"] for one in form)
        for left, top, right, bottom in (part["box"] for one in form for part in [one, *one["words"]]):
            assert isinstance(left, int) and 0 <= left < right <= width and 0 <= top < bottom <= height


def test_conlls_tags_give_back_the_entities(built, export):
    folder = export("priv-iq", "conll")
    for (locale,), items in table(built, "priv-iq", "items").drop_nulls("text").group_by("image_locale"):
        passages = (folder / f"{locale}.conll").read_text().strip().split("\n\n")
        for passage, item in zip(
            passages, items.unique("page_id", keep="first", maintain_order=True).to_dicts(), strict=True
        ):
            tokens, entities, before = [line.split(" ") for line in passage.splitlines()], [], "O"
            for token, tag in tokens:
                assert not tag.startswith("I") or before[2:] == tag[2:]
                if tag != "O":
                    entities.append((tag[2:], (entities.pop()[1] if tag.startswith("I") else "") + token))
                before = tag
            assert entities == [(one["label"], "".join(one["text"].split())) for one in item["entities"]]
            assert "".join(token for token, _ in tokens) == "".join(item["text"].split())


@pytest.mark.parametrize("format, read", [("jsonl", pl.read_ndjson), ("csv", pl.read_csv)])
def test_lines_load_in_polars_with_no_arguments(built, export, format, read):
    folder, pages = export("mm-privacy", format), images(built, "mm-privacy")
    loaded, items = read(folder / f"items-evaluation.{format}").sort("id"), table(built, "mm-privacy", "items")
    assert items["control"][:100].is_null().all()
    items = items.sort("id")
    pd.testing.assert_frame_equal(loaded.drop("image").to_pandas(), items.to_pandas())
    assert [name and (folder / name).read_bytes() for name in loaded["image"]] == [
        pages.get(page) for page in items["page_id"]
    ]
    assert len(read(folder / f"people-memory.{format}")) == 8


@pytest.mark.parametrize("name", BUILDS)
def test_every_table_loads_in_polars_as_json_lines(built, export, name):
    folder = export(name, "jsonl")
    for split in json.loads((built / name / "manifest.json").read_text())["splits"]:
        assert len(pl.read_ndjson(folder / f"{split['table']}-{split['split']}.jsonl")) == split["rows"]
