"""Record layouts: where a C compiler puts each leaf, and how to tell seam about it."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

from .scalars import Type


@dataclass(frozen=True)
class Leaf:
    name: str
    type: Type
    offset: int
    big_endian: bool

    @property
    def byte_offsets(self):
        """Where its bytes lie in a record, least significant first."""
        offsets = list(range(self.offset, self.offset + self.type.size))
        return offsets[::-1] if self.big_endian and not self.type.is_text else offsets


@dataclass(frozen=True)
class Field:
    name: str
    type: "Type | Record"
    count: int | None = None
    offset: int | None = None
    big_endian: bool = False

    @property
    def size(self):
        return self.type.size * (self.count or 1)

    def describe(self):
        if isinstance(self.type, Record):
            keys = self.type.describe()
        elif self.type.kind == "char":
            keys = {"type": "char", "count": self.type.size}
        elif self.type.is_time:
            keys = {"type": "timestamp", "unit": self.type.unit}
        else:
            keys = {"type": self.type.name}
        optional = {"count": self.count, "offset": self.offset, "endian": "big" if self.big_endian else None}
        return {"name": self.name} | keys | _given(optional)


@dataclass(frozen=True)
class Record:
    fields: tuple[Field, ...]
    packed: bool = False
    align: int | None = None
    stride: int | None = None  # the schema's `size`
    big_endian: bool = False
    header_bytes: int = 0

    @cached_property
    def alignment(self):
        natural = 1 if self.packed else max(field.type.alignment for field in self.fields)
        return max(natural, self.align or 1)

    @cached_property
    def offsets(self):
        offsets, end = [], 0
        for field in self.fields:
            natural = round_up(end, 1 if self.packed else field.type.alignment)
            offsets.append(natural if field.offset is None else field.offset)
            end = offsets[-1] + field.size
        return offsets

    @cached_property
    def size(self):
        end = max(offset + field.size for offset, field in zip(self.offsets, self.fields, strict=True))
        return self.stride or round_up(end, self.alignment)

    @cached_property
    def leaves(self):
        leaves = []
        for offset, field in zip(self.offsets, self.fields, strict=True):
            big_endian = self.big_endian or field.big_endian
            for index in range(field.count or 1):
                name = field.name if field.count is None else f"{field.name}[{index}]"
                start = offset + index * field.type.size
                if isinstance(field.type, Record):
                    leaves += [
                        Leaf(f"{name}.{leaf.name}", leaf.type, start + leaf.offset, big_endian or leaf.big_endian)
                        for leaf in field.type.leaves
                    ]
                else:
                    leaves.append(Leaf(name, field.type, start, big_endian))
        return leaves

    def describe(self):
        optional = {
            "packed": self.packed or None,
            "align": self.align,
            "size": self.stride,
            "endian": "big" if self.big_endian else None,
            "header_bytes": self.header_bytes or None,
        }
        return {"fields": [field.describe() for field in self.fields]} | _given(optional)

    def declaration(self):
        """The options that declare this layout, and the files they name: -t where that is enough, else -s."""
        if replace(self, packed=False, header_bytes=0) != Record(self.fields) or not all(map(_is_plain, self.fields)):
            return ["-s", "schema.json"], {"schema.json": json.dumps(self.describe()).encode()}
        types = [f"{field.name}:{field.type.name}" + f"[{field.count}]" * bool(field.count) for field in self.fields]
        options = ["-t", ",".join(types)] + ["--packed"] * self.packed
        return options + ["--header-bytes", str(self.header_bytes)] * bool(self.header_bytes), {}


def struct(**types):
    """A C struct of scalars or records: struct(id=U32, x=F64)."""
    return Record(tuple(Field(name, type_) for name, type_ in types.items()))


def round_up(size, alignment):
    return -(-size // alignment) * alignment


def is_under(leaf_name, path):
    """Whether naming `path` means this leaf."""
    return leaf_name == path or leaf_name.startswith((path + ".", path + "["))


def _is_plain(field):
    return isinstance(field.type, Type) and field.offset is None and not field.big_endian


def _given(keys):
    return {key: value for key, value in keys.items() if value is not None}
