/* The images of a scene on lavapipe: those that it draws into, and its textures. */
#pragma once

#include "tests/graphics/scene.h"
#include "tests/vulkan/device.h"

/* The colour outputs and the depth buffer. */
struct vulkan_target {
    VkRenderPass pass; /* clears them all */
    VkFramebuffer framebuffer;
    struct scene_picture pictures[SCENE_OUTPUTS];
};

struct vulkan_target vulkan_create_target(const struct vulkan *vulkan, const struct scene *scene);

/* Copies a texture's levels out of the scene's data, and gives it a sampler. */
VkDescriptorImageInfo vulkan_create_texture(const struct vulkan *vulkan, VkBuffer data,
                                            const struct scene_texture *texture);
