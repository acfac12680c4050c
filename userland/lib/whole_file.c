/* Whole files. */
#include "userland/lib/whole_file.h"

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userland/lib/tool.h"

void *whole_file_read(const char *path, size_t limit, size_t *bytes)
{
    char *contents;
    char piece[BUFSIZ];
    FILE *file = tool_open(path, "rb");
    FILE *memory = open_memstream(&contents, bytes);
    if (!memory)
        err(1, "%s", path);

    for (size_t total = 0, count; (count = fread(piece, 1, sizeof piece, file)) > 0;) {
        total += count;
        if (total > limit)
            errx(1, "%s is too big: the limit is %zu bytes", path, limit);
        if (fwrite(piece, 1, count, memory) != count)
            err(1, "%s", path);
    }
    if (ferror(file) || fclose(memory) != 0)
        err(1, "%s", path);
    fclose(file);
    return contents;
}

static bool write_file(const char *path, const void *contents, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;

    bool written = fwrite(contents, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written;
}

void whole_file_replace(const char *path, const void *contents, size_t bytes)
{
    struct stat old;
    char *temporary;

    /* A device, such as /dev/null, must be written to and not replaced. */
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        if (!write_file(path, contents, bytes))
            err(1, "cannot write %s", path);
        return;
    }

    if (asprintf(&temporary, "%s.%d~", path, getpid()) < 0)
        err(1, "cannot write %s", path);
    if (!write_file(temporary, contents, bytes) || rename(temporary, path) != 0) {
        int cause = errno;
        unlink(temporary);
        errx(1, "cannot write %s: %s", path, strerror(cause));
    }
    free(temporary);
}
