"""The functions that the lmms-eval task beside this file names."""

from pathlib import Path

from privforge.harness.lmms_eval import Task

task = Task(Path(__file__).resolve().parents[1] / "dataset", split="SPLIT", names=["NAMES"])

process_docs = task.process_docs
doc_to_visual = task.doc_to_visual
doc_to_text = task.doc_to_text
process_results = task.process_results


def items(responses: list[object]) -> int:
    return len(responses)


# Each figure's aggregation, under the figure's name.
globals().update({name: task.figure(name) for name in task.names})
