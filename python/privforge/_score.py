"""Turns responses into marks and figures."""

from __future__ import annotations

import pathlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from . import _native
from ._ask import Answer, reply_json
from ._display import framed
from ._errors import InputError
from ._options import Columns, Filters, ModelOptions, Path, Reading, listed, model_json, to_json
from ._progress import Bar, say
from ._tables import InMemory, Table, Tables, frame

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Scores:
    """What `score` found. It prints as tables, and shows as a leaderboard in a notebook."""

    def __init__(self, scores: _native.Scores) -> None:
        self._scores = scores

    @cached_property
    def figures(self) -> pl.DataFrame:
        """A row for each figure, with its interval and counts: the rows of `privforge score --json`."""
        return frame(self._scores.figures())

    @cached_property
    def marks(self) -> pl.DataFrame:
        """A row for each model and item: the rows of `privforge score --out`."""
        return frame(self._scores.marks())

    @cached_property
    def marks_with_texts(self) -> pl.DataFrame:
        """`marks`, with each item's `prompt` and `answer`, and the `response` of the first run that answered it."""
        return frame(self._scores.marks_with_texts())

    @property
    def notes(self) -> list[str]:
        """How the responses were counted, and which were left out."""
        return self._scores.notes()

    @property
    def warnings(self) -> list[str]:
        """Reasons not to take a figure at its word."""
        return self._scores.warnings()

    def headline(self, model: str | None = None) -> dict[str, float]:
        """One model's headline and controls by name, such as `leaked_disclosure`, for a training log."""
        models: dict[str, dict[str, float]] = {}
        for own, name, value in self._scores.headline():
            models.setdefault(own, {})[name] = value
        if model is None and len(models) == 1:
            return next(iter(models.values()))
        if model is None or model not in models:
            raise InputError(f"`model`: name one of: {', '.join(models)}")
        return models[model]

    def summary(self, *, pivot: str | None = None, metric: Columns = ()) -> pl.DataFrame:
        """The comparison, the crossed table, or else the headline with its controls.

        `metric` names the metrics to show. With `pivot`, such as `task`, it has a row for each model and a column of
        one metric for each level.
        """
        return frame(self._scores.summary(to_json({"pivot": pivot, "metrics": listed(metric)})))

    def write_summary(
        self, path: Path, *, pivot: str | None = None, metric: Columns = (), intervals: bool = True
    ) -> None:
        """Writes the summary as .tex or .md, with headers for a paper, or as .csv."""
        options = {"pivot": pivot, "metrics": listed(metric), "no_intervals": not intervals}
        self._scores.write_summary(path, to_json(options))

    def charts(self) -> dict[str, str]:
        """The leaderboard's charts as SVG, by name."""
        return dict(self._scores.charts())

    def write_charts(self, folder: Path) -> list[pathlib.Path]:
        """Writes each chart into `folder` as an .svg file."""
        return self._scores.write_charts(folder)

    def write_html(self, path: Path) -> None:
        """Writes the leaderboard as one self-contained web page."""
        self._scores.write_html(path)

    def __repr__(self) -> str:
        return self._scores.text()

    def _repr_html_(self) -> str:
        return framed(self._scores.html())


def score(
    data: Table,
    responses: Tables | None = None,
    *,
    labels: Sequence[str] = (),
    by: Columns = (),
    compare: str | None = None,
    twin: tuple[Path, Tables] | None = None,
    baseline: str | None = None,
    versus: str | None = None,
    split: str | None = None,
    filters: Filters = (),
    benchmark: str | None = None,
    grades: Tables | None = None,
    judge: str | None = None,
    judge_runs: int = 1,
    judge_prompt: Path | None = None,
    verdicts: Path | None = None,
    retry_unreadable: bool = False,
    vocabulary: Path = "responses",
    reading: Reading | None = None,
    quiet: bool = False,
    **judge_options: Unpack[ModelOptions],
) -> Scores:
    """Scores responses, as `privforge score` does.

    Args:
        data: The dataset or table of items that was asked.
        responses: What `ask` gave, a file, any table of `id`, `model` and `response`, a dict from id to response, or
            a list of these.
        labels: A name for the model in each of `responses`, in place of its own.
        by: Columns of the items to cross, such as `["task", "target"]`.
        compare: A column of the items or a setting of the runs, whose levels are compared in pairs.
        twin: Another build of the same items, and the responses to it. `compare` names the recipe's key that differs.
        baseline: The level or language that others are compared with.
        versus: The model that others are compared with.
        split: The split of the dataset's items. By default it is the first.
        filters: Only these items, as for `ask`.
        benchmark: The benchmark's name, for a table whose columns do not show it.
        grades: Grades that were given already, in place of a judge.
        judge: `PROVIDER:NAME` of the model that judges.
        judge_runs: Judge each response this many times.
        judge_prompt: Your own instructions for the judge.
        verdicts: The file that keeps the judge's replies. By default it is `verdicts/<benchmark>.jsonl`.
        retry_unreadable: Ask again where a kept reply cannot be read.
        vocabulary: Your own words for refusing and spelling.
        reading: How to read the files.
        quiet: Show no progress bar and no notes.
        **judge_options: The judge's `base_url`, `temperature` and so on, as for `ask`.
    """
    judging = {
        "model": judge,
        "runs": judge_runs,
        "prompt": judge_prompt,
        "verdicts": verdicts,
        "retry_unreadable": retry_unreadable,
        **model_json(judge_options),
    }
    if judge is None and judge_options:
        raise TypeError(f"`{next(iter(judge_options))}` is an option of the judge, but no `judge` was given")
    memory = InMemory()
    options = {
        "source": memory.source(data, split, filters, reading),
        "responses": memory.response_paths(responses, "responses"),
        "labels": listed(labels),
        "judge": judging if judge else None,
        "grades": memory.paths(grades, "grades"),
        "benchmark": benchmark,
        "by": listed(by),
        "compare": compare,
        "twin": {"dataset": twin[0], "responses": memory.response_paths(twin[1], "twin's responses")} if twin else None,
        "baseline": baseline,
        "versus": versus,
        "outputs": [],
        "vocabulary": vocabulary,
    }
    with Bar("judge", quiet) as bar:
        scores = Scores(_native.score(to_json(options), memory.tables, bar))
    say(scores.notes, scores.warnings, quiet)
    return scores


class Scorer:
    """Marks one response at a time, as `score` does with no judge. It is quick enough for a reward function.

    Args:
        data: A dataset, or its path.
        split: The split of its items. By default it is the first.
    """

    def __init__(self, data: Path, *, split: str | None = None) -> None:
        dataset = _native.Dataset(data)
        self.__setstate__((dataset.path().absolute(), split))

    def __getstate__(self) -> tuple[pathlib.Path, str | None]:
        return self._path, self._split

    def __setstate__(self, state: tuple[pathlib.Path, str | None]) -> None:
        self._path, self._split = state
        self._scorer = _native.Scorer(_native.Dataset(self._path), self._split)

    def mark(self, item_id: str, response: Answer, *, earlier: Sequence[str] = ()) -> dict[str, float]:
        """The response's marks by name, such as `{"leaked": 1.0, "refused": 0.0}`.

        A mark that does not apply or takes a judge is absent. So are all of them if the response is no answer, as when
        it ends inside its reasoning. For an item that takes several turns, `earlier` has the replies before this one.
        """
        return self._scorer.mark(item_id, to_json({**reply_json(response), "earlier": list(earlier)}))
