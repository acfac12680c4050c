/* The least Vulkan that runs a compute shader. lavapipe has one queue and one type of memory. */
#include "tests/vulkan/compute.h"

#include <string.h>

#include "host/util/error.h"

enum {
    MAX_DEVICES = 16
};

#define CHECK(call) check(call, #call)

static void check(VkResult result, const char *call)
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
        .usage = uniform ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
    };
    CHECK(vkCreateBuffer(vulkan->device, &description, NULL, &buffer.buffer));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vulkan->device, buffer.buffer, &needs);
    VkMemoryAllocateInfo memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
    };
    CHECK(vkAllocateMemory(vulkan->device, &memory, NULL, &buffer.memory));
    CHECK(vkBindBufferMemory(vulkan->device, buffer.buffer, buffer.memory, 0));
    CHECK(vkMapMemory(vulkan->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));

    memset(buffer.data, 0, bytes);
    return buffer;
}

void vulkan_free(const struct vulkan *vulkan, const struct vulkan_buffer *buffer)
{
    vkDestroyBuffer(vulkan->device, buffer->buffer, NULL);
    vkFreeMemory(vulkan->device, buffer->memory, NULL);
}

static void create_layouts(VkDevice device, struct vulkan_kernel *kernel,
                           const struct vulkan_buffer *buffers, unsigned count)
{
    VkDescriptorSetLayoutBinding bindings[VULKAN_MAX_BUFFERS];

    for (unsigned i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){buffers[i].binding, buffers[i].type, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};

    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &kernel->set_layout));

    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, VULKAN_MAX_PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &kernel->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push,
    };
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &kernel->layout));
}

static void bind_buffers(VkDevice device, struct vulkan_kernel *kernel,
                         const struct vulkan_buffer *buffers, unsigned count)
{
    VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VULKAN_MAX_BUFFERS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VULKAN_MAX_BUFFERS},
    };
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = sizeof sizes / sizeof *sizes,
        .pPoolSizes = sizes,
    };
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &kernel->pool));

    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = kernel->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &kernel->set_layout,
    };
    CHECK(vkAllocateDescriptorSets(device, &set, &kernel->set));

    for (unsigned i = 0; i < count; i++) {
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = kernel->set,
            .dstBinding = buffers[i].binding,
            .descriptorCount = 1,
            .descriptorType = buffers[i].type,
            .pBufferInfo = &(VkDescriptorBufferInfo){buffers[i].buffer, 0, VK_WHOLE_SIZE},
        };
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

struct vulkan_kernel vulkan_load(const struct vulkan *vulkan, const void *spirv, size_t bytes,
                                 const struct vulkan_buffer *buffers, unsigned buffer_count)
{
    struct vulkan_kernel kernel = {0};
    VkDevice device = vulkan->device;

    if (buffer_count > VULKAN_MAX_BUFFERS)
        fail("a shader can have at most %d buffers", VULKAN_MAX_BUFFERS);
    create_layouts(device, &kernel, buffers, buffer_count);
    bind_buffers(device, &kernel, buffers, buffer_count);

    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = bytes,
        .pCode = spirv,
    };
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = "main",
        .layout = kernel.layout,
    };
    CHECK(vkCreateShaderModule(device, &module, NULL, &pipeline.stage.module));
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &kernel.pipeline));
    vkDestroyShaderModule(device, pipeline.stage.module, NULL);
    return kernel;
}

void vulkan_unload(const struct vulkan *vulkan, const struct vulkan_kernel *kernel)
{
    vkDestroyPipeline(vulkan->device, kernel->pipeline, NULL);
    vkDestroyPipelineLayout(vulkan->device, kernel->layout, NULL);
    vkDestroyDescriptorPool(vulkan->device, kernel->pool, NULL);
    vkDestroyDescriptorSetLayout(vulkan->device, kernel->set_layout, NULL);
}

void vulkan_dispatch(const struct vulkan *vulkan, const struct vulkan_kernel *kernel,
                     const uint32_t groups[3], const void *push, size_t push_bytes)
{
    VkCommandBuffer commands = vulkan->commands;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};

    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                            &kernel->set, 0, NULL);
    if (push_bytes)
        vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes,
                           push);
    vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    CHECK(vkEndCommandBuffer(commands));

    VkSubmitInfo submission = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };
    CHECK(vkQueueSubmit(vulkan->queue, 1, &submission, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(vulkan->queue));
}
