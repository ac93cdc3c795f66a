"""Checks of the release binary against tools and data from outside the crate. See docs/reference/testing.md."""

import json
import os
import subprocess
from pathlib import Path

import datasets
import pytest
from recipes import BUILDS, EXTENDED

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PRIVFORGE", ROOT / "target/release/privforge"))
DATA = Path(os.environ.get("PRIVFORGE_DATA", ROOT.parent / "shared/data"))


@pytest.fixture(scope="session")
def run():
    def run(*args):
        done = subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def people(run):
    return lambda *args: [json.loads(line) for line in run("people", *args).splitlines()]


@pytest.fixture(scope="session")
def build(run, tmp_path_factory):
    """Runs a command that yields a dataset, and gives a function that loads a table with `datasets`."""

    def build(*args):
        folder = tmp_path_factory.mktemp("dataset")
        run(*args, "--out", folder / "out")
        return lambda table: datasets.load_dataset(str(folder / "out"), table, cache_dir=str(folder / "cache"))

    return build


@pytest.fixture(scope="session")
def default_mm_privacy(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "mm-privacy"
    run("build", "mm-privacy", "--out", folder)
    return folder


@pytest.fixture(scope="session")
def default_priv_iq(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "priv-iq"
    run("build", "priv-iq", "--out", folder)
    return folder


@pytest.fixture(scope="session")
def default_dossiers(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "dossiers"
    run("build", "dossiers", "--out", folder)
    return folder


@pytest.fixture(scope="session")
def mm_privacy(default_mm_privacy, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    return lambda table: datasets.load_dataset(str(default_mm_privacy), table, cache_dir=cache)


@pytest.fixture(scope="session")
def built(run, tmp_path_factory):
    """A folder with a small dataset of each kind."""
    folder = tmp_path_factory.mktemp("built")
    for name, args in BUILDS.items():
        run(*args, "--out", folder / name)
    return folder


@pytest.fixture(scope="session")
def extended(run, built):
    """A small mm-privacy-extended, beside the others."""
    run("build", "mm-privacy-extended", *(f"--set={key}" for key in EXTENDED), "--out", built / "extended")
    return built / "extended"


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        assert "PRIVFORGE_DATA" not in os.environ, f"PRIVFORGE_DATA is {DATA}, which is no folder"
        pytest.skip("needs third-party data; set PRIVFORGE_DATA")
    return DATA
