/* Results and engines, in words. */
#include "gpu/spec/status.h"

#include "gpu/spec/registers.h"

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

const char *dpvm_engine_name(uint32_t kind)
{
    switch (kind) {
    case DPVM_ENGINE_INTERPRETER:
        return "interpreter";
    case DPVM_ENGINE_JIT:
        return "JIT";
    case DPVM_ENGINE_TIMING:
        return "timing model";
    default:
        return "unknown engine";
    }
}
