"""What source text turns into."""

import struct

import kernel_file as kf
import pytest
from kernel_file import instruction, operand

from support import ROOT
from support.kernels import assemble, succeed


@pytest.fixture
def code(tmp_path):
    return lambda source: kf.code_of(assemble(tmp_path, source))


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def test_encodings(code):
    assert code("""
        (!p3) add.f (8|M16) r0.y, c3.z, 1.5
        store buf2[r1.x - 16], %lane
        store.image img7[%id.x, null], o1
        sel cond, cb4, ci1.y, null
        dims r2, img1
    """) == [
        instruction(0x30, operand(kf.SCALAR, 1), operand(kf.FLOAT_CONSTANT, 14),
                    operand(kf.IMMEDIATE, 0, 0x3FC00000), guard=2, predicate=3, lanes=8, first=16),
        instruction(0x101, operand(kf.BUFFER, 4, 2**32 - 16, slot=2), operand(kf.SCALAR, 0x311)),
        instruction(0x131, operand(kf.IMAGE, 0x300, kf.NULL, slot=7), operand(kf.SCALAR, 0x204)),
        instruction(0x21, operand(kf.SCALAR, 0x2F0), operand(kf.BOOL_CONSTANT, 4),
                    operand(kf.INT_CONSTANT, 5), operand(kf.SCALAR, kf.NULL)),
        instruction(0x134, operand(kf.SCALAR, 8), operand(kf.SLOT, 17)),
    ]


@pytest.mark.parametrize("mnemonic, text, word", [
    ("neg.f", "1", bits(1)), ("neg.f", "1/2", bits(0.5)), ("neg.f", "-0", 0x80000000),
    ("neg.f", ".5E1", bits(5)), ("neg.f", "0x1.8p1", bits(3)), ("neg.f", "1 << 4", bits(16)),
    ("neg.f", "-inf", 0xFF800000), ("neg.f", "-nan", 0x7FC00000),
    ("neg.f", "bits(0xffc00001)", 0xFFC00001),
    ("neg.f", "7.038531e-26", 0x15AE43FD),  # rounding to a double first would give ...FE
    ("mov", "1", 1), ("mov", "1.0", bits(1)), ("mov", "-0.0", 0x80000000), ("mov", "7/2", 3),
    ("mov", "010", 10), ("mov", "0b101", 5), ("mov", "0x1e+1", 31), ("mov", "-2147483648", 2**31),
    ("mov", "1 + 2 * 3 << 1 | 1", 15), ("mov", "10 - 3 - 2", 5), ("mov", "-7 % 4", 2**32 - 3),
    ("mov", "~0 ^ 0xf0 & 0x3c", 0xFFFFFFCF), ("mov", "(1 << 40) >> 38", 4),
    ("neg.i", "bits(2.0) + 1", 0x40000001),
])
def test_immediate(code, mnemonic, text, word):
    assert code(f"{mnemonic} r0.x, {text}")[0][16:24] == operand(kf.IMMEDIATE, 0, word)


@pytest.mark.parametrize("source, plain", [
    (".reg v = r3 \n .reg s = v.z \n .reg go = p2 \n (go) mov s, v.w", "(p2) mov r3.z, r3.w"),
    (".const N = 6 \n .const M = 4 \n mov r[N + 1].y, N%M", "mov r7.y, 2"),
    (".buffer b at buf3 \n load r0.x, b[r1.x - 8 + 4]", "load r0.x, buf3[r1.x - 4]"),
    (".uniform mat3 m[2] at c1.y \n mov r0.x, m[1][2].y", "mov r0.x, c5.y"),
    (".uniform vec2 c at c0.z \n mov r0.x, c.y", "mov r0.x, c0.w"),
    (".buffer b at buf0 \n .uniform int n[3] at b[8] array_stride 16 \n load r0.x, n[2]",
     "load r0.x, buf0[40]"),
    (".uniform int one[1] at ci2.y \n mov r0.x, one[0]", "mov r0.x, ci2.y"),
    ("a: loop \n block \n if \n break \n continue \n break a \n endif \n endblock \n endloop",
     "loop \n block \n if \n break 1 \n continue 2 \n break 2 \n endif \n endblock \n endloop"),
    ("call f \n f: \n\n function \n endfunction", "call 1 \n function \n endfunction"),
    (".repeat 2, i \n .repeat 2, j \n mov r[i].x, j \n .endrepeat \n .endrepeat",
     "mov r0.x, 0 \n mov r0.x, 1 \n mov r1.x, 0 \n mov r1.x, 1"),
    (".repeat 0 \n exit \n .endrepeat \n nop", "nop"),
    (".macro m op, i, at \n op r0, at \n add.i i, i, 1 \n .endmacro \n"
     "m fetch, r2.x, in0[r0.x, r0.y]",
     "fetch r0, in0[r0.x, r0.y] \n add.i r2.x, r2.x, 1"),
    (".macro m from \n .reg t = r9.x \n mov t, from \n .endmacro \n .reg t = r1.x \n m t \n m t",
     "mov r9.x, r1.x \n mov r9.x, r1.x"),
    (".macro m out \n a: block \n break a \n break out \n endblock \n .endmacro \n"
     "a: loop \n m a \n endloop",
     "loop \n block \n break 0 \n break 1 \n endblock \n endloop"),
    (".macro m name \n name: function \n endfunction \n .endmacro \n call f \n m f",
     "call 1 \n function \n endfunction"),
])
def test_shorthand(code, source, plain):
    assert code(source) == code(plain)


