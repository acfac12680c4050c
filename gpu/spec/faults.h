/* A context's fault, as its registers report it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum dpvm_fault_code {
    DPVM_FAULT_NONE = 0,
#define FAULT(NAME, code, ...) DPVM_FAULT_##NAME = code,
#include "gpu/spec/faults.def"
#undef FAULT
};

struct dpvm_fault {
    uint32_t code;    /* FAULT_CODE */
    uint32_t detail;  /* FAULT_DETAIL */
    uint32_t command; /* FAULT_COMMAND */
    uint32_t offset;  /* BUFFER_OFFSET */
    uint64_t where;   /* FAULT_WHERE */
};

enum {
    DPVM_DETAIL_STAGE_SHIFT = 16,
    DPVM_FAULT_TEXT_BYTES = 320
};

/*
 * Writes, for example:
 * "faulted at command buffer +0x48 (start_program): output 0 is not bound; send set_out_fmt first"
 */
void dpvm_fault_describe(const struct dpvm_fault *reported, char *text, size_t size);
