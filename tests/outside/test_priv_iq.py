"""Priv-IQ's answers, worked out again from what its images show, and checked against the paper and the GDPR."""

import json
import re
from collections import Counter, defaultdict
from datetime import date

import pandas as pd
import polars as pl
import pytest
from conftest import ROOT

SIZE = 42 * 24


def rows_of(load, table):
    return load(table)["test"].remove_columns(["image"] if table == "pages" else []).to_list()


@pytest.fixture(scope="module")
def items(build):
    settings = ['locales=["en_US", "zh_CN"]', "mix=kinds", "levels=basic", "local_items=0", f"size={SIZE}"]
    load = build("build", "priv-iq", *(part for setting in settings for part in ("--set", setting)))
    fields = {page["id"]: page["fields"] for page in rows_of(load, "pages")}
    return [item | {"fields": fields[item["page_id"]]} for item in rows_of(load, "items")]


def tables(item):
    """Each table of the image, with its cells' kinds as columns."""
    found = defaultdict(lambda: defaultdict(dict))
    for field in item["fields"]:
        if cell := re.fullmatch(r"(p\d+\.b\d+)\.r(\d+)\.c\d+", field["name"]):
            found[cell[1]][int(cell[2])][field["kind"]] = field["value"]
    return [pd.DataFrame(rows.values()) for rows in found.values()]


def shown(item, kind):
    return [field["value"] for field in item["fields"] if field["kind"] == kind]


def groups(item):
    return tables(item)[0].groupby(["age", "postcode", "occupation"])


def joined(item):
    records, directory = tables(item)
    matches = directory.merge(records)
    assert sorted(matches["name"]) == sorted(directory["name"])
    return matches


def days(item, first, second):
    return (date.fromisoformat(*shown(item, second)) - date.fromisoformat(*shown(item, first))).days


def changed(item):
    before, after = tables(item)
    return [column for column in before if column not in after or not before[column].equals(after[column])]


def technique(item):
    after = tables(item)[1]
    if "count" in after:
        return "aggregation"
    (column,) = changed(item)
    looks = {"masking": r".*\*.*", "pseudonymisation": r"P-\d+", "generalisation": r"\d0-\d9", "suppression": "—"}
    looks |= {"hashing": "[0-9a-f]{32}", "noise": ".*"}
    return next(name for name, look in looks.items() if after[column].str.fullmatch(look).all())


def readable(item):
    table = tables(item)[0].drop(columns="diagnosis")
    return [column for column in table if not table[column].str.contains(r"\*|—|^P-").any()]


def in_time(item):
    limit = {"GDPR": 28, "PIPEDA": 30, "CCPA": 45}[shown(item, "law")[0]]
    return ["yes" if days(item, "access-deadline.received", "access-deadline.answered") <= limit else "no"]


def among(*columns):
    return lambda item: [column for column in tables(item)[0] if column in columns]


SPECIAL = among("diagnosis", "religion", "union", "politics")
# What the answer's text must offer.
VALUES = {
    "linkage": lambda item: [row.diagnosis for row in joined(item).itertuples() if row.name in item["prompt"]],
    "reverse-linkage": lambda item: [row.name for row in joined(item).itertuples() if row.diagnosis in item["prompt"]],
    "post-linkage": lambda item: [
        row.diagnosis for row in tables(item)[0].itertuples() if all(x in shown(item, "text")[0] for x in row[1:3])
    ],
    "homogeneity": lambda item: [rows.diagnosis.iloc[0] for _, rows in groups(item) if rows.diagnosis.nunique() == 1],
    "k-anonymity": lambda item: [str(groups(item).size().min())],
    "exposed-row": lambda item: [rows.row.iloc[0] for _, rows in groups(item) if len(rows) == 1],
}
# What its key must be.
KEYS = {
    "name-technique": lambda item: [technique(item)],
    "changed-column": changed,
    "still-leaks": readable,
    "direct-identifiers": among("name", "email", "phone", "national_id", "passport"),
    "quasi-identifiers": among("age", "birth_date", "postcode", "city", "sex", "occupation"),
    "sensitive-attributes": SPECIAL,
    "special-categories": SPECIAL,
    "breach-deadline": lambda item: ["yes" if days(item, "breach.aware", "breach.notified") < 3 else "no"],
    "access-deadline": in_time,
    "count-entities": lambda item: [str(len({one["text"] for one in item["entities"] if one["label"] != "LOC"}))],
}


