/* From the arguments to a command buffer that is ready to submit. */
#include "host/launch/job.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/engine/engines.h"
#include "gpu/runtime/hosted.h"
#include "host/launch/data.h"
#include "host/profile/model.h"
#include "host/util/error.h"
#include "host/util/file.h"

enum {
    COMMAND_BYTES = 4096, /* enough to bind every slot */
    USED = DPVM_RESOURCE_READ | DPVM_RESOURCE_WRITTEN,
};

static struct dpvm_connection *open_gpu(const struct launch_arguments *arguments,
                                        struct dpvm_engine *engine)
{
    const char *why = NULL;
    if (!engine && arguments->model)
        engine = &model_create(arguments->model)->engine;
    if (!engine)
        engine = dpvm_engine_find(arguments->engine, &why);
    if (!engine)
        fail_usage("--engine %s: %s", arguments->engine, why);

    struct dpvm_connection *gpu = dpvm_open_hosted(&(struct dpvm_hosted_options){
        .engine = engine,
        .threads = arguments->threads,
        .strict = arguments->strict,
    });
    if (!gpu)
        fail("%s", dpvm_error());
    return gpu;
}

static const struct dpvm_resource *find(const struct launch_job *job, const char *option,
                                        const char *name, unsigned kinds)
{
    const struct dpvm_resource *resource = dpvm_find_resource(job->kernel, name, kinds);
    if (!resource)
        fail("%s: %s", option, dpvm_error());
    return resource;
}

static struct launch_data *claim(struct launch_job *job, const struct dpvm_resource *resource)
{
    struct launch_data *data = &job->data[resource->declared->slot];

    if (data->resource)
        fail("%s is given twice", resource->name);
    data->resource = resource;
    return data;
}

static void load_data(struct launch_job *job)
{
    const struct launch_arguments *arguments = job->arguments;

    for (size_t i = 0; i < arguments->buffers.count; i++) {
        const struct assignment *given = &arguments->buffers.items[i];
        struct launch_data *data = claim(job, find(job, "--buffer", given->name, DPVM_KIND_BUFFER));

        /* Any buffer may hold uniforms, and --uniform should then write into this copy. */
        load_buffer(job->gpu, data, given->value);
        if (dpvm_use_uniform_block(job->kernel, given->name, data->memory) < 0)
            fail("--buffer: %s", dpvm_error());
    }

    for (size_t i = 0; i < arguments->images.count; i++) {
        const struct assignment *given = &arguments->images.items[i];
        struct launch_data *data = claim(job, find(job, "--image", given->name, DPVM_KIND_SURFACE));
        load_surface(job->gpu, data, given->value);
    }
}

/* An output can take its size from the domain, and libdpvm makes uniform blocks. */
static void supply_missing(struct launch_job *job, const struct dpvm_resource *resource)
{
    const struct launch_arguments *arguments = job->arguments;
    uint32_t flags = resource->declared->flags;

    if (resource->kind == DPVM_KIND_OUTPUT && arguments->over_domain) {
        char *size = format("%ux%u", arguments->size[0], arguments->size[1]);
        load_surface(job->gpu, claim(job, resource), size);
        free(size);
    } else if (!(flags & USED) || flags & DPVM_RESOURCE_UNIFORMS) {
        return;
    } else if (resource->kind == DPVM_KIND_OUTPUT) {
        fail("the kernel writes the output %s, so it needs --domain WxH", resource->name);
    } else if (resource->kind == DPVM_KIND_BUFFER) {
        fail(
            "the kernel uses a buffer that was not given: add --buffer %s=FILE or --buffer %s=SIZE",
            resource->name, resource->name);
    } else {
        fail("the kernel uses an image that was not given: add --image %s=FILE.png or "
             "--image %s=WxH",
             resource->name, resource->name);
    }
}

static void set_uniforms(struct launch_job *job)
{
    const struct launch_arguments *arguments = job->arguments;

    if (arguments->push) {
        size_t bytes;
        void *block = read_file(arguments->push, DPVM_ELF_MAX_BYTES, &bytes);
        if (dpvm_set_push_constants(job->kernel, block, bytes) < 0)
            fail("--push %s: %s", arguments->push, dpvm_error());
        free(block);
    }

    for (size_t i = 0; i < arguments->uniforms.count; i++) {
        const struct assignment *given = &arguments->uniforms.items[i];
        if (dpvm_parse_uniform(job->kernel, given->name, given->value) < 0)
            fail("--uniform: %s", dpvm_error());
    }
}

static const struct launch_data *find_saved(const struct launch_job *job, const char *name)
{
    const struct dpvm_resource *resource = find(job, "--save", name, DPVM_KIND_ANY);
    const struct launch_data *data = &job->data[resource->declared->slot];

    if (!data->resource)
        fail("--save: %s was not given with --buffer or --image", resource->name);
    return data;
}

