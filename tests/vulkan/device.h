/* Opens lavapipe, Mesa's Vulkan driver for CPUs. Any failure ends the program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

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

#define CHECK(call) vulkan_check(call, #call)
void vulkan_check(VkResult result, const char *call);

struct vulkan vulkan_open(void);

/* Memory, and where the CPU sees it. */
VkDeviceMemory vulkan_memory(const struct vulkan *vulkan, VkDeviceSize bytes, void **data);

/* A zeroed buffer for any use. A compute shader sees it as a storage buffer, or a uniform one. */
struct vulkan_buffer vulkan_allocate(const struct vulkan *vulkan, uint32_t binding, size_t bytes,
                                     bool uniform);
void vulkan_free(const struct vulkan *vulkan, const struct vulkan_buffer *buffer);

VkShaderModule vulkan_module(const struct vulkan *vulkan, const void *spirv, size_t bytes);

/* Record `commands` between these two. The second returns when they have run. */
void vulkan_begin(const struct vulkan *vulkan);
void vulkan_finish(const struct vulkan *vulkan);
