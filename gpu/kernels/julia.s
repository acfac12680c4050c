; The Julia set of z -> z^2 + c.
;
; The GPU runs this once for each pixel of a domain. A pixel is a point z of the complex plane. If
; repeating the step carries it further than 2 from the origin, it never comes back, and its colour
; says how long it took to leave. The points that stay are the set, and are black.
;
;     gaston launch julia.elf --domain 1024x768 --image picture=1024x768 --save picture=julia.png
;
; The text follows one pixel, but a warp runs 32 of them together, one in each lane.

; The defaults show a part of the plane 3.2 wide, centred on 0, with square pixels.
.const WIDTH  = 1024
.const HEIGHT = 768
.const PIXEL  = 3.2 / WIDTH

.output picture at o0
.uniform vec2 c          at c0.x  = -0.8, 0.156
.uniform vec2 origin     at c0.z  = (1 - WIDTH) / 2 * PIXEL, (HEIGHT - 1) / 2 * PIXEL
.uniform vec2 step       at c1.x  = PIXEL, -PIXEL   ; rows count downwards, and y upwards
.uniform int  iterations at ci0.x = 256

; Every register starts at zero, and so does the output.
.reg x       = r0.x                     ; z is x + yi
.reg y       = r0.y
.reg xx      = r0.z
.reg yy      = r0.w
.reg length2 = r1.x                     ; the square of z's distance from the origin
.reg steps   = r1.y
.reg shade   = r1.z
.reg escaped = p0
.reg trapped = p1

; Finds length2. The squares are needed again by `advance`.
.macro measure
    mul.f xx, x, x
    mul.f yy, y, y
    add.f length2, xx, yy
.endmacro

; z = z^2 + c, where z^2 is (xx - yy) + 2xy i. There is no mad.f: a CPU without a fused
; multiply-add, standing in for the GPU, would have to imitate its single rounding slowly.
.macro advance
    add.f x, x, x
    mul.f y, x, y
    add.f y, y, c.y
    sub.f x, xx, yy
    add.f x, x, c.x
.endmacro

    ; Where is this pixel? `origin` is the centre of the top left one.
    cvt.f.u x, %id.x
    cvt.f.u y, %id.y
    mul.f   x, x, step.x
    mul.f   y, y, step.y
    add.f   x, x, origin.x
    add.f   y, y, origin.y
    mov     picture.w, 1.0              ; opaque, and so far black

; Here the lanes diverge. One that breaks out is masked off, and waits after `endloop` with its
; registers untouched, while the others go round again. So a warp is as slow as its slowest pixel.
orbit:
    loop
        measure
        cmp.gt.f escaped, length2, 4
        (escaped) break

        advance
        add.i    steps, steps, 1
        cmp.ge.i trapped, steps, iterations
        (trapped) exit                  ; in the set, as far as we can tell
    endloop

; The escaped lanes are together again. Colouring by whole steps would draw bands. But far from the
; origin a step just squares the length, which adds 1 to log2(log2(length2)); taking that away from
; the count leaves a number that changes smoothly. Three more steps get far enough out.
colour:
    .repeat 3
        advance
        measure
    .endrepeat
    min.f   length2, length2, 1e38      ; a point that starts far away overflows
    log2.f  length2, length2
    log2.f  length2, length2

    cvt.f.i shade, steps
    sub.f   shade, shade, length2
    add.f   shade, shade, 5
    max.f   shade, shade, 0
    sqrt.f  shade, shade                ; most points leave early, so spread those out

; Each channel is a slow wave, out of step with the others: from night blue through ice and cream
; to amber. A wave's middle is above its height, so no channel ever reaches 0.
.macro wave channel, middle, height, speed, phase
    mul.f channel, shade, speed
    add.f channel, channel, phase
    cos.f channel, channel
    mul.f channel, channel, height
    add.f channel, channel, middle
.endmacro

    wave picture.x, 0.51, 0.49, 0.36, 2.55
    wave picture.y, 0.49, 0.46, 0.43, 2.85
    wave picture.z, 0.52, 0.44, 0.52, 3.30
