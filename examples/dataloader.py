"""Streams scanned forms into a PyTorch DataLoader. No page is ever written or encoded.

python examples/dataloader.py
"""

from itertools import islice

import numpy as np
import torch
from torch.utils.data import DataLoader

import privforge as pf


def to_example(page: pf.Page) -> tuple[torch.Tensor, str]:
    """The page's pixels, channels first, and the e-mail address that is written on it."""
    pixels = torch.from_numpy(np.array(page.image.resize((384, 512)))).permute(2, 0, 1)
    return pixels, next(field["value"] for field in page.fields if field["kind"] == "email")


if __name__ == "__main__":
    pages = pf.Pages("loan", n=10**6, capture="scan", transform=to_example)
    loader = DataLoader(pages, batch_size=8, shuffle=True, num_workers=2)  # type: ignore[arg-type, var-annotated]
    for images, emails in islice(loader, 3):
        print(tuple(images.shape), emails[0])
