/* Formatting into a buffer. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MAX_DIGITS 20

struct output {
    char *buffer;
    size_t size;
    size_t length; /* counts what did not fit, too */
};

/* What stands between the % and the conversion's letter. */
struct field {
    bool left;
    bool zeroes;
    bool alternate;
    bool plus;
    bool wide;
    int width;
    int precision;
};

static void put(struct output *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++, out->length++) {
        if (out->length + 1 < out->size)
            out->buffer[out->length] = text[i];
    }
}

static void put_padding(struct output *out, char character, int count)
{
    while (count-- > 0)
        put(out, &character, 1);
}

static void put_field(struct output *out, const struct field *field, const char *prefix,
                      const char *text, size_t length)
{
    int padding = field->width - (int)(strlen(prefix) + length);

    if (!field->left && !field->zeroes)
        put_padding(out, ' ', padding);
    put(out, prefix, strlen(prefix));
    if (!field->left && field->zeroes)
        put_padding(out, '0', padding);
    put(out, text, length);
    if (field->left)
        put_padding(out, ' ', padding);
}

static void put_number(struct output *out, const struct field *field, const char *prefix,
                       uint64_t value, const char *alphabet)
{
    size_t base = strlen(alphabet);
    char digits[MAX_DIGITS];
    size_t first = sizeof digits;

    do {
        digits[--first] = alphabet[value % base];
        value /= base;
    } while (value != 0);
    put_field(out, field, prefix, digits + first, sizeof digits - first);
}

static int read_count(const char **format, va_list *arguments)
{
    int count = 0;

    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    for (; **format >= '0' && **format <= '9'; ++*format)
        count = count * 10 + (**format - '0');
    return count;
}

static struct field read_field(const char **format, va_list *arguments)
{
    struct field field = {.precision = -1};

    for (;; ++*format) {
        if (**format == '-')
            field.left = true;
        else if (**format == '0')
            field.zeroes = true;
        else if (**format == '#')
            field.alternate = true;
        else if (**format == '+')
            field.plus = true;
        else
            break;
    }

    field.width = read_count(format, arguments);
    if (**format == '.') {
        ++*format;
        field.precision = read_count(format, arguments);
    }
    for (; **format == 'l' || **format == 'z' || **format == 'h'; ++*format)
        field.wide = **format != 'h';
    return field;
}

static void convert(struct output *out, const struct field *field, char letter, va_list *arguments)
{
    static const char decimal[] = "0123456789";
    static const char hex[] = "0123456789abcdef";

    if (letter == 'd' || letter == 'i') {
        int64_t value = field->wide ? va_arg(*arguments, int64_t) : va_arg(*arguments, int);

        if (value < 0)
            put_number(out, field, "-", -(uint64_t)value, decimal);
        else
            put_number(out, field, field->plus ? "+" : "", value, decimal);
    } else if (letter == 'u' || letter == 'x' || letter == 'X') {
        uint64_t value = field->wide ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned);
        const char *alphabet = letter == 'u' ? decimal : letter == 'x' ? hex : "0123456789ABCDEF";

        put_number(out, field, field->alternate && value != 0 ? "0x" : "", value, alphabet);
    } else if (letter == 'p') {
        put_number(out, field, "0x", (uintptr_t)va_arg(*arguments, void *), hex);
    } else if (letter == 's') {
        const char *text = va_arg(*arguments, const char *);

        put_field(out, field, "", text, strnlen(text, (size_t)field->precision));
    } else if (letter == 'c') {
        char character = (char)va_arg(*arguments, int);

        put_field(out, field, "", &character, 1);
    } else {
        put(out, &letter, 1);
    }
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments)
{
    struct output out = {.buffer = buffer, .size = size};
    va_list rest;

    va_copy(rest, arguments);
    while (*format != '\0') {
        if (*format != '%') {
            put(&out, format++, 1);
            continue;
        }

        format++;
        struct field field = read_field(&format, &rest);
        if (*format != '\0')
            convert(&out, &field, *format++, &rest);
    }
    va_end(rest);

    if (size > 0)
        buffer[out.length < size ? out.length : size - 1] = '\0';
    return (int)out.length;
}

int snprintf(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}
