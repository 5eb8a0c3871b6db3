#!/usr/bin/env bats
# NumPy's files, in and out. NumPy writes the inputs and reads the outputs.

load ../helpers/common

# numpy CODE: runs Python code with NumPy. In it, `raw(FILE, LITERAL)` writes an NPY file whose header is that text.
numpy() {
    "$PYTHON" -W ignore -c '
import numpy as np
from numpy import load, save
def raw(name, literal, data=b"", version=1):
    text = literal.encode()
    size = len(text).to_bytes(2 if version == 1 else 4, "little")
    open(name, "wb").write(b"\x93NUMPY" + bytes([version, 0]) + size + text + data)
def same(name, array):
    found = load(name, max_header_size=10**7)
    assert (found.dtype, found.shape, found.tobytes()) == (array.dtype, array.shape, array.tobytes()), (name, found)
'"$1"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    numpy '
save("flat", np.array([5, 7, 4], "<i4"))
save("more", np.array([10], "<i4"))
save("none", np.zeros(0, "<i4"))
save("grid", np.array([[1, 2], [4, 8], [9, 9]], ">u2"))
save("times", np.array([("2024-03-01T12:00:00.5", 1), ("NaT", 2), ("2024-03-01T12:00:02", 3), ("2024-03-01T12:00:05", 4)],
                       [("t", "M8[ms]"), ("n", "u1")]))'
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.npy .
}

@test "random dtypes, with any names and padding and in each version, are read and written as NumPy has them" {
    "$PYTHON" -B "$HELPERS/dtype_check.py" npy
}

@test "a plain type is the field value, and an array if there are more axes" {
    numpy '
save("cube", np.arange(12, dtype="u1").reshape(2, 2, 3))
save("one", np.float32(1.5))
save("words", np.array([["ab", "c"], ["", "de"]], "S2"))
save("pairs", np.array([[(1, 2), (3, 4)]], [("x", "u1"), ("y", "i2")]))
raw("row.npy", str({"descr": "|u1", "fortran_order": True, "shape": (1, 2)}), b"\1\2")'
    prints 'value,value_diff / 5, / 7,2 / 4,-3' seam diff flat.npy
    prints 'value_diff[0],value_diff[1] / "", / 3,6 / 5,1' seam diff --only grid.npy
    prints 'value[5] / 5 / 11' seam convert --select 'value[5]' cube.npy
    prints 'value / 1.5' seam convert one.npy
    prints 'value[0],value[1] / ab,c / ,de' seam convert words.npy
    prints 'value[0].x,value[0].y,value[1].x,value[1].y / 1,2,3,4' seam convert pairs.npy
    prints 'value[0],value[1] / 1,2' seam convert row.npy
    prints value seam convert none.npy
    for name in flat grid cube words pairs none times; do
        seam convert $name.npy -o out.npy
        cmp $name.npy out.npy
    done
}

@test "each type is read as its value, and titles, axes and void fields survive a conversion" {
    numpy '
save("in", np.array([(True, 0.1, -2, b"a,b", "2024-02-29", [[1], [2]], b"\7\0", (3,))],
     [("ok", "?"), (("a title", "half"), ">f2"), ("n", ">i8"), ("s", "S4"), ("day", ">M8[D]"), ("m", "u1", (2, 1)),
      ("raw", "V2"), ("pos", [("x", "f4")])]))'
    prints 'ok,half,n,s,day,m[0],m[1],raw[0],raw[1],pos.x / 1,0.1,-2,"a,b",2024-02-29,1,2,7,0,3' seam convert in.npy
    seam convert in.npy -o out.npy
    cmp in.npy out.npy
}

@test "headers as other programs write them are read" {
    numpy '
raw("old.npy", "{u\"shape\":(2L,),\n\"fortran_order\":False,\"descr\":[(u\"a\",\"u1\",2)]}", b"\1\2\3\4")'
    prints 'a[0],a[1] / 1,2 / 3,4' seam convert old.npy
}

