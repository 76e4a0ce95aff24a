"""Draws the app's icon in the sizes and formats that launchers want."""

import struct

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from installers import BuildError
from tools import ROOT

SVG = ROOT / "icons" / "memlight.svg"
# The first five are for ordinary screens, the rest for the same sizes on sharp ones.
_ICNS_SLOTS = {
    b"icp4": 16,
    b"icp5": 32,
    b"ic07": 128,
    b"ic08": 256,
    b"ic09": 512,
    b"ic11": 32,
    b"ic12": 64,
    b"ic13": 256,
    b"ic14": 512,
    b"ic10": 1024,
}


def png(size: int) -> bytes:
    drawing = QSvgRenderer(str(SVG))
    if not drawing.isValid():
        raise BuildError(f"{SVG} cannot be drawn")
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        drawing.render(painter)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def icns() -> bytes:
    return _chunk(b"icns", b"".join(_chunk(slot, png(size)) for slot, size in _ICNS_SLOTS.items()))


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">4sI", kind, 8 + len(content)) + content
