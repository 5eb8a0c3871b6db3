"""Checks seam's layouts of random nested records against a C compiler's, and that `--to json` preserves them.

Usage: layout_check.py [SEED [COUNT]], with seam on PATH. $CC names the compiler.
"""

import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

C_TYPES = {
    "bool": "_Bool",
    **{f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)},
    **{f"i{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)},
    "f16": "uint16_t",  # as large and as aligned as the 16-bit floats, which some compilers lack
    "bf16": "uint16_t",
    "f32": "float",
    "f64": "double",
    "char": "char",
}

PRELUDE = """
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#define LEAF(type, member) printf("%zu %zu " #member "\\n", offsetof(type, member), sizeof ((type *)0)->member);
#define SUMMARY(type) printf("record size %zu, alignment %zu, header bytes 0\\n\\n", sizeof(type), _Alignof(type));
"""


def random_record(rng, depth):
    record = {"fields": [random_field(rng, f"f{i}", depth) for i in range(rng.randint(1, 5))]}
    if rng.random() < 0.3:
        record["packed"] = rng.random() < 0.9
    if rng.random() < 0.3:
        record["align"] = 1 << rng.randrange(7)
    return record


def random_field(rng, name, depth):
    nested = depth > 0 and rng.random() < 0.35
    field = {"name": name, **(random_record(rng, depth - 1) if nested else {"type": rng.choice(list(C_TYPES))})}
    if rng.random() < 0.3:
        field["count"] = rng.randint(1, 3 if nested else 12)
    if rng.random() < 0.1:
        field["endian"] = rng.choice(["big", "little"])
    return field


def c_type(field):
    if "type" in field:
        return C_TYPES[field["type"]]
    attributes = ["packed"] if field.get("packed") else []
    if "align" in field:
        attributes.append(f"aligned({field['align']})")
    members = " ".join(
        f"{c_type(member)} {member['name']}{[member['count']] if 'count' in member else ''};"
        for member in field["fields"]
    )
    return f"struct __attribute__(({', '.join(attributes)})) {{ {members} }}"


def leaf_names(record, prefix=""):
    for field in record["fields"]:
        is_array = "count" in field and field.get("type") != "char"
        for subscript in [f"[{i}]" for i in range(field["count"])] if is_array else [""]:
            name = prefix + field["name"] + subscript
            yield from leaf_names(field, name + ".") if "fields" in field else [name]


def output_of(*command, stdin=None):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def compiler_layouts(records):
    """For each record, the lines "OFFSET SIZE NAME" and then seam's summary line."""
    source = [PRELUDE, "int main(void) {"]
    for record in records:
        source.append(f"{{ typedef {c_type(record)} Record;")
        source.extend(f"LEAF(Record, {name})" for name in leaf_names(record))
        source.append("SUMMARY(Record) }")
    source.append("}")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "layouts")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        output_of(*compiler, "-std=c11", "-w", "-xc", "-", "-o", program, stdin="\n".join(source))
        return [block.splitlines() for block in output_of(program).strip().split("\n\n")]


def seam_schema(text, *options):
    return output_of("seam", "schema", "-s", "/dev/stdin", *options, stdin=text)


def check(record, expected):
    text = json.dumps(record)
    table = seam_schema(text)
    _, *rows, summary = table.splitlines()
    cells = [row.split() for row in rows]
    actual = [f"{row[0]} {row[1]} {row[-1]}" for row in cells if row[-1] != "(padding)"] + [summary]
    if actual != expected:
        sys.exit("\n".join([text, "The compiler has:", *expected, "seam has:", table]))
    if not summary.startswith(f"record size {sum(int(row[1]) for row in cells)},"):
        sys.exit(f"{text}\nLeaves and padding do not add up:\n{table}")
    flat = seam_schema(text, "--to", "json")
    if seam_schema(flat) != table:
        sys.exit(f"{text}\nhas another layout than its flat form:\n{flat}")


def main(seed=1, count=80):
    rng = random.Random(seed)
    records = [random_record(rng, depth=3) for _ in range(count)]
    for record, expected in zip(records, compiler_layouts(records), strict=True):
        check(record, expected)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
