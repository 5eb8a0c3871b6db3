"""Checks seam's mathematical functions: math_check.py accuracy|specials|bits FUNCTION..., in an empty folder."""

import ctypes
import itertools
import math
import os
import subprocess
import sys

import mpmath
import numpy as np

mpmath.mp.prec = 128
POINTS = int(os.environ.get("MATH_POINTS", "1500"))  # of each kind
MOST_ULPS = 0.6
MOST_SUBNORMAL_ULPS = 0.85  # a subnormal result is rounded twice
LEAST_NORMAL = sys.float_info.min
rng = np.random.default_rng(15)


def between(low, high):
    return rng.uniform(low, high, POINTS)


def magnitudes(low=-1074, high=1023.99):
    return np.exp2(between(low, high))


def signed(values):
    return values * rng.choice((-1, 1), len(values))


def near(centre):
    return centre + signed(magnitudes(-53, -3))


def with_neighbours(values):
    values = np.array(values, float)
    return np.concatenate([values, np.nextafter(values, np.inf), np.nextafter(values, -np.inf)])


def nearly_right_angles():
    """For each exponent, floats that are unusually near a multiple of pi / 2, from its continued fraction."""
    found = [6381956970095103 * 2.0**797]  # the nearest of all
    with mpmath.workprec(1400):
        for exponent in [*range(-52, 12), *range(12, 971, 7)]:
            rest, before, denominator = mpmath.frac(mpmath.ldexp(2 / mpmath.pi, exponent)), 0, 1
            while (following := int(1 / rest) * denominator + before) < 2**53:
                rest, before, denominator = mpmath.frac(1 / rest), denominator, following
            found += [math.ldexp(denominator, exponent), math.ldexp(before, exponent)]
    return np.array(found)


def logarithm_points():
    return [
        magnitudes(),
        between(0.5, 2),
        near(1),
        between(0.98, 1.02),
        with_neighbours(1 + np.arange(-300, 300) / 512),
    ]


def angle_points():
    steps = with_neighbours(np.arange(1, 600) * np.pi / 128)
    return [between(-7, 7), between(-2e6, 2e6), signed(magnitudes()), signed(nearly_right_angles()), steps]


def sine_points():
    return [between(-1, 1), signed(1 - magnitudes(-53, -1)), signed(magnitudes(-1074, 0)), between(0, 0.03)]


def plane_points():
    size = magnitudes(-1070, 1015)
    return [
        (between(-3, 3), between(-3, 3)),
        (signed(magnitudes()), signed(magnitudes())),
        (size * between(-9, 9), size * between(-9, 9)),
        (size * magnitudes(-70, 0), signed(size)),
        (magnitudes(-1074, -1015), magnitudes(-1074, -1015)),
    ]


def power_points():
    """Most have an exponent that takes the result anywhere from underflow to overflow."""
    bases = [magnitudes(), between(0.5, 2), between(0.98, 1.02), 1 + signed(magnitudes(-51, -3))]
    wide = [(base, between(-750, 715) / np.log(base)) for base in bases]
    return [*wide, (between(-20, 20), np.round(between(-40, 40))), (between(0, 100), between(-3, 3))]


# By the C library's name for each function: seam's expression, mpmath's function, and arguments to try.
FUNCTIONS = {
    "log": ("log(x)", mpmath.log, logarithm_points),
    "log2": ("log2(x)", lambda x: mpmath.log(x, 2), logarithm_points),
    "log10": ("log10(x)", mpmath.log10, logarithm_points),
    "exp": ("exp(x)", mpmath.exp, lambda: [between(-750, 715), between(-746, -707), between(-1, 1), near(0)]),
    "pow": ("x ** y", mpmath.power, power_points),
    "sin": ("sin(x)", mpmath.sin, angle_points),
    "cos": ("cos(x)", mpmath.cos, angle_points),
    "tan": ("tan(x)", mpmath.tan, angle_points),
    "asin": ("asin(x)", mpmath.asin, sine_points),
    "acos": ("acos(x)", mpmath.acos, sine_points),
    "atan": ("atan(x)", mpmath.atan, lambda: [between(-3, 3), between(0, 0.03), signed(magnitudes())]),
    "atan2": ("atan2(x, y)", mpmath.atan2, plane_points),
    "hypot": ("hypot(x, y)", mpmath.hypot, plane_points),
}
EDGES = [0, 5e-324, LEAST_NORMAL, 0.5, 1, 1.5, 2, 3, 710, 746, 2**52 + 1, 2**53, 1e300, sys.float_info.max, np.inf]
ODD_NAN = np.array([0xFFF4000000000123], "u8").view("f8")
SPECIALS = np.concatenate([EDGES, np.negative(EDGES), [np.nan], ODD_NAN])


