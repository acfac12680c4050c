/* The sentences of status.def. */
#include "gpu/spec/status.h"

const char *dpvm_status_message(int status)
{
    switch (status) {
#define STATUS(NAME, number, message) \
    case number:                      \
        return message;
#include "gpu/spec/status.def"
#undef STATUS
    default:
        return "unknown error";
    }
}
