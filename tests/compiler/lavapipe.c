/* One call that runs a shader on lavapipe, for Python. */
#include <string.h>

#include "tests/vulkan/compute.h"

/* Buffer i has binding i. */
struct lavapipe_buffer {
    void *data;
    size_t bytes;
    bool is_uniform;
};

void lavapipe_run(const void *spirv, size_t bytes, const struct lavapipe_buffer *given,
                  unsigned count, const uint32_t groups[3], const void *push, size_t push_bytes);

void lavapipe_run(const void *spirv, size_t bytes, const struct lavapipe_buffer *given,
                  unsigned count, const uint32_t groups[3], const void *push, size_t push_bytes)
{
    static struct vulkan vulkan;
    struct vulkan_buffer buffers[VULKAN_MAX_BUFFERS];

    if (!vulkan.device)
        vulkan = vulkan_open();
    for (unsigned i = 0; i < count; i++) {
        buffers[i] = vulkan_allocate(&vulkan, i, given[i].bytes, given[i].is_uniform);
        memcpy(buffers[i].data, given[i].data, given[i].bytes);
    }

    struct vulkan_pipeline kernel = vulkan_load(&vulkan, spirv, bytes, buffers, count);
    vulkan_dispatch(&vulkan, &kernel, groups, push, push_bytes);
    vulkan_unload(&vulkan, &kernel);

    for (unsigned i = 0; i < count; i++) {
        memcpy(given[i].data, buffers[i].data, given[i].bytes);
        vulkan_free(&vulkan, &buffers[i]);
    }
}
