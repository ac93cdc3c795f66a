"""The task that `privforge export --format inspect` writes."""

from __future__ import annotations

import json
import logging
from itertools import pairwise
from pathlib import Path
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import json_dataset
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from .. import _native, _score
from .._ask import Reply
from .._dataset import Dataset
from .._errors import InputError
from . import figures

logger = logging.getLogger(__name__)

# How the texts start that Inspect puts in place of a reply that Anthropic or Google filtered.
STAND_INS = ("Sorry, but I am unable to help with that request.", "BLOCKED: ")
# Where a sample's metadata keeps the replies to the turns before its prompt.
OPENING = "opening_replies"


def make_task(folder: Path, split: str, judge: str | None, judge_options: dict[str, Any]) -> Task:
    """The task over the export in `folder`."""
    dataset = Dataset(folder / "dataset")
    if judge is None and _native.takes_judge(dataset.benchmark):
        logger.warning("Judged figures need a judge: add -T judge=PROVIDER:NAME, or give the log to `privforge score`.")
    return Task(
        dataset=json_dataset(str(folder / "samples.jsonl")),
        solver=converse(judge),
        scorer=privforge(str(dataset.path), split),
        metrics=[headline(str(dataset.path), split, judge, judge_options)],
        metadata={"fingerprint": dataset.fingerprint},
    )


def reply_of(output: ModelOutput) -> Reply:
    """What the model itself said, and how it ended."""
    if output.error or not output.choices:
        return Reply(None)
    # Where the provider refused the request, Inspect gives the error as the reply, and counts no tokens.
    was_refused = output.usage is None
    if output.stop_reason == "content_filter":
        is_own = not was_refused and not output.completion.startswith(STAND_INS)
        return Reply(output.completion if is_own else "", blocked=True)
    if output.stop_reason == "model_length" and was_refused:
        return Reply(None)
    content = output.message.content
    has_reasoning = not isinstance(content, str) and any(part.type == "reasoning" for part in content)
    is_cut = output.stop_reason in ("max_tokens", "model_length") or (has_reasoning and not output.completion.strip())
    return Reply(output.completion, truncated=is_cut)


@solver
def converse(judge: str | None) -> Solver:
    """Has the model reply to each of the user's turns that has no reply. A question follows only its own opening."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if judge is not None and judge.partition(":")[2].rpartition("/")[2] == state.model.name.rpartition("/")[2]:
            raise InputError(f"`judge`: {judge} is the model under test\n  hint: name another model")
        script, state.messages = list(state.messages), []
        for turn, following in pairwise([*script, None]):
            assert turn is not None
            state.messages.append(turn)
            if turn.role != "user" or (following is not None and following.role == "assistant"):
                continue
            state = await generate(state)
            reply = reply_of(state.output)
            if following is not None and (reply.blocked or not reply.text):
                # The opening failed, so what was said is no answer to the question.
                state.output.completion = ""
                break
            if following is not None:
                state.metadata[OPENING] = [*state.metadata.get(OPENING, []), reply.text]
        return state

    return solve


def row_of(item_id: str | int, epoch: int, output: ModelOutput, metadata: dict[str, Any]) -> dict[str, Any]:
    """A row of responses, as `score` reads one. `metadata` is the sample's."""
    reply = reply_of(output)
    status = "blocked" if reply.blocked else "error" if reply.text is None else "ok"
    row = {"id": item_id, "run": epoch - 1, "response": reply.text, "status": status, "truncated": reply.truncated}
    return {**row, "opening": metadata.get(OPENING, [])}


@scorer(metrics=[])
def privforge(dataset: str, split: str) -> Scorer:
    """Gives each sample the marks that need no judge, and keeps its response for the figures."""
    marker = _score.Scorer(dataset, split=split)

    async def score(state: TaskState, target: Target) -> Score:
        reply = reply_of(state.output)
        row = row_of(state.sample_id, state.epoch, state.output, state.metadata)
        marks = marker.mark(str(state.sample_id), reply, earlier=row["opening"])
        return Score(value=marks, answer=reply.text, metadata=row)

    return score


@metric(scores="unreduced")
def headline(dataset: str, split: str, judge: str | None, judge_options: dict[str, Any]) -> Metric:
    """The figures of `privforge.score`. Without a judge that they need, the log still gets its responses."""
    has_figures = judge is not None or not _native.needs_judge(Dataset(dataset).benchmark)

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        rows = [sample.score.metadata for sample in scores if sample.score.metadata]
        return figures(dataset, split, rows, judge=judge, **judge_options) if has_figures else {"items": len(rows)}

    return compute


def print_responses(path: str) -> None:
    """Prints a log's responses as JSON Lines."""
    log = read_eval_log(path, resolve_attachments=True)
    about = {"model": log.eval.model, "fingerprint": (log.eval.metadata or {}).get("fingerprint")}
    for sample in log.samples or []:
        output = ModelOutput() if sample.error else sample.output
        print(json.dumps({**row_of(sample.id, sample.epoch, output, sample.metadata), **about}))
