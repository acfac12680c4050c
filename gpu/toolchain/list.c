/* An array that doubles when it is full. */
#include "gpu/toolchain/list.h"

#include <stdlib.h>
#include <string.h>

bool dpvm_list_append(struct dpvm_list *list, const void *items, size_t count, size_t item_bytes)
{
    if (count == 0)
        return true;

    if (list->count + count > list->capacity) {
        size_t capacity = 2 * list->capacity + count;
        void *grown = realloc(list->items, capacity * item_bytes);
        if (!grown)
            return false;
        list->items = grown;
        list->capacity = capacity;
    }

    memcpy((char *)list->items + list->count * item_bytes, items, count * item_bytes);
    list->count += count;
    return true;
}

void dpvm_list_free(struct dpvm_list *list)
{
    free(list->items);
    *list = (struct dpvm_list){0};
}
