/* The engines that this build has. */
#pragma once

struct dpvm_engine;

/*
 * Finds an engine by the name that --engine takes, or the fastest one if `name` is NULL.
 * Returns NULL, with a sentence in *why, if there is none.
 */
struct dpvm_engine *dpvm_engine_find(const char *name, const char **why);
