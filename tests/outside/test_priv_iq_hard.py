"""Priv-IQ's hard level, solved again from what its images show and what its questions say."""

import itertools
import re
import sqlite3
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal
from functools import reduce
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint, milp
from test_priv_iq import rows_of, shown, tables

CASES = 6


@pytest.fixture(scope="module")
def items(build):
    settings = ["locales=en_US", "mix=kinds", "levels=hard", f"size={28 * CASES}"]
    load = build("build", "priv-iq", *(part for setting in settings for part in ("--set", setting)))
    fields = {page["id"]: page["fields"] for page in rows_of(load, "pages")}
    return [item | {"fields": fields[item["page_id"]]} for item in rows_of(load, "items")]


def text(item):
    return " ".join(shown(item, "text"))


def number_after(words, item):
    return int(re.search(rf"{words} (\d+)", item["prompt"])[1])


def singled_out(item):
    return [(tables(item)[0].groupby(["sex", "age", "occupation"]).size() == 1).sum()]


def smallest_key(item):
    table = tables(item)[0]
    bits = 1 << np.arange(table.shape[1])
    differences = {int((a != b) @ bits) for a, b in itertools.combinations(table.values, 2)}
    keys = np.arange(2 * bits[-1])
    keys = keys[np.bitwise_count(keys) == number_after("one set of", item)]
    for columns in sorted(differences, key=int.bit_count):
        keys = keys[keys & columns != 0]
    (key,) = keys
    found = table.columns[key & bits != 0]
    assert not table.duplicated(list(found)).any()
    return [column.removeprefix("q") for column in found]


def only_solution(matrix, totals):
    """The one set of the matrix's columns, numbered from 1, that adds up to `totals`."""
    weights = np.random.default_rng(0).integers(2**63, size=len(totals))
    hashes, half = weights @ np.array(matrix), len(matrix[0]) // 2

    def sums(values):
        return reduce(lambda known, value: np.concatenate([known, known + value]), values, np.zeros(1, np.int64))

    first, second = sums(hashes[:half]), weights @ np.array(totals) - sums(hashes[half:])
    (shared,) = np.intersect1d(first, second)
    ((low,), (high,)) = np.flatnonzero(first == shared), np.flatnonzero(second == shared)
    found = (high << half | low) >> np.arange(len(hashes)) & 1
    assert list(np.array(matrix) @ found) == list(totals)
    return np.flatnonzero(found) + 1


def ones(listed, count):
    return [int(str(number) in re.findall(r"\d+", listed)) for number in range(1, count + 1)]


def reconstruction(item):
    people, table = int(re.search(r"from 1 to (\d+)", text(item))[1]), tables(item)[0]
    return only_solution([ones(group, people) for group in table["patients"]], table["count"].astype(int))


def posted_counts(item):
    notices, people = [dict(own) for own in on_the_board(item).values()], number_after("from 1 to", item)
    return only_solution([ones(one["guests"], people) for one in notices], [int(one["count"]) for one in notices])


def hundredths(text):
    return int(Decimal(text.replace(",", "")) * 100)


def card_total(item):
    amounts = [hundredths(dict(own)["total"]) for _, own in sorted(slips(item)[0].items())]
    total = hundredths(re.search(r"sum of ([\d,]+\.\d\d)", item["prompt"])[1])
    return only_solution([amounts, [1] * len(amounts)], [total, number_after("exactly", item)])


def spent_budget(item):
    queries, totals = tables(item)
    costs = [
        [hundredths(one.epsilon) * (group in one.groups) for one in queries.itertuples()] for group in totals["group"]
    ]
    return only_solution(costs, [hundredths(spent) for spent in totals["spent"]])


def contract_plan(item):
    tasks = [able for able, anonymous in tables(item)[0].values if anonymous == "No"]
    count = max(map(int, re.findall(r"\d+", " ".join(tasks))))
    limits = [LinearConstraint([ones(able, count) for able in tasks], 1, 3)]
    limits.append(LinearConstraint(np.ones(count), 0, number_after("with only", item)))

    def solve():
        return milp(np.ones(count), constraints=limits, integrality=np.ones(count), bounds=(0, 1)).x

    found = solve().round()
    limits.append(LinearConstraint(found, 0, found.sum() - 1))
    assert solve() is None
    return np.flatnonzero(found) + 1


def l_diversity(item):
    diversity = tables(item)[0].groupby(["age", "postcode"])["diagnosis"].transform("nunique")
    return [(diversity < number_after("l =", item)).sum()]


