/* A hash table of names. It numbers them from 0, in the order in which they are added. */
#pragma once

#include <stdint.h>

#include "gpu/toolchain/list.h"

#define DPVM_NO_SYMBOL UINT32_MAX

/* The table keeps the pointer, and does not copy the text. */
struct dpvm_symbol_key {
    const char *text;
    uint32_t length;
    uint32_t scope; /* the same text in two scopes makes two names */
};

/* A zeroed one is empty. */
struct dpvm_symbols {
    struct dpvm_list entries;
    uint32_t *buckets;
};

uint32_t dpvm_symbols_find(const struct dpvm_symbols *symbols, struct dpvm_symbol_key key);

/* Returns false if there is no memory. */
bool dpvm_symbols_add(struct dpvm_symbols *symbols, struct dpvm_symbol_key key);

void dpvm_symbols_free(struct dpvm_symbols *symbols);
