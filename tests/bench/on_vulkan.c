/* The worker for lavapipe. Its kernel is SPIR-V, and its option counts the uniform buffers. */
#include "host/util/number.h"
#include "tests/bench/worker.h"
#include "tests/vulkan/compute.h"

static struct vulkan vulkan;
static struct vulkan_buffer buffers[MAX_BUFFERS];
static struct vulkan_pipeline kernel;

const char *contender_open(struct job *job)
{
    unsigned uniforms = number_argument("uniform buffers", job->options, 0, MAX_BUFFERS);

    vulkan = vulkan_open();
    for (unsigned i = 0; i < job->buffer_count; i++) {
        buffers[i] = vulkan_allocate(&vulkan, i, job->buffer_bytes[i], i < uniforms);
        job->buffers[i] = buffers[i].data;
    }
    return vulkan.driver.driverInfo;
}

void contender_load(const struct job *job)
{
    size_t bytes;
    const void *spirv = kernel_file(job, &bytes);

    kernel = vulkan_load(&vulkan, spirv, bytes, buffers, job->buffer_count);
}

void contender_launch(const struct job *job, const uint32_t groups[3])
{
    vulkan_dispatch(&vulkan, &kernel, groups, job->push, job->push_bytes);
}
