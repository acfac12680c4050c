; The nearest triangle along each ray, by trying them all with Moller and Trumbore's test.
.group 32
.buffer scene at buf0
.buffer rays  at buf1
.buffer hits  at buf2

.reg origin    = r0
.reg direction = r1                     ; its w is the best distance so far
.reg corner    = r2
.reg first     = r3                     ; the two edges from that corner
.reg second    = r4
.reg across    = r5
.reg up        = r6
.reg u         = r7.x
.reg v         = r7.y
.reg distance  = r7.z
.reg scale     = r7.w
.reg offset    = r8.x
.reg bytes     = r8.y
.reg best      = r8.z

.macro subtract d, a, b
    sub.f d.x, a.x, b.x
    sub.f d.y, a.y, b.y
    sub.f d.z, a.z, b.z
.endmacro

.macro minor d, p, q, r, s
    mul.f d, r, s
    neg.f d, d
    mad.f d, p, q, d
.endmacro

.macro cross d, a, b
    minor d.x, a.y, b.z, a.z, b.y
    minor d.y, a.z, b.x, a.x, b.z
    minor d.z, a.x, b.y, a.y, b.x
.endmacro

.macro dot d, a, b
    mul.f d, a.x, b.x
    mad.f d, a.y, b.y, d
    mad.f d, a.z, b.z, d
.endmacro

    shl   r8.w, %id.x, 5
    load4 origin, rays[r8.w]
    load4 direction, rays[r8.w + 16]
    size  bytes, scene
    mov   best, -36

    loop
        load4 corner, scene[offset]
        load4 first, scene[offset + 12]
        load4 second, scene[offset + 24]
        subtract first, first, corner
        subtract second, second, corner
        subtract corner, origin, corner

        cross across, direction, second
        cross up, corner, first
        dot   scale, first, across
        rcp.f scale, scale
        dot   u, corner, across
        dot   v, direction, up
        dot   distance, second, up
        mul.f u, u, scale
        mul.f v, v, scale
        mul.f distance, distance, scale

        add.f    scale, u, v
        min.f    u, u, v
        min.f    u, u, distance
        cmp.ge.f p0, u, 0
        (p0) cmp.le.f p0, scale, 1
        (p0) cmp.lt.f p0, distance, direction.w
        (p0) mov direction.w, distance
        (p0) mov best, offset

        add.i    offset, offset, 36
        cmp.ge.u p0, offset, bytes
        (p0) break
    endloop

    div.i best, best, 36
    shl   r8.w, %id.x, 2
    store hits[r8.w], best
