"""What the passes are for: each shader must become just these instructions."""

import pytest

HEAD = """
layout(local_size_x = 32) in;
layout(push_constant) uniform Push { uint n; float scale; };
layout(binding = 0) buffer Words { uint w[]; };
layout(binding = 1) buffer Floats { float f[]; };
#define i gl_GlobalInvocationID.x
"""

CASES = {
    "a return is a guarded exit": (
        "if (i >= n) return; w[0] = i;",
        "cmp.ge.u exit store"),
    "a loop has no moves inside": (
        "uint sum = 0; for (uint k = 0; k < n; k++) sum ^= k; w[0] = sum;",
        "mov mov loop cmp.lt.u break xor add.i endloop store"),
    "a swap needs three": (
        "uint a = w[0], b = w[1]; do { uint t = a; a = b; b = t; } while (w[a] != 0); w[0] = b;",
        "load load loop shl load cmp.ne.i break mov mov mov endloop store"),
    "neighbours share an address": (
        "w[i] = w[i + 1] + w[i + 2];",
        "shl load load add.i store"),
    "a load is shared up to a store, and no further": (
        "f[0] = w[n] + w[n]; f[1] = w[n];",
        "shl load add.i cvt.f.u store load cvt.f.u store"),
    "a condition needs no branch": (
        "if (i > 3 && i * 3 < n) w[0] = 1;",
        "cmp.gt.u mul.i cmp.lt.u and.p if store endif"),
    "but a load is not made for lanes that skip it": (
        "w[0] = i < n ? w[i] : 7;",
        "cmp.lt.u if shl load else mov endif store"),
    "powers of two": (
        "w[0] = i / 16 + i % 8;",
        "shr.u and add.i store"),
    "products are fused": (
        "vec2 v = vec2(f[0], f[1]) * scale + vec2(1, 2); f[0] = dot(v, v);",
        "load load mad.f mad.f mul.f mad.f store"),
    "a constant array is filled once": (
        "const uint T[2] = uint[](4, 9); for (uint k = 0; k < n; k++) w[T[k]] = T[i];",
        "store store mov loop cmp.lt.u exit shl load shl load shl store add.i endloop"),
}


@pytest.mark.parametrize("name", CASES)
def test_code(shaders, name):
    body, expected = CASES[name]
    listing = shaders.listing(f"{HEAD} void main() {{ {body} }}")

    mnemonics = [next(word for word in line.split() if word[0] != "(") for line in listing]
    assert sorted(mnemonics) == sorted(expected.split()), "\n".join(listing)


def test_the_dump_follows_the_passes(shaders):
    dump = shaders.compile(f"{HEAD} void main() {{ {CASES['a swap needs three'][0]} }}", "--dump")
    stages = dict(part.split(":\n") for part in dump.split("after ")[1:])

    assert list(stages)[0] == "read" and list(stages)[-1] == "registers"
    assert "phi" in stages["read"] and "phi" not in stages["leave-ssa"]
    assert stages["coalesce"].count("mov") < stages["leave-ssa"].count("mov")