@test "results are a structured array with arrays in it, and value alone is a plain one" {
    lines_of in.csv ,Sepal.Length,v[0],v[1],t 0,1.5,1,2,2024-01-02 1,,3,4,
    seam convert -t 't:timestamp(d)' in.csv -o csv.npy
    seam diff grid.npy -o both.npy
    seam diff -f value --only --as value grid.npy -o plain.npy
    seam compare 'value > 100' --filter flat.npy -o empty.npy
    seam runs --by n -k n --select n,length times.npy -o runs.npy
    seam convert --select n,t --limit 1 times.npy -o turned.npy
    lines_of clash.csv v,v[0],v[1],$'\xE9' 1,2,3,4
    seam convert clash.csv -o clash.npy
    seq -f 'column%g' -s , 4000 | sed 'p; s/column//g' | seam convert -o wide.npy
    numpy '
same("csv.npy", np.array([(0, 1.5, [1, 2], "2024-01-02"), (1, np.nan, [3, 4], "NaT")],
     {"names": ["", "Sepal.Length", "v", "t"], "formats": ["i8", "f8", ("i8", 2), "M8[D]"]}))
steps = np.array([[1, 2], [3, 6], [5, 1]], "i4")
same("both.npy", np.array(list(zip(load("grid.npy"), steps)), [("value", "u2", 2), ("value_diff", "i4", 2)]))
same("plain.npy", steps)
same("empty.npy", np.zeros(0, "i4"))
assert load("runs.npy").tolist() == [(1, 1), (2, 1), (3, 1), (4, 1)]
assert load("turned.npy").dtype.names == ("n", "t")
assert load("clash.npy").dtype.names == ("v", "v[0]", "v[1]", "\udce9")
same("wide.npy", np.arange(1, 4001).view([(f"column{i}", "i8") for i in range(1, 4001)]))'
    seam convert clash.npy | cmp - clash.csv
}

@test "NaT is a missing value" {
    prints 't,n,t_diff / 2024-03-01T12:00:00.5Z,1, / ,2, / 2024-03-01T12:00:02Z,3, / 2024-03-01T12:00:05Z,4,3' \
        seam diff -f t times.npy
    prints 't_min,t_count / 2024-03-01T12:00:00.5Z,3' seam runs --agg min:t,count:t --select t_min,t_count times.npy
    prints 'n / 2' seam convert --where 'isnull(t)' --select n times.npy
    prints 'a.t / 2024-03-01T12:00:00.5Z / ""' seam convert --zip a=times.npy --select a.t --limit 2
    prints 't,t_diff / 2024-03-01T12:00:00.5Z, / "",' seam diff --by n -f t --select t,t_diff --limit 2 times.npy
    numpy 'save("wide", np.array([["NaT"] * 19 + ["1970-01-02"]], ">M8[D]"))'
    prints ',,,,,,,,,,,,,,,,,,,1970-01-02' seam convert --no-header-out wide.npy
    refuses 1 'record 1 *"t"*missing*--fill' seam convert times.npy -o out.bin
    seam eval -e 'before=prev(t)' --only times.npy -o before.npy
    seam scan --op last -f t --in-place times.npy
    numpy '
times = np.array(["2024-03-01T12:00:00.5", "2024-03-01T12:00:02", "NaT"], "M8[ms]")
same("before.npy", times[[2, 0, 2, 1]].view([("before", "M8[ms]")]))
assert (load("times.npy")["t"][:3] == times[[0, 0, 1]]).all()'
}

@test "NPY comes from a pipe, compressed, in several files, zipped, and with --limit" {
    gzip -k flat.npy none.npy
    lines_of in.csv k a b c
    prints 'value / 5 / 7 / 4' seam convert --from npy < <(head -c 9 flat.npy && sleep 0.05 && tail -c +10 flat.npy)
    for rows in 1 1000; do
        prints 'value_diff / "" / 2 / -3 / 6 / -5 / 2 / -3' \
            seam diff --only --batch-rows $rows none.npy.gz flat.npy none.npy more.npy flat.npy.gz none.npy
    done
    prints 'value / 10 / 5' seam convert --limit 2 more.npy flat.npy
    prints 'a,b[0],b[1],c / 5,1,2,a / 7,4,8,b / 4,9,9,c' seam convert --zip a=flat.npy --zip b=grid.npy --zip c=in.csv
    refuses 1 'grid.npy: its dtype*is not that of flat.npy' seam convert flat.npy grid.npy
    refuses 2 'flat.npy and in.csv are not of one format' seam convert flat.npy in.csv
}

@test "many batches on several threads give NumPy's differences" {
    numpy 'save("in", np.random.default_rng(1).integers(0, 2**32, 700_000, "u4"))'
    seam diff --replace --threads 3 in.npy in.npy -o out.npy
    numpy 'same("out.npy", np.diff(np.tile(load("in.npy"), 2), prepend=np.uint32(0)))'
}

