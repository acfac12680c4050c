; C = A B, tiled in registers. Matrices are stored by rows, of `size` floats: a multiple of DEPTH.
; A and C have `rows` rows. Launch size / 32 groups across, and enough down to cover the rows.
;
; A warp computes 32 columns of ROWS rows, and each of its threads keeps ROWS sums in registers. So
; one load from B, consecutive across the lanes, feeds ROWS multiply-adds; and a load from A has the
; same address in every lane, which costs no more than loading one number.

.const LANES  = 32
.const ROWS   = 3                       ; 3 x 32 sums fill 12 of an AVX2 host's 16 registers
.const WARPS  = 32
.const DEPTH  = 64                      ; rows of B, and columns of A, in shared memory at a time
.const UNROLL = 4
.const FLOAT  = 4
.const A_ROW  = DEPTH * FLOAT
.const B_ROW  = LANES * FLOAT
.const A_PANEL = DEPTH * B_ROW          ; where it starts, after B's

.group LANES, WARPS
.shared A_PANEL + WARPS * ROWS * A_ROW

.buffer a at buf0
.buffer b at buf1
.buffer c at buf2
.push 0, 8
.uniform uint size at c0.x
.uniform uint rows at c0.y

.reg pitch    = r0.x                    ; bytes from one row to the next
.reg column   = r0.y                    ; this and the next five are offsets in bytes too
.reg lane     = r0.z
.reg a_at     = r0.w
.reg b_at     = r1.x
.reg a_own    = r1.y                    ; this warp's rows of A's panel
.reg at       = r1.z
.reg row      = r1.w
.reg a_value  = r2.x
.reg b_value  = r2.y
.reg k        = r2.z
.reg panel_k  = r2.w
.reg done     = p0
.const SUMS   = 3                       ; r[SUMS + i].x is the sum for row i

    mul.i pitch, size, FLOAT
    mul.i column, %id.x, FLOAT
    mul.i lane, %lane, FLOAT
    mul.i a_own, %warp, ROWS * A_ROW
    mad.i row, %group.y, WARPS, %warp
    mul.i row, row, ROWS

panels:
    loop
        ; Rows lie far apart and would evict each other from a cache, so pack them together.
        add.i b_at, k, %warp
        mad.i b_at, b_at, pitch, column
        mad.i at, %warp, B_ROW, lane
        .repeat DEPTH / WARPS, i
            load  b_value, b[b_at]
            store shared[at + i * WARPS * B_ROW], b_value
            mad.i b_at, pitch, WARPS, b_at
        .endrepeat

        ; A warp that reaches past the last row computes that one again, and does not store it.
        add.i at, a_own, lane
        .repeat ROWS, i
            sub.i a_value, rows, 1
            add.i a_at, row, i
            min.u a_at, a_at, a_value
            mad.i a_at, a_at, size, k
            mad.i a_at, a_at, FLOAT, lane
            .repeat DEPTH / LANES, j
                load  a_value, a[a_at + j * B_ROW]
                store shared[at + A_PANEL + i * A_ROW + j * B_ROW], a_value
            .endrepeat
        .endrepeat
        barrier

        mov panel_k, 0
products:
        loop
            mad.i a_at, panel_k, FLOAT, a_own
            mad.i b_at, panel_k, B_ROW, lane
            .repeat UNROLL, j
                load b_value, shared[b_at + j * B_ROW]
                .repeat ROWS, i
                    load  a_value, shared[a_at + A_PANEL + i * A_ROW + j * FLOAT]
                    mad.f r[SUMS + i].x, a_value, b_value, r[SUMS + i].x
                .endrepeat
            .endrepeat

            add.i    panel_k, panel_k, UNROLL
            cmp.ge.u done, panel_k, DEPTH
            (done)   break
        endloop
        barrier

        add.i    k, k, DEPTH
        cmp.ge.u done, k, size
        (done)   break
    endloop

    .repeat ROWS, i
        cmp.ge.u done, row, rows
        (done)   exit
        mad.i    at, row, pitch, column
        store    c[at], r[SUMS + i].x
        add.i    row, row, 1
    .endrepeat
