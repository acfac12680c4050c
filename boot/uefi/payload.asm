; The files that the UEFI loader carries. The paths are under build/.

section .rodata
global kernel_file, archive_file, archive_file_end

align 16
kernel_file:
    incbin "obj/kernel/stripped.elf"

align 16
archive_file:
    incbin "files.tar"
archive_file_end:

section .note.GNU-stack noalloc noexec nowrite progbits
