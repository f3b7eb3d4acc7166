"""Fills in the images and files that a transcript only names, from its side files."""

import base64

from reprieve.conversation.images import media_type_of
from reprieve.conversation.messages import Attachment, Item, Message
from reprieve.conversation.model import Style
from reprieve.conversation.outputs import MAX_OUTPUT
from reprieve.conversation.source import SideFiles
from reprieve.errors import ReprieveError, explain
from reprieve.words import size

_NOT_SHOWN = "It is in the archive as {}, and cannot be shown here."


def with_files(item: Item, side: SideFiles) -> Item:
    if not isinstance(item, Message) or not (item.file or any(a.file for a in item.attachments)):
        return item
    item = item._replace(attachments=[_image(each, side) for each in item.attachments])
    if not item.file:
        return item
    content, remark = _read(item.file, side)
    if not remark and (b"\0" in content or content.startswith(b"%PDF")):
        remark = _NOT_SHOWN.format(item.file)
    if remark:
        return item._replace(text=remark, style=Style.REMARK)
    return item._replace(text=content.decode("utf-8-sig", "replace"), style=Style.OUTPUT)


def _image(image: Attachment, side: SideFiles) -> Attachment:
    if not image.file:
        return image
    content, remark = _read(image.file, side)
    if remark or not (media_type := media_type_of(content)):
        name = f"{image.name or 'an image'}. {remark or _NOT_SHOWN.format(image.file)}"
        return Attachment("", "", name)
    return Attachment(media_type, base64.b64encode(content).decode(), image.name)


def _read(path: str, side: SideFiles) -> tuple[bytes, str]:
    """The content, or why there is none."""
    if not (name := side.find(path)):
        return b"", "The file itself did not come with the conversation."
    try:
        with side.source.open_side(name) as stream:
            content = stream.read(MAX_OUTPUT + 1)
    except (OSError, ReprieveError) as error:
        return b"", explain(error)
    if len(content) > MAX_OUTPUT:
        return b"", f"It is in the archive as {path}. Files over {size(MAX_OUTPUT)} are not shown."
    return content, ""
