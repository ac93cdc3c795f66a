"""Draws every built-in template in every mode on one sheet, as docs/modes.jpg has them.

python scripts/contact_sheet.py target/release/privforge docs/modes.jpg
"""

import argparse
import itertools
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

TEMPLATES = ["loan", "i9", "job-application", "bank-account", "health-questionnaire", "record"]
MODES = list(itertools.product(["typed", "hand"], ["clean", "scan", "photo", "fax"]))
GAP, CAPTION = 6, 26


def page(binary: Path, template: str, mode: tuple[str, str], seed: int, width: int) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "set"
        arguments = ["forms", template, "-n", "1", "--writing", mode[0], "--capture", mode[1], "--seed", str(seed)]
        subprocess.run([str(binary), *arguments, "--out", str(out)], check=True, capture_output=True)
        image = Image.open(next((out / "preview").iterdir())).convert("RGB")
    return image.resize((width, round(image.height * width / image.width)), Image.Resampling.LANCZOS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--width", type=int, default=200, help="of one page, in pixels")
    arguments = parser.parse_args()
    seeds = itertools.count(1)
    rows = [[page(arguments.binary, name, mode, next(seeds), arguments.width) for mode in MODES] for name in TEMPLATES]
    tops = list(itertools.accumulate((max(cell.height for cell in row) + GAP for row in rows), initial=CAPTION))
    lefts = [GAP + at * (arguments.width + GAP) for at in range(len(MODES) + 1)]
    sheet = Image.new("RGB", (lefts[-1], tops[-1]), (70, 72, 78))
    for left, mode in zip(lefts, MODES, strict=False):
        ImageDraw.Draw(sheet).text((left, 4), ", ".join(mode), "white", ImageFont.load_default(15))
    for top, row in zip(tops, rows, strict=False):
        for left, cell in zip(lefts, row, strict=False):
            sheet.paste(cell, (left, top))
    sheet.save(arguments.out, quality=80)


if __name__ == "__main__":
    main()
