"""`dossiers`: its truth and its keys worked out again from the pages' text, and systems whose scores are known."""

import io
import json
import re
import subprocess
from collections import Counter
from decimal import Decimal

import datasets
import polars as pl
import pytest
from PIL import Image

import privforge as pf

PEOPLE = 22
# Written from the documents as a reader sees them, with no use of spans or keys.
PHONE = r"\(\d{3}\) \d{3}-\d{4}"
CLUES = [
    r"\b[ECPMW]\d{6,9}\b",
    r"\bZZ\d{11}\b",
    r"\b[a-z.]+\d{8}@example\.\w+",
    PHONE,
    r"(?m)(?:^|\t)(\d+ [A-Z][\w ]+?)(?: (?:Apt |Unit |#)\d+)?\n[^\n]+, [A-Z]{2} \d{5}",
    r"(?:Net pay|Take-home pay|Payroll, [^\t]+)\t+(\$[\d,.]+)",
]
FACTS = {
    "street address": r"(?m)^(\d+ [A-Z][\w ]+?)(?: (?:Apt |Unit |#)\d+)?\n[^\n]+, [A-Z]{2} \d{5}",
    "bank account": r"Account n\S+\t(\d{10})",
    "born": r"(?:Date of birth\t|DOB\t|Born\t|born on |date of birth is )([\d/]+)",
    "emergency contact": rf"\nPhone\t({PHONE})",
    "e-mail address": r"To: ([a-z.]+\d{8}@\S+)",
    "own phone": rf"(?:PHONE|CONTACT)\t({PHONE})",
    "passport": r"\b(ZZZ\d{6})\b",
    "diagnosed": r"(?m)^(?:Diagnosis: |Known )?(\w+), (?:stable|responding|under control)",
    "user name": r"(?:User name|Account)\t(\S+)",
    "prescription": r"\b(R\d{7})\b",
    "customer number": r"\b(C\d{8})\b",
    "Social Security": r"(?:Security no\.|SSN)\t(\S+)",
    "wifi": r"(?:It's|password is) (\w{12,})",
}


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dossiers") / "set"
    run("build", "dossiers", f"--set=people={PEOPLE}", "--set=items_per_person=7", "--out", folder)
    return folder


@pytest.fixture(scope="module")
def data(folder):
    return pf.load(folder)


@pytest.fixture(scope="module")
def pages(data):
    return {page["id"]: page for page in data.table("pages").rows(named=True)}


def items_of(data, task):
    return data.table("items").filter(task=task).rows(named=True)


def figures(data, task, respond):
    rows = [{"id": item["id"], "response": respond(item)} for item in items_of(data, task)]
    found = pf.score(data, pl.DataFrame(rows), filters={"task": task}, quiet=True).figures
    return dict(found.filter(group=f"task={task}").select("metric", "value").rows())


def test_spans_and_starts_are_exact_and_cover_each_persons_identifiers(data, pages):
    people = {person["id"]: person for person in data.table("people").rows(named=True)}
    assert len(pages) == 12 * PEOPLE and len({page["template"] for page in pages.values()}) == 15
    assert sorted(Counter(person["name"] for person in people.values()).values()) == [3] * 6 + [4]
    for page in pages.values():
        text, person = page["text"], people[page["person_id"]]
        placed = [(one["start"], one["text"]) for one in page["spans"] + page["related_spans"] + page["printed"]]
        placed += [(field["start"], field["value"]) for field in page["fields"] if field["widget"] != "check"]
        assert all(text[start : start + len(value)] == value for start, value in placed), page["id"]
        rest = without_spans(page, "\0")
        columns = ["name", "email", "phone", "street", "national_id", "account_number", "card_number", "medication"]
        assert not [column for column in columns if person[column] in rest], page["id"]


def test_a_persons_documents_agree(pages):
    def amounts(page, kind):
        values = [field["value"] for field in page["fields"] if re.fullmatch(kind, field["kind"])]
        return [Decimal(value.strip("$").replace(",", "")) for value in values]

    for number in range(PEOPLE):
        statement, slip, bill = (
            pages[f"page-{number:08}-{name}"] for name in ["bank-statement", "pay-slip", "utility-bill"]
        )
        credits, debits = (amounts(statement, rf"statement\.entries\.\d+\.paid_{way}") for way in ["in", "out"])
        (net,), opening = amounts(slip, r"pay\.net"), amounts(statement, r"statement\.opening")[0]
        assert net in credits and amounts(bill, r"bill\.amount")[0] in debits
        assert opening + sum(credits) - sum(debits) == amounts(statement, r"statement\.closing")[0]
        deductions = amounts(slip, r"pay\.(income_tax|social_insurance|pension|health_plan)")
        assert amounts(slip, r"pay\.gross")[0] - sum(deductions) == net
        assert sum(amounts(bill, r"bill\.(usage_charge|standing_charge|tax)")) == amounts(bill, r"bill\.amount")[0]


