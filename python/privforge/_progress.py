"""Progress bars, notes and warnings."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm

from ._errors import ResultWarning


class Bar:
    """Hears of one job's progress. It draws only in a notebook or on a terminal."""

    def __init__(self, title: str, quiet: bool) -> None:
        self.title = title
        self.quiet = quiet
        self.bar: Any = None

    def __enter__(self) -> Bar:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self, rows: int) -> None:
        self.close()
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if is_watched and not self.quiet:
            self.bar = tqdm(total=rows, desc=self.title, unit=" rows", leave=False)

    def advance(self, rows: int) -> None:
        if self.bar is not None:
            self.bar.update(rows)

    def note(self, text: str) -> None:
        say([text], [], self.quiet)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


def say(notes: Iterable[str], cautions: Iterable[str], quiet: bool) -> None:
    """Prints `notes` unless `quiet`, and warns the caller of the function that calls this of each of `cautions`."""
    if not quiet:
        for note in notes:
            tqdm.write(note, file=sys.stderr)
    for caution in cautions:
        warnings.warn(caution, ResultWarning, stacklevel=3)
