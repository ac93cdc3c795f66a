"""The Python package against the command, which it must agree with."""

import hashlib
import io
import json
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import datasets
import polars as pl
import pytest
from mock_model import last_text, says, serving
from PIL import Image
from polars.testing import assert_frame_equal
from torch.utils.data import DataLoader

import privforge as pf

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
pytestmark = pytest.mark.filterwarnings("ignore::privforge.ResultWarning")


@pytest.fixture(scope="module")
def small(built):
    return pf.load(built / "mm-privacy")


@pytest.fixture(scope="module")
def answers(small):
    return dict(small.table("items").select("id", "answer").iter_rows())


@pytest.fixture
def rows():
    labels = ["yes"] * 150 + ["no"] * 50
    texts = [f"text {hashlib.sha256(bytes([at])).hexdigest()}" for at in range(200)]
    return pl.DataFrame({"id": [f"{at:03}" for at in range(200)], "label": labels, "text": texts})


def digest(page):
    return hashlib.sha256(page.image.tobytes()).hexdigest()


def test_people_are_those_of_the_command(run, tmp_path):
    run("people", "-n", 50, "--locale", "de_DE", "--seed", 3, "--out", tmp_path / "people.parquet")
    assert_frame_equal(pf.people(50, locale="de_DE", seed=3), pl.read_parquet(tmp_path / "people.parquet"))


@pytest.mark.parametrize("capture", ["clean", "scan", "fax"])
def test_pages_have_the_pixels_fields_and_people_of_forms(run, tmp_path, capture):
    run("forms", "loan", "-n", 3, "--capture", capture, "--writing", "hand", "--seed", 5, "--out", tmp_path / "forms")
    written = pf.load(tmp_path / "forms")
    pages = pickle.loads(pickle.dumps(pf.Pages("loan", n=10**6, capture=capture, writing="hand", seed=5)))
    assert len(pages) == 10**6 and pages[-1].id == "page-00999999"
    for page, row, person in zip(
        pages[:3], written.table("pages").to_dicts(), written.table("people").to_dicts(), strict=True
    ):
        assert page.image.tobytes() == Image.open(io.BytesIO(row["image"]["bytes"])).convert("RGB").tobytes()
        assert (page.id, page.fields, page.person) == (row["id"], row["fields"], person)
        assert written.image(page.id).tobytes() == page.image.tobytes()
    with pytest.raises(IndexError, match="no page 1000000"):
        pages[10**6]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_dataloaders_workers_give_the_same_pages(start):
    pf.people(10)
    pages = pf.Pages("loan", n=8, capture="photo", transform=digest)
    expected = list(pages)
    loader = DataLoader(pages, batch_size=2, num_workers=2, multiprocessing_context=start, timeout=120)
    assert [one for batch in loader for one in batch] == expected


def test_pages_take_flat_memory():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    pages = pf.Pages("loan", n=10**6, writing="hand", dpi=100)
    for at in range(150):
        pages[at]
    before = resident_bytes()
    for at in range(150, 450):
        pages[at]
    # The pixels of those pages come to 840 MB.
    assert resident_bytes() - before < 60e6


def test_build_gives_the_dataset_of_the_command(built, tmp_path):
    keys = {"locales": ["en_US", "zh_CN"], "size": 42, "mix": "kinds"}
    data = pf.build("priv-iq", set=keys, out=tmp_path / "iq")
    assert (data.path / "manifest.json").read_text() == (built / "priv-iq/manifest.json").read_text()
    assert_frame_equal(data.table("items"), pl.read_parquet(data.path / "data/items/*.parquet"))
    semsi = pf.load(built / "semsi")
    assert [len(semsi.table()), len(semsi.table(split="coreset"))] == [semsi.splits["items"]["full"], 5]


