"""The oracle for aggregates in their run, running and rolling forms, and for what nests with them.

Their results have tolerances and feed other expressions, so here a value may carry a bound on its error.

    what goes in      samples, grammar
    what comes out    estimates, totals, formulas, queries, checking
"""
