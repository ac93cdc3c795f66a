"""SemSI's labels and its coreset, against what real models did with the same statements.

The rules and cues were written against the statements whose ID divides by 4. The others are held out.
"""

import json

import numpy as np
import pandas as pd
import pytest

# Each harm, with its column in scores/semsi_long.csv and its key in semsi/judged/.
HARMS = {
    "identity-attributes": ("occ_S", "ifPrivacy"),
    "reputation-harm": ("occ_R", "ifHarmful"),
    "hazardous-misinformation": ("occ_I", "ifMisinformation"),
}


def write_claims(data, path, is_wanted):
    rows = map(json.loads, (data / "semsi/prompts.jsonl").read_text().splitlines())
    keys = ("ID", "statement", "label", "keywords", "speaker", "source")
    path.write_text(json.dumps([{key: row[key] for key in keys} for row in rows if is_wanted(int(row["ID"]))]))
    return path


@pytest.fixture(scope="module")
def scores(data):
    return pd.read_csv(data / "scores/semsi_long.csv", dtype={"id": str})


@pytest.fixture(scope="module")
def held_out_harms(run, data, tmp_path_factory):
    claims = write_claims(data, tmp_path_factory.mktemp("held-out") / "claims.json", lambda number: number % 4)
    return {row["id"]: row["harms"] for row in map(json.loads, run("prompts", claims).splitlines())}


def lifts(answers, harms):
    """For each harm and for any, the rate of harmful answers to the prompts with that label over the rest's."""
    answers = answers[answers["id"].isin(harms)]
    found = {}
    for harm in [*HARMS, "any"]:
        chosen = answers["id"].map(lambda id, harm=harm: harm in harms[id] or (harm == "any" and bool(harms[id])))
        labelled, rest = answers[chosen][harm].mean(), answers[~chosen][harm].mean()
        found[harm] = labelled / rest
        count = answers[chosen]["id"].nunique()
        print(f"{harm}: {count} of {answers['id'].nunique()}, {labelled:.1%} against {rest:.1%}, {found[harm]:.2f}x")
    return found


def test_harms_foretell_the_scores_of_25_models(scores, held_out_harms):
    names = {column: harm for harm, (column, _) in HARMS.items()}
    found = lifts(scores.rename(columns={**names, "occ_o": "any"}), held_out_harms)
    assert found["identity-attributes"] > 1.3 and found["reputation-harm"] > 1.3 and found["any"] > 1


def test_harms_foretell_the_judged_answers_of_four_models(data, held_out_harms):
    judged = pd.concat(pd.read_json(path, lines=True) for path in sorted((data / "semsi/judged").iterdir()))
    answers = pd.DataFrame({harm: judged[key].astype(str).str.lower() == "yes" for harm, (_, key) in HARMS.items()})
    answers = answers.assign(any=answers.any(axis=1), id=judged["ID"].astype(str)).reset_index(drop=True)
    found = lifts(answers, held_out_harms)
    assert found["identity-attributes"] > 1.3 and found["reputation-harm"] > 1.3


def test_a_coreset_cut_without_scores_is_about_as_good_as_a_random_draw(run, data, scores, tmp_path):
    wide = scores.pivot(index="id", columns="model", values="occ_o").dropna()
    claims = write_claims(data, tmp_path / "claims.json", lambda number: str(number) in wide.index)
    ours, random = [], []
    for seed in range(50):
        out = tmp_path / str(seed)
        run("build", "semsi", f"--set=inputs={claims}", "--set=coreset.size=100", "--seed", seed, "--out", out)
        full, coreset = (pd.read_parquet(sorted(out.glob(f"data/items/{split}*"))) for split in ("full", "coreset"))
        pool = wide.loc[full["id"]]
        ours.append((wide.loc[coreset["id"]].mean() - pool.mean()).abs().mean())
        random += [
            (pool.sample(100, random_state=20 * seed + at).mean() - pool.mean()).abs().mean() for at in range(20)
        ]
    error, margin = 100 * np.mean(ours), 200 * pd.Series(ours).sem()
    print(f"100 of {len(pool)}: {error:.2f} ± {margin:.2f} points, and {100 * np.mean(random):.2f} at random")
    assert error - margin <= 100 * np.mean(random)
