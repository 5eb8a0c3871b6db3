"""Cases, their trials, and the randomness they are made from."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from . import outputs

# Around each of these, some vector, warp, tile or batch ends.
SIZE_EDGES = (16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384)
EDGE_SIZES = (0, 1, 2, 3, *(edge + step for edge in SIZE_EDGES for step in (-1, 0, 1)))


class Rng(random.Random):
    """Python's generator for single choices, and in `bulk` NumPy's for arrays."""

    def __init__(self, seed):
        super().__init__(seed)
        self.bulk = np.random.default_rng(self.getrandbits(64))

    def chance(self, probability):
        return self.random() < probability

    def some(self, items, at_most):
        """From one to `at_most` of the items, in any order."""
        return self.sample(items, self.randint(1, min(at_most, len(items))))

    def shuffled(self, items):
        return self.sample(items, len(items))

    def split(self, total, parts):
        """`parts` sizes that add up to `total`. Often one is 0 or 1."""
        cuts = sorted(
            self.choice((0, min(1, total), total, *self.choices(range(total + 1), k=5))) for _ in range(parts - 1)
        )
        return [end - start for start, end in zip([0, *cuts], [*cuts, total], strict=True)]


@dataclass
class Trial:
    arguments: list[str]  # file names in it are relative to a folder that holds `files`
    files: dict[str, bytes]
    rows: int
    expected: outputs.Expected
    batch_sizes: tuple[int | None, ...] = ()  # None is seam's default; if there are none, the runner picks
    is_run_twice: bool = False  # for float sums, which have slack but must repeat exactly
    pipe: str | None = None  # one of `files`, which is sometimes read through a pipe as well
    may_wait: bool = False  # it may look ahead without bound, which --part refuses

    @classmethod
    def of(cls, command, table, batch_sizes=(), draft=None):
        expected = outputs.expect(command, table, draft)
        return cls(command.arguments() + table.arguments, table.files, table.rows, expected, batch_sizes)


@dataclass(frozen=True)
class Case:
    """`build(rng, *parameters)` yields trials that share a layout and a command, constants aside."""

    name: str
    build: Callable[..., Iterator[Trial]]
    parameters: tuple = ()

    def trials(self, seed):
        # Seeded by name, so a case is the same whichever others run.
        return self.build(Rng(f"{seed} {self.name}"), *self.parameters)


def case(build, *parameters):
    """A case named after its function and parameters, such as `every_op-u8-sub`."""
    words = [build.__name__, *(str(getattr(parameter, "name", parameter)) for parameter in parameters)]
    return Case("-".join(words), build, parameters)
