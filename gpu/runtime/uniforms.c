/* Setting uniforms by name, from values or from text. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gpu/runtime/internal.h"

enum {
    HEXADECIMAL = 16,
    DECIMAL = 10,
};

static const char *const TYPE_NAMES[] = {
    [DPVM_UNIFORM_FLOAT] = "a float",
    [DPVM_UNIFORM_INT] = "an int",
    [DPVM_UNIFORM_UINT] = "a uint",
    [DPVM_UNIFORM_BOOL] = "a bool (true or false)",
};

/* Whether `name` is `declared` or `declared[element]`. */
static bool matches(const char *declared, const char *name, unsigned long *element)
{
    size_t length = strlen(declared);
    if (strncmp(declared, name, length) != 0)
        return false;

    const char *rest = name + length;
    *element = 0;
    if (rest[0] != '[' || !isdigit((unsigned char)rest[1]))
        return rest[0] == '\0';

    char *end;
    *element = strtoul(rest + 1, &end, DECIMAL);
    return strcmp(end, "]") == 0;
}

/* A block's member also answers without the block's name, if no uniform is called just that. */
static unsigned count_matches(const struct dpvm_elf *elf, const char *name, bool by_member,
                              struct dpvm_elf_uniform *found, unsigned long *element)
{
    unsigned count = 0;

    for (uint32_t i = 0; i < elf->uniform_count; i++) {
        const char *declared = dpvm_elf_string(elf, elf->uniforms[i].name);
        const char *dot = strchr(declared, '.');
        unsigned long index;

        if (matches(by_member && dot ? dot + 1 : declared, name, &index)) {
            *found = elf->uniforms[i];
            *element = index;
            count++;
        }
    }
    return count;
}

/* For "name[2]", gives what is left of the array from there on. */
static bool find(const struct dpvm_kernel *kernel, const char *name, struct dpvm_elf_uniform *found)
{
    const struct dpvm_elf *elf = &kernel->elf;
    unsigned long element;

    unsigned count = count_matches(elf, name, false, found, &element);
    if (count == 0)
        count = count_matches(elf, name, true, found, &element);
    if (count != 1) {
        dpvm_fail(DPVM_INVALID, "the kernel has %s uniform '%s'; its uniforms are: %s",
                  count ? "more than one" : "no", name, elf->uniform_count ? "" : "none");
        for (uint32_t i = 0; i < elf->uniform_count; i++)
            dpvm_error_append("%s%s", i ? ", " : "", dpvm_elf_string(elf, elf->uniforms[i].name));
        return false;
    }
    if (element >= found->length) {
        dpvm_fail(DPVM_INVALID, "%s is out of range: the last index is %u", name,
                  found->length - 1);
        return false;
    }

    found->offset += element * found->array_stride;
    found->length -= element;
    return true;
}

/* Takes `count` values of 32 bits, which need not be aligned. */
static int store(struct dpvm_kernel *kernel, const char *name,
                 const struct dpvm_elf_uniform *uniform, const char *values, size_t count)
{
    uint32_t each = uniform->rows * uniform->columns;

    if (count == 0 || count % each != 0 || count / each > uniform->length) {
        dpvm_fail(DPVM_INVALID, "%s takes %u value%s", name, each, each == 1 ? "" : "s");
        if (uniform->length > 1)
            dpvm_error_append(" for each of up to %u elements", uniform->length);
        dpvm_error_append(", not %zu", count);
        return DPVM_INVALID;
    }

    for (size_t i = 0; i < count; i++) {
        uint32_t offset = uniform->offset + i / each * uniform->array_stride +
                          i % each / uniform->rows * uniform->column_stride +
                          i % uniform->rows * uniform->row_stride;
        uint32_t value;
        memcpy(&value, values + i * sizeof value, sizeof value);
        dpvm_store_word(kernel, uniform->slot, offset, value);
    }
    return DPVM_OK;
}

