"""Writes small LAS, STL and WAV files, with each number at the offset that the format's specification gives."""

import struct
from pathlib import Path

LAS_HEADER_BYTES = {0: 227, 1: 227, 2: 227, 3: 235, 4: 375}  # by minor version


def las(name, xs, minor=4, vlr=b"", extra=0, evlr=b"", point_format=1, legacy=False):
    """A point for each of `xs`. LAS 1.4 has the older count too only under `legacy`."""
    header = bytearray(LAS_HEADER_BYTES[minor])
    between = struct.pack("<H16sHH32s", 0, b"test", 1, len(vlr), b"") + vlr if vlr else b""
    between += b"\xdd\xcc" if minor == 0 else b""
    points = b"".join(struct.pack("<iii8xd", x, 0, 0, x / 2) + b"\xee" * extra for x in xs)
    start, count = len(header) + len(between), len(xs) if minor < 4 or legacy else 0
    struct.pack_into("<4s20xBB", header, 0, b"LASF", 1, minor)
    struct.pack_into("<HIIBHI", header, 94, len(header), start, bool(vlr), point_format, 28 + extra, count)
    if minor == 4:
        struct.pack_into("<QIQ", header, 235, start + len(points) if evlr else 0, bool(evlr), len(xs))
    after = struct.pack("<H16sHQ32s", 0, b"test", 2, len(evlr), b"") + evlr if evlr else b""
    Path(name).write_bytes(header + between + points + after)


def stl(name, attributes, count=None, trailer=b""):
    """A triangle for each of `attributes`. The header starts as many programs start it, like the text form."""
    header = struct.pack("<80sI", b"solid part".ljust(80), len(attributes) if count is None else count)
    Path(name).write_bytes(header + b"".join(struct.pack("<48xH", each) for each in attributes) + trailer)


def chunk(name, body):
    return struct.pack("<4sI", name, len(body)) + body + bytes(len(body) % 2)


def wav(name, data, channels=1, bits=16, encoding=1, before=b"", form="plain"):
    """`form` is plain, extensible, streamed (with no sizes) or rf64."""
    frame = channels * bits // 8
    fmt = struct.pack(
        "<HHIIHH", 0xFFFE if form == "extensible" else encoding, channels, 8000, 8000 * frame, frame, bits
    )
    fmt += struct.pack("<HHIH14x", 22, bits, 0, encoding) if form == "extensible" else b""
    has_sizes = form not in ("streamed", "rf64")
    body = b"WAVE" + (chunk(b"ds64", struct.pack("<QQQI", 0, len(data), 0, 0)) if form == "rf64" else b"")
    body += chunk(b"fmt ", fmt) + before
    body += chunk(b"data", data) if has_sizes else b"data\xff\xff\xff\xff" + data
    body += chunk(b"LIST", b"INFO") if form != "streamed" else b""
    start = struct.pack("<4sI", b"RF64" if form == "rf64" else b"RIFF", len(body) if has_sizes else 0xFFFFFFFF)
    Path(name).write_bytes(start + body)
