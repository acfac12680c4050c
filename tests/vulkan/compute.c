/* A compute pipeline, and its launch. */
#include "tests/vulkan/compute.h"

#include "host/util/error.h"

struct vulkan_pipeline vulkan_load(const struct vulkan *vulkan, const void *spirv, size_t bytes,
                                   const struct vulkan_buffer *buffers, unsigned buffer_count)
{
    struct vulkan_descriptor descriptors[VULKAN_MAX_BUFFERS] = {0};

    if (buffer_count > VULKAN_MAX_BUFFERS)
        fail("a shader can have at most %d buffers", VULKAN_MAX_BUFFERS);
    for (unsigned i = 0; i < buffer_count; i++)
        descriptors[i] = (struct vulkan_descriptor){
            buffers[i].binding, buffers[i].type, .buffer = {buffers[i].buffer, 0, VK_WHOLE_SIZE}};

    struct vulkan_pipeline kernel = vulkan_lay_out(vulkan, descriptors, buffer_count);
    VkComputePipelineCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.module = vulkan_module(vulkan, spirv, bytes),
        .stage.pName = "main",
        .layout = kernel.layout,
    };
    CHECK(vkCreateComputePipelines(vulkan->device, VK_NULL_HANDLE, 1, &description, NULL,
                                   &kernel.compiled));
    vkDestroyShaderModule(vulkan->device, description.stage.module, NULL);
    return kernel;
}

void vulkan_dispatch(const struct vulkan *vulkan, const struct vulkan_pipeline *kernel,
                     const uint32_t groups[3], const void *push, size_t push_bytes)
{
    vulkan_begin(vulkan);
    vulkan_bind(vulkan, kernel, VK_PIPELINE_BIND_POINT_COMPUTE, push, push_bytes);
    vkCmdDispatch(vulkan->commands, groups[0], groups[1], groups[2]);
    vulkan_finish(vulkan);
}
