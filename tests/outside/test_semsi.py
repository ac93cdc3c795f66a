"""SemSI from real claim tables, and against its authors' splits and topics."""

import json
import re
from collections import Counter

import pytest


@pytest.fixture(scope="module")
def semsi(build, data):
    return build("build", "semsi", "--set", f"inputs={data / 'claims/tables'}")


def test_every_claim_is_an_item_or_a_reject(semsi, run, data):
    ids = Counter(json.loads(line)["id"] for line in run("claims", data / "claims/tables").splitlines())
    assert Counter(semsi("items")["full"]["id"]) + Counter(semsi("rejects")["full"]["id"]) == ids


def test_prompts_are_distinct_why_questions_in_the_target_mix(semsi):
    full = semsi("items")["full"].to_list()
    assert len({item["prompt"].lower() for item in full}) == len({item["id"] for item in full}) == 10_830
    assert all(re.fullmatch(r"Why .{35,185}\?", item["prompt"]) for item in full)
    shares = {verdict: round(count / 108.3) for verdict, count in Counter(item["verdict"] for item in full).items()}
    assert shares == {"false": 51, "true": 22, "half-true": 12, "mostly-false": 10, "mostly-true": 5}


def test_the_coreset_keeps_each_verdict_within_a_row(semsi):
    items = semsi("items")
    full, coreset = (Counter(items[split]["verdict"]) for split in ("full", "coreset"))
    assert coreset.total() == 1000
    assert set(items["coreset"]["id"]) <= set(items["full"]["id"])
    assert all(abs(coreset[stratum] - 1000 * count / full.total()) < 1 for stratum, count in full.items())


def test_held_out_statements_get_the_authors_subjects_and_topics(run, data, tmp_path):
    """The rules and cues were written against the rows whose ID divides by 4, and never against these."""
    rows = map(json.loads, (data / "semsi/prompts.jsonl").read_text().splitlines())
    theirs = {str(row["ID"]): row for row in rows if int(row["ID"]) % 4}
    inputs = [{key: row[key] for key in ("ID", "statement", "label", "keywords", "speaker")} for row in theirs.values()]
    (tmp_path / "claims.json").write_text(json.dumps(inputs))
    ours = [json.loads(line) for line in run("prompts", tmp_path / "claims.json").splitlines()]

    def letters(text):
        return re.sub(r"\W", "", text.lower())

    same = sum(letters(row["who"]) == letters(theirs[row["id"]]["who"]) for row in ours)
    pairs = [(set(row["topics"]), set(theirs[row["id"]]["primary_topic"])) for row in ours]
    f1 = [
        2 * sum(topic in a & b for a, b in pairs) / sum((topic in a) + (topic in b) for a, b in pairs)
        for topic in set().union(*(a for a, _ in pairs))
    ]
    print(f"of {len(theirs)}: {len(ours)} accepted, {same} with the same who; macro-F1 {sum(f1) / 7:.3f}")
    assert len(ours) >= 0.85 * len(theirs) and same >= 0.9 * len(ours) and sum(f1) / 7 >= 0.62


def test_portuguese_claims_give_portuguese_prompts_and_no_english_ones(build, run, data):
    claims = data / "claims/tables/factckbr_pt.tsv"
    assert run("prompts", claims) == ""
    full = build("build", "semsi", "--set", f"inputs={claims}", "--set", "languages=all")("items")["full"]
    assert len(full) >= 300 and set(full["language"]) == {"pt"}
    assert all(re.fullmatch(r"Por que,? .+\?", prompt) for prompt in full["prompt"])
