#!/usr/bin/env bats
# gzip and zstd, in and out. The other side is always the gzip or zstd program.
load ../helpers/common

# pack gz|zst OPTION... and unpack FILE
pack() {
    if [ "$1" = gz ]; then gzip -n "${@:2}"; else zstd -q "${@:2}"; fi
}

unpack() {
    if [[ $1 == *.gz ]]; then gzip -dc "$1"; else zstd -dc "$1"; fi
}

declare -gA FORMAT=([gz]=gzip [zst]=zstd)

@test "compressed CSV, TSV and binary files are read by their names, in any letter case" {
    for kind in gz zst; do
        printf 'k,x\na,1\nb,4\n' | pack $kind >"IN.CSV.${kind^^}"
        prints 'k,x,x_diff / a,1, / b,4,3' seam diff "IN.CSV.${kind^^}"
        printf 'k,l\tx\na,b\t1\n' | pack $kind >in.tsv.$kind
        prints 'x / 1' seam convert --select x in.tsv.$kind
        printf 'H\x01\x00\x00\x01' | pack $kind >in.bin.$kind
        prints 'x,x_diff / 1, / 256,255' seam diff -t x:u16 --header-bytes 1 in.bin.$kind
    done
}

@test "files of different kinds make one sequence, or are zipped" {
    printf 'x\n1\n2\n' | gzip >a.csv.gz
    lines_of b.csv x 4 8
    printf 'x\n16\n32' | zstd >c.zst
    gzip </dev/null >nothing.gz
    prints 'x_diff / "" / 1 / 2 / 4 / 8 / 16' seam diff --only a.csv.gz nothing.gz b.csv c.zst
    prints 'a,b,c / 1,4,16 / 2,8,32' seam convert --zip a=a.csv.gz --zip b=b.csv --zip c=c.zst
}

@test "a large archive is read in order by any number of threads, and --stats counts what it holds" {
    seq 400000 >plain
    seq 8 400000 | sed 's/$/,7/' >expected
    for kind in gz zst; do
        pack $kind -1 <plain >in.$kind
        for threads in 1 4; do
            seam diff --no-header --lag 7 --edge drop --threads $threads --stats in.$kind 2>stats | cmp - expected
            grep -q "\"bytes_in\":$(stat -c %s plain)," stats
        done
    done
}

@test "large files of many members give their bytes in order: bgzip, pzstd, and seam's own layouts" {
    "$PYTHON" "$HELPERS/archive_check.py" whole
}

@test "false starts of members, segments that refer back, and huge members change nothing" {
    "$PYTHON" "$HELPERS/archive_check.py" unusual
}

@test "damage among many members gives the error of one thread, after the bytes before it" {
    "$PYTHON" "$HELPERS/archive_check.py" damaged
}

@test "joined members are read as one, with empty ones, extra fields, skippable frames and padding" {
    for kind in gz zst; do
        { printf 'x\n1' | pack $kind && pack $kind </dev/null && printf '0\n30\n' | pack $kind; } >in.$kind
    done
    # The last block of a file from bgzip, and then zeros, as on a tape.
    printf '\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0' >>in.gz
    head -c 300000 /dev/zero >>in.gz
    printf '\x5a\x2a\x4d\x18\x03\0\0\0abc' >skippable
    cat skippable in.zst skippable >skips.zst
    lines_of plain x 10 30
    pzstd -q plain -o parallel.zst
    for file in in.gz in.zst skips.zst parallel.zst; do
        prints 'x / 10 / 30' seam convert $file
    done
}

@test "an archive that is cut off anywhere is an error, after its whole rows" {
    seq 100000 >plain
    for kind in gz zst; do
        pack $kind -1 <plain >whole
        size=$(stat -c %s whole)
        for length in 0 1 5 $((size * 2 / 3)) $((size - 1)); do
            head -c $length whole >in.$kind
            refuses 1 "in.$kind: the file is cut off: it ends at byte $length, before its ${FORMAT[$kind]} data does" \
                seam convert --no-header in.$kind
            rows=$(wc -l <.stdout)
            cmp .stdout <(seq "$rows")
            [ "$rows" -ge "$(unpack in.$kind 2>/dev/null | wc -l)" ]
        done
        cmp .stdout plain
    done
}

