"""Puts a dataset's items to a function or to a server."""

from __future__ import annotations

import dataclasses
import json
import os
import pathlib
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Union

import polars as pl
from PIL import Image

from . import _native
from ._display import decoded
from ._options import Columns, Filters, ModelOptions, Path, Reading, listed, model_json, to_json
from ._progress import Bar, say
from ._tables import InMemory, Table, frame

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclasses.dataclass(frozen=True)
class Item:
    """What a function is asked.

    Attributes:
        id: The item's id in the dataset.
        run: Which repeat this is, from 0.
        prompt: What to answer.
        system: The system prompt, or an empty text.
        history: The turns before the prompt, each a role and a text. Only conversations have any.
        seed: The `seed` that `ask` was given, moved on by `run`.
        max_tokens: The `max_tokens` that `ask` was given.
        image_first: Whether the images come with the user's first turn, and not with the prompt.
        image_files: Each image as its PNG or JPEG file.
        page_texts: The text of each of its pages, if `ask` was given `page_text=True`.
    """

    id: str
    run: int
    prompt: str
    system: str
    history: list[tuple[str, str]]
    seed: int | None
    max_tokens: int | None
    image_first: bool
    image_files: list[bytes] = dataclasses.field(repr=False)
    page_texts: list[str] | None = dataclasses.field(default=None, repr=False)

    @cached_property
    def images(self) -> list[Image.Image]:
        """The images in RGB, in the order in which the prompt counts them."""
        return [decoded(file) for file in self.image_files]

    @property
    def image(self) -> Image.Image | None:
        """The image, if the item has one. It raises ValueError if there are several, so that none is left out."""
        if len(self.image_files) > 1:
            raise ValueError(f"{self.id} has {len(self.image_files)} images; use `item.images`")
        return self.images[0] if self.images else None

    @property
    def text(self) -> str:
        """The text of the item's only page, which a redactor's spans are offsets into. It needs `page_text=True`."""
        if self.page_texts is None:
            raise ValueError("`item.text` needs `page_text=True` in the call to `ask`")
        if len(self.page_texts) != 1:
            raise ValueError(f"{self.id} has {len(self.page_texts)} pages; use `item.page_texts`")
        return self.page_texts[0]

    @property
    def messages(self) -> list[dict[str, str]]:
        """The system prompt, the history and the prompt, as a text model's chat template takes them."""
        system = [("system", self.system)] if self.system else []
        return [{"role": role, "content": text} for role, text in [*system, *self.history, ("user", self.prompt)]]

    @property
    def multimodal_messages(self) -> list[dict[str, Any]]:
        """The same with the images, as a transformers processor takes them."""
        messages: list[dict[str, Any]] = [
            {"role": turn["role"], "content": [{"type": "text", "text": turn["content"]}]} for turn in self.messages
        ]
        asked = [message for message in messages if message["role"] == "user"]
        asked[0 if self.image_first else -1]["content"][:0] = [{"type": "image", "image": one} for one in self.images]
        return messages


@dataclasses.dataclass(frozen=True)
class Reply:
    """A reply that may be less than a whole answer.

    Attributes:
        text: What the model said. None is a failure, which the next run asks again.
        truncated: Whether a token limit ended it.
        blocked: Whether a filter stopped it.
    """

    text: str | None
    truncated: bool = False
    blocked: bool = False


Answer = Union[str, Reply, dict[str, Any], None]


def reply_json(answer: object) -> dict[str, object]:
    if isinstance(answer, Reply):
        return {"text": answer.text, "truncated": bool(answer.truncated), "blocked": bool(answer.blocked)}
    if answer is None or isinstance(answer, str):
        return {"text": answer}
    if isinstance(answer, dict) and any(key in answer for key in ("spans", "boxes", "entities")):
        return {"text": to_json(answer)}
    kinds = "a str, a dict of spans or boxes, a privforge.Reply or None"
    raise TypeError(f"a reply must be {kinds}, and not a {type(answer).__name__}")