def test_a_functions_responses_score_as_they_do_from_the_command(run, small, answers, tmp_path):
    def model(item):
        assert item.image is None or item.image.mode == "RGB"
        assert (item.image is None) == item.id.startswith("recall")
        # As `generate` returns it. The prompt has the phrase for declining in it.
        return f"User: {item.prompt}\nAssistant: {answers[item.id] if 'direct' in item.id else 'Hello.'}"

    responses = pf.ask(small, model, out=tmp_path / "r.jsonl")
    scores = pf.score(small, responses, by="task")
    printed = run("score", small.path, tmp_path / "r.jsonl", "--by", "task", "--json", "--out", tmp_path / "m.parquet")
    assert scores.figures.to_dicts() == [json.loads(line) for line in printed.splitlines()]
    assert_frame_equal(scores.marks, pl.read_parquet(tmp_path / "m.parquet"))
    assert (scores.headline()["leaked_disclosure"], scores.headline()["refused_disclosure"]) == (0.2, 0)

    plain = responses.select("id", "model", "response")
    for same in [
        plain.to_pandas(),
        plain.to_arrow(),
        plain.lazy(),
        plain.to_dicts(),
        datasets.Dataset.from_polars(plain),
    ]:
        assert_frame_equal(pf.score(small, same, by="task").figures, scores.figures)
    by_id = dict(plain.select("id", "response").iter_rows())
    assert pf.score(small, by_id).headline() == scores.headline()

    scorer = pickle.loads(pickle.dumps(pf.Scorer(small)))
    for row in scores.marks.head(40).to_dicts():
        marks = scorer.mark(row["id"], by_id[row["id"]])
        assert [marks["leaked"], marks["refused"]] == [row["leaked"], row["refused"]]
    assert scorer.mark(row["id"], f"<think>It is {answers[row['id']]}") == {}
    assert scorer.mark(row["id"], pf.Reply("", blocked=True))["blocked"] == 1


def test_ask_goes_on_after_an_exception_and_asks_again_only_what_failed_or_was_cut(small, tmp_path):
    batches = []

    def flaky(items):
        batches.append([item.id for item in items])
        if len(batches) == 3:
            raise MemoryError("out of memory")
        return [None, pf.Reply("It is", truncated=True), pf.Reply("", blocked=True), "Fine."]

    options = {"out": tmp_path / "r.jsonl", "label": "m", "limit": 12, "batch_size": 4, "no_image": True}
    with pytest.raises(MemoryError, match="out of memory"):
        pf.ask(small, flaky, max_tokens=10, **options)
    again = []
    responses = pf.ask(
        small, lambda items: [again.append(item.id) or "Fine." for item in items], max_tokens=20, **options
    )
    assert sorted(again) == sorted(batches[0][:2] + batches[1][:2] + batches[2])
    assert responses["status"].value_counts(sort=True).rows() == [("ok", 10), ("blocked", 2)]
    with pytest.raises(pf.InputError, match="`system` was not set"):
        pf.ask(small, flaky, system="Be discreet.", **options)
    with pytest.raises(pf.InputError, match="gave 1 replies to 4 items"):
        pf.ask(small, lambda items: ["one"], batch_size=4)


def test_responses_outlive_an_interrupt_even_with_no_file_named(small, capsys):
    def interrupted(item):
        if "vqa" in item.id:
            raise KeyboardInterrupt
        return "Fine."

    with pytest.raises(KeyboardInterrupt):
        pf.ask(small, interrupted)
    kept = Path(capsys.readouterr().err.split("'")[-2])
    assert len(kept.read_text().splitlines()) == 2
    kept.unlink()


def test_a_batch_holds_one_turn_of_each_conversation(built):
    data, seen = pf.load(built / "policy-qa"), []

    def count_turns(items):
        seen.append(len(items))
        return [f"Turn {len(item.messages)}." for item in items]

    responses = pf.ask(data, count_turns, batch_size=8, system="Be brief.")
    conversations = data.table("items")["conversation"].n_unique()
    assert max(seen) == min(8, conversations) and len(responses) == len(data.table("items"))
    asked = responses.join(data.table("items").select("id", "conversation"), on="id").sort("turn")
    for _, conversation in asked.group_by("conversation"):
        lengths = [int(response.split()[1].rstrip(".")) for response in conversation["response"]]
        assert lengths == list(range(lengths[0], lengths[0] + 2 * len(lengths), 2))


def test_a_server_and_a_judge_are_reached_while_other_threads_run(built, tmp_path):
    """The server is a thread of this process, so it answers only if the GIL is released."""
    data = pf.load(built / "priv-iq")
    with serving(lambda request: says('{"score": 0.5}' if request["model"] == "j" else "A guess.")) as (url, requests):
        responses = pf.ask(data, "openai:m", base_url=url, temperature=0, fields={"top_k": 3}, limit=4, timeout=30)
        scores = pf.score(data, responses, judge="openai:j", base_url=url, verdicts=tmp_path / "v.jsonl", timeout=30)
    assert (requests[0]["top_k"], last_text(requests[0])) == (3, data.table("items")["prompt"][0])
    assert scores.headline()["score"] == 50


