"""Runs seam on seeded random inputs and compares every byte it writes with an independent oracle.

    PYTHONPATH=tests python3 -m differential --help

A case is one command on one layout, so on a GPU it is one kernel. It yields trials: inputs, with the output expected.
Each trial runs under several tunings (instruction set, threads, batch size), none of which may change a byte.

    what goes in      scalars, layouts, tables, binary_data, csv_data, commands
    what comes out    arithmetic, oracle, text, outputs
    what is tried     cases, choices, groups/
    running it        driver, runner, __main__

A new command needs its options in `commands`, its meaning in `oracle`, and a module in `groups`.
"""
