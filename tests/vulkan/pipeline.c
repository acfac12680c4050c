/* What compute and graphics pipelines share: one set of descriptors, and push constants. */
#include "tests/vulkan/pipeline.h"

static void create_layouts(VkDevice device, struct vulkan_pipeline *pipeline,
                           const struct vulkan_descriptor *descriptors, unsigned count)
{
    VkDescriptorSetLayoutBinding bindings[VULKAN_MAX_BUFFERS];

    for (unsigned i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){descriptors[i].binding, descriptors[i].type, 1,
                                                     VK_SHADER_STAGE_ALL, NULL};

    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    CHECK(vkCreateDescriptorSetLayout(device, &set, NULL, &pipeline->set_layout));

    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, VULKAN_MAX_PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &pipeline->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push,
    };
    CHECK(vkCreatePipelineLayout(device, &layout, NULL, &pipeline->layout));
}

static void fill_set(VkDevice device, struct vulkan_pipeline *pipeline,
                     const struct vulkan_descriptor *descriptors, unsigned count)
{
    VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VULKAN_MAX_BUFFERS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VULKAN_MAX_BUFFERS},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VULKAN_MAX_BUFFERS},
    };
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = sizeof sizes / sizeof *sizes,
        .pPoolSizes = sizes,
    };
    CHECK(vkCreateDescriptorPool(device, &pool, NULL, &pipeline->pool));

    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pipeline->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &pipeline->set_layout,
    };
    CHECK(vkAllocateDescriptorSets(device, &set, &pipeline->set));

    for (unsigned i = 0; i < count; i++) {
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = pipeline->set,
            .dstBinding = descriptors[i].binding,
            .descriptorCount = 1,
            .descriptorType = descriptors[i].type,
            .pBufferInfo = &descriptors[i].buffer,
            .pImageInfo = &descriptors[i].image,
        };
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
}

struct vulkan_pipeline vulkan_lay_out(const struct vulkan *vulkan,
                                      const struct vulkan_descriptor *descriptors, unsigned count)
{
    struct vulkan_pipeline pipeline = {0};

    create_layouts(vulkan->device, &pipeline, descriptors, count);
    fill_set(vulkan->device, &pipeline, descriptors, count);
    return pipeline;
}

void vulkan_bind(const struct vulkan *vulkan, const struct vulkan_pipeline *pipeline,
                 VkPipelineBindPoint point, const void *push, size_t push_bytes)
{
    VkCommandBuffer commands = vulkan->commands;

    vkCmdBindPipeline(commands, point, pipeline->compiled);
    vkCmdBindDescriptorSets(commands, point, pipeline->layout, 0, 1, &pipeline->set, 0, NULL);
    if (push_bytes)
        vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_ALL, 0, push_bytes, push);
}

void vulkan_unload(const struct vulkan *vulkan, const struct vulkan_pipeline *pipeline)
{
    vkDestroyPipeline(vulkan->device, pipeline->compiled, NULL);
    vkDestroyPipelineLayout(vulkan->device, pipeline->layout, NULL);
    vkDestroyDescriptorPool(vulkan->device, pipeline->pool, NULL);
    vkDestroyDescriptorSetLayout(vulkan->device, pipeline->set_layout, NULL);
}
