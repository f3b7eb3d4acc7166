"""Decodes a transcript's images in the background, and keeps the last few."""

import functools

from PySide6.QtCore import QBuffer, QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader

from reprieve import api
from reprieve.api import Part
from reprieve.ui.worker import Worker

_LONGEST_SIDE = 1600
_KEPT_BYTES = 64_000_000


class Pictures(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._images: dict[Part, QImage] = {}
        self._sizes: dict[Part, QSize] = {}
        self._asked: set[Part] = set()

    def size(self, part: Part) -> QSize | None:
        """None until it has been decoded, and empty if it cannot be."""
        return self._sizes.get(part)

    def image(self, part: Part) -> QImage | None:
        """None if it is yet to arrive."""
        if part in self._images:
            self._images[part] = self._images.pop(part)
        elif part not in self._asked:
            self._asked.add(part)
            keep = functools.partial(self._keep, part)
            self._worker.run(functools.partial(decode, part), keep)
        return self._images.get(part)

    def clear(self) -> None:
        self._worker.forget()
        self._images.clear()
        self._sizes.clear()
        self._asked.clear()

    def _keep(self, part: Part, image: QImage) -> None:
        self._asked.discard(part)
        self._images[part], self._sizes[part] = image, image.size()
        while sum(kept.sizeInBytes() for kept in self._images.values()) > _KEPT_BYTES:
            del self._images[next(iter(self._images))]
        self.arrived.emit()


def decode(part: Part) -> QImage:
    buffer = QBuffer()
    buffer.setData(api.image_bytes(part))
    reader = QImageReader(buffer, part.language.removeprefix("image/").encode())
    reader.setAutoDetectImageFormat(False)  # Qt would find SVG whatever the media type says.
    image = reader.read()
    if max(image.width(), image.height()) <= _LONGEST_SIDE:
        return image
    return image.scaled(
        _LONGEST_SIDE,
        _LONGEST_SIDE,
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
