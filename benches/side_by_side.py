"""Runs privforge and benches/peer.py in turn on the same blank page, and prints the work of each per CPU second.

    python benches/side_by_side.py [WORK...]

It needs benches/requirements.txt, the release binary and the Python package. privforge's time is all of one command on
one thread, from its start to the dataset on disk. The peer's is its own loop's, which writes nothing. For `memory`,
both sides time a loop that makes PIL images.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq
from measure import ROOT, measure

import privforge as pf

COLUMNS = (
    "given_name,family_name,sex,birth_date,street,city,region,postcode,phone,email,national_id,employer,occupation,"
    "card_number"
)
SCAN = ["forms", "loan", "--capture", "scan", "--image", "jpeg"]
# For each kind of work that is a command: its arguments, and how many it makes.
COMMANDS = {
    "people": (["people", "--columns", COLUMNS], 1_000_000),
    "png": (["forms", "loan"], 2_000),
    "scan": (SCAN, 500),
    "augraphy": (SCAN, 500),
}
WORKS = ["people", "png", "scan", "memory", "augraphy"]


class Rate(NamedTuple):
    per_cpu_second: float
    bytes_each: float


def our_command(work: str, scratch: Path) -> Rate:
    command, count = COMMANDS[work]
    out = scratch / ("people.jsonl" if work == "people" else "pages")
    seconds = measure([*command, "-n", count, "--threads", 1, "--out", out]).cpu
    if work == "people":
        size = out.stat().st_size
        out.unlink()
        return Rate(count / seconds, size / count)
    images = pq.read_table(out / "data/pages", columns=["image"])["image"].to_pylist()
    shutil.rmtree(out)
    return Rate(count / seconds, statistics.mean(len(image["bytes"]) for image in images))


def our_pages_in_memory() -> Rate:
    pages = pf.Pages("loan", n=500, capture="scan")
    start = time.process_time()
    sizes = [3 * page.image.width * page.image.height for page in pages]
    return Rate(len(sizes) / (time.process_time() - start), statistics.mean(sizes))


def page_arguments(scratch: Path) -> list[str]:
    """Gives the peer our blank page, and as many fields as we fill."""
    measure(["forms", "loan", "-n", 1, "--fill", "blank", "--set", "pages.layouts=1", "--out", scratch / "blank"])
    measure(["forms", "loan", "-n", 100, "--out", scratch / "full"])
    pages = pq.read_table(scratch / "full/data/pages", columns=["fields"])["fields"].to_pylist()
    fields = round(statistics.mean(map(len, pages)))
    return ["--background", str(next((scratch / "blank/preview").iterdir())), "--fields", str(fields)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=WORKS, help=", ".join(WORKS))
    parser.add_argument("--peer", type=Path, default=ROOT / "benches/peer.py")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        page = page_arguments(scratch)
        print(f"Against {args.peer.name}, with {page[-1]} fields; the median of {args.rounds} rounds\n")
        print("| work | ours | peer | ratio | our bytes | peer's bytes |\n|---|---:|---:|---:|---:|---:|")
        for work in args.work:
            rounds = []
            for _ in range(args.rounds):
                command = [sys.executable, args.peer.resolve(), work, *page]
                peer = Rate(**json.loads(subprocess.run(command, cwd=scratch, check=True, capture_output=True).stdout))
                ours = our_pages_in_memory() if work == "memory" else our_command(work, scratch)
                rounds.append((*ours, *peer))
            rate, size, peer_rate, peer_size = map(statistics.median, zip(*rounds, strict=True))
            rates = f"{rate:,.1f} | {peer_rate:,.1f} | {rate / peer_rate:.1f}x"
            print(f"| {work} | {rates} | {size:,.0f} | {peer_size:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
