/* OVMF, the UEFI firmware for QEMU. */
#pragma once

#include "host/util/process.h"

struct ovmf {
    const char *code;
    const char *variables;
};

/* NULL if it is not installed. */
const struct ovmf *ovmf_find(void);

void ovmf_add(struct command *qemu);
