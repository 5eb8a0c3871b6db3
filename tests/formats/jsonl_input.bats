#!/usr/bin/env bats
# JSON Lines as input

load ../helpers/common

check() {
    "$PYTHON" "$BATS_TEST_DIRNAME/jsonl_check.py" "$@"
}

# squares COUNT: records whose `n` is the square of their number.
squares() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "{\"k\": \"%d\", \"n\": %.0f}\n", i / 7, i * i }'
}

@test "random records read as Python's json reads them, and commands answer as they do from CSV" {
    check values seam
}

@test "the CUDA back end answers the same, with a pretend GPU" {
    needs_pretend_gpu
    JSONL_CASES=4 SEAM_BACKEND=cuda check values "$SEAM_BUILD/pretend/seam"
}

@test "damaged lines are bad just where Python's json refuses them" {
    JSONL_CASES=${JSONL_CASES:-6} check grammar seam
}

@test "what pandas writes is read" {
    JSONL_CASES=${JSONL_CASES:-2} check writers seam
}

@test "a record keeps its bytes and gains the results, and --replace changes only its values" {
    lines_of in.ndjson '{"x": 1.50, "p": {"y": 10 }, "s": "\u00e9"}' '' '{ }' '{"p":{"y":1e1},"x":2.25}'
    prints '{"x": 1.50, "p": {"y": 10 }, "s": "\u00e9","x_sum":1.5} / {"x_sum":null} / {"p":{"y":1e1},"x":2.25,"x_sum":3.75}' \
        seam scan -f x --as x_sum in.ndjson
    prints '{"row":0,"x": 1.50, "p": {"y": 10 }, "s": "\u00e9"} / {"row":1} / {"row":2,"p":{"y":1e1},"x":2.25}' \
        seam convert --row-number in.ndjson
    prints '{"x": 1.5, "p": {"y": 10 }, "s": "\u00e9"} / { } / {"p":{"y":20},"x":3.75}' \
        seam scan -f x,p.y --replace in.ndjson
    prints '{"x": 1.50, "p": {"y": 10 }, "s": "\u00e9"} / {"s":"\u00e9"} / {"p":{"y":1e1},"x":2.25,"s":"\u00e9"}' \
        seam scan -f s --op last --replace in.ndjson
}

@test "chosen values and cells of results stay strings, numbers, bools and arrays" {
    lines_of in.jsonl '{"id":"007","n":1.10,"ok":true,"v":[1, {"a":2}],"e":""}' '{"id":7,"ok":false}'
    prints '{"v":[1, {"a":2}],"id":"007","n":1.10,"ok":true,"e":""} / {"v":null,"id":7,"n":null,"ok":false,"e":null}' \
        seam convert --select v,id,n,ok,e in.jsonl
    prints '{"ok":true,"id_first":"007"} / {"ok":false,"id_first":7}' \
        seam runs -k ok --agg first:id --select ok,id_first in.jsonl
    prints '{"was":"a\"b","m":1.10} / {"was":"007","m":7}' \
        seam eval -e 'was=prev(id)' -e 'm=coalesce(n, id)' --before 'id=a"b' --select was,m in.jsonl
    prints 'id / 007' seam compare ok --filter --select id --to csv in.jsonl
    prints 'id / 7' seam compare 'isnull(e) and isnull(n)' --filter --select id --to csv in.jsonl
}

@test "strings are cells: they hold numbers, times and nulls, as the options for text say" {
    lines_of in.jsonl '{"t":"01.03.2024","x":"1.000,5","y":0.25,"w":"3 kg"}' '{"t":"03.03.2024","x":"-","y":1.5,"w":"5 kg"}'
    prints 'x;y;t_diff;x_diff;y_diff;w2 / 1.000,5;0,25;;;;6 / -;1,5;172800;;1,25;10' seam diff -f t,x,y -e 'w2=2*number(w)' \
        --time-format %d.%m.%Y --decimal-comma --thousands . --null - --select x,y,t_diff,x_diff,y_diff,w2 --to csv in.jsonl
    lines_of in.jsonl '{"t":"2024-10-27 02:30"}' '{"t":"2024-10-27 02:00"}'
    seam diff -f t --tz Europe/Berlin --only in.jsonl 2>/dev/null | diff - <(printf '{"t_diff":%s}\n' null 1800)
    printf '{"s":"\xE9"}\n' >in.jsonl
    refuses 1 'in.jsonl:1: a string is not UTF-8*--encoding' seam convert in.jsonl
    prints '{"s":"é"}' seam convert --encoding latin1 in.jsonl
    printf '\xEF\xBB\xBF{"a":1,"a":2,"b.c":3}\r\n\xEF\xBB\xBF{"b":{"c":4}}' >in.jsonl
    prints 'a,b.c / 2,3 / ,4' seam convert --to csv in.jsonl
}

