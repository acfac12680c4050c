; The kernel's functions as text, for backtraces: "ADDRESS NAME" on each line, lowest first.

section .rodata
global kernel_symbols
kernel_symbols:
    incbin "obj/kernel/symbols.txt"
    db 0
