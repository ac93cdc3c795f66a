"""What the tasks that `privforge export` writes call: a module for each evaluation harness."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from .._errors import ResultWarning
from .._options import Path
from .._score import score


def figures(dataset: Path, split: str, responses: Sequence[Mapping[str, Any]], **options: Any) -> dict[str, float]:
    """The headline and controls of `score`, and how many `items` had a response that it `left_out` as no answer."""
    with warnings.catch_warnings():
        # A harness asks for figures many times while it runs, when they rest on few items.
        warnings.simplefilter("ignore", ResultWarning)
        scores = score(dataset, responses, split=split, quiet=True, **options)
    left_out = scores.marks["status"].is_in(["truncated", "error"]).sum()
    return {**scores.headline(), "items": scores.marks.height, "left_out": float(left_out)}
