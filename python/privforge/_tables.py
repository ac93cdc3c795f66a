"""Hands tables to the native module, and takes them back."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Union

import polars as pl

from ._options import Filters, Path, Reading, filter_texts, to_json


class ArrowStream(Protocol):
    """A table of Polars, pandas, pyarrow or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class ParquetSource(Protocol):
    """A `datasets.Dataset`."""

    def to_parquet(self, path_or_buf: Any) -> Any: ...


Table = Union[Path, ArrowStream, ParquetSource, pl.LazyFrame, Mapping[str, Any], Sequence[Mapping[str, Any]]]
"""A path, one of our datasets, a data frame, a dict of columns or a list of rows."""

Tables = Union[Table, Sequence[Table]]


class InMemory:
    """The tables of one call that are not files."""

    def __init__(self) -> None:
        self.tables: list[tuple[str, bytes]] = []

    def path(self, table: Table, name: str) -> str:
        """What stands for `table` in the call's options. Messages call it by `name`."""
        if isinstance(table, (str, os.PathLike)):
            return os.fspath(table)
        self.tables.append((name, _encoded(table)))
        return f"<{name}>"

    def paths(self, tables: Tables | None, name: str) -> list[str]:
        """The same for one table or several."""
        if tables is None:
            return []
        if isinstance(tables, (list, tuple)) and not _is_list_of_rows(tables):
            return [self.path(table, f"{name} {number}") for number, table in enumerate(tables, 1)]
        table: Any = tables
        return [self.path(table, name)]

    def response_paths(self, responses: Tables | None, name: str) -> list[str]:
        """As `paths`, where a list may also hold a dict from id to response for each model."""
        if isinstance(responses, (list, tuple)) and _is_list_of_rows(responses) and not _has_id_column(responses[0]):
            return [self.path(table, f"{name} {number}") for number, table in enumerate(responses, 1)]
        return self.paths(responses, name)

    def source(self, data: Table, split: str | None, filters: Filters, reading: Reading | None) -> dict[str, object]:
        """The items to ask or score."""
        path = self.path(data, "items")
        return {"path": path, "split": split, "filters": filter_texts(filters), "reading": reading or {}}


def _is_list_of_rows(entries: Sequence[object]) -> bool:
    return bool(entries) and all(isinstance(entry, Mapping) for entry in entries)


def _has_id_column(row: Any) -> bool:
    return any(str(key).lower() in ("id", "item_id", "question_id", "custom_id", "items") for key in row)


def _encoded(table: Any) -> bytes:
    library = {kind.__module__.partition(".")[0] for kind in type(table).__mro__}
    buffer = io.BytesIO()
    if "datasets" in library:
        if isinstance(table, Mapping):
            raise TypeError(f"give one split of the DatasetDict: {', '.join(table)}")
        # Its Parquet keeps the names of classes, and which column holds images.
        table.to_parquet(buffer)
        return buffer.getvalue()
    if isinstance(table, (Mapping, list, tuple)):
        return to_json(table).encode()
    if "pandas" in library:
        table = pl.from_pandas(table, include_index=any(name is not None for name in table.index.names))
    elif isinstance(table, pl.LazyFrame):
        table = table.collect()
    elif not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(f"expected a path, a dataset or a data frame, and not a {type(table).__name__}")
    pl.DataFrame(table).write_ipc_stream(buffer, compat_level=pl.CompatLevel.oldest())
    return buffer.getvalue()


def frame(parquet: bytes) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(parquet))
