# A program that runs shaders on lavapipe links one of these lists, with -lvulkan.

VULKAN_SOURCES := $(patsubst %,tests/vulkan/%.c,device pipeline compute) host/util/error.c
VULKAN_PAINTER_SOURCES := $(patsubst %,tests/vulkan/%.c,device pipeline images painter)
host_LINT += $(wildcard tests/vulkan/*.c)