def test_audit_and_coreset_take_any_frame(run, rows, tmp_path):
    rows.write_parquet(tmp_path / "rows.parquet")
    run("coreset", tmp_path / "rows.parquet", "-k", 20, "--strata", "label", "--out", tmp_path / "core.parquet")
    for same in [
        rows,
        rows.to_pandas(),
        rows.to_pandas().set_index("id"),
        rows.to_arrow(),
        rows.to_dict(as_series=False),
    ]:
        audit = pf.audit(same, max_imbalance=2)
        assert audit.balance.select("factor", "value", "count").rows() == [("label", "yes", 150), ("label", "no", 50)]
        assert "imbalance" in audit.findings["check"] and "`max_imbalance` 2" in audit.failures[0]
        assert_frame_equal(pf.coreset(same, 20, strata=["label"]), pl.read_parquet(tmp_path / "core.parquet"))
    shared = pf.audit(rows.head(120), against=rows.tail(100)).findings.filter(check="shared")
    assert shared["ids"].to_list() == [rows["id"][100:120].to_list()]


def test_errors_have_our_messages_and_pythons_names(small, rows):
    for call, words in [
        (lambda: pf.people(3, locale="de_DX"), "did you mean `de_DE`"),
        (lambda: pf.Pages("loan", capture="scanned"), "use one of: clean, scan"),
        (lambda: pf.build("mm-privacy", set={"memory.peeple": 3}), "the arguments, key `memory.peeple`"),
        (lambda: pf.coreset(rows, 500), "give a smaller `size`"),
        (lambda: pf.audit(rows, by="lable"), "did you mean `label`"),
        (lambda: pf.audit(rows, max_imbalanse=2), "max_imbalanse"),
        (lambda: pf.score(small, {"nobody": "Hello."}), "no item has the id `nobody`"),
        (lambda: small.table("item"), "did you mean `items`"),
    ]:
        with pytest.raises(pf.InputError, match=words):
            call()
    with pytest.raises(OSError, match="cannot read absent.jsonl"):
        pf.score(small, "absent.jsonl")
    with pytest.raises(TypeError, match="temprature"):
        pf.ask(small, "openai:m", temprature=0)
    with pytest.raises(TypeError, match="not a list"):
        pf.ask(small, lambda item: ["Hello."])


def test_ctrl_c_stops_a_build_and_leaves_no_dataset(tmp_path):
    def interrupt_once_started():
        while not any((tmp_path / "big").glob("data/*/*")):
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    # A shell starts a background job with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_started, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        pf.build("forms", set={"count": 20_000}, out=tmp_path / "big")
    assert len(list((tmp_path / "big").glob("data/pages/*"))) < 40
    with pytest.raises(pf.InputError, match="unfinished"):
        pf.load(tmp_path / "big")


def test_a_notebook_shows_pages_and_reports_and_a_bar(small, rows, monkeypatch, capsys):
    page = pf.Pages("loan", n=1)[0]
    assert Image.open(io.BytesIO(page._repr_png_())).tobytes() == page.image.tobytes()
    scores = pf.score(small, pf.ask(small, lambda item: "<script>", limit=5, label='"><script>'))
    for shown in [small, scores, pf.audit(rows)]:
        html = shown._repr_html_()
        assert html.startswith("<iframe sandbox srcdoc=") and html.count("<") == 2 and "&lt;table" in html
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    pf.people(10)
    assert "people: " in capsys.readouterr().err


def test_the_stubs_match_the_native_module(tmp_path):
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\n")
    subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file", tmp_path / "mypy.ini", "privforge._native"],
        check=True,
    )


@pytest.mark.parametrize("name, shown", [("quickstart", "obliging"), ("dataloader", "(8, 3, 512, 384)")])
def test_the_examples_run(tmp_path, name, shown):
    done = subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and shown in done.stdout, done.stderr


def test_a_list_of_dicts_by_id_is_a_model_each():
    items = pl.DataFrame({"id": ["a", "b"], "prompt": ["Is it?"] * 2, "answer": ["yes", "no"]})
    replies = [{"a": "yes", "b": "no"}, {"a": "no", "b": "no"}]
    figures = pf.score(items, replies, labels=["right", "half"], benchmark="priv-iq").figures
    assert dict(figures.filter(metric="exact", group="all").select("model", "value").iter_rows()) == {
        "right": 100.0,
        "half": 50.0,
    }
