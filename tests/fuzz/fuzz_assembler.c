/* Any text gets an error or a kernel, and a kernel's disassembly gives the same program again. */
#include <errno.h>
#include <string.h>

#include "gpu/toolchain/assembler.h"
#include "gpu/toolchain/disassembler.h"
#include "tests/fuzz/fuzz.h"

/* The only file that can be included is called "a". */
static char *read_file(void *context, const char *path, size_t *bytes)
{
    static const char TEXT[] = "add.i r0.x, r0.x, 1\r\n";

    (void)context;
    errno = ENOENT;
    *bytes = strlen(TEXT);
    return strcmp(path, "a") == 0 ? strdup(TEXT) : NULL;
}

static bool assemble(const char *text, size_t bytes, struct dpvm_output *output,
                     struct dpvm_elf *elf)
{
    struct dpvm_source source = {
        .path = "k.s", .text = text, .bytes = bytes, .read_file = read_file};

    if (!dpvm_assemble(&source, output)) {
        fuzz_require(strstr(output->error, ": error: ") != NULL, "a failure has no message");
        return false;
    }

    const char *problem = dpvm_elf_read(elf, output->file, output->bytes);
    fuzz_require(!problem, problem);
    return true;
}

static void check_round_trip(const struct dpvm_elf *first)
{
    struct dpvm_output output;
    struct dpvm_elf second;
    char *text = NULL;
    size_t bytes = 0;

    FILE *listing = open_memstream(&text, &bytes);
    fuzz_require(listing && dpvm_disassemble(first, listing) && fclose(listing) == 0, "no listing");
    fuzz_require(assemble(text, bytes, &output, &second), output.error);

    fuzz_require(first->program_bytes == second.program_bytes &&
                     memcmp(first->program, second.program, first->program_bytes) == 0,
                 "the program changed");
    fuzz_require(first->resource_count == second.resource_count &&
                     first->uniform_count == second.uniform_count &&
                     first->default_count == second.default_count,
                 "a declaration was lost");
    free(output.file);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dpvm_output output;
    struct dpvm_elf elf;

    if (assemble((const char *)data, size, &output, &elf))
        check_round_trip(&elf);
    free(output.file);
    return 0;
}
