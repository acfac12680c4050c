/* The kernel's layout: loaded at 1 MiB, and run in the top 2 GiB of the address space. */

KERNEL_BASE = 0xffffffff80000000;
LOAD_ADDRESS = 1M;

ENTRY(kernel_entry)

PHDRS
{
    text PT_LOAD FLAGS(5);   /* read, execute */
    rodata PT_LOAD FLAGS(4); /* read */
    data PT_LOAD FLAGS(6);   /* read, write */
}

/* Each part starts on a page of its own, so that paging.c can give it its own permissions. */
SECTIONS
{
    . = KERNEL_BASE + LOAD_ADDRESS;
    kernel_start = .;
    .text : AT(LOAD_ADDRESS) { KEEP(*(.multiboot)) *(.text .text.*) } :text

    . = ALIGN(4K);
    kernel_rodata = .;
    .rodata : { *(.rodata .rodata.*) } :rodata

    . = ALIGN(4K);
    kernel_data = .;
    .data : { *(.data .data.*) } :data
    .bss : { *(COMMON) *(.bss .bss.*) } :data

    . = ALIGN(4K);
    kernel_end = .;

    /DISCARD/ : { *(.eh_frame .note .note.* .comment) }
}
