/* An array that grows. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct dpvm_list {
    void *items;
    size_t count;
    size_t capacity;
};

/* Appends `count` items of `item_bytes` each. Returns false if there is no memory for them. */
bool dpvm_list_append(struct dpvm_list *list, const void *items, size_t count, size_t item_bytes);

void dpvm_list_free(struct dpvm_list *list);
