/* Runs compute shaders on lavapipe, Mesa's Vulkan driver for CPUs. Any failure ends the program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

enum {
    VULKAN_MAX_BUFFERS = 16,
    VULKAN_MAX_PUSH_BYTES = 128,
};

struct vulkan {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceDriverProperties driver;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
};

struct vulkan_buffer {
    void *data;
    uint32_t binding; /* in set 0 */
    VkDescriptorType type;
    VkBuffer buffer;
    VkDeviceMemory memory;
};

struct vulkan_kernel {
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

struct vulkan vulkan_open(void);

/* A zeroed storage buffer, or a uniform one. */
struct vulkan_buffer vulkan_allocate(const struct vulkan *vulkan, uint32_t binding, size_t bytes,
                                     bool uniform);
void vulkan_free(const struct vulkan *vulkan, const struct vulkan_buffer *buffer);

/* Compiles a SPIR-V module's `main`, and binds these buffers to it. */
struct vulkan_kernel vulkan_load(const struct vulkan *vulkan, const void *spirv, size_t bytes,
                                 const struct vulkan_buffer *buffers, unsigned buffer_count);
void vulkan_unload(const struct vulkan *vulkan, const struct vulkan_kernel *kernel);

/* Returns when the results are in the buffers. */
void vulkan_dispatch(const struct vulkan *vulkan, const struct vulkan_kernel *kernel,
                     const uint32_t groups[3], const void *push, size_t push_bytes);
