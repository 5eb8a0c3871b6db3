#!/usr/bin/env bats
# Layouts from JSON and -t: where the bytes lie, how they print, and what is refused.
# shellcheck disable=SC2016 # backticks and $schema are seam's syntax, not the shell's

load ../helpers/common

# rows OPTION...: prints the table of `seam schema` without its heading, and with single blanks.
rows() {
    seam schema "$@" >table && sed -E '1d; s/^ +//; s/ +/ /g' table
}

# lays_out JSON ROWS: the schema has those rows, and so has the flat schema that seam writes for it.
lays_out() {
    lines_of s.json "$1"
    prints "$2" rows -s s.json
    seam schema -s s.json --to json >flat.json
    prints "$2" rows -s flat.json
}

# says TEXT OPTION...: `seam schema` refuses with a message that holds TEXT, which is no glob.
says() {
    refuses 2 "$(printf %q "$1")" seam schema "${@:2}"
}

bad_schema() {
    lines_of s.json "$1"
    says "s.json: $2" -s s.json
}

bad_fields() {
    bad_schema "{\"fields\": [$1]}" "$2"
}

# nested LEVELS [KEYS]: a u8 within that many records, counting the top one.
nested() {
    local inner='"type": "u8"' level
    for ((level = 0; level < $1; level++)); do
        inner="\"fields\": [{\"name\": \"a\", ${2-} $inner}]"
    done
    echo "{$inner}"
}

# json_schema_finds valid|invalid FILE...
json_schema_finds() {
    "$PYTHON" -c 'import jsonschema' || skip "$PYTHON has no jsonschema module"
    "$PYTHON" - "$ROOT/schemas/schema.schema.json" "$@" <<'EOF'
import json, sys
from jsonschema import Draft7Validator
_, rules, verdict, *paths = sys.argv
rules = json.load(open(rules))
Draft7Validator.check_schema(rules)
wrong = [path for path in paths if Draft7Validator(rules).is_valid(json.load(open(path))) != (verdict == "valid")]
sys.exit(f"not {verdict}: {wrong}" if wrong else 0)
EOF
}

@test "the table is aligned, and shows padding and byte order" {
    lines_of s.json '{"header_bytes": 16, "format": "bin", "fields": [{"name": "kind", "type": "u8"},' \
        '{"name": "value", "type": "i32", "endian": "big"}, {"name": "tag", "type": "char", "count": 10}]}'
    seam schema s.json >table
    diff - table <<'EOF'
offset  size  type            name
     0     1  u8              kind
     1     3                  (padding)
     4     4  i32 big-endian  value
     8    10  char[10]        tag
    18     2                  (padding)
record size 20, alignment 4, header bytes 16, format bin
EOF
}

@test "random nested records lie as a C compiler lays them, and survive --to json" {
    "$PYTHON" "$HELPERS/layout_check.py"
}

@test "--to c prints a struct that compiles to the same layout, whatever the names hold" {
    "$PYTHON" -B "$HELPERS/dtype_check.py" c
}

@test "--to numpy prints the dtype with the same layout, whatever the names hold" {
    "$PYTHON" -B "$HELPERS/dtype_check.py" numpy
}

@test "a struct's comments say what C cannot, and a string has neither form" {
    lines_of s.json '{"name": "1 */", "header_bytes": 4, "fields": [{"name": "int", "type": "bf16", "endian": "big"},
        {"name": "t", "type": "timestamp", "unit": "ms", "offset": 16}]}'
    seam schema s.json --to c >out.h
    diff - out.h <<'EOF'
#include <stdint.h>

// Records start at byte 4 of a file.
struct f1___ {
    uint16_t int_; // 'int', bf16 bits, big-endian
    uint8_t padding_2[14];
    int64_t t; // ms since 1970
};

_Static_assert(sizeof(struct f1___) == 24, "the size of a record");
EOF
    says 'field "s" is a string, which has no binary form' -t s:string --to c
    says 'field "s" is a string' -t s:string --to numpy
}

