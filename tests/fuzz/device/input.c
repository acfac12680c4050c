/* Turns the fuzzer's bytes into values, most of which the device would accept. */
#include <string.h>

#include "tests/fuzz/device/actions.h"

static const uint8_t *input;
static size_t left;

void start_input(const uint8_t *data, size_t size)
{
    input = data;
    left = size;
}

bool has_input(void)
{
    return left > 0;
}

uint32_t take(size_t bytes)
{
    uint32_t value = 0;
    size_t taken = bytes < left ? bytes : left;
    memcpy(&value, input, taken);
    input += taken;
    left -= taken;
    return value;
}

/* Mostly small, as valid values are. */
uint32_t take_word(void)
{
    uint32_t first = take(1);
    return first < 0x80 ? first % 4 : first < 0xf0 ? first - 0x80 : take(4);
}

uint64_t take_address(void)
{
    uint32_t page = take(1);
    uint64_t high = page == UINT8_MAX ? (uint64_t)take(4) << 32 : 0;
    return high + page % (RAM_PAGES + GPU_PAGES + 1) * DPVM_PAGE_BYTES + take_word() * 4;
}

/* Mostly within 2 of zero, but any bits can come up. */
float take_float(void)
{
    uint32_t first = take(1);

    if (first == UINT8_MAX)
        return (union dpvm_word){.u = take(4)}.f;
    return (float)(int8_t)first / 64;
}