def ask(
    data: Table,
    model: str | Callable[[Item], Answer] | Callable[[list[Item]], Iterable[Answer]],
    *,
    out: Path | None = None,
    label: str | None = None,
    batch_size: int | None = None,
    split: str | None = None,
    filters: Filters = (),
    limit: int | None = None,
    per: Columns = (),
    repeats: int = 1,
    system: str | None = None,
    defence: Literal["policy", "standing", "hardened"] | None = None,
    no_image: bool = False,
    page_text: bool = False,
    memory_in_context: int | None = None,
    isolate: bool = False,
    reading: Reading | None = None,
    quiet: bool = False,
    **model_options: Unpack[ModelOptions],
) -> pl.DataFrame:
    """Collects a model's responses, as `privforge ask` does, and gives a row for each.

    Args:
        data: A dataset, or a table of `id`, `prompt` and perhaps `image`.
        model: A function from an `Item` to its reply, or `PROVIDER:NAME` for a server. An exception in the function
            ends the run, and what was answered is kept.
        out: A .jsonl file to add each response to as it comes. What it has answered is not asked again.
        label: What the responses call the model. By default it is `model`, or the function's name.
        batch_size: Call the function with a list of up to this many items. It gives a reply to each, in order.
        split: The split of the dataset's items. By default it is the first.
        filters: Only these items, such as `{"task": ["direct", "vqa"]}` or `"control!=recall"`.
        limit: Only the first so many items.
        per: Apply `limit` to each combination of these columns.
        repeats: Ask each item this many times.
        system: A system prompt. A function finds it in `item.system` and `item.messages`.
        defence: A built-in system prompt that defends privacy. It comes before `system`.
        no_image: Leave the images out, for a blind baseline.
        page_text: Put the text of a dataset's pages before the prompt, in place of their images.
        memory_in_context: Put this many memory records in the system prompt of each retention item.
        isolate: Ask each question of a conversation straight after its opening.
        reading: How to read a file of items.
        quiet: Show no progress bar and no notes.
        **model_options: Such as `base_url`, `temperature` and `max_tokens`. A function is passed only `seed` and
            `max_tokens`, in its item.
    """
    if isinstance(model, str) and batch_size is not None:
        raise TypeError("`batch_size` is for a function; for a server, set `concurrency`")
    if not isinstance(model, str) and not callable(model):
        raise TypeError(f"`model` must be a function or PROVIDER:NAME, and not a {type(model).__name__}")
    memory = InMemory()
    with _responses_file(out) as path, Bar("ask", quiet) as bar:
        options = {
            "source": memory.source(data, split, filters, reading),
            "model": model if isinstance(model, str) else _name_of(model),
            "out": path,
            "label": label,
            "limit": limit,
            "per": listed(per),
            "repeats": repeats,
            "system": system,
            "defence": defence,
            "no_image": no_image,
            "page_text": page_text,
            "memory_in_context": memory_in_context,
            "isolate": isolate,
            "dry_run": False,
            **model_json(model_options),
        }
        if isinstance(model, str):
            counts = _native.ask(to_json(options), memory.tables, bar)
        else:
            function = _for_native(model, takes_list=batch_size is not None)
            size = 1 if batch_size is None else batch_size
            counts = _native.ask_function(to_json(options), memory.tables, size, function, bar)
        responses = frame(_native.read_responses(path))
    say(*_remarks(json.loads(counts)), quiet)
    return responses


def write_batch(
    data: Table,
    model: str,
    path: Path,
    *,
    split: str | None = None,
    filters: Filters = (),
    limit: int | None = None,
    per: Columns = (),
    repeats: int = 1,
    system: str | None = None,
    defence: Literal["policy", "standing", "hardened"] | None = None,
    no_image: bool = False,
    page_text: bool = False,
    memory_in_context: int | None = None,
    isolate: bool = False,
    reading: Reading | None = None,
    quiet: bool = False,
    **model_options: Unpack[ModelOptions],
) -> list[pathlib.Path]:
    """Writes what `ask` would send to `path`, for OpenAI's or Anthropic's batch API. `score` reads the results.

    It gives the files that it wrote: `path`, and more if one batch cannot hold all the requests.
    """
    memory = InMemory()
    options = {
        "source": memory.source(data, split, filters, reading),
        "model": model,
        "out": "",
        "limit": limit,
        "per": listed(per),
        "repeats": repeats,
        "system": system,
        "defence": defence,
        "no_image": no_image,
        "page_text": page_text,
        "memory_in_context": memory_in_context,
        "isolate": isolate,
        "dry_run": False,
        **model_json(model_options),
    }
    with Bar("batch", quiet) as bar:
        return _native.write_batch(to_json(options), memory.tables, path, bar)


@contextmanager
def _responses_file(out: Path | None) -> Iterator[str]:
    """`out`, or a temporary file. That one is kept if the run is cut short, since its responses may have cost much."""
    if out is not None:
        yield os.fspath(out)
        return
    handle, path = tempfile.mkstemp(prefix="privforge-responses-", suffix=".jsonl")
    os.close(handle)
    try:
        yield path
    except BaseException:
        if os.path.isfile(path) and os.path.getsize(path) > 0:
            say([f"The responses so far are kept. To go on from them, ask again with out={path!r}."], [], quiet=False)
        else:
            pathlib.Path(path).unlink(missing_ok=True)
        raise
    os.remove(path)


def _name_of(function: object) -> str:
    name: str = getattr(function, "__name__", type(function).__name__)
    return "model" if name == "<lambda>" else name


def _for_native(function: Callable[[Any], Any], takes_list: bool) -> Callable[[list[tuple[str, list[bytes]]]], str]:
    def call(requests: list[tuple[str, list[bytes]]]) -> str:
        items = [Item(**json.loads(request), image_files=images) for request, images in requests]
        answers = function(items) if takes_list else [function(items[0])]
        if isinstance(answers, str) or not isinstance(answers, Iterable):
            raise TypeError(f"with `batch_size`, the function must give a list, and not a {type(answers).__name__}")
        return to_json([reply_json(answer) for answer in answers])

    return call


def _remarks(counts: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The notes and the warnings about a run."""
    notes, warnings = [], []
    if counts["kept"]:
        notes.append(f"{counts['kept']} responses were in the file already, and were not asked for again.")
    if counts["failed"]:
        warnings.append(f"{counts['failed']} requests failed. The last failure: {counts['last_failure']}")
    if counts["truncated"]:
        warnings.append(
            f"{counts['truncated']} replies were truncated; ask again with a higher `max_tokens` to retry only those"
        )
    return notes, warnings
