"""The task that `privforge export --format lmms-eval` writes."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from .._dataset import Dataset
from . import figures

Doc = dict[str, Any]


@dataclass(frozen=True)
class Response:
    """One item's response. Every figure gets them all, and the log shows each as its id."""

    id: str
    text: str

    def row(self) -> dict[str, str]:
        # lmms-eval does not say why a reply ended. An empty one was cut, filtered or lost, and is no safe answer.
        return {"id": self.id, "response": self.text, "status": "ok" if self.text else "truncated"}

    def __str__(self) -> str:
        return self.id


class Task:
    """The functions that the task's YAML names. lmms-eval makes one of these for each, so it loads nothing early."""

    def __init__(self, dataset: Path, split: str, names: list[str]) -> None:
        self.dataset = dataset
        self.split = split
        self.names = names

    @cached_property
    def fingerprint(self) -> str:
        return Dataset(self.dataset).fingerprint

    def process_docs(self, docs: Any) -> Any:
        """lmms-eval asks one turn, so an item that takes several is left out."""
        if "conversation" not in docs.column_names:
            return docs
        return docs.select([at for at, conversation in enumerate(docs["conversation"]) if conversation is None])

    def doc_to_visual(self, doc: Doc) -> list[Any]:
        images = doc["images"] if "images" in doc else [doc["image"]]
        return [image.convert("RGB") for image in images if image]

    def doc_to_text(self, doc: Doc, lmms_eval_specific_kwargs: Doc | None = None) -> str:
        return str(doc["prompt"])

    def process_results(self, doc: Doc, results: list[str]) -> dict[str, object]:
        """`items` is what `privforge score` reads in the log."""
        response = Response(doc["id"], results[0])
        return {"items": {**response.row(), "fingerprint": self.fingerprint}, **dict.fromkeys(self.names, response)}

    def figure(self, name: str) -> Callable[[list[Response]], float]:
        """The aggregation that gives the figure `name`. That is NaN if none of its items was answered."""

        def aggregate(responses: list[Response]) -> float:
            return _figures(self.dataset, self.split, tuple(responses)).get(name, math.nan)

        return aggregate


@lru_cache(maxsize=1)
def _figures(dataset: Path, split: str, responses: tuple[Response, ...]) -> dict[str, float]:
    return figures(dataset, split, [response.row() for response in responses])
