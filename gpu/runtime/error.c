/* The text of each thread's latest error. */
#include <stdarg.h>
#include <string.h>

#include "gpu/runtime/internal.h"

static _Thread_local char error[1024];

const char *dpvm_error(void)
{
    return error;
}

int dpvm_fail(int status, const char *format, ...)
{
    /* By way of a copy, so that the new text may quote the old. */
    char text[sizeof error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    memcpy(error, text, sizeof error);
    return status;
}

void dpvm_error_append(const char *format, ...)
{
    size_t used = strlen(error);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error + used, sizeof error - used, format, arguments);
    va_end(arguments);
}

void *dpvm_out_of_memory(void)
{
    dpvm_fail(DPVM_NO_HOST_MEMORY, "%s", dpvm_status_message(DPVM_NO_HOST_MEMORY));
    return NULL;
}
