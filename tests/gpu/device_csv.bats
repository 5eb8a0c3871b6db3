#!/usr/bin/env bats
# CSV that the CUDA back end parses and prints on the device. Without a GPU, tools/pretend_gpu.c stands in for one.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    DEVICE_SEAM=$SEAM_BUILD/pretend/seam
    [ -x "$DEVICE_SEAM" ] || skip "built without the CUDA Toolkit"
    if has_gpu; then
        DEVICE_SEAM=seam
    fi
}

# leaves_host PARSED PRINTED 'a / b' ARGUMENT...: prints those lines, and the host itself
# parsed PARSED bytes of rows and printed PRINTED bytes.
leaves_host() {
    "$DEVICE_SEAM" "${@:4}" --backend cuda --stats >out 2>stats
    diff <(printf '%s\n' "${3// \/ /$'\n'}") out
    cat stats
    grep -q "\"host_parsed_bytes\":$1,\"host_printed_bytes\":$2," stats
}

on_device() {
    leaves_host 0 0 "$@"
}

@test "random RFC 4180 is never parsed or printed on the host, with a pretend GPU" {
    "$PYTHON" "$HELPERS/device_csv_check.py" "$SEAM_BUILD/pretend/seam" 1500
}

@test "random RFC 4180 is never parsed or printed on the host, with a real GPU" {
    has_gpu || skip "no GPU"
    "$PYTHON" "$HELPERS/device_csv_check.py" seam 60000
}

@test "commands agree with the oracle on CSV, with a pretend GPU" {
    SEAM_BUILD=$SEAM_BUILD/pretend SEAM_BACKEND=cuda \
        "$PYTHON" -m differential --group csv --group times --group runs --group waits --sample 100
}

@test "the device reads missing values, blank rows, declared types and decimal commas" {
    lines_of in.csv 'k;x' 'a; 1,5 ' '' ';' 'a;"-"' 'a;N/A' '"a" ;4'
    on_device 'x_scan / 1,5 / "" / "" / 5,5' scan -f x --only --decimal-comma --null - in.csv
    on_device 'k;x;y / a; 1,5 ;3 / "";; / "";; / a;"-"; / a;N/A; / "a" ;4;8' \
        eval -e 'y=2*x' --decimal-comma --null - --keep-blank in.csv
    lines_of typed.csv b,h,t,c TRUE,0.1,1970-01-02,ab 0,65504,-1,
    on_device 'p,q,r,s / 1,0.1,1970-01-02T00:00:00Z,ab / 0,65500,1969-12-31T23:59:59.999Z,' \
        eval -e p=b -e q=h -e r=t -e s=c --only -t 'b:bool,h:f16,t:timestamp(ms),c:char[2]' typed.csv
}

@test "the device changes the separator, and quotes the cells that then need it" {
    lines_of in.tsv $'a\tb' $'1,5\t"x\ty" ' $'\t"""q"""'
    on_device $'a,b / "1,5","x\ty" / ,"""q"""' convert --to csv in.tsv
}

@test "the device finds room for unquoted text, however batches grow" {
    awk 'BEGIN { print "k,pad"; for (i = 0; i < 6000; i++) printf "\"%05d\"\"\",%" 40 * (1 + int(i / 1000)) "d\n", i, 0 }' >in.csv
    on_device 6000 flags -k k --heads --count --batch-rows 1000 --threads 1 in.csv
}

@test "the device prints binary records" {
    printf 'ab\0\x01\x02a,c\xff\xfe' >in.bin
    echo '{"packed": true, "endian": "big", "fields": [{"name": "c", "type": "char", "count": 3},
           {"name": "n", "type": "i16"}]}' >in.json
    on_device 'c,n / ab,258 / "a,c",-2' convert -s in.json in.bin
}

@test "only a batch that is not well-formed is parsed on the host" {
    lines_of in.csv item,n screw,1 '3" nail,4' '"a,b",9'
    leaves_host 10 0 'item,n,n_diff / screw,1, / 3" nail,4,3 / "a,b",9,5' diff -f n --batch-rows 1 in.csv
    leaves_host 26 0 'item,n,n_diff / screw,1, / 3" nail,4,3 / "a,b",9,5' diff -f n in.csv
    leaves_host 26 0 'n_diff / "" / 3 / 5' diff -f n --only --comment '#' in.csv
}

@test "the device refuses a later code in a column of numbers that goes to Arrow" {
    for code in -007 123456789012345678901234; do
        { echo x && repeated $'0.5\n0\n' 600 && echo "$code"; } >in.csv
        refuses 1 "in.csv:1202: *would lose*" "$DEVICE_SEAM" convert in.csv --backend cuda --batch-rows 100 -o out.arrow
    done
}

@test "the host prints fixed decimals that pass 64 bits" {
    lines_of in.csv x 0.125 1e22
    leaves_host 0 27 'y / 0.13 / 10000000000000000000000.00' eval -e y=x+0 --only --precision 2 --batch-rows 1 in.csv
    leaves_host 0 32 'x_scan / 0.13 / 10000000000000000000000.00' scan -f x --op max --only --precision 2 --before x=0 in.csv
}

@test "errors name their line, past line ends in quotes and blank rows" {
    lines_of in.csv a,x $'"one\n\ntwo",1' '' b,0 c,2 d,2 e,2 f,2
    refuses 1 'in.csv:6: ' "$DEVICE_SEAM" eval --backend cuda -e 'y=1 % x' --only in.csv
    [ "$(<.stdout)" = $'y\n0' ]
    refuses 1 'in.csv:6: ' "$DEVICE_SEAM" compare --backend cuda '1 % x > 0' --count in.csv
    echo g,1x >>in.csv
    refuses 1 'in.csv:11: column "x": "1x" is not a number' "$DEVICE_SEAM" diff --backend cuda -f x in.csv
    lines_of in.csv a,x b,1 '"c,2' d,3
    refuses 1 'in.csv:3: cell 1 opens a quote that is never closed' "$DEVICE_SEAM" diff --backend cuda -f x in.csv
}

@test "the CPU back end parses and prints every row on the host" {
    lines_of in.csv x 1 22
    seam diff --backend cpu --stats in.csv >out 2>stats
    grep -q '"host_parsed_bytes":5,"host_printed_bytes":9,' stats
}
