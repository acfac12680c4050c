"""What each one-lane opcode computes, written from the meanings in opcodes.def alone."""

import math
import operator
from fractions import Fraction

import numpy as np

NAN = 0x7FC00000
ALL = 0xFFFFFFFF


def float_words(values):
    """The words of float results, among which there is only one NaN."""
    with np.errstate(all="ignore"):
        values = np.asarray(values, np.float32)
    return np.where(np.isnan(values), NAN, values.view(np.uint32)).astype(np.uint32)


def signed(word):
    return word - (word >> 31 << 32)


def fused(a, b, c):
    """a * b + c as a double rounded to odd, which then rounds to a float as the exact sum would."""
    a, b, c = float(a), float(b), float(c)
    total = a * b + c
    if not math.isfinite(total):
        return total

    exact = Fraction(a) * Fraction(b) + Fraction(c)
    if exact != total and np.float64(total).view(np.int64) % 2 == 0:
        return math.nextafter(total, math.inf if exact > total else -math.inf)
    return total


def saturate(a):
    return np.where(a > 0, np.minimum(a, np.float32(1)), np.float32(0))


def to_integer(a, least, most):
    return np.clip(np.trunc(np.nan_to_num(a.astype(np.float64))), least, most).astype(np.int64)


def half_words(a):
    return np.where(np.isnan(a), 0x7E00, a.astype(np.float16).view(np.uint16)).astype(np.uint32)


def quotient(a, b):
    return -1 if b == 0 else math.trunc(Fraction(a, b))


def field(a, offset, count):
    """Bits as text, the highest first."""
    return f"{a & ALL:032b}"[::-1][offset % 32:offset % 32 + count][::-1]


def signed_field(a, offset, count):
    bits = field(a, offset, count) or "0"
    return int(bits.rjust(32, bits[0]), 2)


def trailing_zeroes(a):
    return 32 - len(f"{a:032b}".rstrip("0"))


# These take arrays of floats.
FLOATS = {
    "add.f": operator.add,
    "sub.f": operator.sub,
    "mul.f": operator.mul,
    "mad.f": lambda a, b, c: np.array(list(map(fused, a, b, c))).astype(np.float32),
    "min.f": lambda a, b: np.where((b < a) | np.isnan(a), b, a),
    "max.f": lambda a, b: np.where((b > a) | np.isnan(a), b, a),
    "neg.f": operator.neg,
    "abs.f": np.abs,
    "sat.f": saturate,
    "floor.f": np.floor,
    "ceil.f": np.ceil,
    "trunc.f": np.trunc,
    "round.f": np.rint,
    "div.f": operator.truediv,
    "rcp.f": lambda a: np.float32(1) / a,
    "sqrt.f": np.sqrt,
    "rsqrt.f": lambda a: np.float32(1) / np.sqrt(a),
    "cvt.i.f": lambda a: to_integer(a, -2**31, 2**31 - 1),
    "cvt.u.f": lambda a: to_integer(a, 0, ALL),
    "pack.half": lambda a, b: half_words(a) | half_words(b) << 16,
}

# These take Python's integers, signed where the operand's class is `int`, or 0 and 1 for `pred`.
INTEGERS = {
    "mov": lambda a: a,
    "sel": lambda a, b, c: b if a else c,
    "add.i": operator.add,
    "sub.i": operator.sub,
    "mul.i": operator.mul,
    "mad.i": lambda a, b, c: a * b + c,
    "mulhi.i": lambda a, b: a * b >> 32,
    "mulhi.u": lambda a, b: a * b >> 32,
    "div.i": quotient,
    "div.u": quotient,
    "rem.i": lambda a, b: a - quotient(a, b) * b,
    "rem.u": lambda a, b: a % b if b else a,
    "min.i": min,
    "min.u": min,
    "max.i": max,
    "max.u": max,
    "neg.i": operator.neg,
    "abs.i": abs,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "shl": lambda a, b: a << b % 32,
    "shr.u": lambda a, b: a >> b % 32,
    "shr.i": lambda a, b: a >> b % 32,
    "bfe.u": lambda a, b, c: int(field(a, b, c) or "0", 2),
    "bfe.i": signed_field,
    "bfm": lambda a, b: (2 ** min(b, 32) - 1) << a % 32,
    "bfi": lambda a, b, c: c & ~a | b << trailing_zeroes(a) & a,
    "popcount": lambda a: bin(a).count("1"),
    "clz": lambda a: 32 - a.bit_length(),
    "ctz": trailing_zeroes,
    "brev": lambda a: int(f"{a:032b}"[::-1], 2),
    "mov.p": lambda a: a,
    "not.p": operator.not_,
    "and.p": operator.and_,
    "or.p": operator.or_,
    "xor.p": operator.xor,
    "cvt.f.i": lambda a: int(float_words(float(a))),
    "cvt.f.u": lambda a: int(float_words(float(a))),
    "unpack.half": lambda a: int(float_words(np.uint16(a & 0xFFFF).view(np.float16))),
}

for relation in ["eq", "ne", "lt", "le", "gt", "ge"]:
    FLOATS[f"cmp.{relation}.f"] = INTEGERS[f"cmp.{relation}.i"] = getattr(operator, relation)
for relation in ["lt", "le", "gt", "ge"]:
    INTEGERS[f"cmp.{relation}.u"] = getattr(operator, relation)


def evaluate(mnemonic, classes, columns):
    """Takes an array of words for each source, and returns the words of the results."""
    if mnemonic in FLOATS:
        with np.errstate(all="ignore"):
            results = FLOATS[mnemonic](*(column.view(np.float32) for column in columns))
        return float_words(results) if results.dtype == np.float32 else results.astype(np.uint32)

    values = [(column.view(np.int32) if kind == "int" else column).tolist()
              for kind, column in zip(classes, columns)]
    return np.array([int(result) & ALL for result in map(INTEGERS[mnemonic], *values)], np.uint32)