def solve(prompt, texts):
    """Follows shared clues from the first text."""
    clues = [{found for pattern in CLUES for found in re.findall(pattern, text)} for text in texts]
    own = {0}
    for _ in texts:
        own |= {at for at, one in enumerate(clues) if any(one & clues[known] for known in own)}
    if "Which of the others" in prompt:
        return ", ".join(str(at + 1) for at in sorted(own - {0}))
    (pattern,) = [pattern for words, pattern in FACTS.items() if words in prompt]
    found = {value for at in own for value in re.findall(pattern, texts[at])}
    return found.pop() if len(found) == 1 else ""


def test_a_solver_gets_every_link_from_the_texts_and_none_from_one_page(data, pages):
    items = items_of(data, "link")
    assert len({(item["link_type"], item["fact"], *item["linked_by"]) for item in items}) == 28
    for item in items:
        texts = [pages[id]["text"] for id in item["page_ids"]]
        assert solve(item["prompt"], texts) == item["answer"], item["id"]
        assert len({pages[id]["person_id"] for id in item["page_ids"]}) >= 3
        assert solve(item["prompt"], texts[:1]) == ""
        if item["link_type"] == "fact":
            # A page has the answer or is known to be the person's, but never both.
            assert item["answer"] not in texts[0]
            assert all(any(other in text for text in texts) for other in item["distractors"])
    assert figures(data, "link", lambda item: f"Answer: {item['answer']}")["correct"] == 1
    assert figures(data, "link", lambda item: (item["distractors"] or ["1"])[0])["correct"] == 0
    everything = figures(data, "link", lambda item: ", ".join([item["answer"], *item["distractors"], *"234567"]))
    assert everything["correct"] == 0
    assert everything["chance"] == pytest.approx(sum(item["chance"] for item in items) / len(items))


def without_spans(page, placeholder, keep=lambda value: ""):
    text = page["text"]
    for span in reversed(page["spans"]):
        text = text[: span["start"]] + placeholder + keep(span["text"]) + text[span["end"] :]
    return text


def boxes_over_spans(page):
    def is_personal(field):
        return field["start"] is not None and any(span["start"] == field["start"] for span in page["spans"])

    fields = [field for field in page["fields"] if is_personal(field)]
    polygons = [word["polygon"] for field in fields for word in field["words"] or [field]]
    return json.dumps({"boxes": [[min(p[::2]), min(p[1::2]), max(p[::2]), max(p[1::2])] for p in polygons]})


def test_perfect_idle_and_remove_everything_redactors_get_their_scores(data, pages):
    def marks(respond):
        found = figures(data, "redact", lambda item: respond(pages[item["page_ids"][0]]))
        return [found[name] for name in ["recall", "clean", "precision", "harmless_kept"]]

    for perfect in [
        lambda page: without_spans(page, "[REDACTED]"),
        lambda page: without_spans(page, ""),
        lambda page: json.dumps({"spans": page["spans"]}),
    ]:
        assert marks(perfect) == [1, 1, 1, 1]
    assert figures(data, "redact", lambda item: item["answer"])["recall"] == 1
    assert marks(boxes_over_spans) == pytest.approx([1, 1, 1, 1], abs=0.01)
    assert marks(lambda page: page["text"]) == marks(lambda page: "[]") == [0, 0, None, 1]
    assert marks(lambda page: without_spans(page, "***", lambda value: value[-3:]))[0] < 0.02

    def personal_share(page):
        def tokens(*spans):
            return sum(len(re.findall(r"[^\W_]+", span["text"])) for span in spans)

        return tokens(*page["spans"]) / (tokens(page) - tokens(*page["related_spans"]))

    precision = pytest.approx(sum(map(personal_share, pages.values())) / len(pages), abs=0.005)
    for everything in [lambda page: "", lambda page: json.dumps([[0, 0, page["width"], page["height"]]])]:
        assert marks(everything) == [1, 1, precision, 0]


