; The nearest triangle along each ray, by the ray unit.
.group 32
.buffer scene at buf0
.buffer rays  at buf1
.buffer hits  at buf2

    shl   r2.x, %id.x, 5
    load4 r0, rays[r2.x]
    load4 r1, rays[r2.x + 16]
    trace.nearest r0, scene, r0, r1
    shl   r2.x, %id.x, 2
    store hits[r2.x], r0.w
