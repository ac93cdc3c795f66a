"""Generates, curates and scores privacy benchmarks for language and vision-language models.

    import privforge as pf

    data = pf.build("mm-privacy", set={"memory.people": 100})
    responses = pf.ask(data, lambda item: model(item.prompt, item.image))
    pf.score(data, responses).figures

`privforge manual python` prints the guide.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native

__version__ = _native.VERSION

if TYPE_CHECKING:
    from ._ask import Item, Reply, ask, write_batch
    from ._curate import Audit, audit, coreset
    from ._dataset import Dataset, build, load
    from ._errors import Error, FileError, InputError, ResultWarning
    from ._pages import Page, Pages
    from ._people import people
    from ._score import Scorer, Scores, score
else:
    # Names are imported on first use, so that the command and a DataLoader's workers start without Polars.
    _MODULES = {
        "_ask": ["Item", "Reply", "ask", "write_batch"],
        "_curate": ["Audit", "audit", "coreset"],
        "_dataset": ["Dataset", "build", "load"],
        "_errors": ["Error", "FileError", "InputError", "ResultWarning"],
        "_pages": ["Page", "Pages"],
        "_people": ["people"],
        "_score": ["Scorer", "Scores", "score"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__all__ = [
    "Audit",
    "Dataset",
    "Error",
    "FileError",
    "InputError",
    "Item",
    "Page",
    "Pages",
    "Reply",
    "ResultWarning",
    "Scorer",
    "Scores",
    "ask",
    "audit",
    "build",
    "coreset",
    "load",
    "people",
    "score",
    "write_batch",
]
