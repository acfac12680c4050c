/* Draws a scene on our own device, in this process. */
#include "tests/graphics/painter.h"

#include <string.h>

#include "gpu/runtime/dpvm.h"
#include "host/util/error.h"

enum {
    COMMAND_BYTES = 2048 * SCENE_DRAWS,
    FARTHEST = 0x3f800000, /* 1.0 */
    EVERY_BYTE = 0x01010101,
};

static struct dpvm_connection *gpu;
static struct dpvm_commands *commands;
static struct dpvm_memory *data;
static struct dpvm_surface outputs[SCENE_OUTPUTS];
static struct dpvm_surface depth;
static struct dpvm_kernel *programs[SCENE_DRAWS][SCENE_STAGES];

static void require(bool success)
{
    if (!success)
        fail("%s", dpvm_error());
}

static char *create_surface(struct dpvm_surface *surface, const struct scene *scene,
                            enum dpvm_format format, enum dpvm_tiling tiling)
{
    *surface = (struct dpvm_surface){
        .format = format, .width = scene->width, .height = scene->height, .tiling = tiling};

    struct dpvm_memory *memory = dpvm_allocate(gpu, dpvm_surface_bytes(surface), DPVM_HOST_MEMORY);
    require(memory);
    surface->address = memory->address;
    return memory->data;
}

struct painter painter_open(const struct scene *scene, size_t data_bytes, const char *engine,
                            unsigned threads)
{
    static struct scene_picture pictures[SCENE_OUTPUTS];
    struct dpvm_options options = {
        .size = sizeof options,
        .flags = strcmp(engine, "interp") == 0 ? DPVM_OPEN_INTERPRETER : 0,
        .threads = threads,
    };

    gpu = dpvm_open_managed_connection(&options);
    require(gpu);
    commands = dpvm_allocate_commands(gpu, COMMAND_BYTES);
    require(commands);
    data = dpvm_allocate(gpu, data_bytes, DPVM_HOST_MEMORY);
    require(data);

    create_surface(&depth, scene, DPVM_FORMAT_R32F, DPVM_TILED);
    for (uint32_t i = 0; i < scene->outputs; i++) {
        pictures[i].pixels = create_surface(&outputs[i], scene, DPVM_FORMAT_RGBA8, DPVM_LINEAR);
        pictures[i].row_bytes = scene->width * sizeof(uint32_t);
    }
    return (struct painter){dpvm_device_info(gpu)->description, data->data, pictures};
}

/* The stages share one block of push constants, and each may read only a part. */
static struct dpvm_kernel *load_program(const char *path, struct scene_array push)
{
    struct dpvm_kernel *program = dpvm_load_kernel_file(gpu, path);
    require(program);

    const struct dpvm_elf *elf = dpvm_kernel_elf(program);
    if (elf->push_count > 0) {
        size_t bytes = push.bytes < elf->push->bytes ? push.bytes : elf->push->bytes;
        require(dpvm_set_push_constants(program, (char *)data->data + push.offset, bytes) >= 0);
    }
    return program;
}

void painter_load(const struct scene *scene)
{
    for (uint32_t i = 0; i < scene->draw_count; i++) {
        const struct scene_draw *draw = &scene->draws[i];

        for (int stage = 0; stage < SCENE_STAGES; stage++)
            if (*draw->shaders[stage])
                programs[i][stage] = load_program(draw->shaders[stage], draw->push);
    }
}

static uint64_t address_of(struct scene_array array)
{
    return data->address + array.offset;
}

static void bind_resources(const struct scene_draw *draw, const struct dpvm_kernel *program)
{
    const struct dpvm_resource *resource;
    struct dpvm_surface texture = {
        .address = address_of(draw->texture.texels),
        .format = DPVM_FORMAT_RGBA8,
        .width = draw->texture.width,
        .height = draw->texture.height,
        .levels = draw->texture.levels,
    };

    dpvm_cmd_select_stage(commands, dpvm_kernel_elf(program)->program->stage);
    for (unsigned i = 0; (resource = dpvm_kernel_resource(program, i)); i++) {
        if (resource->kind == DPVM_KIND_BUFFER)
            dpvm_cmd_set_buffer(commands, resource->slot, address_of(draw->uniforms),
                                draw->uniforms.bytes);
        if (resource->kind == DPVM_KIND_INPUT)
            dpvm_cmd_set_inp_fmt(commands, resource->slot, texture, draw->texture.sampling);
    }
}

static void set_state(const struct scene_draw *draw, uint32_t output_count)
{
    struct scene_viewport view = draw->viewport;
    struct scene_box scissor = draw->scissor;
    const float *constant = draw->blend_constant;

    dpvm_cmd_set_topology(commands, draw->topology);
    dpvm_cmd_set_viewport(commands, view.x, view.y, view.width, view.height, view.near, view.far);
    dpvm_cmd_set_domain(commands, scissor.x, scissor.y, scissor.width, scissor.height);
    dpvm_cmd_set_culling(commands, draw->culled_faces, draw->front);
    dpvm_cmd_set_cond_test(commands, draw->depth_test);
    dpvm_cmd_set_cond_out_mask(commands, draw->writes_depth);

    for (uint32_t i = 0; i < output_count; i++)
        dpvm_cmd_set_blend(commands, i, draw->colour.source, draw->colour.target, draw->colour.op,
                           draw->alpha.source, draw->alpha.target, draw->alpha.op);
    dpvm_cmd_set_blend_constant(commands, constant[0], constant[1], constant[2], constant[3]);
    dpvm_cmd_set_out_mask(commands, draw->channels);
}

static void pack_draw(const struct scene_draw *draw, struct dpvm_kernel *const *stages)
{
    dpvm_bind_stages(commands, stages[0], stages[1], stages[2]);
    for (int stage = 0; stage < SCENE_STAGES; stage++)
        if (stages[stage])
            bind_resources(draw, stages[stage]);

    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        const struct scene_attribute *given = &draw->attributes[i];
        dpvm_cmd_set_attribute(commands, i, address_of(given->array), given->array.bytes,
                               given->stride, given->format, given->rate);
    }

    if (draw->index_bytes == 0) {
        dpvm_cmd_draw(commands, draw->count, draw->instances, draw->first, draw->first_instance);
        return;
    }
    dpvm_cmd_set_indices(commands, address_of(draw->indices), draw->indices.bytes,
                         draw->index_bytes);
    dpvm_cmd_draw_indexed(commands, draw->count, draw->instances, draw->first, draw->vertex_offset,
                          draw->first_instance);
}

void painter_draw(const struct scene *scene)
{
    commands->bytes = 0;
    for (uint32_t i = 0; i < scene->outputs; i++) {
        dpvm_cmd_fill(commands, outputs[i].address, dpvm_surface_bytes(&outputs[i]),
                      SCENE_BACKGROUND * EVERY_BYTE);
        dpvm_cmd_set_out_fmt(commands, i, outputs[i]);
    }
    dpvm_cmd_fill(commands, depth.address, dpvm_surface_bytes(&depth), FARTHEST);
    dpvm_cmd_set_cond_out_fmt(commands, depth);
    dpvm_cmd_inv_cond_out_cache(commands);
    dpvm_cmd_inv_inp_cache(commands);

    for (uint32_t i = 0; i < scene->draw_count; i++) {
        set_state(&scene->draws[i], scene->outputs);
        pack_draw(&scene->draws[i], programs[i]);
    }

    dpvm_cmd_flush_out_cache(commands);
    dpvm_cmd_flush_cond_out_cache(commands);
    require(dpvm_run(gpu, commands) == DPVM_OK);
}
