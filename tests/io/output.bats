#!/usr/bin/env bats
# What is written, in which dialect, and where to.

load ../helpers/common

sample() {
    lines_of in.csv id,x,y a,1,10 b,3,15
}

holds() {
    prints "$2" cat "$1"
}

@test "--select picks inputs and results in its own order, by the names that --as gives" {
    sample
    prints 'dy,id,dx / ,a, / 5,b,2' seam diff -f x,y --as dx,dy --select dy,id,dx in.csv
}

@test "--as names an array once, and its elements keep their index" {
    lines_of in.csv 'v[0],v[1]' 1,2 4,8
    prints 'd[0],d[1] / 3,6' seam diff -f v --as d --edge drop --only in.csv
}

@test "--as needs a name for each result, and is the way out of a clash" {
    lines_of in.csv x,x_diff 1,
    refuses 2 '"x_diff"*--as' seam diff -f x in.csv
    refuses 2 '--as' seam diff -f x --as a,b in.csv
}

@test "--row-number gives the place in the input, first unless --select places it" {
    lines_of in.csv x 5 '' 1 7
    prints 'row,x / 0,5 / 2,7' seam compare 'x > 2' --filter --row-number --batch-rows 1 in.csv
    lines_of in.csv x 5 1 7
    prints 'x_diff,row / -4,1 / 6,2' seam diff --edge drop --row-number --select x_diff,row in.csv
}

@test "--filter --only writes row numbers, and without them is refused" {
    sample
    prints 'row / 1' seam compare 'x > 2' --filter --only --row-number in.csv
    refuses 2 '--row-number' seam compare 'x > 2' --filter --only in.csv
}

@test "--count prints the number of rows that would be written" {
    sample
    prints 1 seam diff --edge drop --count in.csv
}

@test "--precision fixes the decimals of results, but not of integers or input columns" {
    lines_of in.csv d,f,n 1.0000,1,1 2.2371,1.5,3
    prints '2.2371,1.5,3,1.24,0.50,2' seam diff -t f:f32,n:u8 -f d,f,n --precision 2 --edge drop --no-header-out in.csv
}

@test "a row that would be blank starts with quotes, so that it is read back" {
    sample
    prints 'x_diff,y_diff / "", / 2,5' seam diff --only in.csv
    lines_of in.csv a,b ,1
    prints 'a / ""' seam convert --select a in.csv
}

@test "text keeps the input's separator, line ending and decimal mark" {
    printf 'id|x\r\na|1,5\r\nb|4\r\n' >in.csv
    prints $'id|x|x_diff\r / a|1,5|\r / b|4|2,5\r' seam diff --decimal-comma in.csv
}

@test "a result with a decimal comma is quoted between commas" {
    lines_of in.csv id,x 'a,"1,5"' b,4
    prints 'id,x,x_diff / b,4,"2,5"' seam diff --decimal-comma --edge drop in.csv
}

@test "tabs stay unless CSV is asked for by name, and then cells are quoted as CSV needs" {
    lines_of in.tsv $'a\tx' $'p,q\t1'
    prints $'a\tx / p,q\t1' seam convert in.tsv
    prints 'a,x / "p,q",1' seam convert --to csv in.tsv
}

@test "the extension of -o picks the format" {
    lines_of in.csv a,x $'p\tq,1'
    seam convert -o out.tsv in.csv
    holds out.tsv $'a\tx / "p\tq"\t1'
}

@test "-d sets the separator of text made from binary" {
    printf '\1\2' >in.bin
    prints 'a;b / 1;2' seam convert -t a:u8,b:u8 -d ';' in.bin
}

@test "-o may be the input, which keeps its mode, and leaves no other file" {
    mkdir data
    { echo x && seq 300000; } >data/in.csv
    chmod 640 data/in.csv
    seam diff --replace -o data/in.csv data/in.csv
    cmp data/in.csv <(echo x && repeated $'1\n' 300000)
    [ "$(stat -c %a data/in.csv)" = 640 ]
    [ "$(ls -A data)" = in.csv ]
}

@test "a new -o file gets its mode from the umask" {
    sample
    umask 027
    seam convert -o out.csv in.csv
    [ "$(stat -c %a out.csv)" = 640 ]
}

