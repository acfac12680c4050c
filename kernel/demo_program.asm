; gpu/kernels/julia.s, assembled, as part of the kernel's own image.

section .rodata align=16
global julia_elf, julia_elf_end

julia_elf:
    incbin "kernels/julia.elf"
julia_elf_end:
