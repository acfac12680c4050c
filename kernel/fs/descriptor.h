/* The current process's table of file descriptors. */
#pragma once

#include "kernel/fs/file.h"
#include "kernel/process/process.h"

/* NULL if the number is not an open descriptor. */
struct file *descriptor_file(unsigned number);

/* Takes over a reference, even if it fails. Returns the lowest free number from `lowest` up. */
int descriptor_add(struct file *file, unsigned lowest, bool close_on_exec);

int descriptor_close(unsigned number);
void descriptors_close_all(void);
void descriptors_close_on_exec(void);
void descriptors_inherit(struct process *child);
