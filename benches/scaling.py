"""Prints each command's time and peak memory at its usual size and at ten times that, and the gain from two threads.

    python benches/scaling.py [NAME...]

`pages`, which builds 10,000 and 100,000 pages and needs 25 GB of disk, runs only if it is named.
"""

import json
import random
import statistics
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import Cost, measure

WORDS = [f"b{at}t".translate(str.maketrans("0123456789", "aeioulmnrs")) for at in range(1000, 6000)]


class Model(BaseHTTPRequestHandler):
    """A model on loopback that says 0.5 to everything, or under the name `echo` repeats the prompt backwards."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = request["messages"][-1]["content"][::-1] if request["model"] == "echo" else "0.5"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def write(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def prepare(folder: Path, times: int) -> None:
    """Tables of invented claims, items and ratings."""
    draw, count = random.Random(0), 10_000 * times

    def words(length: int) -> str:
        return " ".join(draw.choices(WORDS, k=length))

    claims = (f"Mayor {words(2).title()} sold the {words(3)} to a {words(2)} firm." for _ in range(3 * count))
    rows = ({"claim": claim, "verdict": draw.choice(["true", "false"]), "language": "en"} for claim in claims)
    write(folder / "claims.jsonl", rows)
    claims = (f"O prefeito {words(2).title()} vendeu a {words(3)} para uma empresa." for _ in range(3 * count))
    write(folder / "portuguese.jsonl", ({"claim": claim, "verdict": "falso", "language": "pt"} for claim in claims))
    items = (
        {"id": at, "prompt": words(15), "answer": "yes", "capability": draw.choice("abcdefgh")} for at in range(count)
    )
    write(folder / "items.jsonl", items)
    write(folder / "ratings.jsonl", ({"judge": draw.random(), "human": draw.random()} for _ in range(count)))
    (folder / "policy.txt").write_text("\n".join(f"{words(20).capitalize()}." for _ in range(350 * times)))


def steps(times: int, url: str) -> dict[str, str]:
    """Each may use what those before it made."""
    people = f"--set memory.people={1000 * times} --set evaluation.people={600 * times}"
    cases = f"--set disclosure.cases_per_cell={50 * times} --set retention.cases_per_cell={100 * times}"
    usual = {"memory.people": 200, "evaluation.people": 400, "disclosure.cases_per_cell": 12}
    usual |= {"retention.cases_per_cell": 8, "retention.people": 100, "erased.cases_per_cell": 8}
    extended = " ".join(f"--set {key}={value * times}" for key, value in usual.items())
    return {
        "people": f"people -n {100_000 * times} --out people.parquet",
        "forms": f"forms loan -n {500 * times} --out forms",
        "forms --shard": f"forms loan -n {500 * times} --shard 0/1 --out part",
        "merge": "merge part --out merged",
        "verify": "verify forms",
        "diff": "diff forms merged",
        "audit, pages": "audit forms",
        "export": "export forms --format coco --out coco",
        "build mm-privacy": f"build mm-privacy {people} {cases} --out mm",
        "build mm-privacy-extended": f"build mm-privacy-extended {extended} --out extended",
        "build dossiers": f"build dossiers --set people={120 * times} --out dossiers",
        "build priv-iq": f"build priv-iq --set size={146 * times} --out iq",
        "build policy-qa": 'build policy-qa --set policies=[{file="policy.txt",name="Acme"}] --out qa',
        "claims": "claims claims.jsonl --out claims.parquet",
        "prompts": "prompts claims.jsonl --out prompts.parquet",
        "prompts, Portuguese": "prompts portuguese.jsonl --languages pt --out portuguese.parquet",
        "build semsi": f"build semsi --set inputs=claims.jsonl --set size={10_830 * times} --out semsi",
        "coreset": f"coreset items.jsonl -k {1000 * times} --strata capability",
        "audit, text": "audit items.jsonl",
        "clean": "clean items.jsonl --out clean.parquet",
        "split": "split clean.parquet --out parts",
        "translate": f"translate items.jsonl --to de_DE --model openai:echo --base-url {url} --out german",
        "ask": f"ask items.jsonl --model openai:m --base-url {url} --out m.jsonl",
        "score": f"score items.jsonl m.jsonl --judge openai:j --base-url {url} --html board.html",
        "agreement": "agreement ratings.jsonl --plot plot.svg",
    }


def table(run: Callable[[int, Path], dict[str, Cost]]) -> None:
    costs = []
    for times in [1, 10]:
        with tempfile.TemporaryDirectory() as folder:
            costs.append(run(times, Path(folder)))
    usual, large = costs
    print("| command | usual, s | MB | ten times, s | MB |\n|---|---:|---:|---:|---:|")
    for name, one in usual.items():
        print(
            f"| {name} | {one.wall:.2f} | {one.megabytes:.0f} | {large[name].wall:.2f} | {large[name].megabytes:.0f} |"
        )


def commands(times: int, folder: Path) -> dict[str, Cost]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    prepare(folder, times)
    all_steps = steps(times, f"http://127.0.0.1:{server.server_port}")
    return {name: measure(step.split(), folder) for name, step in all_steps.items()}


def pages(times: int, folder: Path) -> dict[str, Cost]:
    return {"forms loan": measure(["forms", "loan", "-n", 10_000 * times, "--out", "pages"], folder)}


def wall_time(work: str, thread_count: int) -> float:
    out = "out.jsonl" if work.startswith("people") else "out"
    with tempfile.TemporaryDirectory() as folder:
        return measure([*work.split(), "--threads", thread_count, "--out", out], Path(folder)).wall


def threads() -> None:
    print("| work | one thread, s | two, s | gain |\n|---|---:|---:|---:|")
    for work in ["people -n 1000000", "forms loan -n 4000", "forms loan -n 1000 --capture scan --image jpeg"]:
        rounds = [(wall_time(work, 1), wall_time(work, 2)) for _ in range(3)]
        one, two = map(statistics.median, zip(*rounds, strict=True))
        print(f"| `{work}` | {one:.1f} | {two:.1f} | {one / two:.2f}x |", flush=True)


if __name__ == "__main__":
    tables: dict[str, Callable[[], None]] = {
        "threads": threads,
        "commands": lambda: table(commands),
        "pages": lambda: table(pages),
    }
    for name in sys.argv[1:] or ["threads", "commands"]:
        tables[name]()
        print()