@test "a key that comes after 1,000 records passes to JSON Lines, and stops other formats until it is declared" {
    { squares 1000 && echo '{"none":null}' && echo '{"n":5,"p":{"late":7}}'; } >in.jsonl
    seam convert in.jsonl | cmp - in.jsonl
    refuses 1 'in.jsonl:1002: the key "p" is no column*-t*--select' seam convert -o out.csv in.jsonl
    refuses 1 'in.jsonl:1002: the key "p" is no column*-t*-k' seam runs --count in.jsonl
    refuses 2 'p.late*-t' seam diff -f p.late in.jsonl
    [ "$(seam convert --select n --to csv in.jsonl | tail -1)" = 5 ]
    [ "$(seam convert -t p.late:u8 --to csv in.jsonl | tail -1)" = ,5,7 ]
    [ "$(seam convert -t p:string --to csv in.jsonl | tail -1)" = ',5,"{""late"":7}"' ]
    seam schema --to json in.jsonl >schema.json
    [ "$(seam convert -s schema.json --to csv <in.jsonl | sed -n '1p;$p' | xargs)" = 'k,n,none,p.late ,5,,7' ]
    refuses 2 'an array is text' seam convert -t 'v:u8[2]' in.jsonl
}

@test "a column of bools that later has text says how to read it" {
    { repeated $'{"ok":true}\n' 1000 && echo '{"ok":"maybe"}'; } >in.jsonl
    refuses 1 'in.jsonl:1001: column "ok": "maybe" is not a bool*a string with -t' seam runs -k ok in.jsonl
    prints 2 seam runs -k ok -t ok:string --count in.jsonl
}

@test "schema infers each key's type" {
    lines_of in.jsonl '{"n":1,"p":{"x":0.5},"ok":true,"t":"2024-03-01","v":[1]}' '{"n":-2,"p":null}'
    seam schema --to json in.jsonl | "$PYTHON" -c 'import json, sys
schema = json.load(sys.stdin)
assert schema["format"] == "jsonl", schema'
    seam diff -f n --schema-out out.json in.jsonl >out
    prints 'n,n_diff / 1, / -2,-3' seam convert -s out.json --select n,n_diff --to csv out
    seam schema in.jsonl >table
    for row in 'i64 +n' 'f64 +p.x' 'bool +ok' 'timestamp.d. +t' 'string +v'; do
        grep -E " $row$" table
    done
}

@test "a bad line is named, after the good ones are written, and --bad-rows drops or mends it" {
    lines_of in.jsonl '{"x":1}' '{"x":"one","y":2}' '' '{"x":4,}' '{"x":9}' '{"x":1'
    refuses 1 'in.jsonl:2: column "x": "one" is not a number' seam diff -f x in.jsonl
    [ "$(<.stdout)" = '{"x":1,"x_diff":null}' ]
    refuses 1 'in.jsonl:4: a key in double quotes is expected, at byte 8: "}"*--bad-rows skip' seam convert in.jsonl
    seam diff -f x --bad-rows skip --rejects bad.csv in.jsonl >out 2>note
    printf '%s\n' '{"x":1,"x_diff":null}' '{"x":9,"x_diff":8}' | diff - out
    grep '3 bad rows were dropped; the first is in.jsonl:2' note
    [ "$(cut -d, -f2 bad.csv | xargs)" = 'line 2 4 6' ]
    grep -Fx 'in.jsonl,6,the line ends within the object,"{""x"":1"' bad.csv
    seam scan -f x --bad-rows keep --to csv in.jsonl 2>note | diff - <(printf '%s\n' x,y,x_scan 1,,1 one,2, '"",,' 9,,10 '"",,')
    grep '3 bad rows were kept' note
}

