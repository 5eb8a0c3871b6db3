"""archive_check.py CASE: large archives, read on several threads, give the bytes that they were made of.

ARCHIVE_SEED and ARCHIVE_SCALE give the damaged ones other places, or more.
"""

import os
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "bench"))
from archives import BGZIP_MEMBER_BYTES, bgzip_member, gzip_member, pieces, pzstd_frame, zstd_frame

RANDOM, SCALE = random.Random(int(os.environ.get("ARCHIVE_SEED", "1"))), int(os.environ.get("ARCHIVE_SCALE", "1"))
BYTES = ["--from", "bin", "-t", "x:u8", "--to", "bin"]
START_MARK, END_MARK = (b"\x28\xb5\x2f\xfd\0" + bytes([window, 1, 0, 0]) for window in (3, 5))

# Rows of 64 bytes. Half of each is repeated, so that compression has work to do. Some cells have a quoted line end.
ROWS = b"".join(
    b"%07d,%s,%s\n"
    % (row, RANDOM.randbytes(12).hex().encode(), b'"two\nlines, and a few words.."' if row % 3 else b"z" * 30)
    for row in range(BGZIP_MEMBER_BYTES // 16)
)
COPIES = 24
PLAIN = ROWS * COPIES


def read(name, archive, *options, threads=4):
    Path(name).write_bytes(archive)
    done = subprocess.run(["seam", "convert", *options, f"--threads={threads}", name], capture_output=True, check=False)
    return done.returncode, done.stderr.decode(), done.stdout


def check(name, archive, plain, *options):
    status, errors, output = read(name, archive, *(options or BYTES))
    assert (status, errors) == (0, ""), (name, errors)
    assert output == plain, name


def segments(parts, flush):
    """One member, whose parts each end with an empty stored block. After Z_SYNC_FLUSH, a part refers to earlier ones."""
    stream = zlib.compressobj(1, wbits=31)
    return [stream.compress(part) + stream.flush(flush) for part in parts] + [stream.flush()]


def layouts():
    """Each is a name, and members or segments that each hold ROWS, but for those before and after them."""
    bgzip = b"".join(bgzip_member(piece, 1) for piece in pieces(ROWS, BGZIP_MEMBER_BYTES))
    yield "bgzip.gz", [b"", *[bgzip] * COPIES, bgzip_member(b"")]
    yield "members.gz", [b"", *[gzip_member(ROWS, 1)] * COPIES, b""]
    first, later, _ = segments([ROWS] * 2, zlib.Z_FULL_FLUSH)
    yield (
        "segments.gz",
        [b"", first, *[later] * (COPIES - 1), b"\3\0" + struct.pack("<II", zlib.crc32(PLAIN), len(PLAIN))],
    )
    yield "pzstd.zst", [b"", *[pzstd_frame(ROWS, 1)] * COPIES, b""]
    yield "marked.zst", [START_MARK, *[zstd_frame(ROWS, 1)] * COPIES, END_MARK]


def whole():
    for name, parts in layouts():
        check(name, b"".join(parts) * 2, PLAIN * 2)
        check(name, b"".join(parts), PLAIN, "--no-header")
    lines = b"".join(b'{"a":%d,"b":"%s"}\n' % (row, RANDOM.randbytes(20).hex().encode()) for row in range(4000))
    check("in.jsonl.zst", zstd_frame(lines) * 20, lines * 20, "--to", "jsonl")
    check(
        "in.gz",
        gzip_member(ROWS.decode().encode("utf-16-le"), 1) * 8,
        ROWS * 8,
        "--no-header",
        "--encoding",
        "utf-16le",
    )


def unusual():
    member, frame = gzip_member(ROWS, 1), zstd_frame(ROWS, 1)
    # Stored data holds whole members, frames and segments, which are false starts.
    inner = member * 8 + b"".join(segments([ROWS] * 8, zlib.Z_FULL_FLUSH))
    stream = zlib.compressobj(1, wbits=31)
    check("nested.gz", member * 5 + gzip_member(inner, 0) + member * 9, ROWS * 5 + inner + ROWS * 9)
    inner = b"".join(zstd_frame(bytes([byte]) * 200_000) + RANDOM.randbytes(50_000) for byte in range(40))
    raw_blocks = b"".join(struct.pack("<I", len(block) << 3)[:3] + block for block in pieces(inner, 1 << 17))
    nested = b"\x28\xb5\x2f\xfd\0\x50" + raw_blocks + b"\1\0\0"
    check("nested.zst", frame * 5 + nested + frame * 9, ROWS * 5 + inner + ROWS * 9)
    # Segments refer to earlier ones, as pigz's do: also to one that was decompressed out of turn.
    short = ROWS[:20_000]
    parts = [
        stream.compress(ROWS + short) + stream.flush(zlib.Z_SYNC_FLUSH) + stream.compress(short) + stream.flush(flush)
        for flush in [zlib.Z_FULL_FLUSH, zlib.Z_SYNC_FLUSH] * 8
    ]
    check("pigz.gz", b"".join(parts) + stream.flush(), (ROWS + short * 2) * 16)
    # A member is too large for a speculation, and others are empty or padded.
    huge = bytes(10 << 20)
    check(
        "huge.gz",
        member * 7 + gzip_member(huge, 1) + (member + gzip_member(b"") + bytes(3)) * 9,
        ROWS * 7 + huge + ROWS * 9,
    )
    check("huge.zst", frame * 7 + zstd_frame(huge, 1) + (frame + zstd_frame(b"")) * 9, ROWS * 7 + huge + ROWS * 9)


def refuses(name, archive, least, cause, options=BYTES):
    """The first `least` bytes come out, and the error is that of one thread."""
    status, errors, output = read(name, archive, *options)
    assert status == 1 and cause in errors, (name, status, errors)
    assert errors == read(name, archive, *options, threads=1)[1], (name, errors)
    assert output[:least] == PLAIN[:least], (name, len(output), least)
    return output


def damaged():
    for name, parts in layouts():
        for _ in range(SCALE):
            sound = RANDOM.randrange(8, COPIES)
            before, victim = b"".join(parts[: 1 + sound]), bytearray(parts[1 + sound])
            place, least = RANDOM.randrange(40, len(victim) - 8), sound * len(ROWS)
            output = refuses(name, before + victim[:place], least, "cut off", ["--no-header"])
            assert PLAIN.startswith(output) and len(output) % 64 == 0, name
            victim[place : place + 8] = bytes(byte ^ 0xFF for byte in victim[place : place + 8])
            refuses(name, before + victim + b"".join(parts[2 + sound :]), least, "seam: " + name)
    parts = dict(layouts())
    start, frames = {name: b"".join(parts[name][:13]) for name in parts}, parts["marked.zst"][1] * 12
    least = 12 * len(ROWS)
    refuses("in.gz", start["bgzip.gz"] + start["members.gz"], least, "no end block")
    refuses("in.gz", start["members.gz"] + b"more" + start["members.gz"], least, "followed by something else")
    refuses("in.zst", frames + END_MARK + frames, least, "its start is missing")
    refuses("in.zst", frames + START_MARK + frames, least, "cut off")
    refuses("in.zst", frames + b"\x28\xb5\x2f\xfd\0\xa8\1\0\0" + frames, least, "window is over 128 MiB")
    refuses(
        "in.zst",
        frames + b"\x28\xb5\x2f\xfd\xc0\x50" + struct.pack("<Q", 1 << 50) + b"\x09\0\0x" + frames,
        least,
        "corrupt",
    )
    # A fixed block has the letter a, and then a copy from far before it.
    assert refuses("in.gz", gzip_member(b"")[:10] + bytes.fromhex("4b04deff0f00") + bytes(8), 0, "too far back") in (
        b"",
        b"a",
    )


{"whole": whole, "unusual": unusual, "damaged": damaged}[sys.argv[1]]()
