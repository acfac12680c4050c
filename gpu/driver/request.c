/* The requests of gpu/spec/ioctl.h. Programs reach the driver through these, in every place. */
#include "gpu/driver/internal.h"

static void describe(const struct gpu_context *context, struct dpvm_ioctl_info *info)
{
    const struct gpu *gpu = context->gpu;

    *info = (struct dpvm_ioctl_info){
        .status = DPVM_OK,
        .ioctl_version = DPVM_IOCTL_VERSION,
        .version = gpu->version,
        .engine = gpu->engine,
        .strict = gpu->strict,
        .context = context->number,
        .contexts = gpu->context_count,
        .memory_bytes = gpu->memory.end,
        .free_memory_bytes = gpu->memory.end - gpu->memory.used,
    };
    for (unsigned number = 0; number < gpu->context_count; number++)
        info->free_contexts += !(gpu->contexts_in_use & 1U << number);
}

static void allocate(struct gpu_context *context, struct dpvm_ioctl_allocate *request)
{
    struct gpu_buffer *buffer = NULL;

    request->status = gpu_allocate(context, request->bytes, request->flags, &buffer);
    request->address = buffer ? buffer->address : 0;
}

/* Nothing here checks a command buffer: the device does, and the page tables confine it. */
static void submit(struct gpu_context *context, struct dpvm_ioctl_submit *request)
{
    request->status = gpu_submit(context, request->address, request->bytes, &request->fence);
    request->fault = context->fault;
}

static void wait(struct gpu_context *context, struct dpvm_ioctl_wait *request)
{
    request->status = gpu_wait(context, request->fence, request->timeout);
    request->fault = context->fault;
}

bool gpu_request(struct gpu_context *context, unsigned number, union dpvm_ioctl *request)
{
    switch (number) {
    case DPVM_IOCTL_INFO:
        describe(context, &request->info);
        return true;
    case DPVM_IOCTL_ALLOCATE:
        allocate(context, &request->allocate);
        return true;
    case DPVM_IOCTL_FREE:
        request->status = gpu_free(context, request->free.address);
        return true;
    case DPVM_IOCTL_SUBMIT:
        submit(context, &request->submit);
        return true;
    case DPVM_IOCTL_WAIT:
        wait(context, &request->wait);
        return true;
    case DPVM_IOCTL_ABORT:
        gpu_abort(context);
        request->status = DPVM_OK;
        return true;
    default:
        return false;
    }
}
