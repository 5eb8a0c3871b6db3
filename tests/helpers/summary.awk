# Sums up the logs that tests/run keeps, which are bats's TAP output in files named NAME.bats.XXXX.tap.

function read_list(path, entries,    line, status) {
    while ((status = getline line <path) > 0)
        if (line !~ /^(#|$)/)
            entries[line] = 1
    if (status < 0)
        report("cannot read " path)
}

function report(problem) {
    print problem
    failed++
}

BEGIN {
    read_list(must_fail_list, must_fail)
    if (allowed_skips_list != "")
        read_list(allowed_skips_list, allowed_skips)
}

FNR == 1 {
    file = FILENAME
    gsub(/.*\/|\.....\.tap$/, "", file)
    quiet = 0
}

/^1\.\./ { next }

/^(not )?ok / {
    title = $0
    sub(/^(not )?ok [0-9]+ /, "", title)
    is_skip = /^ok/ && match(title, / # skip( |$)/)
    if (is_skip) {
        reason = substr(title, RSTART + RLENGTH)
        title = substr(title, 1, RSTART - 1)
    }
    test = file ": " title
    seen[test] = 1
    quiet = /^not/ && test in must_fail

    if (is_skip && allowed_skips_list != "" && !(reason in allowed_skips))
        report("FAILED " test "\n    It skips, for a reason that " allowed_skips_list " does not list: " reason)
    else if (is_skip) {
        skipped++
        skips[reason]++
    } else if (quiet)
        failed_as_listed++
    else if (/^not/)
        report("FAILED " test)
    else if (test in must_fail)
        report("FAILED " test "\n    It passes, so take it off the list of tests that differ.")
    else
        passed++
    next
}

!quiet { print "    " $0 }

END {
    for (test in must_fail)
        if (!(test in seen))
            report("FAILED " test "\n    No such test ran, so take it off the list of tests that differ.")
    for (reason in skips)
        printf "%4d skipped: %s\n", skips[reason], reason | "sort -rn"
    close("sort -rn")
    if (failed_as_listed)
        printf "%4d differ, as listed\n", failed_as_listed
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
    exit failed || !(passed + failed_as_listed)
}
