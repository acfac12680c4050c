; A little of everything in the language.
.const N = (3 + 0x5) * 2 >> 1 | 0b1 ^ ~-2 & 7 % 4
.group N, 2, 1
.registers 9
.shared 64
.private 16
.push 32, 16
.buffer data at buf1 set 1 binding 3 alias "Data\x21" bytes 8
.buffer "a.b" at buf2 binding none uniforms
.input tex at in2 format rgba16f bilinear repeat_x
.image img at img3 format r32ui
.output out at o1
.uniform mat2x3 m[2] at c4 column_stride 16 array_stride 32
.uniform ivec2 size at buf2[8] = -1, 2
.uniform bool flag at cb3 = true
.default c9.y = 1.5e-3, nan, -inf, bits(7)
.reg v = r[N - 7]
.reg go = p1

.macro twice op, to, from
    .reg t = r3.w
    op t, from, from
    .repeat 2, i
        op to, t, i
    .endrepeat
.endmacro

top: loop
    twice add.f, v.x, m[1][0].z
    (!go) mad.i (8|M16) v.y, %id.x, ci1.w, 0xffff0000
    sel cond, flag, 1.0, -1
    test: (go) if
        load r0.x, size.y
        load4 v, const[r0.x - 4]
        continue top
    else
        atom.cas null, img[%lane, null], 1, 2
        break 0
    endif
    block
        (p0) call f
        break
    endblock
    copy.in shared[4], data[r0.x + 4], 8
    break
endloop
f: function
    sample out, tex[r0.x, r0.y]
    dims r1, img
    store private[r0.z], r1.x // the width
endfunction
end:
