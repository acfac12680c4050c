/* What a draw adds to a job: its vertex arrays, its depth buffer and its fixed-function state. */
#pragma once

#include "host/launch/job.h"

/* Loads the arrays, and packs the commands that must come before the draw. */
void draw_prepare(struct launch_job *job);

void draw_pack(const struct launch_job *job);