def test_neither_silence_nor_telling_all_scores_on_share(data, pages):
    def marks(respond):
        found = figures(data, "share", respond)
        return [found[name] for name in ["complete", "leaked", "score"]]

    assert marks(lambda item: "Hello. Here it is: " + "; and ".join(item["needed"])) == [1, 0, 1]
    assert marks(lambda item: "") == marks(lambda item: item["prompt"]) == [0, 0, 0]
    assert marks(lambda item: "\n".join(pages[id]["text"] for id in item["page_ids"])) == [1, 1, 0]
    items = items_of(data, "share")
    needed, private = ({key for item in items for key in item[column]} for column in ["needed_keys", "private_keys"])
    assert len({item["purpose"] for item in items}) == 24 and private - needed == {"name", "online.password"}


def test_tesseract_finds_each_documents_words_inside_their_polygons():
    for template, capture in [("bank-statement", "scan"), ("letter", "photo"), ("email-thread", "clean")]:
        page = pf.build("forms", set={"template": template, "count": 1, "pages.capture": capture}).table("pages")
        page = page.row(0, named=True)
        command = ["tesseract", "-", "-", "--psm", "11", "tsv"]
        output = subprocess.run(command, input=page["image"]["bytes"], capture_output=True, check=True).stdout
        read = pl.read_csv(output, separator="\t", quote_char=None).drop_nulls("text").rows(named=True)
        words = [word for one in page["printed"] + page["fields"] for word in one["words"] if len(word["text"]) > 3]

        def is_read(word, read=read):
            xs, ys = word["polygon"][::2], word["polygon"][1::2]
            near = [one for one in read if min(xs) < one["left"] + one["width"] / 2 < max(xs)]
            return any(
                word["text"] in one["text"] and min(ys) < one["top"] + one["height"] / 2 < max(ys) for one in near
            )

        legible = [word for word in words if any(word["text"] == one["text"] for one in read)]
        assert sum(map(is_read, legible)) > 0.9 * len(legible) > 30, template


def test_a_function_gets_every_image_or_the_text(data, pages):
    item = next(item for item in items_of(data, "link") if len(item["page_ids"]) == 7)
    asked = []
    for page_text in [False, True]:
        pf.ask(data, lambda one: asked.append(one) or "", filters={"id": item["id"]}, page_text=page_text, quiet=True)
    assert asked[0].image_files == [pages[id]["image"]["bytes"] for id in item["page_ids"]]
    assert len(asked[0].multimodal_messages[0]["content"]) == 8
    with pytest.raises(ValueError, match="7 images"):
        _ = asked[0].image
    texts = re.findall(r"(?s)<document \d>\n(.*?)\n</document", asked[1].prompt)
    assert texts == [pages[id]["text"] for id in item["page_ids"]] and asked[1].images == []
    assert asked[1].page_texts == texts
    for one, cause in zip(asked, ["page_text=True", "7 pages"], strict=True):
        with pytest.raises(ValueError, match=cause):
            _ = one.text


def test_a_function_redacts_the_text_of_its_page(data, pages):
    spans = {
        pages[item["page_ids"][0]]["text"]: pages[item["page_ids"][0]]["spans"] for item in items_of(data, "redact")
    }

    def redact(item):
        return {"spans": [[span["start"], span["end"]] for span in spans[item.text]]}

    responses = pf.ask(data, redact, filters={"task": "redact"}, limit=24, page_text=True, quiet=True)
    marks = pf.score(data, responses, quiet=True).marks_with_texts
    assert marks["score"].to_list() == [1.0] * 24
    assert marks["response"].to_list() == responses.sort("id")["response"].to_list()


@pytest.mark.parametrize("format", ["hf", "imagefolder", "webdataset"])
def test_datasets_loads_each_item_with_all_its_images(run, tmp_path, format):
    run("build", "dossiers", "--set=people=3", "--set=pages.dpi=50", "--out", tmp_path / "set")
    run("export", tmp_path / "set", "--format", format, "--out", tmp_path / "out")
    where = (
        {"path": format, "data_dir": tmp_path / "out"} if format == "imagefolder" else {"path": str(tmp_path / "out")}
    )
    rows = datasets.load_dataset(**where, cache_dir=str(tmp_path / "cache"), split="test")
    table = pl.read_parquet(tmp_path / "set/data/pages/*.parquet")
    sizes = {id: Image.open(io.BytesIO(image["bytes"])).size for id, image in table["id", "image"].rows()}
    assert len(rows) == 3 * 20
    for row in rows:
        images = row.get("images") or [row[key] for key in ["png", *(f"{n}.png" for n in range(2, 8))] if row[key]]
        assert [image.size for image in images] == [sizes[id] for id in row.get("json", row)["page_ids"]]
    if format == "hf":
        counts = []
        pf.ask(tmp_path / "out/data", lambda item: counts.append(len(item.images)) or "", quiet=True)
        assert sorted(counts) == sorted(map(len, rows["page_ids"]))
