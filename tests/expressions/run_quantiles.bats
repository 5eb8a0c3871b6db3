#!/usr/bin/env bats
# Quantiles of runs that last for many batches, where only the values near the quantile are put in order.
load ../helpers/common

# Writes in.csv, with a group for each shape of data, and its quantiles by sorting. Quarters of integers are exact.
make_shapes() {
    "$PYTHON" - <<'END'
import random
random.seed(3)
shapes = {"random": lambda i: random.randrange(10**6), "rising": lambda i: i, "falling": lambda i: -i,
          "constant": lambda i: 7, "two": lambda i: random.randrange(2), "few": lambda i: random.randrange(40),
          "closing": lambda i: (3000 - i) * (-1) ** i, "opening": lambda i: i * (-1) ** i, "saw": lambda i: i % 500,
          "sparse": lambda i: random.choice(["", "", i % 977])}
rows = [(shape, int(i >= 2500), make(i)) for i in range(3000) for shape, make in shapes.items()]

def quantiles(values):
    values = sorted(value for value in values if value != "")
    for quarters in 0, 1, 2, 4:
        rank, share = divmod((len(values) - 1) * quarters, 4)
        yield str(values[rank] + share / 4 * (values[rank + (share > 0)] - values[rank])).removesuffix(".0")

runs = [quantiles([x for g, k, x in rows if (g, k) == (shape, key)]) for key in (0, 1) for shape in shapes]
for name, lines in [("in.csv", ["gkx", *rows]), ("runs", ["abcd", *runs]), ("whole", ["abcd", quantiles(r[2] for r in rows)])]:
    with open(name, "w", encoding="ascii") as file:
        print(*(",".join(map(str, line)) for line in lines), sep="\n", file=file)
END
}

@test "a long run's quantiles are exact, whether its values drift, repeat or close in" {
    make_shapes
    local quantiles=(-e 'a=quantile(x, 0)' -e 'b=quantile(x, 0.25)' -e 'c=median(x)' -e 'd=quantile(x, 1)' --select 'a,b,c,d')
    for rows in 37 1000 100000; do
        seam runs --by g -k k "${quantiles[@]}" --batch-rows "$rows" in.csv | cmp - runs
        seam runs "${quantiles[@]}" --batch-rows "$rows" in.csv | cmp - whole
    done
}
