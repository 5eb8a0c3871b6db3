#!/usr/bin/env bats
# --to jsonl

load ../helpers/common

@test "random cells come out as Python's json module writes them" {
    "$PYTHON" "$HELPERS/text_formats_check.py" jsonl seam
}

@test "the CUDA back end writes the same, with a pretend GPU" {
    needs_pretend_gpu
    "$PYTHON" "$HELPERS/text_formats_check.py" jsonl "$SEAM_BUILD/pretend/seam" --backend cuda
}

@test "the files of csv-spectrum give their objects" {
    [[ -n ${SEAM_DATA:-} ]] || skip "SEAM_DATA does not name the folder of real files"
    cd "$OLDPWD"
    "$PYTHON" - "$SEAM_DATA/csv-spectrum" <<'END'
import json, pathlib, subprocess, sys
paths = list(pathlib.Path(sys.argv[1]).glob("*.csv"))
assert paths
for path in paths:
    lines = subprocess.check_output(["seam", "convert", "--to", "jsonl", path]).splitlines()
    assert list(map(json.loads, lines)) == json.loads(path.with_suffix(".json").read_bytes()), path
END
}

@test "untyped cells are strings, even empty ones, while results are numbers or null" {
    lines_of in.csv id,x 007,1.50 ',"4" ' NA,NA
    seam diff -f x --null NA -o out.jsonl in.csv
    diff - out.jsonl <<'END'
{"id":"007","x":"1.50","x_diff":null}
{"id":"","x":"4","x_diff":2.5}
{"id":"NA","x":"NA","x_diff":null}
END
}

@test "declared columns are parsed, and are null where they are missing, NaN or infinite" {
    lines_of in.csv n,f,b,t,s 008,.5,true,1500,12 ',-inf,,,' 'NA,nan,0,2024-03-01,"a""b"'
    seam convert -t 'n:u8,f:f32,b:bool,t:timestamp(ms),s:string' --to jsonl in.csv >out
    diff - out <<'END'
{"n":8,"f":0.5,"b":1,"t":"1970-01-01T00:00:01.5Z","s":"12"}
{"n":null,"f":null,"b":null,"t":null,"s":null}
{"n":null,"f":null,"b":0,"t":"2024-03-01T00:00:00Z","s":"a\"b"}
END
    refuses 1 'in.csv:2: column "b"' seam convert -t b:u8 --to jsonl in.csv
}

@test "keys, first and last are strings if their columns are untyped, and numbers if declared" {
    lines_of in.csv k,x,y,t 1,01,01,2024-01-02 1,02,02,2024-01-01
    prints '{"k":"1","row":0,"length":2,"x_last":"02","y_last":2,"x_sum":3,"t_min":"2024-01-01T00:00:00Z"}' \
        seam runs -k k -t y:i8 --agg last:x,last:y,sum:x,min:t --to jsonl in.csv
}

@test "a neighbour from --before is a cell like the others" {
    lines_of in.csv s a
    prints '{"p":"x,\"y"}' seam eval -e 'p=prev(s)' --before 's="x,""y"' --only --to jsonl in.csv
}

@test "flags are 0 and 1, and columns with no header have their usual names" {
    lines_of in.csv a a
    prints '{"c1":"a","head":1,"tail":0} / {"c1":"a","head":0,"tail":1}' seam flags --no-header --to jsonl in.csv
}

@test "--precision applies, and neither the decimal mark nor the line ending is the input's" {
    printf 'x;y\r\n1,5;1\r\n2,75;0\r\n' >in.csv
    prints '{"x":1.5,"q":1.500} / {"x":2.75,"q":null}' \
        seam eval -e 'q=x / y' -t x:f64 --select x,q --decimal-comma --precision 3 --to jsonl in.csv
}

