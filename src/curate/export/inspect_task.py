"""An Inspect task over the samples beside this file, scored by privforge.

inspect eval task.py --model PROVIDER/NAME
python task.py logs/NAME.eval > responses.jsonl    # for `privforge score`
"""

import sys
from pathlib import Path
from typing import Any

from inspect_ai import Task, task

from privforge.harness.inspect_ai import make_task, print_responses


@task
def privforge(judge: str | None = None, **judge_options: Any) -> Task:
    """`judge` and its options, such as `base_url`, are those of `privforge.score`. Set them with `-T`."""
    return make_task(Path(__file__).resolve().parent, "SPLIT", judge, judge_options)


if __name__ == "__main__":
    print_responses(sys.argv[1])
