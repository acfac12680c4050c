; C = A B, over a domain, in blocks of 2x2: two fetches for eight multiply-adds.
;
; In fetch4 mode a fetch gives a block of a one-channel input, laid out as   w x
;                                                                            y z

.input a at in0 format r32f fetch4
.input b at in1 format r32f fetch4
.image c at img0
.uniform int size at ci0.x

.reg from_a = r0
.reg from_b = r1
.reg sum    = r2
.reg result = r3
.reg left   = r4.x
.reg top    = r4.y
.reg right  = r4.z
.reg bottom = r4.w
.reg k      = r5.x
.reg done   = p0

    shl left, %id.x, 1
    shl top, %id.y, 1

    loop
        fetch from_a, a[k, top]
        fetch from_b, b[left, k]
        mad.f sum.w, from_a.w, from_b.w, sum.w
        mad.f sum.x, from_a.w, from_b.x, sum.x
        mad.f sum.y, from_a.y, from_b.w, sum.y
        mad.f sum.z, from_a.y, from_b.x, sum.z
        mad.f sum.w, from_a.x, from_b.y, sum.w
        mad.f sum.x, from_a.x, from_b.z, sum.x
        mad.f sum.y, from_a.z, from_b.y, sum.y
        mad.f sum.z, from_a.z, from_b.z, sum.z

        add.i    k, k, 2
        cmp.ge.i done, k, size
        (done)   break
    endloop

.macro put column, row, value
    mov         result.x, value
    store.image c[column, row], result
.endmacro

    add.i right, left, 1
    add.i bottom, top, 1
    put left, top, sum.w
    put right, top, sum.x
    put left, bottom, sum.y
    put right, bottom, sum.z
