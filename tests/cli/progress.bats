#!/usr/bin/env bats
# The progress bar.
load ../helpers/common

# on_terminal COMMAND: what a terminal is sent, with "^" for each carriage return.
on_terminal() {
    script -qec "$1" /dev/null </dev/null | tr '\r' ^
}

# Copies its input, but waits after the first byte, so that the run lasts long enough for a bar.
SLOW_READER='{ head -c 1; sleep 1.1; cat; }'

@test "--progress ends with the size, the rate and the time, and leaves the output alone" {
    head -c 2500000 /dev/zero >in.bin
    seam runs -t v:u8 --progress in.bin >out 2>err
    prints 'v,row,length / 0,0,2500000' cat out
    tail -n 1 err | grep -Ex '\[#{20}\] 100%  2\.5 MB  [0-9.]+ [kMGT]B/s  0:[0-9]{2}:[0-9]{2} in all'
    # shellcheck disable=SC2002
    cat in.bin | seam runs --from bin -t v:u8 --progress 2>&1 >/dev/null | tail -n 1 | grep -E '^2\.5 MB  .*B/s'
    seam diff -t v:u8 --part 0/5 --progress in.bin 2>&1 >/dev/null | tail -n 1 | grep '100%  500.0 kB'
}

@test "a long run draws a bar with the time left on a terminal, and clears it before an error" {
    head -c 30000001 /dev/zero >in.bin
    on_terminal "seam diff -t v:u16 --threads 1 --batch-rows 100000 --wrap --to bin in.bin | $SLOW_READER >out.bin" >shown
    grep -E '^\^\[#*-+\] +[0-9]+%  [0-9.]+ [kM]B  [0-9.]+ [kM]B/s  0:[0-9:]+ left' shown
    grep -F $'^\e[Kseam: in.bin: record 15000000' shown
}

@test "unasked, nothing is drawn in a log, or for input from a pipe" {
    head -c 3000000 /dev/zero >in.bin
    bash -o pipefail -c "seam convert -t v:u16 --threads 1 --batch-rows 100000 --to bin in.bin | $SLOW_READER" >first.bin 2>logged &
    on_terminal "cat in.bin | seam convert --from bin -t v:u16 --threads 1 --to bin | $SLOW_READER >second.bin" >shown
    wait $!
    cmp in.bin first.bin
    cmp in.bin second.bin
    [ ! -s logged ]
    [ ! -s shown ]
}
