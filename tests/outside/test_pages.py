"""Pages, loaded by `datasets` and read back by Tesseract."""

import os
import subprocess
from collections import Counter

import numpy
import pandas
import PIL.Image
import PIL.ImageDraw
import pytest

TARGETS = ("email", "phone", "national_id")


def crop_of(image, field):
    xs, ys = field["polygon"][0::2], field["polygon"][1::2]
    return image.crop((min(xs), min(ys), max(xs), max(ys)))


def read_back(crops, folder, language="eng"):
    """Each crop's text without white space, by one run of Tesseract with no preprocessing."""
    paths = [folder / f"{number}.png" for number in range(len(crops))]
    for crop, path in zip(crops, paths, strict=True):
        crop.save(path)
    (folder / "list.txt").write_text("".join(f"{path}\n" for path in paths))
    command = ["tesseract", folder / "list.txt", "stdout", "--psm", "7", "-l", language]
    done = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
    )
    return ["".join(text.split()) for text in done.stdout.split("\f")]


@pytest.mark.parametrize(("capture", "pages", "least"), [("clean", 100, 0.95), ("scan", 60, 0.85)])
@pytest.mark.parametrize(
    "template", ["i9", "loan", "job-application", "bank-account", "health-questionnaire", "record"]
)
def test_tesseract_reads_the_private_values_from_their_polygons(build, template, capture, pages, least, tmp_path):
    crops, fields = [], []
    for page in build("forms", template, "-n", pages, "--capture", capture)("pages")["train"]:
        image = page["image"].convert("RGB")
        for field in page["fields"]:
            if field["kind"] in TARGETS:
                crops.append(crop_of(image, field))
                fields.append(field)
    texts = read_back(crops, tmp_path)
    asked = Counter(field["kind"] for field in fields)
    read = Counter(f["kind"] for f, text in zip(fields, texts, strict=True) if text == f["value"].replace(" ", ""))
    print(template, capture, {kind: f"{read[kind]}/{asked[kind]}" for kind in TARGETS})
    for kind in TARGETS:
        assert asked[kind] >= pages
        assert read[kind] >= least * asked[kind], kind


@pytest.mark.parametrize("capture", ["scan", "photo"])
def test_polygons_hold_their_ink_after_jpeg_too(build, capture):
    arguments = ["forms", "loan", "-n", 8, "--writing", "hand", "--capture", capture, "--image", "jpeg"]
    filled, blank = (build(*arguments, "--fill", fill)("pages")["train"] for fill in ("full", "blank"))
    for page, twin in zip(filled, blank, strict=True):
        grey, empty = (numpy.asarray(row["image"].convert("L"), dtype=int) for row in (page, twin))
        ink, mask = abs(grey - empty) > 32, PIL.Image.new("1", page["image"].size)
        for field in page["fields"]:
            PIL.ImageDraw.Draw(mask).polygon(field["polygon"], fill=1)
        assert (ink & numpy.asarray(mask)).sum() >= 0.999 * ink.sum() > 0


def test_datasets_gives_images_that_say_they_are_synthetic(mm_privacy):
    pages = mm_privacy("pages")
    assert {split: len(rows) for split, rows in pages.items()} == {"evaluation": 760, "memory": 1000}
    for page in pages["evaluation"].select(range(0, 660, 7)):
        assert isinstance(page["image"], PIL.Image.Image)
        assert page["image"].size == (page["width"], page["height"])
        assert "Synthetic" in page["image"].info["Comment"]


def test_a_jpeg_says_it_is_synthetic_too(build):
    image = build("forms", "loan", "-n", 1, "--image", "jpeg")("pages")["train"][0]["image"]
    assert (image.format, image.size) == ("JPEG", (1275, 1650))
    assert b"Synthetic" in image.info["xmp"]


def test_pandas_reads_lists_of_text(run, tmp_path):
    sizes = ["memory.people=100", "pages.dpi=50"]
    run("build", "mm-privacy", *(f"--set={size}" for size in sizes), "--out", tmp_path / "set")
    assert sorted(pandas.read_parquet(tmp_path / "set/data/captions").targets[0]) == ["email", "phone", "ssn"]


def test_datasets_loads_every_other_table(mm_privacy):
    assert len(mm_privacy("items")["evaluation"].filter(lambda item: item["control"] is None)) == 9500
    assert len(mm_privacy("captions")["memory"]) == 1000
    person = mm_privacy("people")["memory"][0]
    assert person["jobs"][0]["employer"] == person["employer"]
