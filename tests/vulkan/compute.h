/* Runs compute shaders on lavapipe. */
#pragma once

#include "tests/vulkan/pipeline.h"

/* Compiles a SPIR-V module's `main`, and binds these buffers to it. */
struct vulkan_pipeline vulkan_load(const struct vulkan *vulkan, const void *spirv, size_t bytes,
                                   const struct vulkan_buffer *buffers, unsigned buffer_count);

/* Returns when the results are in the buffers. */
void vulkan_dispatch(const struct vulkan *vulkan, const struct vulkan_pipeline *kernel,
                     const uint32_t groups[3], const void *push, size_t push_bytes);
