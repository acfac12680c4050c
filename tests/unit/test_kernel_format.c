/* The kernel's snprintf, against the C library's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

static int (*const library_vsnprintf)(char *, size_t, const char *, va_list) = vsnprintf;

#undef snprintf
#undef vsnprintf
#define snprintf kernel_snprintf
#define vsnprintf kernel_vsnprintf
#include "kernel/libc/stdio.h"

#include "kernel/libc/stdio.c"

/* In every size of buffer, from none to ample. */
__attribute__((format(printf, 1, 2))) static void check(const char *format, ...)
{
    for (size_t size = 0; size < 100; size++) {
        char expected[100] = {0};
        char actual[100] = {0};
        va_list arguments;

        va_start(arguments, format);
        int length = library_vsnprintf(expected, size, format, arguments);
        va_end(arguments);

        va_start(arguments, format);
        assert_int_equal(kernel_vsnprintf(actual, size, format, arguments), length);
        va_end(arguments);
        assert_memory_equal(actual, expected, sizeof expected);
    }
}

static void formats_numbers(void **state)
{
    (void)state;
    check("%d %i %u %ld %lu", INT32_MIN, 0, UINT32_MAX, INT64_MIN, UINT64_MAX);
    check("%5d|%-5d|%05d|%+d|%*d", -42, -42, -42, 42, 4, 7);
    check("%x %X %#x %#x %#010x %016lx %zu %llx", 255, 255, 255, 0, 255, 1UL << 40, sizeof(long),
          9ULL);
}

static void formats_text(void **state)
{
    (void)state;
    check("%s|%8s|%-8s|%.2s|%.*s|%c|%%|%p", "one", "two", "three", "four", 3, "five", '6',
          (void *)0x70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(formats_numbers),
                                       cmocka_unit_test(formats_text)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