@test "what is not JSON Lines is refused with the way out, and nothing is read as nothing" {
    lines_of in.jsonl '[{"x":1}]'
    refuses 1 "in.jsonl:1: the line is not a JSON object*jq -c '.??'" seam convert in.jsonl
    refuses 1 'in.jsonl:1: the line is not a JSON object' seam convert --bad-rows skip in.jsonl
    lines_of in.jsonl '{' '"x":1' '}'
    refuses 1 'in.jsonl:1: the line ends within the object*jq -c' seam convert in.jsonl
    lines_of in.jsonl '{}'
    refuses 1 'have no keys*-t' seam convert in.jsonl
    lines_of in.jsonl '[INFO] started' '{"x":1}'
    refuses 1 'in.jsonl:1: the line is not a JSON object*--bad-rows skip' seam convert in.jsonl
    seam convert --bad-rows skip in.jsonl >log.json
    refuses 2 'looks like JSON Lines, so add --from jsonl' seam diff -f x log.json
    refuses 1 '<stdin>:1: this looks like JSON Lines, not CSV; add --from jsonl' seam convert <<<'{"x":1,"y":2}'
    lines_of python.json '{"x": 1, "y": 2}' '{"x": 3, "y": 4}'
    refuses 2 'no column of numbers*add --from jsonl' seam diff python.json
    seam runs python.json 2>&1 >out | grep 'note: python.json is read as CSV; .*add --from jsonl'
    refuses 2 '--trim is for CSV input' seam convert --trim in.jsonl
    lines_of in.jsonl '' ' '
    seam diff -f x in.jsonl | cmp - /dev/null
}

@test "input past the limits is refused" {
    echo "{\"a\":$(repeated '[' 100000)" >in.jsonl
    refuses 1 'in.jsonl:1: objects and arrays nest more than 500 deep' seam convert in.jsonl
    echo "$(repeated '{"a":' 500)1$(repeated '}' 500)" >in.jsonl
    seam convert in.jsonl | cmp - in.jsonl
    echo "{\"m\":{$(seq -f '"%.0f":0,' 100000 | tr -d '\n')\"end\":0}}" >in.jsonl
    refuses 1 'in.jsonl:1: the records have 100000 keys*-t NAME:string' seam convert in.jsonl
    prints 1 seam convert -t m:string --count in.jsonl
    refuses 1 ':2: the line is longer than 64 MiB' seam convert --from jsonl <(echo '{"a":1}' && head -c 68000000 /dev/zero)
}

@test "large, compressed and several files give one answer, and their errors name the right line" {
    squares 60000 >all.jsonl
    awk 'NR > 1 { print 2 * NR - 3 }' all.jsonl >wanted
    head -n 3 all.jsonl | head -c -1 >a.jsonl
    : >b.jsonl
    tail -n +4 all.jsonl | gzip -1 >c.ndjson.gz
    zstd -q all.jsonl
    for files in all.jsonl all.jsonl.zst 'a.jsonl b.jsonl c.ndjson.gz'; do
        # shellcheck disable=SC2086
        seam diff -f n --only --edge drop --to csv --no-header-out --threads 3 $files | cmp - wanted
    done
    sed -i '55555s/}/]/' all.jsonl
    refuses 1 'all.jsonl:55555: a comma or } is expected' seam convert --count --threads 3 a.jsonl all.jsonl
    refuses 1 'all.jsonl:55555: ' seam convert --part 1/2 a.jsonl all.jsonl
    prints 55554 seam convert --count --limit 55554 all.jsonl
}

@test "parts join to the whole" {
    squares 300 | sed '5s/$/\n\n /; 200s/.*/oops/' | head -c -1 >in.jsonl
    : >empty.jsonl
    for command in 'diff -f n --row-number' 'runs -k k --agg sum:n' 'scan -k k -f n --to csv'; do
        # shellcheck disable=SC2206
        local job=(seam $command --bad-rows keep in.jsonl empty.jsonl in.jsonl)
        "${job[@]}" >whole
        for count in 2 7; do
            for ((part = 0; part < count; part++)); do
                "${job[@]}" --part "$part/$count"
            done | cmp - whole
        done
    done
}

@test "--zip pairs JSON Lines with JSON Lines or CSV" {
    lines_of a.jsonl '{"x":1.0,"s":"p,q"}'
    lines_of b.csv 'x;y' '3;z'
    prints '{"a.x":1.0,"a.s":"p,q","b.x":1.0,"b.s":"p,q"}' seam convert --zip a=a.jsonl --zip b=a.jsonl
    prints '{"a.s":"p,q","b.y":"z","d":2}' seam eval -e 'd=b.x-a.x' --select a.s,b.y,d --zip a=a.jsonl --zip b=b.csv
    prints 'b.x;b.y;a.x;a.s / 3;z;1.0;p,q' seam convert --zip b=b.csv --zip a=a.jsonl
}