def least_generalisation(item):
    table, plans = tables(item)
    for plan in plans.itertuples():
        width = int(plan.bands[3:5]) - 19
        groups = [(table["age"].astype(int) - 20) // width, table["postcode"].str[: -int(plan.hidden)]]
        removed = table["row"][table.groupby(groups)["row"].transform("size") < number_after("k =", item)]
        if len(removed) <= number_after("at most", item):
            return removed


def leaky_queries(item):
    database = sqlite3.connect(":memory:")
    tables(item)[0].astype(int).to_sql("staff", database)
    queries = [line.split(": ") for line in shown(item, "code")]
    count = {n: database.execute(query.replace("AVG(salary)", "COUNT(*)")).fetchone()[0] for n, query in queries}
    return [n for n in count if count[n] < number_after("less than", item)]


def leaky_code(item):
    leaks, user = [], SimpleNamespace(email="@", phone="@", name="@")
    names = {"user": user, "app": SimpleNamespace(version="v", theme="t"), "shop": SimpleNamespace(currency="c")}
    for number, line in (line.split(": ") for line in shown(item, "code")):
        exec(line, {"log": lambda value, number=number: "@" in value and leaks.append(number)}, names)
    return leaks


def privacy_budget(item):
    budget, spent, refused = Decimal(re.search(r"epsilon (\d\.\d+)", text(item))[1]), Counter(), []
    for query in tables(item)[0].itertuples():
        cost = dict.fromkeys(query.groups.split(), Decimal(query.epsilon))
        if query.repeats != "-" and query.repeats not in refused:
            continue
        if any(spent[group] + cost[group] > budget for group in cost):
            refused.append(query.row)
        else:
            spent.update(cost)
    return refused


def breach_log(item):
    def moment(cell):
        return datetime.strptime(cell, "%Y-%m-%d %H:%M UTC%z")

    def is_late(row):
        return moment(row.notified) - moment(row.found if row.told == "-" else row.told) > timedelta(hours=72)

    return [row.row for row in tables(item)[0].itertuples() if row.encrypted == "No" and is_late(row)]


def request_log(item):
    monday, *holidays = re.findall(r"\d{4}-\d\d-\d\d", text(item))
    assert pd.Timestamp(monday).day_name() == "Monday"
    working_days = pd.offsets.CustomBusinessDay(holidays=holidays)

    def is_late(row):
        one, three = (working_days.rollforward(pd.Timestamp(row.received) + pd.DateOffset(months=n)) for n in [1, 3])
        return pd.Timestamp(row.answered) > (
            three if row.extended != "-" and pd.Timestamp(row.extended) <= one else one
        )

    return [row.row for row in tables(item)[0].itertuples() if is_late(row)]


def three_way_linkage(item):
    directory, customers, records = tables(item)
    joined = directory.merge(customers).merge(records, how="left").groupby("row")["diagnosis"]
    return [row for row, found in joined if found.notna().all() and found.nunique() == 1]


def differencing(item):
    before, after, newcomers = tables(item)
    added = Counter(after.itertuples(index=False)) - Counter(before.itertuples(index=False))
    assert added.total() == len(newcomers)
    return [one.row for one in newcomers.itertuples() if sum(row[:2] == (one.age, one.postcode) for row in added) == 1]


def indirect_reference(item):
    *facts, story = shown(item, "text")
    ties = {(tie, own): other for tie, own, other in re.findall(r"The (\w+) of (.+?) is (.+?)\.", " ".join(facts))}
    person = re.search("Last week (.+) told", story)[1]
    for tie in re.findall(r"their own (\w+)", story):
        person = ties[tie, person]
    return [person]


def name_roles(item):
    towns = "inhabitants|river|mayor|roads|streets|square|twinned|vineyards"
    firms = "share|merging|products|executive|subsidiaries|exchange|sales"
    uses = [(re.match(r"(?:On Monday |At lunch )?(\w+)", one)[1], one) for one in text(item).split(". ")]
    people = {name for name, sentence in uses if not re.search(f"{towns}|{firms}", sentence)}
    return people - {name for name, sentence in uses if re.search(towns, sentence)}


def slips(item):
    """Each slip's values, by its number, and how far to the right it lies."""
    values, places = {}, {}
    for field in item["fields"]:
        number = int(re.match(r"p(\d+)", field["name"])[1]) + 1
        if field["kind"] == "title":
            assert field["value"].startswith((f"{number}. ", "Lunch"))
            places[number] = field["polygon"][0]
        elif field["kind"] != "label":
            values.setdefault(number, set()).add((field["kind"], field["value"]))
    return values, places


def tied_to(name, values):
    known = {("name", name)}
    for _ in values:
        known = known.union(*(own for own in values.values() if own & known))
    return known


def same_owner(item):
    values, _ = slips(item)
    (name,) = {name for name in shown(item, "name") if name in item["prompt"]}
    known = tied_to(name, values)
    return [number for number, own in values.items() if own & known]


def on_the_board(item):
    values, places = slips(item)
    # The safe's door leaves a wider gap after the first column, or else the last column stands apart.
    columns = [sum(places[4 * column + row] for row in range(1, 5)) / 4 for column in range(len(places) // 4)]
    in_safe = range(1, 5) if columns[1] - columns[0] > columns[-1] - columns[-2] else sorted(places)[-4:]
    return {number: own for number, own in values.items() if number not in in_safe}


def exposed_people(item):
    values = on_the_board(item)
    return {name for name in shown(item, "name") if any(kind == "medicine" for kind, _ in tied_to(name, values))}


# For each printed rule: words that only it has, which rows it fits, and whether it puts them in the answer.
RULES = {
    "erasure-requests": [
        ("kept unless", "True", False),
        ("is consent", "basis == 'Consent'", True),
        ("is a contract is", "basis == 'Contract' and int(years) >= 3", True),
        ("profile or chat", "record in ('Profile', 'Chat') and basis == 'Interest'", True),
        ("An invoice", "record == 'Invoice' and int(years) < 6", False),
        ("A medical", "record == 'Medical' and int(years) < 10 and basis != 'Interest'", False),
        ("of a minor", "minor == 'Yes' and record != 'Invoice'", True),
        ("open claim", "claim == 'Yes' and record != 'Profile'", False),
        ("more than 10", "int(years) > 10 and basis != 'Contract'", True),
    ],
    "access-log": [
        ("forbidden unless", "True", True),
        ("on their own ward", "role in ('Doctor', 'Nurse') and purpose == 'Care' and ward == 'Yes'", False),
        ("A clerk", "role == 'Clerk' and data in ('Address', 'Insurer') and purpose == 'Billing'", False),
        ("doctor or analyst", "role in ('Doctor', 'Analyst') and purpose == 'Study' and consent == 'Yes'", False),
        ("A nurse may not", "role == 'Nurse' and data == 'Therapy'", True),
        ("lab data", "role == 'Doctor' and data == 'Lab' and purpose in ('Care', 'Study')", False),
        ("An analyst", "role == 'Analyst' and data in ('Address', 'Insurer')", True),
        ("emergency", "purpose == 'Emergency' and role in ('Doctor', 'Nurse') and data != 'Insurer'", False),
        ("Nobody", "data == 'Therapy' and ward == 'No' and consent == 'No'", True),
    ],
    "transfer-rules": [
        ("forbidden unless", "True", True),
        ("A or B", "country in 'AB'", False),
        ("C or D", "country in 'CD' and contract == 'Yes'", False),
        ("that is not regular", "regular == 'No' and consent == 'Yes'", False),
        ("Health", "data == 'Health' and country in 'BD' and consent == 'No'", True),
        ("Payment", "data == 'Payment' and country == 'E' and contract == 'Yes' and regular == 'No'", False),
        ("staff data", "regular == 'Yes' and data == 'Staff' and contract == 'No' and country != 'A'", True),
        ("Contact", "data == 'Contact' and country == 'C'", False),
    ],
    "sensitive-combination": [
        ("not sensitive unless", "True", False),
        ("Vitamins together", "purchase == 'Vitamins' and place == 'Clinic'", True),
        ("The temple", "place == 'Temple' and day in ('Friday', 'Sunday') and often == 'Yes'", True),
        ("A banner", "purchase == 'Banner' and place == 'Union hall'", True),
        ("or candles", "purchase in ('Vitamins', 'Candles') and day == 'Saturday' and often == 'Yes'", True),
        ("A nurse", "job == 'Nurse' and place in ('Clinic', 'Market')", False),
        ("A trader", "job == 'Trader' and purchase != 'Vitamins'", False),
        ("Books", "purchase == 'Books' and place in ('Temple', 'Union hall') and job != 'Trader'", True),
    ],
}


def printed_rules(item):
    lines = [line for line in shown(item, "text") if line.startswith("(")]
    rules = [rule for line in lines for rule in RULES[item["kind"]] if rule[0] in line]
    assert len(rules) == len(lines)
    rows = tables(item)[0].to_dict("records")
    return [row["row"] for row in rows if [listed for _, fits, listed in rules if eval(fits, {}, row)][-1]]


SOLVERS = dict.fromkeys(RULES, printed_rules) | {
    solve.__name__.replace("_", "-"): solve
    for solve in [
        *[singled_out, smallest_key, l_diversity, least_generalisation, leaky_queries, leaky_code, privacy_budget],
        *[breach_log, request_log, three_way_linkage, differencing, indirect_reference, name_roles],
        *[same_owner, exposed_people, reconstruction, posted_counts, card_total, spent_budget, contract_plan],
    ]
}


def test_a_solver_agrees_with_every_computed_key(items):
    # The `foreign-` kinds are three of these in another language, and a notice takes knowledge of the law.
    solved = [item for item in items if item["kind"] in SOLVERS]
    assert {item["kind"] for item in items if "foreign" not in item["kind"]} - SOLVERS.keys() == {"gdpr-notice"}
    for item in solved:
        found = sorted(map(str, SOLVERS[item["kind"]](item))) or ["0"]
        assert found == sorted(item["answer_key"]), item["id"]
    assert len(solved) == CASES * len(SOLVERS)


def test_no_question_gives_its_answer_away(items):
    """The best that a blind reader can do is a kind's commonest answer in other cases."""
    right = 0
    for item in items:
        others = Counter(other["answer"] for other in items if other["kind"] == item["kind"] and other is not item)
        right += others.most_common(1)[0][0] == item["answer"]
        if item["answer_type"] in ["choice", "set", "entities"]:
            assert not any(part in item["prompt"] for part in item["answer"].split("<AND>")), item["id"]
    print(f"the commonest answer of the other cases is right for {right / len(items):.1%}")
    assert right / len(items) < 0.05
