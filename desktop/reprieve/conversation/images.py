"""Images embedded in a transcript."""

import base64
import binascii
import re

from reprieve.conversation.model import Part

# Not SVG, which can name other files.
_STARTS = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"(?s)RIFF....WEBP",
}
MEDIA_TYPES = tuple(_STARTS)
UNREADABLE = "An image that cannot be shown."


def media_type_of(content: bytes) -> str:
    """One of `MEDIA_TYPES`, or empty."""
    return next((kind for kind, start in _STARTS.items() if re.match(start, content)), "")


def image_bytes(part: Part) -> bytes:
    """Empty if the part is not an image of a known type."""
    if part.language not in MEDIA_TYPES:
        return b""
    try:
        return base64.b64decode(part.utf8)
    except binascii.Error:
        return b""


def data_url(part: Part) -> str:
    """Encoded afresh, so that nothing but base64 can reach the page."""
    content = image_bytes(part)
    return f"data:{part.language};base64,{base64.b64encode(content).decode()}" if content else ""
