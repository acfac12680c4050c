; C = A B, tiled in registers. Matrices are stored by rows, of `size` floats: a multiple of DEPTH.
; A and C have `rows` rows. Launch size / 32 groups across, and enough down to cover the rows.
;
; A warp computes 32 columns of ROWS rows, and each of its threads keeps ROWS sums in registers. So
; one load from B, consecutive across the lanes, feeds ROWS multiply-adds; and a load from A has the
; same address in every lane, which costs no more than loading one number.

.const LANES  = 32
.const ROWS   = 3                       ; 3 x 32 sums fill 12 of an AVX2 host's 16 registers
.const WARPS  = 32
.const DEPTH  = 128                     ; rows of B that are in shared memory at a time
.const UNROLL = 8
.const FLOAT  = 4
.const PANEL_ROW = LANES * FLOAT

.group LANES, WARPS
.shared DEPTH * PANEL_ROW

.buffer a at buf0
.buffer b at buf1
.buffer c at buf2
.push 0, 8
.uniform uint size at c0.x
.uniform uint rows at c0.y

.reg pitch    = r0.x                    ; bytes from one row to the next
.reg column   = r0.y                    ; this and the next four are offsets in bytes too
.reg lane     = r0.z
.reg b_at     = r0.w
.reg panel_at = r1.x
.reg fill_at  = r1.y
.reg row      = r1.z
.reg last_row = r1.w
.reg a_value  = r2.x
.reg b_value  = r2.y
.reg k        = r2.z
.reg panel_k  = r2.w
.reg done     = p0
.const EACH_ROW = 3                     ; in r[EACH_ROW + i], x is a sum and y its place in A

    mul.i pitch, size, FLOAT
    mul.i column, %id.x, FLOAT
    mul.i lane, %lane, FLOAT
    mad.i b_at, %warp, pitch, column
    mad.i fill_at, %warp, PANEL_ROW, lane

    ; A warp that reaches past the last row computes that one again, and does not store it.
    mad.i row, %group.y, WARPS, %warp
    mul.i row, row, ROWS
    sub.i last_row, rows, 1
    .repeat ROWS, i
        add.i r[EACH_ROW + i].y, row, i
        min.u r[EACH_ROW + i].y, r[EACH_ROW + i].y, last_row
        mul.i r[EACH_ROW + i].y, r[EACH_ROW + i].y, pitch
    .endrepeat

panels:
    loop
        ; Rows of B lie far apart and would evict each other from a cache, so pack them together.
        .repeat DEPTH / WARPS, i
            load  b_value, b[b_at]
            store shared[fill_at + i * WARPS * PANEL_ROW], b_value
            mad.i b_at, pitch, WARPS, b_at
        .endrepeat
        barrier

        mov panel_k, 0
products:
        loop
            mad.i panel_at, panel_k, PANEL_ROW, lane
            .repeat UNROLL, j
                load b_value, shared[panel_at + j * PANEL_ROW]
                .repeat ROWS, i
                    load  a_value, a[r[EACH_ROW + i].y + j * FLOAT]
                    mad.f r[EACH_ROW + i].x, a_value, b_value, r[EACH_ROW + i].x
                .endrepeat
            .endrepeat

            .repeat ROWS, i
                add.i r[EACH_ROW + i].y, r[EACH_ROW + i].y, UNROLL * FLOAT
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
        cmp.gt.u done, row, last_row
        (done)   exit
        mad.i    b_at, row, pitch, column
        store    c[b_at], r[EACH_ROW + i].x
        add.i    row, row, 1
    .endrepeat
