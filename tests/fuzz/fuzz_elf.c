/* Any file is refused, or is safe to check, to disassemble and to load into libdpvm. */
#include "gpu/runtime/dpvm.h"
#include "gpu/toolchain/disassembler.h"
#include "tests/fuzz/fuzz.h"

enum {
    LARGEST_BUFFER = 1 << 20 /* a file may rightly ask for 2 GiB, which would only slow us down */
};

static void check(const struct dpvm_program *program)
{
    struct dpvm_usage usage;
    struct dpvm_flow *flow = calloc(program->instruction_count + 1, sizeof *flow);

    fuzz_require(flow != NULL, "out of memory");
    dpvm_check_program(program, &usage, flow);
    free(flow);
}

static void disassemble(const struct dpvm_elf *elf)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *listing = open_memstream(&text, &bytes);

    fuzz_require(listing && dpvm_disassemble(elf, listing) && fclose(listing) == 0, "no listing");
    free(text);
}

static void load(const struct dpvm_elf *elf, const uint8_t *data, size_t size)
{
    static struct dpvm_connection *gpu;

    for (uint32_t i = 0; i < elf->resource_count; i++)
        if (elf->resources[i].least_bytes > LARGEST_BUFFER)
            return;

    if (!gpu)
        gpu = dpvm_open_managed_connection(NULL);
    fuzz_require(gpu != NULL, "no GPU");

    struct dpvm_kernel *kernel = dpvm_load_kernel(gpu, data, size);
    if (kernel)
        dpvm_unload_kernel(kernel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dpvm_elf elf;

    if (dpvm_elf_read(&elf, data, size))
        return 0;

    check(elf.program);
    disassemble(&elf);
    load(&elf, data, size);
    return 0;
}