@test "-o writes through a symbolic link, even one whose target is not there yet" {
    sample
    mkdir data
    echo old >data/old.csv
    for name in old new; do
        ln -s "$name.csv" "data/to-$name.csv"
        seam convert -o "data/to-$name.csv" in.csv
        [ -L "data/to-$name.csv" ]
        cmp in.csv "data/$name.csv"
    done
}

@test "-o /dev/stdout writes to standard output as it was opened" {
    sample
    echo earlier >log
    seam convert --select id -o /dev/stdout in.csv >>log
    holds log 'earlier / id / a / b'
}

@test "-o writes into a FIFO, and leaves it one" {
    sample
    mkfifo pipe
    timeout 60 cat pipe >got 3>&- &
    timeout 60 seam convert -o pipe in.csv
    wait $!
    cmp in.csv got
    [ -p pipe ]
}

@test "a full device is a failure of the system" {
    sample
    refuses 3 '/dev/full*No space' seam diff -o /dev/full in.csv
    refuses 3 'No space' bash -c 'seam diff in.csv >/dev/full'
}

@test "a write that fails halfway leaves the -o file as it was" {
    mkdir out
    echo old >out/o.csv
    { echo x && seq 2000000; } >in.csv
    refuses 3 'o.csv*too large' bash -c 'trap "" XFSZ; ulimit -f 8192; exec seam diff -o out/o.csv in.csv'
    holds out/o.csv old
    [ "$(ls -A out)" = o.csv ]
}

@test "the -o file is as it was during a run, and after the run is terminated" {
    mkdir out
    echo old >out/o.csv
    mkfifo pipe
    seam diff -f x -o out/o.csv <pipe 3>&- &
    pid=$!
    exec {feed}>pipe
    # This is far more than a pipe holds, so seam is well under way when seq ends.
    { echo x && timeout 60 seq 2000000; } >&"$feed"
    holds out/o.csv old
    kill -TERM "$pid"
    wait "$pid" || code=$?
    [ "$code" = 143 ]
    holds out/o.csv old
    [ "$(ls -A out)" = o.csv ]
}

@test "no output destroys an input or another output" {
    cp "$ROOT/samples/probe.bin" probe.dat
    lines_of in.csv x 1
    refuses 2 'binary input probe.dat with text' \
        seam diff --replace --from bin -s "$ROOT/samples/probe.json" -o probe.dat probe.dat
    refuses 2 'binary input probe.dat with text' seam convert --from bin -t x:u8 --to bin --count -o probe.dat probe.dat
    refuses 2 'same place' seam convert -o out --schema-out ./out in.csv
    refuses 2 'same place' bash -c 'seam convert --schema-out out in.csv >out'
    refuses 2 'both input and standard output' bash -c 'seam convert in.csv -o /dev/stdout >>in.csv'
    refuses 2 'would replace the input' seam convert --schema-out ./in.csv in.csv
    refuses 2 'both input and standard output' bash -c 'seam convert in.csv >>in.csv'
    cmp probe.dat "$ROOT/samples/probe.bin"
    [ "$(<in.csv)" = $'x\n1' ]
}

@test "a closed standard output is an error" {
    lines_of in.csv x 1
    refuses 3 '<stdout>: cannot write: Bad file descriptor' bash -c 'seam convert in.csv >&-'
}

@test "text waits for a full pipe that is non-blocking, on standard output and standard error" {
    # into_full_pipe COMMAND...: the pipe is read only once the command has ended or is asleep.
    into_full_pipe() {
        "$PYTHON" - "$@" <<'END'
import contextlib, os, pathlib, subprocess, sys, time
reader, writer = os.pipe()
os.set_blocking(writer, False)
with contextlib.suppress(BlockingIOError):
    while True:
        os.write(writer, bytes(4096))
child = subprocess.Popen(sys.argv[1:], stdout=writer, stderr=writer)
os.close(writer)
while child.poll() is None and ") S " not in pathlib.Path(f"/proc/{child.pid}/stat").read_text():
    time.sleep(0.01)
sys.stdout.buffer.write(open(reader, "rb").read().lstrip(b"\0"))
END
    }
    for command in 'schema stl' 'schema stl --to json' --help 'diff --help' 'diff absent.csv'; do
        read -ra words <<<"$command"
        seam "${words[@]}" &>expected || [ $? = 2 ]
        [ -s expected ]
        into_full_pipe seam "${words[@]}" | cmp - expected
    done
}
