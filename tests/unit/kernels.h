/* Kernels for the tests of the driver and of libdpvm, assembled as they are needed. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "gpu/runtime/dpvm.h"
#include "gpu/toolchain/assembler.h"

static inline struct dpvm_kernel *load_source(struct dpvm_connection *gpu, const char *text)
{
    struct dpvm_output output;
    struct dpvm_source source = {.path = "test.s", .text = text, .bytes = strlen(text)};
    if (!dpvm_assemble(&source, &output))
        fail_msg("%s", output.error);

    struct dpvm_kernel *kernel = dpvm_load_kernel(gpu, output.file, output.bytes);
    free(output.file);
    assert_non_null(kernel);
    return kernel;
}

static inline void assert_error_has(const char *words)
{
    if (!strstr(dpvm_error(), words))
        fail_msg("\"%s\" is not in \"%s\"", words, dpvm_error());
}
