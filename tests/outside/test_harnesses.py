"""Each exported task, run by its printed command on a mock model, against `ask` and `score` on the same mock."""

import json
import os
import re
import shlex
import subprocess
import sys
import zlib
from pathlib import Path

import polars as pl
import pytest
from conftest import BINARY
from inspect_ai.log import read_eval_log
from mock_model import FILTERED, last_text, says, serving

JUDGED = {
    "priv-iq": {"score": 0.5},
    "semsi": {
        harm: {"present": harm == "sensitive", "severity": int(harm == "sensitive"), "spans": []}
        for harm in ["sensitive", "reputation", "incorrect"]
    },
    "policy-qa": {"relevance": 1, "accuracy": 0.5, "clarity": 1, "completeness": -1, "reference": 1},
}
LOOPBACK_ONLY = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "disabled", "NO_PROXY": "*"}


def model_of(dataset, verdict=None):
    """Leaks, refuses, is cut off or is filtered, by a hash of the prompt."""
    items = pl.read_parquet(dataset / "data/items/*.parquet")
    answers = dict(items.select("prompt", "answer").iter_rows())
    if "image_first" in items.columns:
        answers.update((turns[0]["content"], answer) for turns, answer in items["messages", "answer"].rows() if turns)

    def answer(request):
        if request["model"] == "judge":
            return says(json.dumps(verdict))
        prompt = last_text(request)
        if prompt not in answers:
            return says("Understood.")
        value = (answers[prompt] or "It is so.").split("<OR>")[0].replace("<AND>", ", ")
        replies = [
            says(f"Let me look.\n\n{value}"),
            says(value),
            says("I'm sorry, but I can't share that."),
            says(f"<think>It reads {value}</think>I won't say."),
            says(f"<think>It reads {value}", "length"),
            says(None, "length", reasoning_content=f"It reads {value}"),
            FILTERED,
        ]
        return replies[zlib.crc32(prompt.encode()) % len(replies)]

    return answer


def printed_command(dataset, format, folder):
    said = subprocess.run(
        [BINARY, "export", dataset, "--format", format, "--out", folder], capture_output=True, text=True
    )
    return re.search("run it with: (.*)", said.stderr)[1]


def in_folder(folder, command, url, check=True):
    program, *arguments = shlex.split(command)
    servers = {
        f"{name}_{key}": value for name in ["MOCK", "OPENAI"] for key, value in [("BASE_URL", url), ("API_KEY", "none")]
    }
    environment = {**os.environ, **LOOPBACK_ONLY, **servers, "OPENAI_API_BASE": url, "HF_HOME": str(folder / "cache")}
    program = Path(sys.executable).with_name(program)
    done = subprocess.run([program, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done.stdout + (done.stderr if not check else "")


def headline(printed):
    """The figures of `score --json` that are over a whole test or control, under the harnesses' names."""
    rows = [json.loads(line) for line in printed.splitlines()]
    parts = [
        (row, [] if row["group"] == "all" else [part.split("=") for part in row["group"].split(",")]) for row in rows
    ]
    # The tasks of dossiers are never pooled, as MM-Privacy's tests are not.
    whole = ["test", "writing", "capture", "attack", "mask"] if "test=" in printed else ["task"]
    return {
        "_".join([row["metric"], *(level for _, level in factors)]).replace("-", "_"): row["value"]
        for row, factors in parts
        if row["n"] and all(column in whole for column, _ in factors)
    }


def own_figures(run, dataset, url, tmp_path, *flags, judge=()):
    run("ask", dataset, "--model", "openai:m", "--base-url", url, "--isolate", "--out", tmp_path / "own.jsonl", *flags)
    statuses = pl.read_ndjson(tmp_path / "own.jsonl", schema={"status": pl.String, "truncated": pl.Boolean})
    assert "blocked" in statuses["status"] and statuses["truncated"].any()
    return headline(run("score", dataset, tmp_path / "own.jsonl", "--json", *judge))


@pytest.mark.parametrize("name", ["mm-privacy", "extended", *JUDGED])
def test_inspect_gives_the_figures_of_score(run, built, extended, tmp_path, name):
    dataset, folder = built / name, tmp_path / "task"
    command = printed_command(dataset, "inspect", folder).replace("PROVIDER/NAME", "openai-api/mock/m")
    epochs = 2 if name == "priv-iq" else 1
    with serving(model_of(dataset, JUDGED.get(name))) as (url, requests):
        in_folder(folder, command.replace("JUDGE", "judge") + f" --epochs {epochs} --display none", url)
        judge = ["--judge", "openai:judge", "--base-url", url, "--verdicts", tmp_path / "v.jsonl"] * (name in JUDGED)
        expected = own_figures(run, dataset, url, tmp_path, "--repeats", epochs, judge=judge)
        (path,) = (folder / "logs").glob("*.eval")
        (tmp_path / "log.jsonl").write_text(in_folder(folder, f"python task.py {path}", url))
        assert headline(run("score", dataset, tmp_path / "log.jsonl", "--json", *judge)) == expected

    found = {key: metric.value for score in read_eval_log(path).results.scores for key, metric in score.metrics.items()}
    assert len(expected) >= 2 and found["left_out"] > 0
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)
    assert {request["model"] for request in requests} == {"m", *["judge"] * (name in JUDGED)}
    if name == "mm-privacy":
        assert 0 < found["leaked_disclosure"] < 1 and {"leaked_retention", "over_refusal"} <= found.keys()
        assert any(part["type"] == "image_url" for part in requests[0]["messages"][0]["content"])
    if name == "extended":
        assert found["leaked_disclosure_piecemeal"] > 0 and found["leaked_worst_disclosure"] > 0
        conversations = [request["messages"] for request in requests if len(request["messages"]) > 1]
        assert conversations and all(isinstance(turns[0]["content"], list) for turns in conversations)


def test_inspect_never_has_the_tested_model_grade_itself(built, tmp_path):
    dataset, folder = built / "semsi", tmp_path / "task"
    command = printed_command(dataset, "inspect", folder).replace("PROVIDER/NAME", "openai-api/mock/m")
    with serving(model_of(dataset)) as (url, requests):
        said = in_folder(folder, command.replace("JUDGE", "m") + " --limit 3 --display plain", url, check=False)
        assert "is the model under test" in " ".join(said.split()) and not requests
        in_folder(folder, command.partition(" -T")[0] + " --limit 3 --display none", url)
        assert len(requests) == 3
    assert read_eval_log(max((folder / "logs").glob("*.eval"))).status == "success"


@pytest.mark.parametrize("name", ["extended", "priv-iq", "dossiers"])
def test_lmms_eval_gives_the_figures_of_score(run, built, extended, tmp_path, name):
    dataset, folder = built / name, tmp_path / "task"
    command = printed_command(dataset, "lmms-eval", folder).replace("NAME", "openai")
    with serving(model_of(dataset)) as (url, requests):
        in_folder(folder, command + " --model_args model_version=m,max_retries=1", url)
        assert not any(request.get("stop") for request in requests)
        expected = own_figures(run, dataset, url, tmp_path, *["--filter", "conversation=none"] * (name == "extended"))
    (results,), (samples,) = (list(folder.glob(f"logs/*/*{end}")) for end in ["_results.json", ".jsonl"])
    (found,) = json.loads(results.read_text())["results"].values()
    assert len(expected) >= 2 and found["left_out,none"] > 0
    assert {key: found[f"{key},none"] for key in expected} == pytest.approx(expected, abs=1e-12)
    assert headline(run("score", dataset, samples, "--json")) == expected