int dpvm_set_uniform(struct dpvm_kernel *kernel, const char *name, const void *values, size_t bytes)
{
    struct dpvm_elf_uniform uniform;

    if (!find(kernel, name, &uniform))
        return DPVM_INVALID;
    if (bytes % sizeof(uint32_t) != 0)
        return dpvm_fail(DPVM_INVALID, "%s takes values of 4 bytes each, not %zu", name, bytes);
    return store(kernel, name, &uniform, values, bytes / sizeof(uint32_t));
}

static int set_scalar(struct dpvm_kernel *kernel, const char *name, const void *value,
                      bool is_float)
{
    struct dpvm_elf_uniform uniform;

    if (!find(kernel, name, &uniform))
        return DPVM_INVALID;
    if (is_float != (uniform.type == DPVM_UNIFORM_FLOAT))
        return dpvm_fail(DPVM_INVALID, "%s is %s", name, TYPE_NAMES[uniform.type]);
    return store(kernel, name, &uniform, value, 1);
}

int dpvm_set_float(struct dpvm_kernel *kernel, const char *name, float value)
{
    return set_scalar(kernel, name, &value, true);
}

int dpvm_set_int(struct dpvm_kernel *kernel, const char *name, int32_t value)
{
    return set_scalar(kernel, name, &value, false);
}

/* Each parser returns where the value ends, or `text` if there is no good one. */
static const char *parse_float(const char *text, uint32_t *word)
{
    char *end;
    errno = 0;
    float value = strtof(text, &end);

    memcpy(word, &value, sizeof value);
    return errno == ERANGE && isinf(value) ? text : end;
}

static const char *parse_integer(const char *text, long long least, long long most, uint32_t *word)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;
    long long value = strtoll(text, &end, strncasecmp(digits, "0x", 2) ? DECIMAL : HEXADECIMAL);

    *word = (uint32_t)value;
    return value < least || value > most ? text : end;
}

static const char *parse_bool(const char *text, uint32_t *word)
{
    static const char *const WORDS[] = {"false", "true"};

    for (*word = 0; *word < 2; ++*word) {
        if (strncasecmp(text, WORDS[*word], strlen(WORDS[*word])) == 0)
            return text + strlen(WORDS[*word]);
    }
    return parse_integer(text, 0, 1, word);
}

static const char *parse_value(enum dpvm_uniform_type type, const char *text, uint32_t *word)
{
    switch (type) {
    case DPVM_UNIFORM_FLOAT:
        return parse_float(text, word);
    case DPVM_UNIFORM_INT:
        return parse_integer(text, INT32_MIN, INT32_MAX, word);
    case DPVM_UNIFORM_UINT:
        /* In SPIR-V, a GLSL uniform that was a bool has become a uint. */
        if (isalpha((unsigned char)*text))
            return parse_bool(text, word);
        return parse_integer(text, 0, UINT32_MAX, word);
    default:
        return parse_bool(text, word);
    }
}

/* Returns how many values the list has, or 0 if one of them is bad. */
static size_t parse_list(const char *name, enum dpvm_uniform_type type, const char *text,
                         uint32_t *words)
{
    static const char BLANKS[] = " \t\r\n";

    for (size_t count = 1;; count++) {
        const char *start = text + strspn(text, BLANKS);
        const char *end = parse_value(type, start, words++);

        text = end + strspn(end, BLANKS);
        if (end == start || (*text != ',' && *text != '\0')) {
            dpvm_fail(DPVM_INVALID, "%s: '%.*s' is not %s", name, (int)strcspn(start, ","), start,
                      TYPE_NAMES[type]);
            return 0;
        }
        if (*text++ == '\0')
            return count;
    }
}

int dpvm_parse_uniform(struct dpvm_kernel *kernel, const char *name, const char *text)
{
    struct dpvm_elf_uniform uniform;
    if (!find(kernel, name, &uniform))
        return DPVM_INVALID;

    uint32_t *words = calloc(strlen(text) + 1, sizeof *words);
    if (!words) {
        dpvm_out_of_memory();
        return DPVM_NO_HOST_MEMORY;
    }

    size_t count = parse_list(name, uniform.type, text, words);
    int status = count ? store(kernel, name, &uniform, (const char *)words, count) : DPVM_INVALID;
    free(words);
    return status;
}
