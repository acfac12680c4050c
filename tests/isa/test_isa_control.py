"""Control flow, predication, lane ranges, barriers and the instructions that cross lanes."""

import numpy as np
import pytest
from isa_rows import covers

LANES = range(32)

# p0: an odd lane; p1: a lane below 10.
PREDICATES = """
    and r1.x, %lane, 1
    cmp.ne.i p0, r1.x, 0
    cmp.lt.u p1, %lane, 10
"""


def mask(lanes):
    return sum(1 << lane for lane in lanes)


@pytest.mark.parametrize("size, first", [(1, 0), (1, 31), (8, 16), (5, 6), (31, 1), (32, 0)])
def test_predicate_and_lane_range_choose_together(gpu, size, first):
    results = gpu.each_thread(PREDICATES + f"""
        add.i ({size}|M{first}) r0.x, r0.x, 1
        (p0) add.i ({size}|M{first}) r0.x, r0.x, 2
        (!p0) add.i ({size}|M{first}) r0.x, r0.x, 4
        mov.p ({size}|M{first}) p2, true
        (p2) add.i r0.x, r0.x, 8
        if ({size}|M{first})
            add.i r0.x, r0.x, 16
        endif
    """)
    assert results == [(27 if n % 2 else 29) * (first <= n < first + size) for n in LANES]


@covers("if", "else", "endif", "nop")
def test_if_and_else(gpu):
    assert gpu.each_thread(PREDICATES + """
        (p0) if
            not.p p0, p0        ; the choice has been made
            (!p1) if
                mov r0.x, 1
            else
                mov r0.x, 2
            endif
        else
            nop
            add.i r0.x, r0.x, 3
        endif
        (p5) if
            mov r0.x, 99
        endif
        add.i r0.x, r0.x, 10
    """) == [(12 if n < 10 else 11) if n % 2 else 13 for n in LANES]


@covers("loop", "endloop", "break", "continue")
def test_each_lane_loops_its_own_number_of_times(gpu):
    assert gpu.each_thread("""
        loop
            cmp.ge.u p0, r1.x, %lane
            (p0) break
            add.i r1.x, r1.x, 1
            rem.u r1.y, r1.x, 3
            cmp.eq.i p1, r1.y, 0
            (p1) continue
            add.i r0.x, r0.x, r1.x
        endloop
    """) == [sum(i for i in range(n + 1) if i % 3) for n in LANES]


@covers("block", "endblock", "%mask")
def test_lanes_come_together_at_the_end_of_what_they_left(gpu):
    words, = gpu.run(PREDICATES + """
        outer: block
            inner: (!p5) if
                loop
                    (p1) break outer
                    (p0) break inner
                    break
                endloop
                store buf0[0], %mask
            endif
            (p0) store (8|M16) buf0[4], %mask
        endblock
        store buf0[8], %mask
    """, save=["buf0"], buf0=3)
    assert words.tolist() == [mask(range(10, 32, 2)), mask(range(10, 32)), mask(LANES)]


@covers("function", "endfunction", "call", "ret")
def test_calls(gpu):
    assert gpu.each_thread(PREDICATES + """
        first: function
            add.i r0.x, r0.x, 1
            loop
                (p1) ret
                break
            endloop
            call second
        endfunction

        (p0) call first
        call second

        second: function
            add.i r0.x, r0.x, 10
        endfunction
    """) == [(11 if n < 10 else 21) if n % 2 else 10 for n in LANES]


@covers("exit", "ret")
def test_exit(gpu):
    assert gpu.each_thread(PREDICATES + """
        leave: function
            (p0) exit
        endfunction
        call leave
        (p1) ret
        mov r0.x, %mask
    """) == [mask(range(10, 32, 2)) * (n >= 10 and n % 2 == 0) for n in LANES]


@covers("discard")
def test_discard_drops_outputs_and_exit_keeps_them(gpu):
    picture, = gpu.run("""
        mov o0.x, 1
        cmp.eq.i p0, %id.x, 2
        cmp.eq.i p1, %id.x, 3
        (p0) discard
        (p1) exit
        mov o0.x, 2
    """, "--domain", "5x1", save=["o0"], o0=(np.full(5, 7, np.uint32), "5x1:r32ui"))
    assert picture.tolist() == [2, 2, 7, 1, 2]


