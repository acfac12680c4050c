/*
 * The worker for a scene, on whichever painter it is linked with. The job's push block
 * is the struct scene, and its input is the scene's data. Every launch draws all of it.
 */
#include "host/util/error.h"
#include "tests/bench/worker.h"
#include "tests/graphics/painter.h"

const char *contender_open(struct job *job)
{
    const struct scene *scene = job->push;
    struct painter painter = painter_open(scene, job->buffer_bytes[0], job->options, job->threads);

    if (painter.pictures->row_bytes != scene->width * sizeof(uint32_t))
        fail("the picture has gaps between its rows");

    job->buffers[0] = painter.data;
    job->buffers[1] = painter.pictures->pixels;
    return painter.description;
}

void contender_load(const struct job *job)
{
    painter_load(job->push);
}

void contender_launch(const struct job *job, const uint32_t groups[3])
{
    (void)groups;
    painter_draw(job->push);
}
