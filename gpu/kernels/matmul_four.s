; C = A B, over a domain, with four floats of a row in each element: five fetches for sixteen
; multiply-adds.

.input  a at in0 format rgba32f
.input  b at in1 format rgba32f
.output c at o0
.uniform int size at ci0.x

.reg from_a  = r0
.reg from_b  = r1
.reg k       = r2.x
.reg quarter = r2.y                     ; k / 4
.reg done    = p0

.macro add_row_of_b weight
    fetch from_b, b[%id.x, k]
    mad.f c.x, weight, from_b.x, c.x
    mad.f c.y, weight, from_b.y, c.y
    mad.f c.z, weight, from_b.z, c.z
    mad.f c.w, weight, from_b.w, c.w
    add.i k, k, 1
.endmacro

    loop
        fetch from_a, a[quarter, %id.y]
        add_row_of_b from_a.x
        add_row_of_b from_a.y
        add_row_of_b from_a.z
        add_row_of_b from_a.w

        add.i    quarter, quarter, 1
        cmp.ge.i done, k, size
        (done)   break
    endloop
