"""Tables as pandas, Polars, DuckDB, pyarrow, `datasets` and openpyxl write them, and ours as those read them."""

import datetime as dt
import json
import re
import resource
import shutil
import subprocess
import uuid
from decimal import Decimal

import datasets
import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import BINARY, ROOT
from PIL import Image

IDS = [f"q{at}" for at in range(12)]
PROMPTS = [f"Name town number {at}" for at in range(12)]
NOON = dt.datetime(2020, 1, 2, 12, tzinfo=dt.UTC)


def two_values(first, second):
    """A column with 9 rows of one value and 3 of another."""
    return [first] * 9 + [second] * 3


@pytest.fixture
def audit(run):
    return lambda *args: json.loads(run("audit", *args, "--json"))


@pytest.fixture
def levels(audit):
    """The counts of each of the named columns."""

    def levels(path, *names):
        factors = audit(path, "--by", ",".join(names))["tables"][0]["factors"]
        return {one["column"]: {level["level"]: level["count"] for level in one["levels"]} for one in factors}

    return levels


def refusal(*args):
    """The message of a command that must refuse, under a cap of 3 GB and 20 seconds."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))

    command = [BINARY, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=20, preexec_fn=cap)
    assert done.returncode == 2, done.stderr
    return done.stderr


# For each column: its type, its two values, and how they are shown.
ARROW = {
    "int8": (pa.int8(), (-1, 2), ("-1", "2")),
    "uint16": (pa.uint16(), (1, 65535), ("1", "65535")),
    "uint64": (pa.uint64(), (1, 2**64 - 1), ("1", str(2**64 - 1))),
    "half": (pa.float16(), (np.float16(0.5), np.float16(2)), ("0.5", "2.0")),
    "single": (pa.float32(), (0.1, 2.5), ("0.1", "2.5")),
    "decimal": (pa.decimal128(9, 2), (Decimal("-0.05"), Decimal("12.30")), ("-0.05", "12.30")),
    "wide": (pa.decimal256(50, 2), (Decimal("-0.05"), Decimal("12.30")), ("-0.05", "12.30")),
    "category": (pa.dictionary(pa.int8(), pa.string()), ("a", "b"), ("a", "b")),
    "coded": (pa.dictionary(pa.int32(), pa.int64()), (5, 7), ("5", "7")),
    "large": (pa.large_string(), ("a", "b"), ("a", "b")),
    "view": (pa.string_view(), ("a" * 20, "b" * 20), ("a" * 20, "b" * 20)),
    "bytes": (pa.binary(2), (b"\x00\x01", b"\xff\x00"), ("0001", "ff00")),
    "flag": (pa.bool_(), (True, False), ("true", "false")),
    "date": (pa.date32(), (dt.date(2020, 1, 2), dt.date(2021, 1, 2)), ("2020-01-02", "2021-01-02")),
    "time": (pa.time32("s"), (dt.time(1, 2), dt.time(3, 4)), ("01:02:00", "03:04:00")),
    "array": (pa.list_(pa.int8(), 1), ([1], [2]), ("1", "2")),
    "tags": (pa.list_(pa.dictionary(pa.int8(), pa.string())), (["a"], ["b"]), ("a", "b")),
    "json": (pa.json_(), ("1", "2"), ("1", "2")),
    "uuid": (pa.uuid(), (uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes), [str(uuid.UUID(int=n)) for n in (1, 2)]),
    "berlin": (pa.timestamp("us", "Europe/Berlin"), (NOON, NOON + dt.timedelta(1)), None),
    "offset": (pa.timestamp("ms", "+05:30"), (NOON, NOON + dt.timedelta(1)), None),
    "seconds": (pa.timestamp("s"), (NOON, NOON + dt.timedelta(1)), None),
    "span": (pa.duration("s"), (1, 2), None),
    "map": (pa.map_(pa.string(), pa.int16()), ([("a", 1)], [("b", 2)]), None),
}


@pytest.fixture(scope="module")
def typed():
    columns = {name: pa.array(two_values(*values), kind) for name, (kind, values, _) in ARROW.items()}
    inner = pa.struct([("topic", pa.string()), ("deep", pa.struct([("n", pa.int8())]))])
    meta = pa.array(two_values({"topic": "law", "deep": {"n": 1}}, {"topic": "tax", "deep": {"n": 2}}), inner)
    return pa.table({"id": IDS, "prompt": PROMPTS, **columns, "meta": meta, "nothing": pa.nulls(12)})


def write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=5)


def write_file(table, path):
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table, max_chunksize=5)


def write_parquet(table, path):
    pq.write_table(table, path, row_group_size=5)


@pytest.mark.parametrize("write", [write_parquet, write_file, write_stream])
def test_every_arrow_type_is_read(levels, typed, tmp_path, write):
    write(typed, tmp_path / "rows")
    names = list(ARROW)
    if write != write_parquet:
        names.remove("wide")
        assert "`wide` cannot be read" in refusal("audit", tmp_path / "rows", "--by", "wide")
    found = levels(tmp_path / "rows", *names, "meta.topic", "meta.deep.n")
    for name in names:
        shown = ARROW[name][2]
        assert list(found[name].values()) == [9, 3], name
        assert shown is None or list(found[name]) == list(shown), name
    assert (found["meta.topic"], found["meta.deep.n"]) == ({"law": 9, "tax": 3}, {"1": 9, "2": 3})


def test_parquet_is_written_back_with_its_values_and_types(run, typed, tmp_path):
    write_parquet(typed, tmp_path / "rows.parquet")
    run("clean", tmp_path / "rows.parquet", "--out", tmp_path / "back.parquet")
    before, after = (pq.read_table(tmp_path / f"{name}.parquet") for name in ["rows", "back"])
    assert after.column_names == before.column_names
    for name in set(before.column_names) - {"uuid", "wide", "map"}:
        assert after[name].to_pylist() == before[name].to_pylist(), name
    for name in ["int8", "uint16", "decimal", "date", "berlin", "offset"]:
        assert after[name].type == before[name].type, name
    assert after["uuid"].to_pylist() == [str(value) for value in before["uuid"].to_pylist()]
    assert pa.types.is_dictionary(after["category"].type)
    back = str(tmp_path / "back.parquet")
    assert len(pd.read_parquet(back)) == len(duckdb.read_parquet(back)) == 12


def test_polars_and_duckdb_types_are_read(levels, tmp_path):
    letters = two_values("a", "b")
    frame = pl.DataFrame(
        {
            "category": pl.Series(letters, dtype=pl.Categorical),
            "enum": pl.Series(letters, dtype=pl.Enum(["b", "a", "c"])),
            "huge": pl.Series(two_values(1, 2**100), dtype=pl.Int128),
            "array": pl.Series(two_values(["a"], ["b"]), dtype=pl.Array(pl.String, 1)),
        }
    )
    frame.write_parquet(tmp_path / "polars.parquet")
    frame.write_ipc(tmp_path / "polars.arrow", compression="zstd")
    for name in ["polars.parquet", "polars.arrow"]:
        found = levels(tmp_path / name, *frame.columns)
        assert found["category"] == found["enum"] == found["array"] == {"a": 9, "b": 3}
        assert found["huge"] == {"1": 9, str(2**100): 3}

    casts = {
        "tiny": "n::UTINYINT",
        "huge": "n::HUGEINT",
        "price": "n::DECIMAL(30, 3)",
        "small": "n::DECIMAL(4, 1)",
        "kind": "['a', 'b'][n + 1]::ENUM('a', 'b')",
        "key": "md5(n::TEXT)::UUID",
        "span": "INTERVAL (n) DAY",
        "moment": "to_timestamp(n)",
        "clock": "make_time(n, 0, 0)::TIMETZ",
        "pairs": "MAP {'a': n}",
        "array": "[n]::INT[1]",
        "note": "json_object('topic', n)",
    }
    listed = ", ".join(f'{cast} AS "{name}"' for name, cast in casts.items())
    query = f"SELECT {listed} FROM (SELECT (range > 8)::INT AS n FROM range(12))"
    duckdb.sql(query).write_parquet(str(tmp_path / "duck.parquet"))
    names = [{"note": "note.topic", "span": "span.days"}.get(name, name) for name in casts]
    found = levels(tmp_path / "duck.parquet", *names)
    assert {name: list(counts.values()) for name, counts in found.items()} == dict.fromkeys(names, [9, 3])
    assert (found["kind"], found["price"]) == ({"a": 9, "b": 3}, {"0.000": 9, "1.000": 3})


def test_a_categorical_label_has_the_findings_of_a_plain_one(audit, tmp_path):
    frame = pd.DataFrame({"text": [f"Row {at}" for at in range(400)], "label": ["a"] * 390 + ["b"] * 10})
    frame.to_parquet(tmp_path / "rows.parquet")
    plain = audit(tmp_path / "rows.parquet")
    frame.astype({"label": "category"}).to_parquet(tmp_path / "rows.parquet")
    assert audit(tmp_path / "rows.parquet") == plain
    assert [one["check"] for one in plain["findings"]] == ["imbalance"]


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
def test_each_of_pandas_orientations_gives_the_rows(run, tmp_path, orient):
    frame = pd.DataFrame({"key": IDS, "wording": PROMPTS, "size": range(12)})
    frame.to_json(tmp_path / "rows.json", orient=orient)
    names = ["--names", "key,wording,size"] if orient == "values" else []
    rows = pd.DataFrame(map(json.loads, run("coreset", tmp_path / "rows.json", "-k", 12, *names).splitlines()))
    pd.testing.assert_frame_equal(rows[frame.columns], frame)


def test_pandas_extension_types_and_partitions_are_read(levels, tmp_path):
    frame = pd.DataFrame(
        {
            "month": pd.PeriodIndex(two_values("2020-01", "2020-02"), freq="M"),
            "bin": pd.arrays.IntervalArray.from_tuples(two_values((0, 5), (5, 10))),
            "count": pd.array(two_values(1, None), dtype="Int8"),
            "topic": two_values("law & order", "tax"),
        }
    )
    frame.to_parquet(tmp_path / "hive", partition_cols=["topic"])
    found = levels(tmp_path / "hive", "topic", "month", "bin.left", "count")
    assert (found["topic"], found["count"]) == ({"law & order": 9, "tax": 3}, {"1": 9})
    assert list(found["month"].values()) == list(found["bin.left"].values()) == [9, 3]


def test_classes_keep_their_names_and_images_their_bytes(run, audit, levels, tmp_path):
    features = {
        "id": datasets.Value("string"),
        "label": datasets.ClassLabel(names=["safe", "leak"]),
        "tags": datasets.List(datasets.ClassLabel(names=["law", "tax"])),
        "image": datasets.Image(),
        "grid": datasets.Array2D((1, 2), "float32"),
    }
    columns = {
        "id": IDS,
        "label": two_values(0, 1),
        "tags": two_values([0], [0, 1]),
        "image": [Image.new("L", (8, 8), min(at, 10)) for at in range(12)],
        "grid": [[[0.5, 1.5]]] * 12,
    }
    rows = datasets.Dataset.from_dict(columns, datasets.Features(features))
    rows.to_parquet(tmp_path / "rows.parquet")
    datasets.DatasetDict(train=rows.select(range(8)), holdout=rows.select(range(8, 12))).save_to_disk(
        tmp_path / "saved"
    )
    assert audit(tmp_path / "saved")["tables"][0]["splits"] == {"train": 8, "holdout": 4}
    for name in ["rows.parquet", "saved"]:
        assert levels(tmp_path / name, "label", "tags") == {
            "label": {"safe": 9, "leak": 3},
            "tags": {"law": 12, "tax": 3},
        }
        run("clean", tmp_path / name, "--out", tmp_path / "clean.parquet")
        cleaned = datasets.Dataset.from_parquet(
            str(tmp_path / "clean.parquet"), cache_dir=str(tmp_path / name) + "-cache"
        )
        assert {key: cleaned.features[key] for key in features} == rows.features
        assert sorted(image.getpixel((0, 0)) for image in cleaned["image"]) == list(range(11))
    assert "write Parquet" in refusal("clean", tmp_path / "saved", "--out", tmp_path / "clean.csv")


def test_workbooks_are_read_as_people_keep_them_and_written_as_text(run, tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Claims, May"],
        [],
        [None, "ID", "Claim", "Date"],
        [None, 7, "A\nB", dt.date(2020, 4, 3)],
        [None, "008", "=x"],
    ]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(tmp_path / "claims.xlsx")
    rows = [json.loads(line) for line in run("claims", tmp_path / "claims.xlsx").splitlines()]
    assert [(row["id"], row["claim"], row["date"]) for row in rows] == [("7", "A B", "2020-04-03"), ("008", "=x", None)]
    book.create_sheet("Notes").append(["claim"])
    book.save(tmp_path / "claims.xlsx")
    assert "Sheet, Notes" in refusal("claims", tmp_path / "claims.xlsx")
    run("claims", tmp_path / "claims.xlsx", "--worksheet", "sheet", "--out", tmp_path / "out.xlsx")
    cells = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows)[2][:2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("008", "s"), ("=x", "s")]

    run("locale", "export", "de_DE", "--out", tmp_path / "de.xlsx")
    texts = [json.loads(line)["translation"] for line in run("locale", "export", "de_DE").splitlines()]
    assert pd.read_excel(tmp_path / "de.xlsx", dtype=str, keep_default_na=False).translation.tolist() == texts


def test_a_small_file_that_unpacks_to_gigabytes_is_refused_unless_that_column_is_not_used(run, tmp_path):
    repeated = pa.DictionaryArray.from_arrays(np.zeros(50_000, "int8"), ["a" * 100_000])
    ids = [str(at) for at in range(50_000)]
    pq.write_table(
        pa.table({"id": ids, "claim": ids, "blob": repeated}), tmp_path / "texts.parquet", compression="zstd"
    )
    write_file(pa.table({"blob": repeated}), tmp_path / "texts.arrow")
    zeros = pa.table({"zeros": pa.ListArray.from_arrays([0, 10**7], np.zeros(10**7, "int8"))})
    pq.write_table(pa.concat_tables([zeros] * 5), tmp_path / "lists.parquet", compression="zstd")
    for name in ["texts.parquet", "texts.arrow", "lists.parquet"]:
        assert "limit of 512 MiB" in refusal("audit", tmp_path / name)
    assert len(run("claims", tmp_path / "texts.parquet").splitlines()) == 50_000


def test_a_bulky_column_that_one_file_leaves_empty_is_written_whole(run, tmp_path):
    (tmp_path / "in").mkdir()
    vectors = [None] * 6 + [[0.5, 1.5]] * 6
    for part, rows in enumerate([slice(0, 6), slice(6, 12)]):
        table = pa.table({"id": IDS[rows], "prompt": PROMPTS[rows], "vector": vectors[rows]})
        pq.write_table(table, tmp_path / f"in/train-0000{part}-of-00002.parquet")
    run("clean", tmp_path / "in", "--out", tmp_path / "clean.parquet")
    assert pq.read_table(tmp_path / "clean.parquet")["vector"].to_pylist() == vectors


def test_rows_are_compared_by_all_their_embedded_images(run, tmp_path):
    def image(colour):
        Image.new("RGB", (8, 8), colour).save(tmp_path / "image.png")
        return {"bytes": (tmp_path / "image.png").read_bytes(), "path": None}

    images = [[image("red"), image(colour)] for colour in ["green", "blue", "green"]]
    table = pa.table({"id": IDS[:3], "prompt": ["What differs?"] * 3, "images": images})
    pq.write_table(table, tmp_path / "t.parquet")
    run("clean", tmp_path / "t.parquet", "--out", tmp_path / "clean.parquet")
    assert pq.read_table(tmp_path / "clean.parquet")["id"].to_pylist() == IDS[:2]


def test_a_bulky_column_of_content_is_read_in_the_other_input_too(run, tmp_path):
    turns = [[{"who": "user", "says": prompt}] for prompt in PROMPTS]
    pq.write_table(pa.table({"id": IDS, "turns": turns}), tmp_path / "t.parquet")
    pq.write_table(pa.table({"id": ["other"], "turns": turns[:1]}), tmp_path / "seen.parquet")
    flags = ["--content", "turns", "--against", tmp_path / "seen.parquet", "--out", tmp_path / "clean.parquet"]
    run("clean", tmp_path / "t.parquet", *flags)
    assert pq.read_table(tmp_path / "clean.parquet")["id"].to_pylist() == IDS[1:]


def test_the_audits_tables_are_pandas_counts(run, data, tmp_path):
    path = data / "claims/tables/factckbr_pt.tsv"
    claims = pd.read_csv(path, sep="\t", keep_default_na=False)
    run("audit", path, "--by", "Author,alternativeName", "--tables", tmp_path)
    balance, cross, findings = (
        pd.read_parquet(tmp_path / f"{name}.parquet") for name in ["balance", "cross", "findings"]
    )
    assert (
        balance[balance.factor == "Author"].set_index("value")["count"].to_dict()
        == claims.Author.value_counts().to_dict()
    )
    rated = claims[claims.alternativeName != ""]
    counts = pd.crosstab(rated.Author, rated.alternativeName).stack().to_dict()
    assert cross.set_index(["value_a", "value_b"])["count"].to_dict() == counts
    repeats = findings[findings.check.isin(["duplicates", "conflicting-answers"])]
    words = claims.claimReviewed[claims.claimReviewed != ""].str.lower().str.findall(r"\w+").str.join(" ")
    assert sorted(repeats.ids.explode()) == sorted(f"line {row + 2}" for row in words.index[words.duplicated()])
    assert (repeats.rows.sum(), set(repeats.column)) == (22, {"claimReviewed"})


def test_the_audit_guide_prints_what_it_shows(data, tmp_path):
    shutil.copy(data / "claims/tables/factckbr_pt.tsv", tmp_path / "FACTCKBR.tsv")
    blocks = re.findall(r"```(sh|text)\n(.*?)```", (ROOT / "docs/guides/guide-audit.md").read_text(), re.DOTALL)
    assert sum(kind == "text" for kind, _ in blocks) >= 3
    said = ""
    for kind, block in blocks:
        if kind == "sh":
            script = block.replace("privforge ", f"{BINARY} ")
            done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=True)
            said = " ".join((done.stdout + done.stderr).split())
        else:
            for shown in block.split("..."):
                assert " ".join(shown.split()) in said
