/* From UEFI's descriptions of the machine to the boot record's. These call no firmware. */
#pragma once

#include <efi.h>
#include <stddef.h>

#include "boot/record.h"

/* Gives an address of 0 for a mode that has no framebuffer. */
struct boot_framebuffer translate_mode(const EFI_GRAPHICS_OUTPUT_MODE_INFORMATION *mode,
                                       uint64_t address);

/* As things stand once boot services have ended. Descriptors are `stride` bytes apart. */
void translate_memory_map(struct boot_record *record, const void *map, size_t size, size_t stride);