def test_includes_are_found_beside_the_file_that_names_them(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a.inc").write_text('.include "b.inc"\nmov r0.x, N\n')
    (tmp_path / "lib/b.inc").write_text(".const N = 7")
    file = assemble(tmp_path, 'nop\n.include "lib/a.inc"\n\nexit\n')

    assert list(dict(kf.records_of(file, kf.SOURCES))) == ["k.s", "lib/a.inc", "lib/b.inc"]
    assert kf.records_of(file, kf.LINES) == [(0, 1), (1, 2), (0, 4)]
    listing = succeed("dis", tmp_path / "k.elf")
    assert "mov r0.x, 7" in listing
    assert "; [1] lib/a.inc:2: mov r0.x, N\n" in listing

    stripped = assemble(tmp_path, 'nop\n.include "lib/a.inc"\n', "--strip")
    assert b"a.inc" not in stripped


def test_notes(tmp_path):
    file = assemble(tmp_path, """
        .buffer data at buf1 set 2 binding 5 alias Data uniforms
        .input "my texture" at in3 binding none format rg32f bilinear repeat_y
        .uniform mat2 m at data[16] row_stride 16 column_stride 4 = 1, 2, 3, 4
        .uniform bool on at cb7 = true
        .push 16, 8
        .reg v = r5
        start: atom.add.i v.y, data[0], 1
        store buf9[0], 0
        end:
    """)

    assert kf.image_of(file)[:64] == kf.program([b""] * 2, registers=6)
    assert kf.records_of(file, kf.RESOURCES) == [
        ("data", "Data", 33, 2, 5, 0, 0, 7, 40),
        ("my texture", "", 3, 0, 0xFFFFFFFF, 4, 10, 0, 0),
        ("buf9", "", 41, 0, 9, 0, 0, 2, 0)]
    assert kf.records_of(file, kf.UNIFORMS) == [
        ("m", 0, 2, 2, 1, 33, 16, 16, 4, 0), ("on", 3, 1, 1, 1, 55, 7, 0, 0, 0)]
    assert kf.records_of(file, kf.DEFAULTS) == [
        (33, 16, bits(1)), (33, 32, bits(2)), (33, 20, bits(3)), (33, 36, bits(4)), (55, 7, 1)]
    assert kf.records_of(file, kf.PUSH) == [(16, 8)]
    assert kf.records_of(file, kf.LABELS) == [("start", 0), ("end", 2)]
    assert kf.records_of(file, kf.NAMES) == [("v", kf.SCALAR | 20 << 16, 0, 4, 0, 0xFFFFFFFF)]


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "upper case": str.upper,
    "accents": lambda text: text.replace("\n", " ; déjà vu ≠ ✓\n"),
    "Latin-1": lambda text: text.replace("\n", " ; déjà\n").encode("latin-1"),
    "no last newline": str.rstrip,
    "blank lines": lambda text: text.replace("\n", "  \n\n"),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("path", ["gpu/kernels/julia.s", "tests/fuzz/seeds/assembler/language.s"])
def test_however_it_was_saved(tmp_path, way, path):
    text = (ROOT / path).read_text().replace("\\x21", "")
    clean = kf.image_of(assemble(tmp_path, text))
    assert kf.image_of(assemble(tmp_path, SAVED_AS[way](text))) == clean


def test_the_longest_program(code):
    source = "".join(f"label{n}: add.i r0.x, r0.x, {n}\n" for n in range(65536))
    assert code(source) == code(".repeat 65536, n \n add.i r0.x, r0.x, n \n .endrepeat")
