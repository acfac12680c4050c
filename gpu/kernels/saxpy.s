; y = a * x + y, over arrays of floats, with one thread for each element.
;
;     gaston launch saxpy.elf --groups 4,1,1 --buffer x=x.bin --buffer y=y.bin \
;         --uniform a=2.5 --save y=result.bin

.group 256

.buffer x at buf0
.buffer y at buf1
.uniform float a at c0.x = 1

.reg offset = r0.x
.reg xi     = r0.y
.reg yi     = r0.z
.reg bytes  = r0.w
.reg beyond = p0

    shl      offset, %id.x, 2           ; addresses count bytes

    ; The last group may have more threads than there are elements left.
    size     bytes, y
    cmp.ge.u beyond, offset, bytes
    (beyond) exit

    load     xi, x[offset]
    load     yi, y[offset]
    mad.f    yi, a, xi, yi
    store    y[offset], yi