@test "a count of 1 makes an array, except of char; a string takes no bytes" {
    lays_out '{"fields": [{"name": "a", "type": "u8", "count": 1}, {"name": "s", "type": "string", "count": 2},
        {"name": "c", "type": "char"}, {"name": "r", "count": 1, "fields": [{"name": "d", "type": "char", "count": 1}]}]}' \
        '0 1 u8 a[0] / - - string s[0] / - - string s[1] / 1 1 char[1] c / 2 1 char[1] r[0].d / record size 3, alignment 1, header bytes 0'
    prints '- - string s / record size 0, alignment 1, header bytes 0' rows -t s:string
}

@test "an offset counts from its own record, may go backwards, and is followed by the next field" {
    lays_out '{"fields": [{"name": "r", "offset": 9, "fields": [{"name": "x", "type": "u16", "offset": 2}]},
        {"name": "a", "type": "u8", "offset": 0}, {"name": "b", "type": "u32"}]}' \
        '0 1 u8 a / 1 3 (padding) / 4 4 u32 b / 8 3 (padding) / 11 2 u16 r.x / 13 3 (padding) / record size 16, alignment 4, header bytes 0'
}

@test "size is the stride, even where it is no multiple of the alignment" {
    lays_out '{"size": 13, "fields": [{"name": "r", "count": 2, "size": 5, "fields": [{"name": "x", "type": "f32"}]}]}' \
        '0 4 f32 r[0].x / 4 1 (padding) / 5 4 f32 r[1].x / 9 4 (padding) / record size 13, alignment 4, header bytes 0'
}

@test "byte order is inherited, wherever its key stands, and single bytes have none" {
    lays_out '{"fields": [{"name": "r", "fields": [{"name": "a", "type": "u16"}, {"name": "b", "type": "u16", "endian": "little"}]},
        {"name": "c", "type": "char", "count": 3}, {"name": "d", "type": "i8"}], "endian": "big"}' \
        '0 2 u16 big-endian r.a / 2 2 u16 r.b / 4 3 char[3] c / 7 1 i8 d / record size 8, alignment 2, header bytes 0'
}

@test "a name is any text" {
    lays_out '{"fields": [{"name": "Wind [MWh]", "type": "u8"}, {"name": "pos.x", "type": "u8"},
        {"name": "\u00e9\"\\u0000\n", "type": "u8"}]}' \
        '0 1 u8 Wind [MWh] / 1 1 u8 pos.x / 2 1 u8 é"\u0000\x0A / record size 3, alignment 1, header bytes 0'
}

@test "-t takes arrays, text, odd names and blanks" {
    prints '0 1 bool v[0] / 1 3 char[3] a,b:c / 4 2 bf16 pos.x[0] / 6 2 bf16 pos.x[1] / record size 8, alignment 2, header bytes 0' \
        rows -t ' v[0]:bool , `a,b:c` : char[3],pos.x: bf16 [ 2 ] '
    prints '0 1 u8 a / 1 8 f64 b / record size 9, alignment 1, header bytes 5' rows -t a:u8,b:f64 --packed --header-bytes 5
}

@test "repeats of -t are joined, however many" {
    local options
    mapfile -t options < <(seq -f '-tf%g:u8' 30000)
    rows "${options[@]}" >all
    prints '29999 1 u8 f30000 / record size 30000, alignment 1, header bytes 0' tail -n 2 all
}

