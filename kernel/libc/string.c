/* Memory and string functions. An emulator pays for each step, so copies go by 8 bytes. */
#include <stdint.h>
#include <string.h>

#define WORD sizeof(uint64_t)
#define EVERY_BYTE 0x0101010101010101

void *memcpy(void *to, const void *from, size_t size)
{
    void *next = to;
    size_t words = size / WORD;
    size_t bytes = size % WORD;

    __asm__ volatile("rep movsq" : "+D"(next), "+S"(from), "+c"(words) : : "memory");
    __asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(bytes) : : "memory");
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    /* Our memcpy runs upwards, which is safe unless the destination starts inside the source. */
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return memcpy(to, from, size);

    while (size-- > 0)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    void *next = to;
    uint64_t pattern = (uint8_t)byte * (uint64_t)EVERY_BYTE;
    size_t words = size / WORD;
    size_t bytes = size % WORD;

    __asm__ volatile("rep stosq" : "+D"(next), "+c"(words) : "a"(pattern) : "memory");
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(bytes) : "a"(pattern) : "memory");
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const uint8_t *a = left;
    const uint8_t *b = right;

    for (size_t i = 0; i < size; i++) {
        if (a[i] != b[i])
            return a[i] - b[i];
    }
    return 0;
}

size_t strnlen(const char *text, size_t limit)
{
    size_t length = 0;

    while (length < limit && text[length] != '\0')
        length++;
    return length;
}

size_t strlen(const char *text)
{
    return strnlen(text, SIZE_MAX);
}

int strncmp(const char *left, const char *right, size_t limit)
{
    for (size_t i = 0; i < limit; i++) {
        if (left[i] != right[i] || left[i] == '\0')
            return (uint8_t)left[i] - (uint8_t)right[i];
    }
    return 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, SIZE_MAX);
}

size_t strcspn(const char *text, const char *stops)
{
    size_t length = 0;

    for (; text[length] != '\0'; length++) {
        for (const char *stop = stops; *stop != '\0'; stop++) {
            if (text[length] == *stop)
                return length;
        }
    }
    return length;
}
