/* The opposite of dpvm_elf_read. */
#pragma once

#include "gpu/spec/elf.h"

/* Makes a file in memory from malloc. Returns NULL, or a message that says why it could not. */
const char *dpvm_elf_write(const struct dpvm_elf *elf, void **file, size_t *bytes);
