"""Images and reports, for Python and for a notebook."""

import html
import io

from PIL import Image


def decoded(file: bytes) -> Image.Image:
    """An image's file as RGB, which is what models take. Most of our PNGs have a palette."""
    return Image.open(io.BytesIO(file)).convert("RGB")


def framed(page: str) -> str:
    """A whole web page in a frame of its own, so that its styles stay out of the notebook's."""
    style = "width:100%;height:640px;border:1px solid #ccc;background:#fff;resize:vertical"
    return f'<iframe sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'
