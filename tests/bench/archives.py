"""Compressed files as other programs lay them out, made with the libraries that seam itself needs."""

import ctypes
import struct
import zlib

BGZIP_MEMBER_BYTES = 65280
PZSTD_FRAME_BYTES = 8 << 20


def gzip_member(plain: bytes, level: int = 6) -> bytes:
    return zlib.compress(plain, level, wbits=31)


def bgzip_member(plain: bytes, level: int = 6) -> bytes:
    """As section 4.1 of the SAM specification has it. With no bytes, it is the end block."""
    rest = gzip_member(plain, level)[10:]
    return b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(rest) + 17) + rest


def zstd_frame(plain: bytes, level: int = 3) -> bytes:
    """It has a checksum, as the zstd program's frames do."""
    library, level_parameter, checksum_parameter = ctypes.CDLL("libzstd.so.1"), 100, 201
    library.ZSTD_createCCtx.restype, library.ZSTD_compress2.restype = ctypes.c_void_p, ctypes.c_size_t
    context = ctypes.c_void_p(library.ZSTD_createCCtx())
    library.ZSTD_CCtx_setParameter(context, level_parameter, level)
    library.ZSTD_CCtx_setParameter(context, checksum_parameter, 1)
    packed = ctypes.create_string_buffer(len(plain) + len(plain) // 128 + 128)
    size = library.ZSTD_compress2(context, packed, ctypes.c_size_t(len(packed)), plain, ctypes.c_size_t(len(plain)))
    library.ZSTD_freeCCtx(context)
    return ctypes.string_at(packed, size)


def pzstd_frame(plain: bytes, level: int = 3) -> bytes:
    """A skippable frame that holds the size of the frame that follows it."""
    frame = zstd_frame(plain, level)
    return struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame


def pieces(plain: bytes, size: int) -> list[bytes]:
    return [plain[first : first + size] for first in range(0, len(plain), size)]
