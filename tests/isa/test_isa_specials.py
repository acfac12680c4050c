"""The special registers, in a grid and over a domain."""

import itertools

from isa_rows import for_each

VECTORS = ["%id", "%thread", "%group", "%group_size", "%groups"]
NAMES = [f"{name}.{axis}" for name in VECTORS for axis in "xyz"] + ["%index", "%warp", "%lane"]


def identity(thread, group, size, groups, index):
    vectors = [[g * s + t for g, s, t in zip(group, size, thread)], thread, group, size, groups]
    return dict(zip(NAMES, [*itertools.chain(*vectors), index, index // 32, index % 32]))


@for_each("name", NAMES)
def test_in_a_grid(gpu, name):
    size, groups = (5, 3, 4), (2, 6, 7)
    width, height, depth = (s * g for s, g in zip(size, groups))
    words, = gpu.run(f"""
        .group 5, 3, 4
        mad.i r0.x, %id.z, {height}, %id.y
        mad.i r0.x, r0.x, {width}, %id.x
        shl r0.x, r0.x, 2
        add.i r0.y, {name}, 1
        store buf0[r0.x], r0.y
    """, "--groups", "2,6,7", save=["buf0"], buf0=width * height * depth)

    expected = []
    for z, y, x in itertools.product(range(depth), range(height), range(width)):
        group, thread = zip(*map(divmod, (x, y, z), size))
        index = thread[0] + 5 * (thread[1] + 3 * thread[2])
        expected.append(identity(thread, group, size, groups, index)[name] + 1)
    assert words.tolist() == expected


@for_each("name", NAMES)
def test_over_a_domain(gpu, name):
    words, = gpu.run(f"add.i o0.x, {name}, 1", "--domain", "19x6", save=["o0"],
                     o0=(None, "19x6:r32ui"))

    expected = []
    for y, x in itertools.product(range(6), range(19)):
        quad = x % 8 // 2 + y % 4 // 2 * 4
        lane = 4 * quad + x % 2 + y % 2 * 2
        values = identity((x % 8, y % 4, 0), (x // 8, y // 4, 0), (8, 4, 1), (3, 2, 1), lane)
        expected.append(values[name] + 1)
    assert words.tolist() == expected


def test_cond_starts_as_zero_and_keeps_what_is_written(gpu):
    words, = gpu.run("add.i cond, cond, %id.x \n add.i o0.x, cond, 1", "--domain", "9x1",
                     save=["o0"], o0=(None, "9x1:r32ui"))
    assert words.tolist() == list(range(1, 10))
