/* Images, the render pass that draws into them, and samplers. They last until the program ends. */
#include "tests/vulkan/images.h"

#include "gpu/spec/surface.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

struct image {
    VkImage image;
    VkImageView view;
    void *data;
};

/* A colour output is linear, so that the CPU reads it where it is, with no copy. */
static struct image create_image(const struct vulkan *vulkan, VkImageUsageFlags usage,
                                 VkExtent3D size, uint32_t levels)
{
    bool is_depth = usage == VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    bool is_output = usage == VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    struct image image;
    VkImageCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = is_depth ? DEPTH_FORMAT : COLOUR_FORMAT,
        .extent = size,
        .mipLevels = levels,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = is_output ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
        .usage = usage,
    };
    CHECK(vkCreateImage(vulkan->device, &description, NULL, &image.image));

    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(vulkan->device, image.image, &needs);
    VkDeviceMemory memory = vulkan_memory(vulkan, needs.size, &image.data);
    CHECK(vkBindImageMemory(vulkan->device, image.image, memory, 0));

    VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = description.format,
        .subresourceRange = {aspect, 0, levels, 0, 1},
    };
    CHECK(vkCreateImageView(vulkan->device, &view, NULL, &image.view));
    return image;
}

/* The attachments are the outputs, and then the depth buffer, which nobody reads afterwards. */
static VkRenderPass create_pass(const struct vulkan *vulkan, uint32_t outputs)
{
    VkAttachmentDescription attachments[SCENE_OUTPUTS + 1];
    VkAttachmentReference references[SCENE_OUTPUTS + 1];

    for (uint32_t i = 0; i <= outputs; i++) {
        attachments[i] = (VkAttachmentDescription){
            .format = i < outputs ? COLOUR_FORMAT : DEPTH_FORMAT,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
            .storeOp =
                i < outputs ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE,
            .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
        };
        references[i] = (VkAttachmentReference){i, VK_IMAGE_LAYOUT_GENERAL};
    }

    VkSubpassDescription subpass = {
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
        .colorAttachmentCount = outputs,
        .pColorAttachments = references,
        .pDepthStencilAttachment = &references[outputs],
    };
    VkSubpassDependency for_the_cpu = {
        .dstSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_HOST_BIT,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
    };
    VkRenderPassCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = outputs + 1,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = 1,
        .pDependencies = &for_the_cpu,
    };
    VkRenderPass pass;
    CHECK(vkCreateRenderPass(vulkan->device, &description, NULL, &pass));
    return pass;
}

struct vulkan_target vulkan_create_target(const struct vulkan *vulkan, const struct scene *scene)
{
    struct vulkan_target target = {.pass = create_pass(vulkan, scene->outputs)};
    VkExtent3D size = {scene->width, scene->height, 1};
    VkImageView views[SCENE_OUTPUTS + 1];

    for (uint32_t i = 0; i < scene->outputs; i++) {
        struct image output = create_image(vulkan, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, size, 1);
        VkImageSubresource colour = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT};
        VkSubresourceLayout layout;

        vkGetImageSubresourceLayout(vulkan->device, output.image, &colour, &layout);
        target.pictures[i] =
            (struct scene_picture){(char *)output.data + layout.offset, layout.rowPitch};
        views[i] = output.view;
    }
    views[scene->outputs] =
        create_image(vulkan, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, size, 1).view;

    VkFramebufferCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = target.pass,
        .attachmentCount = scene->outputs + 1,
        .pAttachments = views,
        .width = scene->width,
        .height = scene->height,
        .layers = 1,
    };
    CHECK(vkCreateFramebuffer(vulkan->device, &description, NULL, &target.framebuffer));
    return target;
}

static void change_layout(const struct vulkan *vulkan, VkImage image, VkImageLayout from,
                          VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1},
    };
    vkCmdPipelineBarrier(vulkan->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static void copy_levels(const struct vulkan *vulkan, VkBuffer data,
                        const struct scene_texture *texture, VkImage image)
{
    VkBufferImageCopy copy = {
        .bufferOffset = texture->texels.offset,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageExtent = {texture->width, texture->height, 1},
    };
    VkExtent3D *size = &copy.imageExtent;

    for (uint32_t level = 0; level < texture->levels; level++) {
        copy.imageSubresource.mipLevel = level;
        vkCmdCopyBufferToImage(vulkan->commands, data, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                               1, &copy);

        copy.bufferOffset += sizeof(uint32_t) * size->width * size->height;
        size->width = size->width > 1 ? size->width / 2 : 1;
        size->height = size->height > 1 ? size->height / 2 : 1;
    }
}

static VkSamplerAddressMode address_mode(bool repeats)
{
    return repeats ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

static VkSampler create_sampler(const struct vulkan *vulkan, uint32_t sampling)
{
    VkFilter filter = sampling & DPVM_SAMPLE_BILINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode = sampling & DPVM_SAMPLE_TRILINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                       : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = address_mode(sampling & DPVM_SAMPLE_REPEAT_X),
        .addressModeV = address_mode(sampling & DPVM_SAMPLE_REPEAT_Y),
        .maxLod = sampling & (DPVM_SAMPLE_MIPMAP | DPVM_SAMPLE_TRILINEAR) ? VK_LOD_CLAMP_NONE : 0,
    };
    VkSampler sampler;

    CHECK(vkCreateSampler(vulkan->device, &description, NULL, &sampler));
    return sampler;
}

VkDescriptorImageInfo vulkan_create_texture(const struct vulkan *vulkan, VkBuffer data,
                                            const struct scene_texture *texture)
{
    const VkImageLayout writable = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageLayout readable = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    struct image image =
        create_image(vulkan, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                     (VkExtent3D){texture->width, texture->height, 1}, texture->levels);

    vulkan_begin(vulkan);
    change_layout(vulkan, image.image, VK_IMAGE_LAYOUT_UNDEFINED, writable);
    copy_levels(vulkan, data, texture, image.image);
    change_layout(vulkan, image.image, writable, readable);
    vulkan_finish(vulkan);

    return (VkDescriptorImageInfo){create_sampler(vulkan, texture->sampling), image.view, readable};
}
