"""Versioned datasets on disk."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Mapping

import polars as pl
from PIL import Image

from . import _native
from ._display import decoded, framed
from ._options import Path, given, to_json
from ._progress import Bar, say
from ._tables import frame


class Dataset:
    """One version of a dataset, from `build` or `load`. It can stand wherever its path can."""

    def __init__(self, path: Path) -> None:
        self._dataset = _native.Dataset(os.path.abspath(path))

    @property
    def path(self) -> pathlib.Path:
        """The folder of this version."""
        return self._dataset.path()

    @property
    def benchmark(self) -> str:
        """Such as `mm-privacy`."""
        return self._dataset.benchmark()

    @property
    def fingerprint(self) -> str:
        """A hash of all that its bytes depend on. Responses record it."""
        return self._dataset.fingerprint()

    @property
    def splits(self) -> dict[str, dict[str, int]]:
        """For each table, the number of rows in each of its splits."""
        sizes: dict[str, dict[str, int]] = {}
        for table, split, rows in self._dataset.splits():
            sizes.setdefault(table, {})[split] = rows
        return sizes

    def table(self, name: str = "items", split: str | None = None) -> pl.DataFrame:
        """One split of a table, or else all its rows. In `pages`, an image is its file's bytes."""
        return frame(self._dataset.table(name, split))

    def image(self, page_id: str) -> Image.Image:
        """The page that an item names in `page_id` or `page_ids`."""
        return decoded(self._dataset.image(page_id))

    def export(
        self, format: str, out: Path, *, table: str | None = None, split: str | None = None, quiet: bool = False
    ) -> None:
        """Writes it into the new folder `out`, in one of the formats that `privforge manual export` lists."""
        options = given(dataset=self, format=format, out=out, table=table, split=split)
        with Bar("export", quiet) as bar:
            notes = _native.export(to_json(options), bar)
        say(notes, [], quiet)

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[type[Dataset], tuple[pathlib.Path]]:
        return Dataset, (self.path,)

    def __repr__(self) -> str:
        return f"Dataset({str(self.path)!r}, splits={self.splits})"

    def _repr_html_(self) -> str | None:
        report = self.path / "report.html"
        return framed(report.read_text(encoding="utf-8")) if report.is_file() else None


def build(
    recipe: Path,
    *,
    set: Mapping[str, object] | None = None,
    seed: int | None = None,
    out: Path | None = None,
    quiet: bool = False,
) -> Dataset:
    """Builds a dataset, as `privforge build` does. One that is built already is only checked.

    Args:
        recipe: A built-in recipe, such as `mm-privacy`, or the path of one.
        set: Keys of the recipe to change, such as `{"memory.people": 100}`.
        seed: Another seed gives other rows.
        out: Write exactly this folder, and not `generated/<name>/v<N>`.
        quiet: Show no progress bar and no notes.
    """
    keys = to_json({**(set or {}), **given(seed=seed)})
    with Bar("build", quiet) as bar:
        path, notes, warnings = _native.build(os.fspath(recipe), keys, out, bar)
    say(notes, warnings, quiet)
    return Dataset(path)


def load(path: Path) -> Dataset:
    """Opens the dataset at `path`, or the newest version under it."""
    return Dataset(path)