@test "a timestamp lies as an i64 does, and keeps its unit" {
    lays_out '{"fields": [{"name": "a", "type": "u8"}, {"name": "t", "unit": "us", "type": "timestamp", "endian": "big"},
        {"name": "d", "type": "timestamp", "unit": "d", "count": 2}]}' \
        '0 1 u8 a / 1 7 (padding) / 8 8 timestamp(us) big-endian t / 16 8 timestamp(d) d[0] / 24 8 timestamp(d) d[1] / record size 32, alignment 8, header bytes 0'
    json_schema_finds valid s.json flat.json
    seam schema -t 'a:timestamp(s),b: timestamp ( ms ) [ 2 ] ,c:timestamp(ns),d:i64' --to json >flat.json
    diff - flat.json <<'EOF'
{
  "fields": [
    { "name": "a", "type": "timestamp", "unit": "s" },
    { "name": "b[0]", "type": "timestamp", "unit": "ms" },
    { "name": "b[1]", "type": "timestamp", "unit": "ms" },
    { "name": "c", "type": "timestamp", "unit": "ns" },
    { "name": "d", "type": "i64" }
  ]
}
EOF
}

@test "--to json writes only the keys that the layout needs, and every digit" {
    seam schema -t 'a:u8,b:f64[1],c:char[3]' --to json >flat.json
    diff - flat.json <<'EOF'
{
  "fields": [
    { "name": "a", "type": "u8" },
    { "name": "b[0]", "type": "f64" },
    { "name": "c", "type": "char", "count": 3 }
  ]
}
EOF
    lines_of s.json '{"$schema": "x", "name": "n", "description": "d", "format": "tsv", "header_bytes": 9007199254740991,' \
        '"endian": "big", "packed": true, "align": 2, "size": 1e1,' \
        '"fields": [{"name": "a", "type": "u8", "offset": 0}, {"name": "b", "type": "u32", "offset": 3, "description": ""}]}'
    seam schema -s s.json --to json >flat.json
    diff - flat.json <<'EOF'
{
  "name": "n",
  "format": "tsv",
  "header_bytes": 9007199254740991,
  "endian": "big",
  "packed": true,
  "align": 2,
  "size": 10,
  "fields": [
    { "name": "a", "type": "u8" },
    { "name": "b", "type": "u32", "offset": 3 }
  ]
}
EOF
    json_schema_finds valid s.json flat.json
}

@test "a schema may come from a pipe, with a BOM and CRLF" {
    prints '0 1 u8 a / record size 1, alignment 1, header bytes 0' \
        rows -s <(printf '\xEF\xBB\xBF{"fields":\r\n%9000s[{"name": "a", "type": "u8"}]}\r\n' '')
}

@test "every layout in schemas/ is built in, and follows the JSON Schema" {
    local file files=()
    for file in "$ROOT"/schemas/*.json; do
        [[ $file != */schema.schema.json ]] || continue
        seam schema -s "$(basename "$file" .json)" >built-in
        grep -w offset built-in
        seam schema -s "$file" | diff - built-in
        files+=("$file")
    done
    json_schema_finds valid "${files[@]}"
}

@test "the built-in layouts have the sizes that their formats specify" {
    [[ $(rows -s stl) == *$'\n12 4 f32 vertices[0]\n'*$'\n48 2 u16 attribute\nrecord size 50, '*' 84, format bin' ]]
    [[ $(rows -s las-format1) == *$'\n20 8 f64 t\nrecord size 28, '*'u32 at byte 96, '*'u16 at byte 105, format bin' ]]
    [[ $(rows -s kitti) == *$'\n12 4 f32 reflectance\nrecord size 16, '*' 0, format bin' ]]
    [[ $(rows -s pcm-s16le-stereo) == *$'\n2 2 i16 right\nrecord size 4, '*' 0, format bin' ]]
}

@test "utmp is the struct of the system's header" {
    [[ $(${CC:-cc} -dumpmachine) == x86_64*-gnu ]] || skip "the layout is that of glibc on x86-64"
    rows -s utmp >utmp.rows
    {
        printf '#include <%s>\n' stddef.h utmp.h
        awk '$1 == "record" { print "_Static_assert(sizeof(struct utmp) == " ($3 + 0) ", \"size\");" }
             NF == 4 { printf "_Static_assert(offsetof(struct utmp, %s) == %d && sizeof ((struct utmp *)0)->%s == %d, \"%s\");\n",
                       $4, $1, $4, $2, $4 }' utmp.rows
    } >utmp.c
    [ "$(grep -c _Static_assert utmp.c)" = 16 ]
    ${CC:-cc} -fsyntax-only utmp.c
}

