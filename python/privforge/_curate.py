"""Audits and coresets of any table or dataset."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypedDict

import polars as pl

from . import _native
from ._display import framed
from ._options import Columns, Path, Reading, listed, to_json
from ._progress import say
from ._tables import InMemory, Table, Tables, frame

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Limits(TypedDict, total=False):
    """What makes an audit fail. `privforge manual audit` explains each under its flag."""

    fail_on: Literal["error", "warning", "note"]
    max_imbalance: float
    min_entropy: float
    min_group: int
    max_association: float
    max_distance: float
    max_duplicates: float
    max_missing: float


class Audit:
    """What `audit` found. It prints as a summary, and shows as a report in a notebook."""

    def __init__(self, audit: _native.Audit) -> None:
        self._audit = audit

    @cached_property
    def balance(self) -> pl.DataFrame:
        """A row for each `value` of each `factor`, with its `count` and `share`."""
        return frame(self._audit.table(to_json("balance")))

    @cached_property
    def cross(self) -> pl.DataFrame:
        """A row for each cell of the cross-table of each two factors."""
        return frame(self._audit.table(to_json("cross")))

    @cached_property
    def findings(self) -> pl.DataFrame:
        """A row for each finding, the worst first, with the `ids` of all the rows that it affects."""
        return frame(self._audit.table(to_json("findings")))

    @property
    def failures(self) -> list[str]:
        """A sentence for each limit that is passed."""
        return self._audit.failures()

    @property
    def notes(self) -> list[str]:
        """What the reader had to assume or leave out."""
        return self._audit.notes()

    def write_html(self, path: Path) -> None:
        """Writes the report as one self-contained web page."""
        self._audit.write_html(path)

    def __repr__(self) -> str:
        return self._audit.text()

    def _repr_html_(self) -> str:
        return framed(self._audit.html())


def audit(
    data: Tables,
    *,
    by: Columns = (),
    targets: Mapping[str, str] | None = None,
    against: Tables | None = None,
    content: Columns = (),
    label: str | None = None,
    table: str | None = None,
    split: str | None = None,
    all_images: bool = False,
    all_texts: bool = False,
    reading: Reading | None = None,
    quiet: bool = False,
    **limits: Unpack[Limits],
) -> Audit:
    """Reports on the balance and quality of any table or dataset, as `privforge audit` does.

    Args:
        data: A data frame, a dataset, a file or a folder. Several are the splits of one table.
        by: The factors. By default they are the columns that hold a few repeated values.
        targets: The intended mix of a column: `"even"`, or such as `"true:1,false:3"`.
        against: Another input, to compare the mix with and to find what the two share.
        content: The column of text, then any others that must be equal in two duplicates.
        label: The column of labels.
        table: The table of a dataset whose balance is judged. By default it is the first.
        split: Only this split of it.
        all_images: Decode every image, and not only the first ones.
        all_texts: Detect the language of every labelled text, and not only of a sample.
        reading: How to read a file.
        quiet: Show no notes.
        **limits: Such as `max_imbalance=3`. Those that are passed are in `failures`.
    """
    memory = InMemory()
    options = {
        "inputs": memory.paths(data, "table"),
        "by": listed(by),
        "targets": list((targets or {}).items()),
        "against": memory.paths(against, "other table"),
        "content": listed(content),
        "label": label,
        "table": table,
        "split": split,
        "all_images": all_images,
        "all_texts": all_texts,
        "reading": reading or {},
        "limits": limits,
    }
    found = Audit(_native.audit(to_json(options), memory.tables))
    say(found.notes, found.failures, quiet)
    return found


def coreset(
    data: Table,
    size: int | None = None,
    *,
    strata: Columns = (),
    scores: Tables | None = None,
    seed: int = 0,
    max_error: float | None = None,
    allocation: Literal["proportional", "equal", "neyman"] = "proportional",
    min: int = 0,
    bins: int | None = None,
    variable: str | None = None,
    group: str | None = None,
    content: Columns = (),
    metrics: Columns = (),
    allow_unscored: bool = False,
    id: str | None = None,
    table: str | None = None,
    split: str | None = None,
    reading: Reading | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Chooses a stratified subset, as `privforge coreset` does, and gives its rows with a `weight`.

    Args:
        data: A data frame, a dataset or a file.
        size: How many rows to choose.
        strata: Columns to cross: categories, lists of labels, numbers or dates.
        scores: Models' scores on the rows, which the subset is to keep. `Scores.marks` is such a table.
        seed: Another seed gives other rows.
        max_error: In place of `size`, the fewest rows whose held-out error is at most this many points.
        allocation: How the rows are shared among the strata.
        min: The fewest rows for a stratum that has as many.
        bins: Into how many quantiles numbers and dates are cut.
        variable: The column whose spread Neyman allocation follows.
        group: Rows with one value here stay together. By default it is `case_id`, and `"none"` parts them.
        content: With no scores, spread the choice over these columns' words.
        metrics: Use only these metrics of the scores.
        allow_unscored: Count the scores of rows that `scores` lacks as missing.
        id: The column of ids.
        table: The table of a dataset. By default it is the first.
        split: The split of that table.
        reading: How to read a file.
        quiet: Show no report and no notes.
    """
    memory = InMemory()
    options = {
        "input": memory.path(data, "table"),
        "size": size,
        "strata": listed(strata),
        "scores": memory.paths(scores, "scores"),
        "max_error": max_error,
        "allocation": allocation,
        "min": min,
        "bins": bins,
        "variable": variable,
        "group": group,
        "content": listed(content),
        "metrics": listed(metrics),
        "allow_unscored": allow_unscored,
        "id": id,
        "table": table,
        "split": split,
    }
    rows, notes, warnings = _native.coreset(to_json(options), seed, to_json(reading or {}), memory.tables)
    say(notes, warnings, quiet)
    return frame(rows)
