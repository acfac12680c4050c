; Copies a surface, over a domain. The program does not know how either one is laid out in memory,
; so binding a linear input and a tiled output converts between the two.

.input  from at in0
.output to   at o0

    fetch to, from[%id.x, %id.y]
