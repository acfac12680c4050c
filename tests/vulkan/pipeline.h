/* Compiled shaders, with the buffers and textures that they are given. */
#pragma once

#include "tests/vulkan/device.h"

enum {
    VULKAN_MAX_BUFFERS = 16,
    VULKAN_MAX_PUSH_BYTES = 128,
};

struct vulkan_descriptor {
    uint32_t binding;
    VkDescriptorType type; /* says which of the next two counts */
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
};

struct vulkan_pipeline {
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline compiled;
};

/* Makes all but `compiled`, for at most VULKAN_MAX_BUFFERS descriptors. */
struct vulkan_pipeline vulkan_lay_out(const struct vulkan *vulkan,
                                      const struct vulkan_descriptor *descriptors, unsigned count);
void vulkan_unload(const struct vulkan *vulkan, const struct vulkan_pipeline *pipeline);

/* Records the commands that bind it and its push constants. */
void vulkan_bind(const struct vulkan *vulkan, const struct vulkan_pipeline *pipeline,
                 VkPipelineBindPoint point, const void *push, size_t push_bytes);