/* Now, so that a long run does not end in a mistake that could have been told at once. */
static void check_saves(const struct launch_job *job)
{
    const struct assignments *saves = &job->arguments->saves;

    for (size_t i = 0; i < saves->count; i++) {
        const char *path = saves->items[i].value;
        const struct dpvm_resource *resource = find_saved(job, saves->items[i].name)->resource;

        if (resource->kind == DPVM_KIND_BUFFER && is_png_name(path))
            fail("--save: %s is a buffer, and only an image can be a PNG file", resource->name);
        if (same_file(path, job->arguments->kernel))
            fail("--save: %s is the kernel itself", path);
        for (size_t j = 0; j < i; j++) {
            if (strcmp(path, saves->items[j].value) == 0 || same_file(path, saves->items[j].value))
                fail("--save: %s is named twice", path);
        }
        check_writable(path);
    }
}

static void bind_surface(struct dpvm_commands *commands, const struct launch_data *data)
{
    uint32_t slot = data->resource->slot;

    if (data->resource->kind == DPVM_KIND_INPUT)
        dpvm_cmd_set_inp_fmt(commands, slot, data->surface, data->sampling);
    if (data->resource->kind == DPVM_KIND_IMAGE)
        dpvm_cmd_set_image(commands, slot, data->surface);
    if (data->resource->kind == DPVM_KIND_OUTPUT)
        dpvm_cmd_set_out_fmt(commands, slot, data->surface);
}

static void pack_commands(struct launch_job *job)
{
    const struct launch_arguments *arguments = job->arguments;
    struct dpvm_commands *commands = dpvm_allocate_commands(job->gpu, COMMAND_BYTES);
    if (!commands)
        fail("%s", dpvm_error());
    job->commands = commands;

    /* The buffers come with the kernel, since load_data() has handed them to it. */
    dpvm_bind_kernel(commands, job->kernel);
    for (unsigned slot = 0; slot < DPVM_SLOT_COUNT; slot++) {
        if (job->data[slot].resource)
            bind_surface(commands, &job->data[slot]);
    }
    dpvm_cmd_inv_inp_cache(commands);

    if (arguments->counters) {
        job->counters = allocate_for_gpu(job->gpu, DPVM_COUNTERS_BYTES);
        dpvm_start_counters(commands);
    }
    if (arguments->over_domain) {
        dpvm_cmd_set_domain(commands, 0, 0, arguments->size[0], arguments->size[1]);
        dpvm_cmd_start_program(commands);
    } else {
        dpvm_cmd_launch_grid(commands, arguments->size[0], arguments->size[1], arguments->size[2]);
    }
    dpvm_cmd_flush_out_cache(commands);
    if (arguments->counters)
        dpvm_read_counters(commands, job->counters);
}

/* A kernel that reads what it writes would start each repeat from the last one's results. */
static void keep_originals(struct launch_job *job)
{
    for (struct launch_data *data = job->data; data < job->data + DPVM_SLOT_COUNT; data++) {
        if (data->resource && (data->resource->declared->flags & USED) == USED) {
            data->original = allocate(data->memory->bytes + 1);
            memcpy(data->original, data->memory->data, data->memory->bytes);
        }
    }
}

struct launch_job *launch_prepare(const struct launch_arguments *arguments,
                                  struct dpvm_engine *engine)
{
    struct launch_job *job = allocate(sizeof *job);
    job->arguments = arguments;
    job->gpu = open_gpu(arguments, engine);

    size_t bytes;
    void *file = read_file(arguments->kernel, DPVM_ELF_MAX_BYTES, &bytes);
    job->kernel = dpvm_load_kernel(job->gpu, file, bytes);
    if (!job->kernel)
        fail("%s: %s", arguments->kernel, dpvm_error());
    free(file);

    load_data(job);
    const struct dpvm_resource *resource;
    for (unsigned i = 0; (resource = dpvm_kernel_resource(job->kernel, i)); i++) {
        if (!job->data[resource->declared->slot].resource)
            supply_missing(job, resource);
    }
    set_uniforms(job);
    check_saves(job);
    pack_commands(job);
    if (arguments->repeat > 1)
        keep_originals(job);
    return job;
}

void launch_save(const struct launch_job *job)
{
    const struct assignments *saves = &job->arguments->saves;

    for (size_t i = 0; i < saves->count; i++)
        save_data(find_saved(job, saves->items[i].name), saves->items[i].value);
}

void launch_close(struct launch_job *job)
{
    for (unsigned slot = 0; slot < DPVM_SLOT_COUNT; slot++)
        free(job->data[slot].original);
    dpvm_close_managed_connection(job->gpu);
    free(job);
}
