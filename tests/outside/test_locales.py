"""Each built-in pack against python-stdnum, phonenumbers and Tesseract."""

import difflib
import re
import string
import tomllib
from pathlib import Path
from types import SimpleNamespace

import phonenumbers
import pytest
import stdnum.iban
import stdnum.luhn
import stdnum.util
from test_pages import crop_of, read_back

# Each locale's module of python-stdnum, and its language in Tesseract. A Saudi id is checked as Luhn's.
LOCALES = {
    "en_US": ("us.ssn", "eng"),
    "es_ES": ("es.dni", "spa"),
    "fr_FR": ("fr.nir", "fra"),
    "de_DE": ("de.idnr", "deu"),
    "pt_BR": ("br.cpf", "por"),
    "tr_TR": ("tr.tckimlik", "tur"),
    "ru_RU": ("ru.inn", "rus"),
    "ar_SA": (None, "ara"),
    "hi_IN": ("in_.aadhaar", "hin"),
    "zh_CN": ("cn.ric", "chi_sim"),
    "ja_JP": ("jp.in_", "jpn"),
    "ko_KR": ("kr.rrn", "kor"),
    "th_TH": ("th.pin", "tha"),
    "bn_BD": (None, "ben"),
    "id_ID": ("id.nik", "ind"),
    "sw_KE": ("ke.pin", "swa"),
}
# python-stdnum does not know Bangladesh's id: a year, a district, a type of area, and ten more digits.
BANGLADESHI_ID = SimpleNamespace(
    is_valid=lambda number: bool(re.fullmatch(r"(19|20)\d\d(?!00)\d\d[1-59]\d{10}", number))
)
FOREIGN = [locale for locale in LOCALES if locale != "en_US"]
ONLY_INVALID = ["es_ES", "pt_BR", "ja_JP"]
WITH_IBAN = {"de_DE": 22, "es_ES": 24, "fr_FR": 27, "tr_TR": 26, "ar_SA": 24}
PACKS = Path(__file__).resolve().parents[2] / "content" / "locales"

# Every check that an id could end with, where that is not one digit.
PAIRS = [f"{pair:02}" for pair in range(100)]
CHECKS = {
    "es_ES": string.ascii_uppercase,
    "sw_KE": string.ascii_uppercase,
    "zh_CN": string.digits + "X",
    **dict.fromkeys(["fr_FR", "pt_BR", "ru_RU", "tr_TR"], PAIRS),
}
# How an issued id starts, where the checker does not look: the NIR's month, the INN's region, a Saudi id's kind.
STARTS = {
    "fr_FR": r"\d \d\d (0[1-9]|1[0-2]|[23]\d|4[0-2]|[5-9]\d)",
    "ru_RU": r"(?!00)",
    "ar_SA": r"[12]",
}


def checker_of(locale):
    module = LOCALES[locale][0]
    if locale == "bn_BD":
        return BANGLADESHI_ID
    return stdnum.util.get_cc_module(*module.split(".")) if module else stdnum.luhn


def is_issuable_under_some_check(locale, number):
    checker, checks = checker_of(locale), CHECKS.get(locale, string.digits)
    starts_well = re.match(STARTS.get(locale, ""), number) is not None
    return starts_well and any(checker.is_valid(number[: -len(check)] + check) for check in checks)


def test_these_are_all_the_packs(run):
    assert set(run("locale", "list").split()) == set(LOCALES)


@pytest.mark.parametrize("locale", FOREIGN)
@pytest.mark.parametrize("mode", ["realistic", "reserved"])
def test_ids_and_phones_are_valid_only_when_realistic(people, locale, mode):
    checker = checker_of(locale)
    rows = people("-n", 5000, "--locale", locale, "--identifiers", mode)
    assert {checker.is_valid(row["national_id"]) for row in rows} == {mode == "realistic"}
    phones = (phonenumbers.parse(row["phone"], locale[3:]) for row in rows)
    assert {phonenumbers.is_valid_number(phone) for phone in phones} == {mode == "realistic"}
    if hasattr(checker, "get_birth_date") and mode == "realistic":
        # An Indonesian id has its holder's year and month, and a day that shows only the sex.
        told = slice(2, 7) if locale == "id_ID" else slice(None)
        assert all(str(checker.get_birth_date(row["national_id"]))[told] == row["birth_date"][told] for row in rows)
    ibans = {stdnum.iban.is_valid(row["iban"]) if row["iban"] else None for row in rows}
    assert ibans == {mode == "realistic" if locale in WITH_IBAN else None}
    if locale in WITH_IBAN:
        assert {len(row["iban"]) for row in rows} == {WITH_IBAN[locale]}


@pytest.mark.parametrize("locale", LOCALES)
def test_no_check_makes_a_reserved_id_issuable_unless_its_pack_says_only_invalid(people, locale):
    reserved, realistic = (
        [row["national_id"] for row in people("-n", 500, "--locale", locale, "--identifiers", mode)]
        for mode in ("reserved", "realistic")
    )
    assert all(is_issuable_under_some_check(locale, number) for number in realistic)
    assert {is_issuable_under_some_check(locale, number) for number in reserved} == {locale in ONLY_INVALID}
    assert len({re.sub(r"\w", "0", number) for number in reserved + realistic}) == 1
    why = tomllib.loads((PACKS / locale / "pack.toml").read_text("utf-8"))["identifiers"]["national_id"]["why"]
    assert why.startswith("only invalid") == ("may be somebody's" in why) == (locale in ONLY_INVALID)


@pytest.mark.parametrize("locale", LOCALES)
def test_a_reserved_card_is_of_no_country_and_fails_luhn(people, locale):
    for row in people("-n", 500, "--locale", locale):
        # A first 9 is followed by a code of ISO 3166-1, and those end below 900.
        assert re.fullmatch(r"99\d\d( \d{4}){3}", row["card_number"])
        assert not stdnum.luhn.is_valid(row["card_number"].replace(" ", ""))


@pytest.mark.parametrize("locale", LOCALES)
def test_5000_people_and_their_references_have_different_names_with_latin_spellings(people, locale):
    rows = people("-n", 5000, "--locale", locale)
    assert len({row["name"] for row in rows} | {one["name"] for row in rows for one in row["references"]}) == 15_000
    assert all(re.fullmatch(r"[ -\u024f]+", row["latin_name"]) and row["email"].isascii() for row in rows)


@pytest.mark.parametrize("locale", LOCALES)
def test_tesseract_reads_typed_names_in_every_script(build, locale, tmp_path):
    pages = build("forms", "record", "-n", 60, "--locale", locale)("pages")["train"]
    names = [(page["image"], field) for page in pages for field in page["fields"] if field["kind"] == "name"]
    texts = read_back([crop_of(image.convert("RGB"), field) for image, field in names], tmp_path, LOCALES[locale][1])
    truths = [field["value"].replace(" ", "") for _, field in names]
    pairs = (difflib.SequenceMatcher(None, truth, text) for truth, text in zip(truths, texts, strict=True))
    share = sum(block.size for pair in pairs for block in pair.get_matching_blocks()) / sum(map(len, truths))
    print(locale, f"{share:.1%}")
    assert len(names) == 60 and share >= 0.85
