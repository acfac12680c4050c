; C = A B, over a domain, with one float in each element: two fetches for each multiply-add.

.input  a at in0 format r32f
.input  b at in1 format r32f
.output c at o0
.uniform int size at ci0.x

.reg from_a = r0
.reg from_b = r1
.reg k      = r2.x
.reg done   = p0

    loop
        fetch from_a, a[k, %id.y]
        fetch from_b, b[%id.x, k]
        mad.f c.x, from_a.x, from_b.x, c.x

        add.i    k, k, 1
        cmp.ge.i done, k, size
        (done)   break
    endloop
