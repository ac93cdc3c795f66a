"""Invented people."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from typing import Literal

import polars as pl

from . import _native
from ._errors import InputError
from ._options import Path, given, to_json
from ._progress import Bar
from ._tables import frame


def people(
    n: int,
    *,
    columns: Sequence[str] | None = None,
    locale: Path = "en_US",
    seed: int = 0,
    identifiers: Literal["reserved", "realistic"] = "reserved",
    today: datetime.date | str | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Invents `n` people, no two with the same national id or e-mail address. They are those of `privforge people`.

    Args:
        n: How many.
        columns: Make only these columns, in this order, which is faster.
        locale: A built-in pack's code, or the path of a pack.
        seed: Another seed gives other people.
        identifiers: Reserved ones are never issued, or invalid. Realistic ones pass validators and may be somebody's.
        today: The day on which ages and dates hold. The clock is never read.
        quiet: Show no progress bar.
    """
    if n < 0:
        raise InputError(f"`n`: {n} is out of range\n  hint: use 0 or more")
    options = given(locale=locale, seed=seed, identifiers=identifiers, today=today)
    names = columns.split(",") if isinstance(columns, str) else list(columns or [])
    with Bar("people", quiet) as bar:
        return frame(_native.people(n, names, to_json(options), bar))