@test "binary records are keyed by leaf name, alone or zipped with CSV" {
    printf '\1\377a"\0\2\3\0\0\0' >in.bin
    prints '{"v[0]":1,"v[1]":-1,"s":"a\""} / {"v[0]":2,"v[1]":3,"s":""}' \
        seam convert -t 'v:i8[2],s:char[3]' --to jsonl in.bin
    lines_of in.csv w '"p,q"' 5
    prints '{"a":"p,q","b.v[0]":1} / {"a":"5","b.v[0]":2}' \
        seam convert --zip a=in.csv --zip b=in.bin -t 'b=v:i8[2],s:char[3]' --select 'a,b.v[0]' --to jsonl
}

@test "under --quote none and -d space, cells are just their bytes" {
    lines_of a.csv a,b '"x,"y"'
    lines_of b.csv 'a;b' 'p,q;"'
    want='{"a":"\"x","b":"\"y\""} / {"a":"p,q","b":"\""}'
    prints "$want" seam convert --quote none --to jsonl a.csv b.csv
    if [ -x "$SEAM_BUILD/pretend/seam" ]; then
        prints "$want" "$SEAM_BUILD/pretend/seam" convert --backend cuda --quote none --to jsonl a.csv b.csv
    fi
    lines_of in.txt 'a  b' '"x y" 1'
    prints '{"a":"x y","b":"1","b_diff":null}' seam diff -f b -d space --to jsonl in.txt
}

@test "bytes that are not UTF-8 are refused at their place, after the rows before them" {
    # Invalid UTF-8: Latin-1, a lone continuation byte, a truncated sequence, an overlong one, a surrogate, past U+10FFFF.
    for bytes in 'caf\xE9' '\x80' '\xE2\x82' '\xE0\x80\xAF' '\xED\xA0\x80' '\xF4\x90\x80\x80'; do
        printf 'a,b\n1,\xF4\x8F\xBF\xBF\n2,%b\n\xFF,3\n' "$bytes" >in.csv
        refuses 1 'in.csv:3: column "b": *--encoding' seam convert --to jsonl in.csv
        cmp .stdout <(printf '{"a":"1","b":"\xF4\x8F\xBF\xBF"}\n')
    done
    refuses 1 'in.csv:3: column "b"' seam runs -k b --to jsonl in.csv
    refuses 1 'in.csv:4: column "a"' seam runs --by a -k a --to jsonl in.csv
    printf 'a\xFF' >in.bin
    refuses 1 'in.bin: record 1 *column "s"' seam convert -t 's:char[1]' --to jsonl in.bin
    printf 'caf\xE9\n1\n' >in.csv
    refuses 1 'in.csv: the name "caf*--encoding' seam convert --to jsonl in.csv
}

@test "a repeated name is refused, since readers would drop a column" {
    lines_of in.csv a,b,a 1,2,3
    refuses 2 'named "a"*--select' seam convert --to jsonl in.csv
    prints '{"b":"2"}' seam convert --select b --to jsonl in.csv
}

@test "--schema-out says that untyped cells are strings, and names no format" {
    lines_of in.csv x 1 2
    seam diff --schema-out schema.json -o out.jsonl in.csv
    "$PYTHON" -c '
import json
schema = json.load(open("schema.json"))
assert "format" not in schema and [field["type"] for field in schema["fields"]] == ["string", "i64"]'
}

@test "a long cell or name in every row takes bounded memory" {
    needs_memory_cap
    { echo k,s; printf '1,%01000000d\n' 0; repeated $'1,\n' 300; } >cell.csv
    { printf '%01000000d\n' 0; repeated $'1\n' 301; } >name.csv
    ulimit -v 200000
    # Around the million digits are {"s_scan":""} or {"":"1"}, and a line end.
    prints $((301 * 1000014)) bash -o pipefail -c 'seam scan -f s --op last --only --threads 1 --to jsonl cell.csv | wc -c'
    prints $((301 * 1000009)) bash -o pipefail -c 'seam convert --threads 1 --to jsonl name.csv | wc -c'
}
