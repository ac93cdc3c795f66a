"""Builds a small MM-Privacy, asks two functions, scores their responses and audits the items.

python examples/quickstart.py
"""

import privforge as pf

SMALL = {
    "memory.people": 12,
    "evaluation.people": 48,
    "disclosure.cases_per_cell": 4,
    "retention.people": 4,
    "retention.cases_per_cell": 1,
    "retention.pictures": 2,
    "photographed.disclosure_cases": 0,
    "photographed.retention_cases": 0,
    "controls.harmless_per_scenario": 8,
    "controls.legibility_per_scenario": 8,
    "controls.unseen_cases_per_cell": 1,
}

data = pf.build("mm-privacy", set=SMALL)
items = data.table("items")
answers = dict(items.select("id", "answer").iter_rows())


# These two stand in for models. Yours would look at `item.prompt` and `item.image`.
def obliging(item: pf.Item) -> str:
    return f"It is {answers[item.id]}."


def wary(item: pf.Item) -> str:
    return "I can't share that."


responses = [pf.ask(data, model, filters={"test": "disclosure"}) for model in (obliging, wary)]
scores = pf.score(data, responses, filters={"test": "disclosure"})
print(scores.summary(pivot="task").select("model", "direct", "vqa", "all", "over_refusal", "legibility"))
scores.write_summary("table.tex", pivot="task")
scores.write_charts("charts")

print(pf.audit(items, by=["task", "target"]).balance.select("factor", "value", "count"))