@test "a file hides a built-in layout, a folder does not, and any other name lists them" {
    nested 1 >stl
    prints '0 1 u8 a / record size 1, alignment 1, header bytes 0' rows -s stl
    mkdir kitti folder
    [[ $(rows -s kitti) == *reflectance* ]]
    says 'folder: Is a directory' -s folder
    says 'nope: No such file or directory; the built-in layouts are kitti, las-format1, pcm-s16le-stereo, stl, utmp' -s nope
    says '"a\nb": No such file' -s $'a\nb'
}

@test "broken JSON is refused with its line and column" {
    bad_schema $'{\n  "é": 1 "fields": []}' 'line 2, column 10: not valid JSON at "\"fields\": []}"'
    bad_schema '{fields: []}' 'line 1, column 2: not valid JSON at "fields: []}"'
    bad_schema $'{"fields": [{},\n]}' 'line 1, column 15: JSON allows no comma before ]'
    bad_schema '{"name": "a}' 'line 1, column 10: this quote is not closed'
    bad_schema $'{"name": "a\tb"}' 'line 1, column 12: the character "\t" must be escaped'
    bad_schema $'{\x01}' 'line 1, column 2: not valid JSON at "\x01"'
    bad_schema '{"fields": [' 'line 2, column 1: the JSON ends too early'
    bad_schema '' 'line 2, column 1: the JSON ends too early'
    bad_schema '{} {}' 'line 1, column 4: unexpected "{}" after the JSON'
    bad_schema '{"name": "a\u0000b"}' 'line 1, column 12: text in a schema cannot hold \u0000'
    bad_schema '{"name": "a\u00zzb"}' 'line 1, column 12: \u needs four hexadecimal digits'
    printf '{}\0{}' >s.json
    says 's.json: line 1, column 3: a NUL byte' -s s.json
}

