"""with_numpy.py JOB TYPES INPUT OUTPUT: does a binary job with NumPy on a mapped file, and prints its seconds.

It works in blocks that stay in cache, which is faster than whole arrays and is the only way to read a pipe.
Each job turns blocks of records into arrays to write.
"""

import functools
import sys
import time

import numpy as np
from inputs import GROUPS, dtype_of
from jobs import LISTS

BLOCK_BYTES = 1 << 20


def blocks_of(source, dtype):
    rows = BLOCK_BYTES // dtype.itemsize
    if source == "/dev/stdin":
        block = np.empty(rows, dtype)
        while size := sys.stdin.buffer.readinto(block.view(np.uint8)):
            yield block[: size // dtype.itemsize]
    else:
        records = np.memmap(source, dtype, "r").view(np.ndarray)
        yield from (records[first : first + rows] for first in range(0, len(records), rows))


def diff(blocks, name, dtype):
    last = 0
    for block in blocks:
        values, results = block[name], np.empty(len(block), dtype)
        results[0] = values[0].item() - last
        np.subtract(values[1:], values[:-1], out=results[1:], dtype=dtype)
        last = values[-1].item()
        yield results


def changes_in(keys, last):
    changes = np.empty(len(keys), bool)
    changes[0] = last is None or keys[0] != last
    np.not_equal(keys[1:], keys[:-1], out=changes[1:])
    return changes


def grouped_diff(blocks):
    latest = np.zeros(GROUPS)
    for block in blocks:
        order = np.argsort(block["id"], kind="stable")
        ids, prices = block["id"][order], block["price"][order]
        starts = np.flatnonzero(changes_in(ids, None))
        neighbours = np.roll(prices, 1)
        neighbours[starts] = latest[ids[starts]]
        latest[ids[starts - 1]] = prices[starts - 1]
        results = np.empty(len(block))
        results[order] = prices - neighbours
        yield results


def flags(blocks):
    """A change is one record's tail and the next one's head, which lie side by side in the output."""
    last = None
    for block in blocks:
        pairs = np.multiply(changes_in(block["state"], last).view(np.uint8), np.uint16(0x0101))
        yield pairs.view(np.uint8)[int(last is None) :]
        last = block["state"][-1]
    yield np.ones(1, np.uint8)


def runs(blocks, types):
    dtype, open_run = dtype_of(types), None
    joins = {name: max if name == "price_max" else np.add for name in dtype.names if name != "state"}
    for block in blocks:
        starts = np.flatnonzero(changes_in(block["state"], None))
        results = np.zeros(len(starts), dtype)
        results["state"] = block["state"][starts]
        results["length"] = np.diff(starts, append=len(block))
        if "qty_sum" in joins:
            results["qty_sum"] = np.add.reduceat(block["qty"], starts, dtype=np.int64)
            results["price_max"] = np.maximum.reduceat(block["price"], starts)
        if open_run is not None and open_run["state"][0] == results["state"][0]:
            for name, join in joins.items():
                results[name][0] = join(results[name][0], open_run[name][0])
        elif open_run is not None:
            yield open_run
        yield results[:-1]
        open_run = results[-1:]
    yield open_run


def filtered(blocks, keeps):
    for block in blocks:
        yield block.view(f"V{block.itemsize}").compress(keeps(block))


def in_list(listed, blocks):
    items = np.array(listed.items)
    return filtered(blocks, lambda block: np.isin(block[listed.field], items))


JOBS = {
    "integer-diff": lambda blocks: diff(blocks, "ts", np.int64),
    "decimal-diff": lambda blocks: diff(blocks, "price", np.float64),
    "grouped-diff": grouped_diff,
    "flags": flags,
    "runs": lambda blocks: runs(blocks, "state:i32,length:i64,qty_sum:i64,price_max:f64"),
    "run-lengths": lambda blocks: runs(blocks, "length:i64,state:i32"),
    "filter": lambda blocks: filtered(blocks, lambda block: block["price"] > 900),
    **{listed.job.name: functools.partial(in_list, listed) for listed in LISTS},
}

if __name__ == "__main__":
    job, types, source, output = sys.argv[1:]
    start = time.perf_counter()
    with open(output, "wb") as file:
        file.writelines(results.view(np.uint8) for results in JOBS[job](blocks_of(source, dtype_of(types))))
    print(time.perf_counter() - start)