@test "a file shorter or longer than its shape is an error, and leaves no output" {
    head -c -4 flat.npy >short.npy
    head -c -1 flat.npy >cut.npy
    cat flat.npy more.npy >long.npy
    for name in short cut; do
        refuses 1 "$name.npy: record 2 (byte 136): the file ends here, but its shape says 3 records" \
            seam convert $name.npy flat.npy -o out.npy
    done
    refuses 1 'long.npy: record 3 (byte 140): the file goes on here, but its shape says 3' seam convert long.npy -o out.npy
    refuses 1 '<stdin>: record 2*ends here' seam convert --from npy --count < <(cat short.npy)
    refuses 1 'ends here' seam diff --in-place --limit 1 short.npy
    [ ! -e out.npy ]
    prints 2 seam convert --count --limit 2 short.npy
    prints 3 seam convert --count --limit 3 long.npy
}

@test "--replace keeps the dtype and every other byte, and scan undoes it, NaT and all" {
    numpy '
raw("old.npy", str({"descr": [("x", ">u2"), ("", "|V1")], "fortran_order": False, "shape": (3,)}), b"\0\5a\0\4b\0\7c")'
    { head -c -9 old.npy && printf '\0\5a\377\377b\0\7c'; } >want.npy
    seam diff --in-place --limit 2 old.npy
    cmp old.npy want.npy
    seam diff -f t,n --replace times.npy -o coded.npy
    seam scan -f t,n --in-place coded.npy
    cmp coded.npy times.npy
    seam diff --replace --edge drop grid.npy -o dropped.npy
    seam diff --replace --limit 2 flat.npy more.npy -o joined.npy
    seam diff --replace flat.npy -o bare.bin
    printf 'head\11\4tail' | seam diff --from bin -t value:u8 --header-bytes 4 --limit 2 --replace -o dressed.npy
    numpy '
same("dropped.npy", np.array([[3, 6], [5, 1]], ">u2"))
same("joined.npy", np.array([5, 2, 4, 10], "i4"))
assert np.fromfile("bare.bin", "i4").tolist() == [5, 2, -3]
same("dressed.npy", np.array([9, 251], "u1"))'
    refuses 2 '--in-place*--to' seam diff --in-place --to bin flat.npy
}

@test "a schema may say that the format is NPY, name a plain array's elements, and make times of i64" {
    seam diff flat.npy --to npy -o out.dat --schema-out out.json
    grep -q '"format": "npy"' out.json
    prints 'value,value_diff / 5,5 / 7,2 / 4,-3' seam convert -s out.json out.dat
    prints 'x,y / 1,2' seam convert -t x:u16,y:u16 --limit 1 grid.npy
    prints 'value,value_diff / 5,1970-01-06' seam convert -t 'value_diff:timestamp(d)' --limit 1 --from npy out.dat
    refuses 2 'flat.npy: the schema gives "x" another type*--from bin' seam convert -t x:f32 flat.npy
    refuses 2 'times.npy: no column is named "x"' seam convert -t x:u8 times.npy
    refuses 2 '--header-bytes' seam convert --header-bytes 128 flat.npy
}

@test "writing needs a file that can be written twice, and columns that NumPy can hold" {
    mkfifo pipe.npy
    refuses 2 'NPY output needs -o' seam convert --to npy flat.npy
    refuses 2 'pipe.npy: NPY output needs a seekable file' seam convert flat.npy -o pipe.npy
    refuses 2 'out.npy.gz: NPY output cannot be compressed' seam convert flat.npy -o out.npy.gz
    refuses 2 '"x" is bf16' seam convert -t x:bf16 -o out.npy <<<$'x\n1'
    refuses 2 'char\[N\]' seam convert -o out.npy <<<$'x\nword'
    refuses 2 'the name "x" is repeated' seam convert -o out.npy <<<$'x,x\n1,2'
    refuses 1 'no columns' seam convert -o out.npy </dev/null
    refuses 2 'would replace the binary input' seam convert --count flat.npy -o flat.npy
    [ ! -e out.npy ]
}

@test "what has no record layout is refused by name" {
    numpy '
for name, dtype in dict(objects="O", text="U3", waves="c8", spans="m8[s]", hours="M8[h]", long="g").items():
    save(name, np.zeros(2, [("n", "u1"), ("f", dtype)]))
save("fortran", np.zeros((2, 3), order="F"))
save("thin", np.zeros((2, 0)))
np.savez("both", a=[1])'
    refuses 1 'objects.npy: field "f" is "|O": Python objects' seam convert objects.npy
    refuses 1 'unicode strings*np.char.encode' seam convert text.npy
    refuses 1 'complex numbers' seam convert waves.npy
    refuses 1 'timedelta64' seam convert spans.npy
    refuses 1 '"<M8\[h\]": datetime64 in a unit other than' seam convert hours.npy
    refuses 1 "astype('f8')" seam convert long.npy
    refuses 1 'Fortran order*ascontiguousarray' seam convert fortran.npy
    refuses 1 'field "value" has no bytes' seam convert thin.npy
    refuses 2 'both.npz: seam does not read .npz archives' seam convert both.npz
    refuses 1 'zip archive, as .npz files are' seam convert --from npy both.npz
}

