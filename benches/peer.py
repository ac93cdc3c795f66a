"""Does privforge's work with the usual Python libraries, and prints its rate per CPU second on one thread as JSON.

    python benches/peer.py WORK --background BLANK.png --fields 58

The peer does less than privforge: its values do not agree with each other, it keeps no polygons, and it writes no file.
"""

import argparse
import io
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

# The libraries read these when they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

import cv2
import mimesis
import numpy as np
from faker import Faker
from PIL import Image, ImageDraw, ImageFont

WORKS = ["people", "png", "scan", "memory", "augraphy"]


class People:
    """Records of 14 columns from mimesis, which is faster than Faker."""

    def __init__(self) -> None:
        self.source = mimesis.Generic(seed=0)
        self.person, self.address = self.source.person, self.source.address
        self.finance, self.payment = self.source.finance, self.source.payment

    def next_line(self) -> str:
        person, address = self.person, self.address
        record = {
            "given_name": person.first_name(),
            "family_name": person.last_name(),
            "sex": person.sex(),
            "birth_date": person.birthdate().isoformat(),
            "street": address.address(),
            "city": address.city(),
            "region": address.state(),
            "postcode": address.postal_code(),
            "phone": person.phone_number(),
            "email": person.email(),
            "national_id": person.identifier("###-##-####"),
            "employer": self.finance.company(),
            "occupation": person.occupation(),
            "card_number": self.payment.credit_card_number(),
        }
        return json.dumps(record)


class Forms:
    """Writes Faker's values on a blank page in two columns, and measures the box of each."""

    def __init__(self, background: Path, fields: int) -> None:
        self.blank = Image.open(background).convert("RGB")
        self.font = ImageFont.load_default(size=22)
        fake = Faker("en_US")
        fake.seed_instance(0)
        makers: list[Callable[[], object]] = [fake.name, fake.street_address, fake.city, fake.state, fake.zipcode]
        makers += [fake.phone_number, fake.email, fake.ssn, fake.date_of_birth, fake.company]
        rows = np.linspace(200, self.blank.height - 130, (fields + 1) // 2).astype(int).tolist()
        positions = [(left, top) for top in rows for left in (90, 665)][:fields]
        self.fields = [(position, makers[index % len(makers)]) for index, position in enumerate(positions)]

    def next_page(self) -> Image.Image:
        page = self.blank.copy()
        pen = ImageDraw.Draw(page)
        for position, make in self.fields:
            value = str(make())
            pen.text(position, value, fill=(0, 0, 128), font=self.font)
            pen.textbbox(position, value, font=self.font)
        return page


class Scanner:
    """Tilts and blurs a page with OpenCV, then lights it unevenly and adds noise."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = width, height = size
        self.random = np.random.default_rng(0)
        self.corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        self.across = np.linspace(-0.5, 0.5, width, dtype=np.float32).reshape(1, width)
        self.down = np.linspace(-0.5, 0.5, height, dtype=np.float32).reshape(height, 1)
        self.noise = np.empty((height, width), np.int16)

    def scan(self, page: Image.Image) -> Image.Image:
        moved = self.corners + self.random.uniform(-25, 25, self.corners.shape).astype(np.float32)
        tilt = cv2.getPerspectiveTransform(self.corners, moved)
        tilted = cv2.warpPerspective(np.asarray(page), tilt, self.size, borderValue=(235, 235, 235))
        blurred = cv2.GaussianBlur(tilted, ksize=(0, 0), sigmaX=0.8)
        slopes = self.random.uniform(-0.15, 0.15, 2).astype(np.float32)
        light = (0.88 + slopes[0] * self.across) + slopes[1] * self.down
        lit = cv2.multiply(blurred, cv2.merge([light, light, light]), dtype=cv2.CV_8U)
        cv2.randn(self.noise, 0, 5)
        return Image.fromarray(cv2.add(lit, cv2.merge([self.noise, self.noise, self.noise]), dtype=cv2.CV_8U))


def augraphy_scanner() -> Callable[[Image.Image], Image.Image]:
    import augraphy

    ink = [augraphy.InkBleed(p=1), augraphy.LowInkRandomLines(p=1)]
    paper = [augraphy.NoiseTexturize(p=1), augraphy.BrightnessTexturize(p=1)]
    turn = augraphy.Geometric(rotate_range=(-2, 2), randomize=0, p=1)
    capture = [turn, augraphy.LightingGradient(p=1), augraphy.SubtleNoise(p=1)]
    pipeline = augraphy.AugraphyPipeline(ink_phase=ink, paper_phase=paper, post_phase=capture)
    return lambda page: Image.fromarray(pipeline(np.array(page)))


def file_size(page: Image.Image, image_format: str) -> int:
    """PNG is at its fastest level. Each format ignores the other's option."""
    file = io.BytesIO()
    page.save(file, image_format, compress_level=1, quality=85)
    return file.tell()


def one_unit(work: str, background: Path, fields: int) -> Callable[[], int]:
    """A function that makes one record or page, and returns its size in bytes."""
    if work == "people":
        people = People()
        return lambda: len(people.next_line())
    forms = Forms(background, fields)
    if work == "png":
        return lambda: file_size(forms.next_page(), "PNG")
    scan = augraphy_scanner() if work == "augraphy" else Scanner(forms.blank.size).scan
    if work == "memory":
        return lambda: 3 * scan(forms.next_page()).width * forms.blank.height
    return lambda: file_size(scan(forms.next_page()), "JPEG")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=WORKS)
    parser.add_argument("--background", type=Path, required=True, help="a blank page of the form")
    parser.add_argument("--fields", type=int, required=True, help="how many values to write on it")
    parser.add_argument("--seconds", type=float, default=3)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    make = one_unit(args.work, args.background, args.fields)
    make()  # The first call loads data and compiles code, and is not timed.
    sizes: list[int] = []
    start = time.process_time()
    while time.process_time() - start < args.seconds:
        sizes.append(make())
    seconds = time.process_time() - start
    print(json.dumps({"per_cpu_second": len(sizes) / seconds, "bytes_each": sum(sizes) / len(sizes)}))


if __name__ == "__main__":
    main()
