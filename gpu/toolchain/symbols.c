/* A hash table with chains. A link is an entry's number plus 1, so that 0 ends a chain. */
#include "gpu/toolchain/symbols.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS = 1 << 16,
    HASH_MULTIPLIER = 65599,
};

struct entry {
    struct dpvm_symbol_key key;
    uint32_t next;
};

static uint32_t bucket_of(struct dpvm_symbol_key key)
{
    uint32_t hash = key.scope;
    for (uint32_t i = 0; i < key.length; i++)
        hash = hash * HASH_MULTIPLIER + (unsigned char)key.text[i];
    return hash % BUCKETS;
}

uint32_t dpvm_symbols_find(const struct dpvm_symbols *symbols, struct dpvm_symbol_key key)
{
    const struct entry *entries = symbols->entries.items;
    uint32_t link = symbols->buckets ? symbols->buckets[bucket_of(key)] : 0;

    for (; link != 0; link = entries[link - 1].next) {
        const struct dpvm_symbol_key *other = &entries[link - 1].key;
        if (other->scope == key.scope && other->length == key.length &&
            memcmp(other->text, key.text, key.length) == 0)
            return link - 1;
    }
    return DPVM_NO_SYMBOL;
}

bool dpvm_symbols_add(struct dpvm_symbols *symbols, struct dpvm_symbol_key key)
{
    if (!symbols->buckets)
        symbols->buckets = calloc(BUCKETS, sizeof *symbols->buckets);
    if (!symbols->buckets)
        return false;

    uint32_t *bucket = &symbols->buckets[bucket_of(key)];
    struct entry entry = {key, *bucket};
    if (!dpvm_list_append(&symbols->entries, &entry, 1, sizeof entry))
        return false;

    *bucket = symbols->entries.count;
    return true;
}

void dpvm_symbols_free(struct dpvm_symbols *symbols)
{
    dpvm_list_free(&symbols->entries);
    free(symbols->buckets);
}
