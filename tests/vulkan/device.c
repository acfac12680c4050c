/* The least Vulkan that any shader needs. lavapipe has one queue and one type of memory. */
#include "tests/vulkan/device.h"

#include <string.h>

#include "host/util/error.h"

enum {
    MAX_DEVICES = 16
};

void vulkan_check(VkResult result, const char *call)
{
    if (result < 0)
        fail("Vulkan error %d from %s", result, call);
}

static void find_lavapipe(struct vulkan *vulkan)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;

    CHECK(vkEnumeratePhysicalDevices(vulkan->instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties2 properties = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
            .pNext = &vulkan->driver,
        };
        vulkan->driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
        vkGetPhysicalDeviceProperties2(devices[i], &properties);

        vulkan->physical = devices[i];
        if (vulkan->driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)
            return;
    }
    fail("Vulkan has no lavapipe device; install mesa-vulkan-drivers");
}

static void create_device(struct vulkan *vulkan)
{
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.geometryShader = VK_TRUE},
    };
    CHECK(vkCreateDevice(vulkan->physical, &device, NULL, &vulkan->device));
    vkGetDeviceQueue(vulkan->device, 0, 0, &vulkan->queue);

    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    };
    CHECK(vkCreateCommandPool(vulkan->device, &pool, NULL, &vulkan->pool));

    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = vulkan->pool,
        .commandBufferCount = 1,
    };
    CHECK(vkAllocateCommandBuffers(vulkan->device, &commands, &vulkan->commands));
}

struct vulkan vulkan_open(void)
{
    struct vulkan vulkan = {0};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_2,
    };
    VkInstanceCreateInfo instance = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };

    CHECK(vkCreateInstance(&instance, NULL, &vulkan.instance));
    find_lavapipe(&vulkan);
    create_device(&vulkan);
    return vulkan;
}

VkDeviceMemory vulkan_memory(const struct vulkan *vulkan, VkDeviceSize bytes, void **data)
{
    VkMemoryAllocateInfo description = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = bytes,
    };
    VkDeviceMemory memory;

    CHECK(vkAllocateMemory(vulkan->device, &description, NULL, &memory));
    CHECK(vkMapMemory(vulkan->device, memory, 0, VK_WHOLE_SIZE, 0, data));
    return memory;
}

struct vulkan_buffer vulkan_allocate(const struct vulkan *vulkan, uint32_t binding, size_t bytes,
                                     bool uniform)
{
    struct vulkan_buffer buffer = {
        .binding = binding,
        .type = uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    };
    VkBufferCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
    };
    CHECK(vkCreateBuffer(vulkan->device, &description, NULL, &buffer.buffer));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vulkan->device, buffer.buffer, &needs);
    buffer.memory = vulkan_memory(vulkan, needs.size, &buffer.data);
    CHECK(vkBindBufferMemory(vulkan->device, buffer.buffer, buffer.memory, 0));

    memset(buffer.data, 0, bytes);
    return buffer;
}

void vulkan_free(const struct vulkan *vulkan, const struct vulkan_buffer *buffer)
{
    vkDestroyBuffer(vulkan->device, buffer->buffer, NULL);
    vkFreeMemory(vulkan->device, buffer->memory, NULL);
}

VkShaderModule vulkan_module(const struct vulkan *vulkan, const void *spirv, size_t bytes)
{
    VkShaderModuleCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = bytes,
        .pCode = spirv,
    };
    VkShaderModule module;

    CHECK(vkCreateShaderModule(vulkan->device, &description, NULL, &module));
    return module;
}

void vulkan_begin(const struct vulkan *vulkan)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(vulkan->commands, &begin));
}

void vulkan_finish(const struct vulkan *vulkan)
{
    VkSubmitInfo submission = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &vulkan->commands,
    };

    CHECK(vkEndCommandBuffer(vulkan->commands));
    CHECK(vkQueueSubmit(vulkan->queue, 1, &submission, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(vulkan->queue));
}