def test_the_deepest_nesting(gpu):
    opening = "".join(f"cmp.ge.u p0, %index, {n} \n (p0) if \n add.i r0.x, r0.x, 1 \n"
                      for n in range(128))
    assert gpu.each_thread(opening + "endif\n" * 128, threads=128) == list(range(1, 129))


@covers("barrier")
@pytest.mark.parametrize("threads", [33, 1024])
def test_barriers_in_a_loop_pass_values_round_the_group(gpu, threads):
    assert gpu.each_thread(f"""
        .shared 4096
        mov r0.x, %index
        shl r1.x, %index, 2
        add.i r1.y, %index, 1
        rem.u r1.y, r1.y, {threads}
        shl r1.y, r1.y, 2
        loop
            store shared[r1.x], r0.x
            barrier
            load r0.x, shared[r1.y]
            barrier
            add.i r1.z, r1.z, 1
            cmp.eq.i p0, r1.z, 5
            (p0) break
        endloop
    """, threads=threads) == [(n + 5) % threads for n in range(threads)]


def test_a_barrier_does_not_wait_for_finished_threads(gpu):
    assert gpu.each_thread("""
        cmp.ge.u p0, %index, 40
        (p0) exit
        barrier
        mov r0.x, 1
    """, threads=96) == [1] * 40 + [0] * 56


@covers("membar")
def test_the_last_group_sees_what_the_others_wrote(gpu):
    total, = gpu.run("""
        .group 1
        shl r0.x, %group.x, 2
        store buf0[r0.x], %group.x
        membar
        atom.add.i r0.y, buf1[0], 1
        cmp.ne.i p0, r0.y, 199
        (p0) exit
        membar
        loop
            load r1.y, buf0[r1.x]
            add.i r1.z, r1.z, r1.y
            add.i r1.x, r1.x, 4
            cmp.eq.i p0, r1.x, 800
            (p0) break
        endloop
        store buf1[4], r1.z
    """, "--groups", 200, save=["buf1"], buf0=200, buf1=2)
    assert total.tolist() == [200, sum(range(200))]


@covers("vote.any", "vote.all", "ballot")
@pytest.mark.parametrize("guard, lanes, threads", [
    ("", LANES, 32), ("(p1)", range(10), 32), ("(!p1)", range(10, 32), 32), ("", range(7), 7)])
def test_only_lanes_that_run_it_vote(gpu, guard, lanes, threads):
    def result(lines):
        return gpu.each_thread(PREDICATES + lines, threads=threads)

    def where_it_ran(value):
        return [value * (n in lanes) for n in range(threads)]

    below = [n < 10 for n in lanes]
    assert result(f"{guard} vote.any p2, p1 \n sel r0.x, p2, 1, 0") == where_it_ran(any(below))
    assert result(f"{guard} vote.all p2, p1 \n sel r0.x, p2, 1, 0") == where_it_ran(all(below))
    assert result(f"{guard} ballot r0.x, p0") == where_it_ran(mask(n for n in lanes if n % 2))


@covers("shuffle", "shuffle.xor")
def test_shuffles(gpu):
    start = PREDICATES + "add.i r0.x, %lane, 100 \n mad.i r1.y, %lane, 7, 35 \n"

    assert gpu.each_thread(start + "shuffle r0.x, r0.x, r1.y") == [
        100 + (7 * n + 35) % 32 for n in LANES]
    assert gpu.each_thread(start + "shuffle.xor r0.x, r0.x, 37") == [100 + (n ^ 5) for n in LANES]
    assert gpu.each_thread(start + "(p1) shuffle.xor r0.x, r0.x, 4") == [
        100 + n if n >= 10 else (100 + (n ^ 4)) * (n ^ 4 < 10) for n in LANES]
    assert gpu.each_thread(start + "shuffle r0.x, 9, r1.y", threads=20) == [
        9 * ((7 * n + 35) % 32 < 20) for n in range(20)]