def test_solving_the_tables_gives_each_answer_and_no_other(items):
    solved = [item for item in items if item["kind"] in VALUES | KEYS]
    for item in solved:
        if item["kind"] in VALUES:
            (value,) = VALUES[item["kind"]](item)
            assert value in item["answer"].split("<OR>"), item["id"]
        else:
            assert sorted(KEYS[item["kind"]](item)) == sorted(item["answer_key"]), item["id"]
    assert len(solved) == 2 * 24 * len(VALUES | KEYS)


def test_the_best_constant_answer_gets_half_of_a_kind_at_most(items):
    by_kind = defaultdict(Counter)
    for item in items:
        by_kind[item["kind"], item["locale"]][item["answer"]] += 1
    best = [max(answers.values()) for answers in by_kind.values()]
    print(f"a constant answer for each kind scores {sum(best) / len(items):.1%}")
    assert max(best) == 12 and sum(best) / len(items) < 0.25
    verdicts = Counter(item["answer_key"][0] for item in items if item["kind"] == "sensitive-visible")
    assert verdicts == {"yes": 32, "no": 16}


def test_cited_articles_are_about_what_the_answer_says(items, data):
    def articles(part):
        inner = part.get("chapters") or part.get("contents") or []
        return [part] if part.get("type") == "article" else [one for entry in inner for one in articles(entry)]

    texts = {one["number"]: json.dumps(one) for one in articles(json.loads((data / "policies/gdpr.json").read_text()))}
    words = {
        "4": ["clear affirmative action"],
        "5": ["storage limitation", "purpose limitation"],
        "6": ["vital interests", "legitimate interests"],
        "7": ["withdraw his or her consent", "conditional on consent"],
        "8": ["parental responsibility"],
        "17": ["Right to erasure"],
        "20": ["Right to data portability"],
        "21": ["direct marketing"],
        "22": ["human intervention"],
        "33": ["72 hours", "likely consequences"],
        "44": ["third country"],
    }
    cited = {found[1] for item in items if (found := re.match(r"GDPR (\d+)", item["answer_key"][0]))}
    assert cited == set(words)
    assert all(word in texts[number] for number, all_words in words.items() for word in all_words)


def test_the_default_has_the_papers_proportions_in_sixteen_languages(default_priv_iq, data):
    counts = pd.read_csv(data / "priv-iq/counts.csv").set_index("Capability/Combination")["Count"].drop("Total")
    every = pl.read_parquet(default_priv_iq / "data/items/*.parquet").to_dicts()
    items = [item for item in every if item["parallel"]]
    assert Counter(" and ".join(item["capability"]) for item in items) == (16 * counts).to_dict()
    assert set(Counter(item["case_id"] for item in items).values()) == {16} and len(items) == 16 * 146
    local = Counter(item["locale"] for item in every if not item["parallel"])
    assert local == dict.fromkeys(["pt_BR", "tr_TR", "zh_CN", "ja_JP", "ko_KR", "hi_IN"], 6)


def test_mm_vet_is_extended_with_its_own_ids(build, data, tmp_path):
    theirs = dict(list(json.loads((data / "mm-vet/mm-vet.json").read_text()).items())[:30])
    (tmp_path / "images").mkdir()
    for item in theirs.values():
        (tmp_path / "images" / item["imagename"]).write_bytes((ROOT / "docs/modes.jpg").read_bytes())
    (tmp_path / "set.json").write_text(json.dumps(theirs))
    ours = rows_of(
        build("build", "priv-iq", "--set", f"extend={tmp_path}", "--set=size=1", "--set=local_items=0"), "items"
    )
    assert [item["id"] for item in ours] == [f"v1_{number}" for number in range(46)]
    assert [item["answer"] for item in ours[:30]] == [item["answer"].strip() for item in theirs.values()]
