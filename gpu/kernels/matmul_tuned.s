; C = A B, tiled for a CPU's registers and caches, much as a BLAS library does it. Matrices are
; stored by rows, of `size` floats: a multiple of WIDTH. A and C have `rows` rows. A group computes
; WIDTH x HEIGHT of C, so launch size / WIDTH groups across, and enough down to cover the rows.
;
; A thread has one column, and works on ROWS of its sums at a time. So one load from B, consecutive
; across the lanes, feeds ROWS multiply-adds; and a load from A has the same address in every lane,
; which costs no more than loading one number.
;
; Rows of a matrix lie far apart, and are slow to fetch. So each is fetched seldom and packed tight:
; DEPTH of a thread's column of B in its private memory, and a panel of A in shared memory.

.const LANES  = 32
.const WARPS  = 8
.const WIDTH  = WARPS * LANES
.const ROWS   = 3                       ; 3 x 32 sums fill 12 of an AVX2 host's 16 registers
.const DEPTH  = 64                      ; a warp's part of B, and a panel, fit in a first-level cache
.const PANEL  = 19 * ROWS               ; rows of A in shared memory at a time
.const HEIGHT = 9 * PANEL
.const FLOAT  = 4
.const A_ROW  = DEPTH * FLOAT
.const SUMS   = DEPTH * FLOAT           ; where they start in private memory, after B

.group LANES, WARPS
.shared PANEL * A_ROW
.private SUMS + HEIGHT * FLOAT

.buffer a at buf0
.buffer b at buf1
.buffer c at buf2
.push 0, 8
.uniform uint size at c0.x
.uniform uint rows at c0.y

.reg column       = r0.x
.reg top          = r0.y                ; the group's first row
.reg height       = r0.z                ; HEIGHT, or less at the bottom of C
.reg k            = r0.w
.reg panel        = r1.x                ; its first row, counting from `top`
.reg panel_height = r1.y
.reg row          = r1.z
.reg at           = r1.w                ; this and the next are offsets in bytes
.reg packed_at    = r2.x
.reg value        = r2.y
.reg b_value      = r2.z
.reg done         = p0
.const SUM        = 3                   ; r[SUM + i].x is the sum for row i

; Sets `at` to an element of a matrix, in the row first + `row`.
.macro locate first, across
    add.i at, first, row
    mad.i at, at, size, across
    mul.i at, at, FLOAT
.endmacro

.macro step counter, by, limit
    add.i    counter, counter, by
    cmp.ge.u done, counter, limit
    (done)   break
.endmacro

.macro pack_b
    mov row, 0
    loop
        locate k, column
        load   value, b[at]
        mul.i  packed_at, row, FLOAT
        store  private[packed_at], value
        step   row, 1, DEPTH
    endloop
.endmacro

; The warps share out the panel's rows.
.macro pack_a
    mov row, %warp
    loop
        cmp.ge.u done, row, panel_height
        (done)   break

        add.i  value, top, panel
        add.i  packed_at, k, %lane
        locate value, packed_at
        mad.i  packed_at, row, DEPTH, %lane
        mul.i  packed_at, packed_at, FLOAT
        .repeat DEPTH / LANES, j
            load  value, a[at + j * LANES * FLOAT]
            store shared[packed_at + j * LANES * FLOAT], value
        .endrepeat
        add.i row, row, WARPS
    endloop
.endmacro

; Adds DEPTH products to each of ROWS sums. The min.u changes nothing, but it shows the JIT that the
; addresses need no checks.
.macro multiply
    min.u packed_at, row, PANEL - ROWS
    mul.i packed_at, packed_at, A_ROW
    add.i at, panel, row
    mad.i at, at, FLOAT, SUMS

    .repeat ROWS, i
        load r[SUM + i].x, private[at + i * FLOAT]
    .endrepeat
    .repeat DEPTH, j
        load b_value, private[j * FLOAT]
        .repeat ROWS, i
            load  value, shared[packed_at + i * A_ROW + j * FLOAT]
            mad.f r[SUM + i].x, value, b_value, r[SUM + i].x
        .endrepeat
    .endrepeat
    .repeat ROWS, i
        store private[at + i * FLOAT], r[SUM + i].x
    .endrepeat
.endmacro

    mad.i column, %group.x, WIDTH, %index
    mul.i top, %group.y, HEIGHT
    sub.i height, rows, top
    min.u height, height, HEIGHT

depths:
    loop
        pack_b
        mov panel, 0
panels:
        loop
            sub.i panel_height, height, panel
            min.u panel_height, panel_height, PANEL
            pack_a
            barrier

            mov row, 0
products:
            loop
                multiply
                step row, ROWS, panel_height
            endloop
            barrier
            step panel, PANEL, height
        endloop
        step k, DEPTH, size
    endloop

    mov row, 0
results:
    loop
        mad.i  packed_at, row, FLOAT, SUMS
        load   value, private[packed_at]
        locate top, column
        store  c[at], value
        step   row, 1, height
    endloop