@test "a wrong key or value is refused with its place, and by the JSON Schema too" {
    local json message count=0 a='"name": "a", "type": "u8"'
    local one="\"fields\": [{$a}]"
    while IFS='|' read -r json message; do
        bad_schema "$json" "$message"
        mv s.json "bad$((count += 1)).json"
    done <<EOF
[]|expected an object, not an array
{}|the key "fields" is missing
{"fields": []}|fields: a record needs at least one field
{"fields": {}}|fields: expected an array, not an object
{"Fields": [{$a}]}|unknown key "Fields"; the top record takes \$schema, name, description, fields, endian,
{$one, "count": 2}|count: the key "count" does not belong here
{$one, "packed": 1}|packed: expected true or false, not a number
{$one, "description": null}|description: expected a string, not null
{$one, "align": 12}|align: 12 is not a power of two
{$one, "size": 0}|size: 0 is not a whole number from 1 to 67108864
{$one, "header_bytes": 9007199254740993}|header_bytes: 9007199254740992 is not a whole number from 0 to 9007199254740991
{$one, "magic": ""}|magic: the text cannot be empty
{$one, "size": "4"}|size: expected a number or an object, not a string
{$one, "size": {"offset": 0}}|size: the key "type" is missing
{$one, "size": {"offset": -1, "type": "u8"}}|size: offset: -1 is not a whole number from 0 to 67108864
{$one, "header_bytes": {"offset": 0, "type": "f32"}}|header_bytes: type: "f32" is not one of u8,
{$one, "header_bytes": {"offset": 0, "type": "u8", "value": 1}}|header_bytes: the key "value" is not one of
{$one, "records": 0}|records: 0 is not a whole number from 1 to
{$one, "records": [3]}|records[0]: expected an object, not a number
{$one, "records": {"offset": 0, "type": "u8", "when": {"offset": 1, "type": "u8"}}}|records: when: the key "value" is missing
{$one, "expect": [{"offset": 0, "type": "u8"}]}|expect[0]: the key "value" is missing
{"fields": [{"name": "r", $one, "size": {"offset": 0, "type": "u8"}}]}|fields[0].size: only the top record
{$one, "format": "xml"}|format: "xml" is not a format; the formats are csv, tsv, bin
{"fields": [{$a}, "b"]}|fields[1]: expected an object, not a string
{"fields": [{"type": "u8"}]}|fields[0]: the key "name" is missing
{"fields": [{"name": "a"}]}|fields[0]: "a" needs "type", or "fields"
{"fields": [{$a, $one}]}|fields[0]: a field has "type" or "fields", not both
{"fields": [{"name": "", "type": "u8"}]}|fields[0].name: a name cannot be empty
{"fields": [{$a}, {"name": "r", "fields": [{"name": "x", "type": "f33"}]}]}|fields[1].fields[0].type: "f33" is not a type; the types are bool, u8,
{"fields": [{"name": "a", "type": "number"}]}|fields[0].type: "number" is not a type
{"fields": [{"name": "a", "type": "timestamp"}]}|fields[0]: a timestamp needs a unit, as in "unit": "ms"; the units are d, s, ms, us, ns
{"fields": [{"name": "a", "type": "timestamp", "unit": "m"}]}|fields[0].unit: "m" is not a unit; the units are d, s, ms, us, ns
{"fields": [{"name": "a", "type": "timestamp", "unit": ""}]}|fields[0].unit: "" is not a unit
{"fields": [{"name": "a", "type": "timestamp", "unit": 1}]}|fields[0].unit: expected a string, not a number
{"fields": [{"name": "a", "unit": "s", "type": "i64"}]}|fields[0].unit: i64 takes no unit; only timestamp does
{"fields": [{"name": "r", $one, "unit": "s"}]}|fields[0].unit: the key "unit" does not belong here
{"fields": [{$a, "unit": "ms"}]}|fields[0].unit: u8 takes no unit
{"fields": [{$a, "new\nline": 1}]}|fields[0]: unknown key "new\nline"; a value takes name, description, type, unit, count, offset, endian
{"fields": [{$a, "align": 4}]}|fields[0].align: the key "align" does not belong here
{"fields": [{"name": "r", $one, "format": "bin"}]}|fields[0].format: the key "format" does not belong here; a nested record takes
{"fields": [{$a, "endian": "BE"}]}|fields[0].endian: "BE" is neither "big" nor "little"
{"fields": [{$a, "count": "3"}]}|fields[0].count: expected a number, not a string
{"fields": [{$a, "count": 0}]}|fields[0].count: 0 is not a whole number from 1
{"fields": [{$a, "count": 2.5}]}|fields[0].count: 2.5 is not a whole number
{"fields": [{$a, "count": 1e18}]}|fields[0].count: 1e+18 is not a whole number
{"fields": [{$a, "count": 1e999}]}|fields[0].count: inf is not a whole number
{"fields": [{$a, "offset": -1}]}|fields[0].offset: -1 is not a whole number from 0
EOF
    json_schema_finds invalid bad*.json
}

@test "repeated keys and names are refused" {
    local a='{"name": "a", "type": "u8"}' b='{"name": "b", "type": "u8"}'
    bad_fields '{"name": "a", "type": "u8", "type": "u8"}' 'fields[0].type: the key is repeated'
    bad_schema "{\"fields\": [$a], \"fields\": [$a, $b]}" 'fields: the key is repeated'
    bad_fields "$b, $a, $b, $a" 'fields[2].name: the name "b" is repeated'
    bad_fields "$a, {\"name\": \"a\", \"fields\": [$b]}" 'fields[1].name: the name "a" is repeated'
    bad_fields "{\"name\": \"r.b\", \"type\": \"u8\"}, {\"name\": \"r\", \"fields\": [$a, $b]}" \
        'fields[1].fields[1].name: two leaves are named "r.b"'
}

