/* virtio-gpu's 3D side, for the screen's owner while a mode is set. Errors are negative errnos. */
#pragma once

#include "kernel/base.h"

bool virgl_is_offered(void);

/* Creates, unless that is done, a context with one buffer, whose guest side is this frame. */
int virgl_prepare(void *frame, size_t size);

/* Runs the commands that were put in the buffer, and fetches the frame. */
void *virgl_command_buffer(void);
int virgl_run(size_t command_size);

/* The device has been reset. */
void virgl_forget(void);
