"""Turns keyword arguments into the JSON that the native module reads."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Union

Path = Union[str, "os.PathLike[str]"]
Columns = Union[str, Iterable[str]]
Filters = Union[str, Iterable[str], Mapping[str, object]]


class ModelOptions(TypedDict, total=False):
    """How a model is sampled, and where its server is. `privforge manual ask` explains each under its flag."""

    temperature: float
    top_p: float
    max_tokens: int
    seed: int
    fields: Mapping[str, object]
    base_url: str
    key_variable: str
    headers: Mapping[str, str]
    concurrency: int
    requests_per_minute: float
    retries: int
    timeout: float


class Reading(TypedDict, total=False):
    """How to read a file, where it cannot be found out. `privforge manual files` explains each."""

    encoding: str
    separator: str
    skip_rows: int
    names: list[str]
    decimal: Literal["point", "comma"]
    date_order: Literal["day-first", "month-first"]
    worksheet: str


SAMPLING = ("temperature", "top_p", "max_tokens", "seed", "fields")


def to_json(options: object) -> str:
    return json.dumps(options, default=_plain, allow_nan=False)


def _plain(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's numbers and arrays.
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"an option cannot be a {type(value).__name__}")


def given(**options: object) -> dict[str, object]:
    """Those of `options` that are not None."""
    return {name: value for name, value in options.items() if value is not None}


def listed(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def filter_texts(filters: Filters) -> list[str]:
    """Each filter as the command takes it, such as `task=direct,vqa`."""
    if not isinstance(filters, Mapping):
        return listed(filters)
    texts = []
    for column, wanted in filters.items():
        values = wanted if isinstance(wanted, (list, tuple, set)) else [wanted]
        texts.append(f"{column}={','.join(map(str, values))}")
    return texts


def model_json(options: ModelOptions) -> dict[str, object]:
    """The `sampling` and the `server` of a model."""
    for name in options:
        if name not in ModelOptions.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}")
    all_options = given(**options)
    all_options["fields"] = [(path, to_json(value)) for path, value in options.get("fields", {}).items()]
    all_options["headers"] = [f"{name}: {value}" for name, value in options.get("headers", {}).items()]
    return {
        "sampling": {name: value for name, value in all_options.items() if name in SAMPLING},
        "server": {name: value for name, value in all_options.items() if name not in SAMPLING},
    }