@test "fields may neither overlap nor pass the size of their record" {
    bad_fields '{"name": "a", "type": "u16", "count": 2}, {"name": "b", "type": "u16", "offset": 3}' \
        'fields[1].offset: "b" (bytes 3 to 4) overlaps "a" (bytes 0 to 3)'
    bad_fields '{"name": "a", "type": "u8", "offset": 5}, {"name": "b", "type": "u8", "offset": 0}, {"name": "c", "type": "u32"}' \
        'fields[2]: "c" (bytes 4 to 7) overlaps "a" (bytes 5 to 5)'
    bad_fields '{"name": "r", "size": 7, "fields": [{"name": "a", "type": "u8"}, {"name": "b", "type": "u32"}]}' \
        'fields[0].size: 7 is too small: the fields take 8 bytes'
}

@test "a mistake in -t names its field" {
    says '-t: field "b": "f33" is not a type' -t a:u8,b:f33
    says '-t: field "a": the type is missing' -t a,b:u8
    says 'a name that holds ":" goes in backticks' -t a:b:u8
    says 'char, string, timestamp' -t a:time
    says '-t: field "a": a timestamp needs a unit, as in timestamp(ms); the units are d,' -t a:timestamp,b:u8
    says '-t: field "a": a timestamp needs a unit' -t 'a:timestamp[3](ms)'
    says '-t: field "a": "h" is not a unit; the units are d, s, ms, us, ns' -t 'a:timestamp(h)'
    says '-t: field "a": "" is not a unit' -t 'a:timestamp()'
    says '-t: field "a": "(ms" is not a unit such as (ms)' -t 'a:timestamp(ms,b:u8'
    says '-t: field "a": unexpected "(ms)" after the type' -t 'a:i64(ms)'
    says '-t: field "a": "[-1]" is not a count' -t 'a:u8[-1]'
    says '-t: field "a": "[3" is not a count' -t 'a:u8[3,b:u8'
    says '-t: field "a": the count "0" is not from 1' -t 'a:char[0]'
    says 'the count "18446744073709551617" is not from 1' -t 'a:u8[18446744073709551617]'
    says '-t: field "a": unexpected "[2]" after the type' -t 'a:char[8][2]'
    says '-t: a name is missing' -t a:u8,
    says '-t: a name is empty' -t '``:u8'
    says '-t: the name "a" is repeated' -t a:u8,a:u16
    says '-t: two leaves are named "v[1]"' -t 'v:u8[2],v[1]:u8'
}

@test "a layout may reach each limit" {
    rows -t 'a:u8[262144]' >widest
    prints '262143 1 u8 a[262143] / record size 262144, alignment 1, header bytes 0' tail -n 2 widest
    prints '0 67108864 char[67108864] a / record size 67108864, alignment 1, header bytes 0' rows -t 'a:char[67108864]'
    seam schema -s <(nested 32)
}

@test "a layout past a limit is refused" {
    says '-t: "b" takes the record past the limit of 262144 leaves' -t 'a:u8[262144],b:u8'
    says '-t: "b" takes the record past the limit of 64 MiB' -t 'a:char[67108864],b:u8'
    says 'takes the names of all leaves past the limit of 32 MiB' -t "$(printf %0200d 0):u8[200000]"
    bad_schema "$(nested 3 '"count": 65536,')" 'fields[0].fields[0].count: "a" takes the record past the limit of 262144 leaves'
    bad_fields '{"name": "r", "count": 64, "size": 67108864, "fields": [{"name": "a", "type": "u8"}]}' \
        'fields[0]: "r" takes the record past the limit of 64 MiB'
    says 'fields[0].fields: records are nested past the limit of 32 levels' -s <(nested 33)
    says 'line 1001, column 1: the JSON is nested too deeply' -s <(repeated $'[\n' 100000)
    says 'the schema passes the limit of 2097152 JSON values' -s <(echo '[' && repeated $'0,\n' 2100000)
    says 'the file passes the limit of 64 MiB' -s <(yes '')
    truncate -s 1G huge.json
    says 'huge.json: the file passes the limit of 64 MiB' -s huge.json
}
