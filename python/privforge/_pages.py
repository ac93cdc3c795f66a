"""Filled forms, made on demand."""

from __future__ import annotations

import datetime
import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, SupportsIndex, TypedDict, TypeVar, cast, overload

from PIL import Image

from . import _native
from ._options import Path, given, to_json

if TYPE_CHECKING:
    import typing_extensions

    T = typing_extensions.TypeVar("T", covariant=True, default="Page")
else:
    T = TypeVar("T", covariant=True)

BAND_ROWS = 24


class Word(TypedDict):
    """One word of a field."""

    text: str
    polygon: list[float]


class Field(TypedDict):
    """A value on a page. Its `polygon` is `x0, y0, x1, y1, ...` in pixels, clockwise from the top left."""

    name: str
    kind: str
    widget: str
    value: str
    start: int | None
    polygon: list[float]
    words: list[Word]


class Span(TypedDict):
    """Personal data in a page's text, which is `page.text[start:end]`."""

    start: int
    end: int
    text: str
    kind: str


@dataclass(frozen=True)
class Page:
    """A filled page. All but `image` are as a dataset's tables `pages` and `people` have them."""

    id: str
    document_id: str
    image: Image.Image
    fields: list[Field] = field(repr=False)
    text: str | None = field(repr=False)
    spans: list[Span] = field(repr=False)
    person: dict[str, Any] = field(repr=False)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.image.save(buffer, "PNG")
        return buffer.getvalue()


def _image(page: _native.Page, width: int, height: int) -> Image.Image:
    """Copies the pixels in bands. A second buffer as large as the page would cost as much time as drawing it."""
    # With no colour, an image is not cleared first.
    image, band = Image.new("RGB", (width, height), None), Image.new("RGB", (width, BAND_ROWS), None)
    for top in range(0, height, BAND_ROWS):
        band.frombytes(page.band(top, BAND_ROWS), "raw", "RGBX")
        image.paste(band, (0, top))
    return image


class Pages(Generic[T]):
    """The pages that `privforge forms` would write, as a sequence. Each is drawn when it is asked for.

    It keeps no page and can be pickled, so a PyTorch `DataLoader` can use it with any number of workers.

    Args:
        template: i9, loan, job-application, bank-account, health-questionnaire, record, or the path of a template.
        n: How many forms, each of another person. A form of several pages gives that many.
        locale: A built-in pack's code, or the path of a pack.
        seed: Another seed gives other people and pages.
        identifiers: As for `people`.
        today: The day on which ages and dates hold.
        writing: typed or hand.
        capture: clean, scan, photo or fax.
        fill: full, partial or blank.
        dpi: Pixels to the inch, from 50 to 600.
        set: Any other keys of the recipe `forms`, such as `{"pages.strength": 1.5}`.
        transform: Applied to each `Page`, as in torchvision. Under spawn, it must be picklable.
    """

    def __init__(
        self,
        template: Path = "loan",
        n: int = 100,
        *,
        locale: Path | None = None,
        seed: int | None = None,
        identifiers: Literal["reserved", "realistic"] | None = None,
        today: datetime.date | str | None = None,
        writing: Literal["typed", "hand"] | None = None,
        capture: Literal["clean", "scan", "photo", "fax"] | None = None,
        fill: Literal["full", "partial", "blank"] | None = None,
        dpi: int | None = None,
        set: Mapping[str, object] | None = None,
        transform: Callable[[Page], T] | None = None,
    ) -> None:
        keys = given(template=template, count=n, locale=locale, seed=seed, identifiers=identifiers, today=today)
        for name, value in given(writing=writing, capture=capture, fill=fill, dpi=dpi).items():
            keys[f"pages.{name}"] = value
        self.__setstate__((to_json({**keys, **(set or {})}), transform))

    def __getstate__(self) -> tuple[str, Any]:
        return self._keys, self._transform

    def __setstate__(self, state: tuple[str, Any]) -> None:
        self._keys, self._transform = state
        self._pages = _native.Pages(self._keys)

    def __len__(self) -> int:
        return self._pages.count()

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...

    @overload
    def __getitem__(self, index: slice) -> list[T]: ...

    def __getitem__(self, index: SupportsIndex | slice) -> T | list[T]:
        positions = range(len(self))
        if isinstance(index, slice):
            return [self[position] for position in positions[index]]
        try:
            position = positions[index]
        except IndexError:
            raise IndexError(f"there is no page {index} among {len(self)}") from None
        drawn = self._pages.get(position)
        rest = json.loads(drawn.json())
        page = Page(image=_image(drawn, rest.pop("width"), rest.pop("height")), **rest)
        return cast(T, self._transform(page) if self._transform else page)

    def __iter__(self) -> Iterator[T]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"Pages({self._keys})"
