; The loader leaves the CPU in 32-bit mode with paging off. C needs only a stack.
MULTIBOOT_MAGIC equ 0x1badb002

global _start, program, program_end
extern kernel_main

section .text
    dd MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC     ; magic, flags, checksum

_start:
    mov esp, stack_top
    call kernel_main
.stop:
    hlt
    jmp .stop

section .rodata align=16
program:
    incbin "rings.bin"
program_end:

section .bss align=16
    resb 16384
stack_top:
