"""Runs seam on seeded random inputs and compares what it writes with an independent oracle.

    PYTHONPATH=tests python3 -m differential --help

A case is one command on one layout, so on a GPU it is one kernel. It yields trials: inputs, with the output expected.
Each trial runs under several tunings (instruction set, threads, batch size), none of which may change a byte.
Only float sums, means of floats and times, and the payloads of computed NaNs have some slack. Where the documents allow
several answers the oracle says so, and the row or expression is left out.

    what goes in      scalars, times, layouts, tables, binary_data, csv_data, time_data, commands
    what comes out    values, arithmetic, expr/, oracle/, bulk, text, outputs, matching
    what is tried     cases, choices, shapes, drafting, groups/
    both, for nests   aggregates/
    running it        driver, runner, __main__

A new command needs its options in `commands`, its meaning in `oracle`, and a module in `groups`.
"""
