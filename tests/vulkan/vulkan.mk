# A program that runs shaders on lavapipe links VULKAN_SOURCES, with -lvulkan.

VULKAN_SOURCES := tests/vulkan/compute.c host/util/error.c
host_LINT += tests/vulkan/compute.c
