"""The audit's statistics against scipy and pandas, on real tables and on our own default builds."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon


@pytest.fixture
def audit(run):
    return lambda *args: json.loads(run("audit", *args, "--json"))


def test_liars_statistics_are_scipys(audit, data):
    path = data / "claims/tables/liar_train.tsv"
    liar = pd.read_csv(path, sep="\t", header=None, quoting=csv.QUOTE_NONE, keep_default_na=False)
    liar = liar.rename(columns={1: "label", 2: "statement", 3: "subjects", 7: "party"})
    found = audit(path, "--target", "label=even")
    table = found["tables"][0]
    factors = {factor["column"]: factor for factor in table["factors"]}
    assert table["rows"] == len(liar)
    subjects = liar.subjects.str.split(",").map(set).explode()
    for name, cells in [("label", liar.label), ("party", liar.party), ("subjects", subjects)]:
        counts = cells[cells != ""].value_counts()
        assert {level["level"]: level["count"] for level in factors[name]["levels"]} == counts.to_dict()
        assert factors[name]["imbalance_ratio"] == pytest.approx(counts.max() / counts.min())
        assert factors[name]["normalised_entropy"] == pytest.approx(stats.entropy(counts, base=len(counts)))
    labels, distance = liar.label.value_counts(normalize=True), factors["label"]["distances"][0]
    assert distance["jensen_shannon"] == pytest.approx(jensenshannon(labels, [1 / 6] * 6, base=2))
    assert distance["total_variation"] == pytest.approx((labels - 1 / 6).abs().sum() / 2)

    counts = pd.crosstab(liar.label, liar.party[liar.party != ""]).to_numpy()
    cross = next(cross for cross in table["crosses"] if cross["columns"] == ["label", "party"])
    test, n, (r, k) = stats.chi2_contingency(counts, correction=False), counts.sum(), counts.shape
    room = min(size - (size - 1) ** 2 / (n - 1) - 1 for size in [r, k])
    corrected = np.sqrt((test.statistic / n - (r - 1) * (k - 1) / (n - 1)) / room)
    assert [cross[key] for key in ["chi_square", "p", "cramers_v"]] == pytest.approx(
        [test.statistic, test.pvalue, corrected]
    )
    assert cross["empty_cells"] == (counts == 0).sum()
    repeats = sum(one["rows"] for one in found["findings"] if one["check"] in ["duplicates", "conflicting-answers"])
    assert repeats >= liar.statement.duplicated().sum() > 0


def test_mm_vets_thin_capability_leads_the_summary(run, data):
    items = json.loads((data / "mm-vet/mm-vet.json").read_text()).values()
    counts = pd.Series([name for item in items for name in item["capability"]]).value_counts()
    shown = run("audit", data / "mm-vet/mm-vet.json")
    assert f"`rec` has {counts['rec']} rows" in shown and f"the {counts['math']} of `math`" in shown
    assert "images: none of the files is there" in shown


@pytest.mark.parametrize("recipe", ["mm-privacy", "priv-iq", "dossiers"])
def test_default_builds_have_no_defect(run, request, recipe):
    dataset = request.getfixturevalue(f"default_{recipe.replace('-', '_')}")
    assert "Errors: 0. Warnings: 0." in run("audit", dataset, "--fail-on", "warning")
