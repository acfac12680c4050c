/* Any module is refused with a message, or becomes a good kernel. No internal check fails. */
#include <string.h>

#include "gpu/toolchain/spirv/compile.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Most changes to bytes only break the framing. Copying or nudging a word swaps ids and opcodes. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t words = size / sizeof(uint32_t);
    uint32_t word;

    if (words == 0 || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, size, max_size);

    size_t to = rand_r(&seed) % words;
    bool is_nudge = rand_r(&seed) % 2;
    size_t from = is_nudge ? to : (to + words + rand_r(&seed) % 64 - 32) % words;

    memcpy(&word, data + from * sizeof word, sizeof word);
    word += is_nudge ? rand_r(&seed) % 33 - 16 : 0;
    memcpy(data + to * sizeof word, &word, sizeof word);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dpvm_output output;
    struct dpvm_elf elf;

    if (dpvm_compile_spirv(&(struct dpvm_spirv){.module = data, .bytes = size}, &output)) {
        fuzz_require(!dpvm_elf_read(&elf, output.file, output.bytes), "the kernel is not valid");
        free(output.file);
        return 0;
    }

    /* A message may quote the module's own strings, and the fuzzer learns the ones below. */
    if (memmem(data, size, "internal", strlen("internal")) ||
        memmem(data, size, "cannot", strlen("cannot")))
        return 0;

    /* The device's check is the last resort, for a program that is merely too long or too deep. */
    bool is_too_large = strstr(output.error, dpvm_rule_message(DPVM_RULE_LENGTH)) ||
                        strstr(output.error, dpvm_rule_message(DPVM_RULE_TOO_DEEP));
    fuzz_require(strstr(output.error, "error: ") != NULL, "there is no message");
    fuzz_require(!strstr(output.error, "internal error"), output.error);
    fuzz_require(!strstr(output.error, "cannot run") || is_too_large, output.error);
    return 0;
}
