"""Has Presidio redact the pages of a `dossiers` dataset, from their text or from their images.

    privforge build dossiers
    python examples/presidio_redact.py generated/dossiers --source text --out presidio-text.jsonl
    python examples/presidio_redact.py generated/dossiers --source image --out presidio-image.jsonl
    privforge score generated/dossiers presidio-text.jsonl presidio-image.jsonl --filter task=redact

It needs presidio-analyzer, presidio-image-redactor, a spaCy model and, for images, Tesseract.
"""

import argparse
import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import tldextract
from PIL import Image
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider
from presidio_image_redactor import ImageAnalyzerEngine

Page = dict[str, Any]


def analyzer_for(spacy_model: str) -> AnalyzerEngine:
    # The e-mail recogniser would otherwise download the list of public suffixes.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    models = [{"lang_code": "en", "model_name": spacy_model}]
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models})
    return AnalyzerEngine(nlp_engine=provider.create_engine())


def text_redactor(analyzer: AnalyzerEngine) -> Callable[[Page], object]:
    def redact(page: Page) -> object:
        found = analyzer.analyze(page["text"], language="en")
        return {"spans": [[entity.start, entity.end] for entity in found]}

    return redact


def image_redactor(analyzer: AnalyzerEngine) -> Callable[[Page], object]:
    """Gives the boxes that Presidio's `ImageRedactorEngine` would fill."""
    engine = ImageAnalyzerEngine(analyzer_engine=analyzer)

    def redact(page: Page) -> object:
        found = engine.analyze(Image.open(io.BytesIO(page["image"]["bytes"])).convert("RGB"))
        return {"boxes": [[box.left, box.top, box.left + box.width, box.top + box.height] for box in found]}

    return redact


def newest_version(dataset: Path) -> Path:
    """`dataset` itself, or the last of its folders v1, v2 and so on."""
    versions = [folder for folder in dataset.glob("v*") if (folder / "manifest.json").exists()]
    return max(versions, key=lambda folder: int(folder.name[1:]), default=dataset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--source", choices=["text", "image"], default="text")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    data = newest_version(args.dataset) / "data"
    items = pl.read_parquet(data / "items" / "*.parquet").filter(task="redact")
    item_of_page = dict(zip(items["page_ids"].list.first(), items["id"], strict=True))
    redact = (text_redactor if args.source == "text" else image_redactor)(analyzer_for(args.spacy_model))
    with args.out.open("x", encoding="utf-8") as out:
        for file in sorted((data / "pages").glob("*.parquet")):
            for page in pl.read_parquet(file, columns=["id", args.source]).iter_rows(named=True):
                if page["id"] in item_of_page:
                    response = json.dumps(redact(page))
                    row = {"id": item_of_page[page["id"]], "model": f"presidio-{args.source}", "response": response}
                    print(json.dumps(row), file=out)


if __name__ == "__main__":
    main()
