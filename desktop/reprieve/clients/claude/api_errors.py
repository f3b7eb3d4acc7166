"""Content that the API refuses. Claude Code sends it again with every prompt, and fails."""

import re

from reprieve.conversation.messages import Refusal
from reprieve.conversation.records import Json, blocks, strings, text_at

# The API's wording, or the client's in its place.
_ERRORS = {
    Refusal.ALL_ATTACHMENTS: r"many-image|[Tt]oo much media|Request too large|request_too_large",
    Refusal.ATTACHMENT: r"400.*\b([Ii]mage|PDF|pdf|document)|^(Image was too|PDF (too|is)|The PDF)",
    Refusal.EMPTY_TEXT: r"400.*(text content blocks must|empty text blocks|non-empty content)",
    Refusal.THINKING: r"400.*`(redacted_)?thinking`",
    Refusal.TOOL_CALL: r"400.*(`tool_(use|result)` block|tool use concurrency)",
}
# How each type of image begins, in base64.
_SIGNATURES = {
    "image/png": "iVBOR",
    "image/jpeg": "/9j/",
    "image/gif": "R0lG",
    "image/webp": "UklG",
}


def refusal_in_error(message: Json) -> Refusal | None:
    error = " ".join(strings([block.get("text") for block in blocks(message.get("content"))]))
    return next((kind for kind, said in _ERRORS.items() if re.search(said, error[:1000])), None)


def has_false_image(content: object) -> bool:
    """Whether an image, here or in a tool's result, is not what its type says."""
    for block in content if isinstance(content, list) else ():
        match block:
            case {"type": "tool_result", "content": list(inner)} if any(map(_is_false, inner)):
                return True
            case {"type": "image"} if _is_false(block):
                return True
    return False


def _is_false(block: object) -> bool:
    if text_at(block, "type") != "image" or text_at(block, "source", "type") != "base64":
        return False
    signature = _SIGNATURES.get(text_at(block, "source", "media_type"))
    return not (signature and text_at(block, "source", "data").startswith(signature))