@test "joined values keep their JSON types, beside CSV too" {
    lines_of a.jsonl '{"t":1,"x":1.50,"ok":true,"v":[1],"s":"7"}' '{"t":3,"ok":false}'
    lines_of b.csv 't;y;flag' '1;"[2";true'
    prints '{"t":1,"ok":true} / {"t":2,"ok":null} / {"t":3,"ok":false}' seam convert --every t=1 --select t,ok a.jsonl
    prints '{"x":1.50,"ok":true,"v":[1],"s":"7","b.y":"[2","b.flag":1} / {"x":null,"ok":false,"v":null,"s":null,"b.y":"[2","b.flag":1}' \
        seam convert --asof b=b.csv --on t -t b=flag:bool --select x,ok,v,s,b.y,b.flag a.jsonl
    prints '{"t":"1","a.x":1.50,"a.ok":true}' seam convert --asof a=a.jsonl --on t --select t,a.x,a.ok --to jsonl b.csv
    prints '{"own":1.50,"other":"[2","both":"1.50"} / {"own":3,"other":"[2","both":"[2"}' seam eval --only a.jsonl \
        --asof b=b.csv --on t -e 'own=if(b.t == t, x, t)' -e 'other=if(ok, b.y, b.y)' -e 'both=if(ok, x, b.y)'
    prints '{"ok_first":true,"b.flag_first":1,"x_first":1.50,"b.y_first":"[2"}' seam runs a.jsonl --asof b=b.csv --on t \
        -t b=flag:bool -k b.t --agg first:ok,first:b.flag,first:x,first:b.y --select ok_first,b.flag_first,x_first,b.y_first
}

@test "a new column cannot hide an object" {
    lines_of in.jsonl '{"x":1,"pos":{"y":2}}'
    refuses 2 'an object named "pos"*--select' seam eval -e pos=x+1 in.jsonl
    prints '{"x":1,"pos":2}' seam eval -e pos=x+1 --select x,pos in.jsonl
}

@test "under --every, records keep their bytes, and added ones are nested as they are" {
    lines_of a.jsonl '{"p":{"t":1, "q":{"z":0}},"k":"a","d.e":1.50}' '{"k":"a","p":{"t":3,"x":[1]},"u":{"v":true}}'
    local first='{"p":{"t":1, "q":{"z":0}},"k":"a","d.e":1.50' last='{"k":"a","p":{"t":3,"x":[1]},"u":{"v":true}'
    local added='{"p":{"t":2,"q":{"z":null},"x":null},"k":"a","d.e":null,"u":{"v":null}'
    prints "$first} / $added} / $last}" seam convert --every p.t=1 --by k a.jsonl
    prints "$first,\"s\":1} / $added,\"s\":3} / $last,\"s\":6}" seam scan -f p.t --as s --every p.t=1 -k k a.jsonl
    lines_of b.jsonl '{"t":1,"p":{"x":5}}' '{"t":3,"p":{"x":7}}'
    prints '{"row":0,"t":1,"p":{"x":5}} / {"row":1,"t":2,"p":{"x":null}} / {"row":2,"t":3,"p":{"x":12}}' \
        seam scan -f p.x --replace --row-number --every t=1 b.jsonl
}

@test "--asof adds to a record's bytes, and --every adds valid records" {
    lines_of a.jsonl '{"t": "2024-03-01", "n": 1, "p": {"x": 1.0}}' '{"t": "2024-03-03", "n": 3}'
    lines_of b.jsonl '{"t":"2024-03-02","q":2.50}'
    prints '{"t": "2024-03-01", "n": 1, "p": {"x": 1.0},"b.t":null,"b.q":null} / {"t": "2024-03-03", "n": 3,"b.t":"2024-03-02","b.q":2.50}' \
        seam convert --asof b=b.jsonl --on t a.jsonl
    prints '{"t":"2024-03-01","n":1} / {"t":"2024-03-02","n":null} / {"t":"2024-03-03","n":3}' \
        seam convert --every t=1d --select t,n a.jsonl
    prints '{"n":1} / {"n":2} / {"n":3}' seam convert --every n=1 --select n a.jsonl
    prints 't,n,p.x / 2024-03-01,1,1.0 / 2024-03-02,, / 2024-03-03,3,' seam convert --every t=1d --to csv a.jsonl
}

@test "records from a pipe that stays open come out as they arrive" {
    mkfifo in out
    seam diff --from jsonl <in >out &
    exec {feed}>in {answers}<out
    printf '{"x":1}\n{"x":' >&"$feed"
    read -r -t 20 line <&"$answers"
    [ "$line" = '{"x":1,"x_diff":null}' ]
    printf '4,"late":0}\n' >&"$feed"
    read -r -t 20 line <&"$answers"
    [ "$line" = '{"x":4,"late":0,"x_diff":3}' ]
    exec {feed}>&-
    wait $!
}