def arity(name):
    return 2 if "y" in FUNCTIONS[name][0] else 1


def random_arguments(name):
    return np.concatenate([np.atleast_2d(points) for points in FUNCTIONS[name][2]()], axis=1).T


def special_arguments(name):
    return np.array(list(itertools.product(SPECIALS, repeat=arity(name))))


def seam(name, arguments, *options):
    np.ascontiguousarray(arguments).tofile("in.bin")
    types = ",".join(["x:f64", "y:f64"][: arity(name)])
    command = [
        "seam",
        "eval",
        "-t",
        types,
        "-e",
        f"r={FUNCTIONS[name][0]}",
        "--only",
        "--to",
        "bin",
        *options,
        "in.bin",
    ]
    results = np.frombuffer(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert len(results) == len(arguments)
    return results


def check_accuracy(name):
    arguments, worst = random_arguments(name), {False: 0, True: 0}
    for point, result in zip(arguments.tolist(), seam(name, arguments).tolist(), strict=True):
        exact = FUNCTIONS[name][1](*map(mpmath.mpf, point))
        if abs(exact) >= 2**1024:
            assert result == mpmath.sign(exact) * math.inf, (name, point, result)
            continue
        is_subnormal = abs(exact) < LEAST_NORMAL
        ulp = mpmath.ldexp(1, -1074 if is_subnormal else mpmath.frexp(exact)[1] - 53)
        error = float(abs(result - exact) / ulp)
        assert error < (MOST_SUBNORMAL_ULPS if is_subnormal else MOST_ULPS), (name, point, result, error)
        worst[is_subnormal] = max(worst[is_subnormal], error)
    print(f"{name}: {len(arguments)} points, at most {worst[False]:.3f} ulp, or {worst[True]:.3f} for subnormals")


def check_specials(name):
    """The C library follows Annex F. Its ordinary results may be an ulp or two from the nearest."""
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * arity(name)
    arguments = special_arguments(name)
    for point, result in zip(arguments.tolist(), seam(name, arguments).tolist(), strict=True):
        expected = function(*(math.nan if math.isnan(x) else x for x in point))  # seam has no signalling NaN
        is_ordinary = LEAST_NORMAL < abs(expected) < math.inf and not (expected.is_integer() and abs(expected) < 2**53)
        agrees = abs(result - expected) <= 2 * math.ulp(expected) if is_ordinary else repr(result) == repr(expected)
        assert agrees, (name, point, result)


def check_bits(name):
    """Holds the default back end, and each instruction set, to the scalar loops."""
    noise = rng.integers(0, 2**64, (20 * POINTS, arity(name)), "u8").view("f8")
    arguments = rng.permutation(np.concatenate([random_arguments(name), special_arguments(name), noise]))
    expected = seam(name, arguments, "--backend", "cpu", "--isa", "scalar").view("u8")
    sets = [["--backend", "cpu", "--isa", isa] for isa in os.environ["SETS"].split()]
    for options in [[], ["--batch-rows", "1001"], *sets]:
        differs = seam(name, arguments, *options).view("u8") != expected
        assert not differs.any(), (name, options, arguments[differs][:5].tolist())


if __name__ == "__main__":
    check = {"accuracy": check_accuracy, "specials": check_specials, "bits": check_bits}[sys.argv[1]]
    for name in sys.argv[2:] or FUNCTIONS:
        check(name)
