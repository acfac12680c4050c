/* virtio-gpu's 3D side, for the screen's owner while a mode is set. Errors are negative errnos. */
#pragma once

#include "kernel/base.h"

bool virgl_is_offered(void);

/* Creates, unless that is done, a context with one buffer, whose guest side is this frame. */
int virgl_prepare(uint32_t resource, void *frame, size_t size);

/* Runs commands that lie in the direct map, and fetches the frame. */
int virgl_run(const void *commands, size_t size);

/* Adds the commands that destroy what virgl_prepare made. */
void virgl_release(void);

/* The device has been reset. */
void virgl_forget(void);
