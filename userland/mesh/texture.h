/* The model's texture: glazed tiles, with every mip level. */
#pragma once

#include "userland/lib/app.h"

struct dpvm_surface texture_make(const struct app *app);

/* Binds it as a fragment program's input, to repeat and be filtered between levels. */
void texture_bind(struct dpvm_commands *commands, const struct dpvm_kernel *program,
                  const char *name, struct dpvm_surface texture);
