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

/* The device's check has the last word on a program's size, and on what its stage allows. */
static bool is_left_to_the_device(const char *error)
{
    static const enum dpvm_rule RULES[] = {
        DPVM_RULE_LENGTH,         DPVM_RULE_TOO_DEEP,     DPVM_RULE_STAGE_HEADER,
        DPVM_RULE_STAGE_REGISTER, DPVM_RULE_STAGE_OPCODE, DPVM_RULE_SIDE_EFFECT,
    };

    for (size_t i = 0; i < sizeof RULES / sizeof *RULES; i++)
        if (strstr(error, dpvm_rule_message(RULES[i])))
            return true;
    return false;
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

    fuzz_require(strstr(output.error, "error: ") != NULL, "there is no message");
    fuzz_require(!strstr(output.error, "internal error"), output.error);
    fuzz_require(!strstr(output.error, "cannot run") || is_left_to_the_device(output.error),
                 output.error);
    return 0;
}