@test "a broken header, or one past a limit, is refused" {
    numpy '
def header(name, descr="\"u1\"", shape="(1,)", more=""):
    raw(name, f"{{\"descr\": {descr}, \"fortran_order\": False, \"shape\": {shape}{more}}}", version=2)
header("deep.npy", "[(\"a\", " * 33 + "\"u1\"" + ")]" * 33)
header("axes.npy", shape=(1,) * 65)
header("wide.npy", shape=(1, 2**40))
header("leaves.npy", shape=(1, 300_000))
header("tall.npy", "\"u8\"", (2**62,))
header("minus.npy", shape=(-1,))
header("nul.npy", [("a\0", "u1")])
header("twice.npy", [("a", "u1"), ("a", "u1")])
header("key.npy", more=", \"shape\": ()")
raw("lacks.npy", "{\"shape\": ()}")
raw("future.npy", "{}", version=4)'
    printf '\x93NUMPY\2\0\377\377\377\377' >huge.npy
    head -c 50 flat.npy >cut.npy
    : >empty.npy
    while IFS='|' read -r name message; do
        refuses 1 "$name.npy: *$message" seam convert "$name.npy"
    done <<'END'
deep|limit of 32 levels
axes|limit of 64 axes
wide|limit of 64 MiB
leaves|limit of 262144 leaves
tall|larger than any file
minus|byte 62 of the NPY header: expected the length of an axis, not "-1
nul|a string with no NUL
twice|the name "a" is repeated
key|the key "shape" of the NPY header is repeated
lacks|lacks one of descr
future|version 4.0 of NPY
huge|header passes the limit of 64 MiB
cut|ends at byte 50, inside its NPY header
empty|the file is empty
END
}

@test "NPY taken for another format, or the reverse, is named, but --from bin is obeyed" {
    cp flat.npy flat.bin
    lines_of text.npy a,b 1,2
    refuses 1 'flat.bin: this is an NPY file*--from npy' seam convert -t x:i32 flat.bin
    refuses 1 'flat.bin: this is an NPY file' seam convert -t 'x:char[1000]' flat.bin
    refuses 1 'NPY*--from npy' seam convert <flat.npy
    refuses 1 'text.npy: this is not an NPY file: it starts with "a,b*--from' seam convert text.npy
    prints 35 seam convert -t x:i32 --from bin --count flat.npy
    prints 'x / 5 / 7 / 4' seam convert -t x:i32 --header-bytes 128 flat.bin
}

@test "a NUL within an S value is part of its text" {
    numpy 'save("in", np.array([(b"a\0b", 1), (b"a\0c", 2), (b"a", 4), (b"a\0b", 8), (b"a\0b", 16)],
                               [("s", "S3"), ("n", "u1")]))'
    shown() { seam "$@" in.npy | tr '\0' @; }
    for rows in 1 1000; do
        prints 's,n_sum / a@b,1 / a@c,2 / a,4 / a@b,24' shown runs -k s --agg sum:n --select s,n_sum --batch-rows $rows
        prints 'n_scan / 1 / 2 / 4 / 9 / 25' shown scan --by s -f n --only --batch-rows $rows
        prints 'n / 2 / 8' shown convert --where 's > prev(s)' --select n --batch-rows $rows
        prints 'n / 4' shown convert --where 's == "a"' --select n --batch-rows $rows
        prints 'p / a@b / a@c / a / a@b' shown eval -e 'p=prev(s)' --only --where 'n > 1' --batch-rows $rows
    done
    prints '{"s":"a\u0000b"}' shown convert --select s --limit 1 --to jsonl
    [[ $(shown convert --select s --to table) == *a?*b*a?*c* ]]
    seam runs -k s --select s -o out.npy in.npy
    numpy 'assert load("out.npy")["s"].tolist() == [b"a\0b", b"a\0c", b"a", b"a\0b"]'
    prints 1 seam compare --zip a=in.npy --zip b=in.npy 'a.s == "a"' --count
}

@test "a schema's char ends at its first NUL" {
    printf 'a\0b\1a\0c\3' >in.bin
    prints 's,length / a,2' seam runs -t 's:char[3],n:u8' -k s --select s,length in.bin
}
