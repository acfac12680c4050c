/*
 * The conversation with `gaston run`. Without it there are no settings, and nothing waits.
 *
 * Settings arrive as QEMU fw_cfg files:
 *     opt/gaston/protocol   "1": a launcher is listening on COM2
 *     opt/gaston/headless   present if nobody is watching the screen
 *     opt/gaston/exec       a command line for the shell, to run in place of the demo
 *     opt/gaston/files      a tar archive to unpack into the starting directory
 *     opt/gaston/options    more words for the boot command line
 *
 * Events leave as lines on COM2. After the first three the guest stands still until the launcher
 * answers with any one byte, so that it can take a screenshot.
 *     frame      a finished picture is on the screen
 *     exit N     the command line, or the machine, has ended with status N
 *     reboot     the reset that follows is meant
 *     ready      what is typed from now on is kept
 *     panic      the kernel has stopped; the console says why
 */
#pragma once

#include "kernel/base.h"

struct launcher_settings {
    bool present;
    bool headless;
    const char *exec;    /* or NULL */
    const char *options; /* or NULL */
    const void *files;   /* or NULL */
    size_t files_size;
};

extern struct launcher_settings launcher;

void launcher_init(void);
void launcher_report_ready(void);
void launcher_report_frame(void);
void launcher_report_exit(int status);
void launcher_report_reboot(void);
void launcher_report_panic(void);
