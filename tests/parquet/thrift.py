"""Thrift's compact protocol as plain lists, so that tests can put false numbers in a Parquet file.

A struct is a dict from each field's id to [type, value], and a list holds such pairs.
"""

import io

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12


def read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 0x80 else byte - 0x80 + (read_varint(stream) << 7)


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number % 0x80 + 0x80]) + varint(number >> 7)


def read(stream, kind=STRUCT):
    if kind in (I16, I32, I64):
        number = read_varint(stream)
        return number >> 1 ^ -(number & 1)
    if kind == LIST:
        count, item = divmod(stream.read(1)[0], 16)
        return [[item, read(stream, item)] for _ in range(count if count < 15 else read_varint(stream))]
    if kind == STRUCT:
        fields, number = {}, 0
        while header := stream.read(1)[0]:
            number = number + header // 16 if header >= 16 else read(stream, I16)
            fields[number] = [header % 16, read(stream, header % 16)]
        return fields
    return stream.read(read_varint(stream) if kind == BINARY else {TRUE: 0, FALSE: 0, BYTE: 1, DOUBLE: 8}[kind])


def write(value, kind=STRUCT):
    if kind in (I16, I32, I64):
        return varint(value << 1 ^ value >> 63)
    if kind == LIST:
        header = bytes([0xF0 + (value[0][0] if value else STRUCT)]) + varint(len(value))
        return header + b"".join(write(item, item_kind) for item_kind, item in value)
    if kind == STRUCT:
        return b"".join(bytes([k]) + write(number, I16) + write(v, k) for number, (k, v) in value.items()) + b"\0"
    return (varint(len(value)) if kind == BINARY else b"") + value


def integers(value):
    """The [type, value] of every integer within a struct or list."""
    for pair in value.values() if isinstance(value, dict) else value:
        if pair[0] in (I32, I64):
            yield pair
        elif pair[0] in (LIST, STRUCT):
            yield from integers(pair[1])


class File:
    """A Parquet file of one chunk, as its footer and its pages. `bytes` of it gives the file again."""

    def __init__(self, data):
        end = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        self.footer, self.pages, stream = read(io.BytesIO(data[end:])), [], io.BytesIO(data)
        self.group = self.footer[4][1][0][1]
        self.chunk = self.group[1][1][0][1][3][1]
        stream.seek(4)
        while stream.tell() < 4 + self.chunk[7][1]:
            header = read(stream)
            self.pages.append([header, stream.read(header[3][1])])
        self.fit_chunk()

    def stored_pages(self):
        return [write(header) + body for header, body in self.pages]

    def fit_chunk(self):
        """Makes the chunk's size and offsets true of its pages."""
        pages = self.stored_pages()
        self.chunk[7][1] = sum(map(len, pages))
        self.chunk[9][1] = 4 + len(pages[0]) * (11 in self.chunk)

    def __bytes__(self):
        footer = write(self.footer)
        return b"".join([b"PAR1", *self.stored_pages(), footer, len(footer).to_bytes(4, "little"), b"PAR1"])
