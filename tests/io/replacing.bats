#!/usr/bin/env bats
# Output that replaces a file: no data is lost, no one gains access, and what cannot work is refused before the work.
# shellcheck disable=SC2016 # text for other shells
load ../helpers/common

# meanwhile CHANGE COMMAND...: runs the shell text CHANGE after COMMAND has planned its work and before it has finished.
# COMMAND must write its schema to the FIFO `pause`. A schema that is larger than the FIFO holds it there.
meanwhile() {
    rm -f pause && mkfifo pause
    timeout 60 bash -c 'exec <pause; eval "$1"; cat >/dev/null' - "$1" 3>&- &
    "${@:2}"
}

# as_user COMMAND...: without root's privileges, as the owner of the test's files but in group 4001 alone.
as_user() {
    setpriv --regid 4001 --clear-groups --bounding-set -all --inh-caps -all "$@"
}

needs_root() {
    as_user true 2>/dev/null || skip 'only root can set up files of other groups'
}

needs_acls() {
    touch probe
    setfacl -m u:4000:r probe 2>/dev/null || skip 'no setfacl, or no ACLs on this file system'
}

@test "an input that changes during the run is kept, however it changes" {
    for change in 'printf abcd >>log.bin' 'printf Z | dd of=log.bin conv=notrunc status=none' \
        'cp -p log.bin new && mv new log.bin' 'touch -r log.bin time; printf Z 1<>log.bin; touch -r time log.bin'; do
        for output in --in-place '--replace -o log.bin'; do
            head -c 8000 /dev/zero >log.bin
            sleep 0.02 # file times advance in ticks
            read -ra words <<<"$output"
            refuses 3 'log.bin: the file changed while seam ran*run the command again' meanwhile \
                "$change; ln -f log.bin kept" seam diff -f 'v[0]' -t 'v:u8[4000]' --limit 2 "${words[@]}" log.bin --schema-out pause
            [ log.bin -ef kept ]
        done
    done
    printf '\1\4' >log.bin
    seam diff -t x:u8 --in-place log.bin
    cmp log.bin <(printf '\1\3')
}

@test "a changed input is kept by whatever name it is read and written, and so is the old schema" {
    mkfifo more.csv
    ln -s in.csv link.csv
    for arguments in 'in.csv more.csv -o link.csv' 'link.csv more.csv -o ./in.csv' '- more.csv -o in.csv' \
        '--zip a=more.csv --zip b=link.csv -o in.csv'; do
        lines_of in.csv x 1
        echo old >out.json
        read -ra words <<<"$arguments"
        timeout 60 bash -c 'exec >more.csv; echo 2 >>in.csv; printf "x\n5\n6\n"' 3>&- &
        [[ $arguments != --zip* ]] || words+=(--limit 1)
        # shellcheck disable=SC2094
        refuses 3 'the file changed' seam convert "${words[@]}" --schema-out out.json <in.csv
        prints 'x / 1 / 2 / old' cat in.csv out.json
    done
    [ -z "$(find . -name '.seam*')" ]
}

@test "a count never replaces an input, and can be written elsewhere" {
    lines_of in.csv v 1 2
    gzip -k in.csv
    ln -s in.csv link
    for arguments in 'in.csv -o in.csv' 'in.csv -o link --to csv' '-o in.csv' 'in.csv in.csv.gz -o in.csv.gz' \
        '--zip a=in.csv.gz --zip b=in.csv -o in.csv'; do
        read -ra words <<<"$arguments"
        refuses 2 'with a count; write the count elsewhere' seam convert --count "${words[@]}" <in.csv
    done
    seam compare 'v > 1' --count in.csv in.csv.gz -o count
    prints 2 cat count
}

@test "-o does not write into an input through a descriptor, but replaces it by name" {
    lines_of in.csv x 1 4
    # shellcheck disable=SC2094
    refuses 2 "-o would write into in.csv*own name" seam diff --only in.csv -o /dev/fd/7 7<>in.csv
    seam diff --only --edge drop in.csv -o in.csv
    prints 'x_diff / 3' cat in.csv
}

@test "a replaced file keeps its ACL, and does not gain its folder's" {
    needs_acls
    mkdir data
    lines_of in.csv x 1
    install -m 600 /dev/null data/out.csv
    install -m 640 /dev/null data/out.json
    setfacl -m u:4000:rw data/out.csv
    setfacl -d -m u:4002:rw data
    seam convert in.csv -o data/out.csv --schema-out data/out.json
    prints 'user::rw- user:4000:rw- group::--- mask::rw- other::---' acl_of data/out.csv
    prints 'user::rw- group::r-- other::---' acl_of data/out.json
    cmp in.csv data/out.csv
}

@test "where the group cannot be kept, the new group and others get only what both had" {
    needs_root
    lines_of in.csv x 1
    for modes in 664:644 640:600 604:600 666:666; do
        install -m "${modes%:*}" -g 4000 /dev/null out.csv
        as_user seam convert in.csv -o out.csv
        prints "${modes#*:} 4001" stat -c '%a %g' out.csv
    done
    needs_acls
    install -m 664 -g 4000 /dev/null out.csv
    setfacl -m u:4002:rw,g:4003:- out.csv
    as_user seam convert in.csv -o out.csv
    prints 'user::rw- user:4002:rw- group::--- group:4003:--- mask::rw- other::---' acl_of out.csv
}

# Each input ends in bad data, which would be status 1 if the work came first.
@test "a folder that cannot be written is named as the cause, and a copy from elsewhere works" {
    local user=()
    [ "$(id -u)" != 0 ] || { needs_root && user=(as_user); }
    lines_of in.csv x 1 bad
    mkdir locked
    echo old >locked/out.csv
    chmod 555 locked
    refuses 3 'new.csv: cannot write: Permission denied in its folder' "${user[@]}" seam diff -f x in.csv -o locked/new.csv
    refuses 3 'out.csv: cannot write: Permission denied in its folder, *write the output elsewhere' \
        "${user[@]}" seam diff -f x in.csv -o locked/out.csv
    "${user[@]}" sh -c 'seam convert in.csv -o other.csv && cp other.csv locked/out.csv'
    chmod 755 locked
    cmp in.csv locked/out.csv
    refuses 3 ': cannot write: No such file' seam diff -f x in.csv -o ''
}

@test "a file that is a mount point is refused before the work, and a copy from elsewhere works" {
    unshare -rm true 2>/dev/null || skip 'no mount namespaces'
    mounted() {
        unshare -rm sh -c "mount --bind real.csv out.csv && $1"
    }
    lines_of in.csv x 1 bad
    touch real.csv out.csv
    refuses 3 'out.csv: cannot write: it is a mount point, *elsewhere' mounted 'seam diff -f x in.csv -o out.csv'
    mounted 'seam convert in.csv -o other.csv && cp other.csv out.csv'
    cmp in.csv real.csv
}

@test "another user's file in a sticky folder is refused before the work" {
    needs_root
    lines_of in.csv x 1 bad
    chmod 755 . && chmod 644 in.csv
    cp "$SEAM_BUILD/seam" . # the other user may not reach the build
    install -d -m 1777 shared
    install -m 666 /dev/null shared/out.csv
    refuses 3 'sticky folder' setpriv --reuid 4000 ./seam diff -f x --backend cpu in.csv -o shared/out.csv
}