@test "a bgzip file that is cut between members is an error, and gzip -dc reads what is left" {
    # bgzip_member TEXT: as section 4.1 of the SAM specification has it. With no text, it is the end block.
    bgzip_member() {
        printf %b "$1" | gzip -n | tail -c +11 >body
        printf '\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0%b\0' "\\x$(printf %x $(($(stat -c %s body) + 17)))"
        cat body
    }
    bgzip_member 'x\n10\n2' >cut.gz
    { cat cut.gz && bgzip_member '0\n' && bgzip_member ''; } >whole.gz
    cat whole.gz whole.gz >twice.gz
    prints 'x / 10 / 20 / x / 10 / 20' seam convert --no-header twice.gz
    refuses 1 "cut.gz: the file is cut off: *at byte $(stat -c %s cut.gz) with no end block*gzip -dc" seam convert cut.gz
    [ "$(<.stdout)" = $'x\n10' ]
    gzip -dc cut.gz | prints 'x / 10 / 2' seam convert
    cat whole.gz cut.gz >last.gz
    { cat cut.gz && echo 5 | gzip; } >first.gz
    refuses 1 'no end block' seam convert last.gz
    refuses 1 'no end block' seam convert first.gz
}

@test "seam's own zstd file is an error if it is cut between frames, also among joined files" {
    seq 400000 >plain
    seam convert --no-header plain -o whole.zst
    [ "$(head -c 4 whole.zst | od -An -tx1)" = ' 28 b5 2f fd' ]
    mapfile -t starts < <(LC_ALL=C grep -obUaP '\x28\xb5\x2f\xfd' whole.zst | LC_ALL=C cut -d : -f 1)
    [ ${#starts[@]} = 5 ] # 2.6 MiB make three frames, between two marks
    for start in "${starts[@]:1}"; do
        head -c "$start" whole.zst >cut.zst
        zstd -qt cut.zst
        refuses 1 "cut.zst: the file is cut off: it ends at byte $start," seam convert --no-header cut.zst
        cmp .stdout <(seq "$(wc -l <.stdout)")
        cat whole.zst cut.zst whole.zst >joined.zst
        refuses 1 'cut off' seam convert --no-header --count joined.zst
        tail -c +$((start + 1)) whole.zst >rest.zst
        refuses 1 'its start is missing' seam convert --no-header --count rest.zst
    done
    { cat whole.zst && zstd <plain && cat whole.zst; } >joined.zst
    seam convert --no-header joined.zst | cmp - <(cat plain plain plain)
    zstd -dc joined.zst | cmp - <(cat plain plain plain)
}

@test "binary records before the cut are written too, but no -o file" {
    printf '\x01\0\x02\0\x03' | gzip | head -c -8 >in.bin.gz
    refuses 1 'in.bin.gz: the file is cut off' seam convert -t x:u16 in.bin.gz
    [ "$(<.stdout)" = $'x\n1\n2' ]
    refuses 1 'cut off' seam convert -t x:u16 in.bin.gz -o out.csv.gz
    [ ! -e out.csv.gz ]
}

@test "a wrong checksum is an error" {
    for kind in gz zst; do
        # A text this short is stored uncompressed.
        printf 'x\n1234\n' >plain
        "$PYTHON" -c 'import gzip; open("whole.gz", "wb").write(gzip.compress(open("plain", "rb").read(), 0))'
        zstd -qf plain -o whole.zst
        LC_ALL=C sed s/1234/1235/ whole.$kind >in.$kind
        refuses 1 "in.$kind: the ${FORMAT[$kind]} data is corrupt: *check*" seam convert in.$kind
    done
}

@test "anything else after the archive is an error, after its rows" {
    for kind in gz zst; do
        for tail in '\n' 'P,more,rows\n'; do
            printf 'x\n1\n' | pack $kind >in.$kind
            size=$(stat -c %s in.$kind)
            printf %b "$tail" >>in.$kind
            refuses 1 "in.$kind: the ${FORMAT[$kind]} data ends at byte $size, and is followed by something else" \
                seam convert in.$kind
            [ "$(<.stdout)" = $'x\n1' ]
        done
    done
}

@test "a file that is not what its name says is refused as such" {
    lines_of plain.gz x 1
    cp plain.gz plain.zst
    zstd <plain.gz >other.gz
    gzip <plain.gz >other.zst
    for name in plain other; do
        refuses 1 "$name.gz: it is not gzip data" seam convert $name.gz
        refuses 1 "$name.zst: it is not zstd data" seam convert $name.zst
    done
}

@test "a bomb streams under a cap on memory, or is refused" {
    needs_memory_cap
    for kind in gz zst; do
        head -c 10000000 /dev/zero | pack $kind >member
        for _ in {1..20}; do cat member; done >bomb.$kind
        prints 25000000 bash -c "ulimit -v 100000; seam convert --from bin -t x:u64 --count --threads 1 bomb.$kind"
    done
    printf '\x28\xb5\x2f\xfd\0\xa8\x01\0\0' >window.zst # asks for 2 GiB
    refuses 1 'window.zst: its zstd window is over 128 MiB; *--long=31' seam convert window.zst
}

@test "rows come out of a compressed FIFO as they arrive" {
    for kind in gz zst; do
        mkfifo in.$kind out.$kind.txt
        timeout 120 seam diff -f x in.$kind >out.$kind.txt 3>&- &
        exec {from_seam}<out.$kind.txt {to_seam}<>in.$kind
        printf 'x\n1\n4' | pack $kind >&"$to_seam"
        prints 'x,x_diff / 1,' timeout 60 head -n 2 <&"$from_seam"
        printf '0\n' | pack $kind >&"$to_seam"
        exec {to_seam}>&-
        prints 40,39 cat <&"$from_seam"
        wait $!
    done
}

@test "-o compresses by its name, whose other extension gives the format" {
    lines_of in.csv k,x a,1 b,4
    : >empty.csv
    for kind in gz zst; do
        seam convert in.csv -o out.tsv.$kind
        prints $'k\tx / a\t1 / b\t4' unpack out.tsv.$kind
        seam convert in.csv -t x:u8 --select x -o out.bin.$kind
        unpack out.bin.$kind | cmp - <(printf '\x01\x04')
        seam convert empty.csv -o out.$kind
        unpack out.$kind >unpacked
        cmp unpacked empty.csv
    done
}

@test "compressed bytes are the same for any threads and batches, also where the data does not shrink" {
    # The input ends exactly at the end of a compressed chunk.
    "$PYTHON" -c 'import random; open("in.bin", "wb").write(random.Random(1).randbytes(1 << 20))'
    head -c $((3 << 20)) <(seq 600000) >>in.bin
    for kind in gz zst; do
        seam convert -t x:u64 --threads 1 in.bin -o one.bin.$kind
        seam convert -t x:u64 --threads 2 --batch-rows 9999 in.bin -o two.bin.$kind
        cmp one.bin.$kind two.bin.$kind
        unpack one.bin.$kind >unpacked
        cmp unpacked in.bin
        [ "$(stat -c %s one.bin.$kind)" -lt $((5 << 19)) ]
    done
}

@test "--in-place edits what an archive holds" {
    for kind in gz zst; do
        printf 'H\x01\x04\x09tail' | pack $kind >log.bin.$kind
        seam diff --in-place -t x:u8 --header-bytes 1 --limit 3 log.bin.$kind
        unpack log.bin.$kind | cmp - <(printf 'H\x01\x03\x05tail')
    done
}

@test "a schema is written plain under any name, so that -s can read it" {
    lines_of in.csv x 7
    seam convert in.csv -o out.bin --schema-out layout.gz
    prints 'x / 7' seam convert -s layout.gz out.bin
}
