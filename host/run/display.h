/* Where the guest's screen goes: to a window, to VNC, nowhere, or into a PNG file. */
#pragma once

#include "host/run/options.h"
#include "host/run/qmp.h"
#include "host/util/process.h"

enum {
    VNC_PASSWORD_LENGTH = 8 /* all that the protocol uses */
};

struct display {
    char vnc_password[VNC_PASSWORD_LENGTH + 1]; /* empty without VNC */
    int capture;                                /* a PPM file in memory */
    int capture_in_qemu; /* the same file, under the number by which QEMU knows it */
    bool captured;
};

bool window_system_present(void);

void display_add(struct display *display, struct command *qemu, const struct run_options *options);

/* Tells the user how to connect, if VNC is in use. */
void display_announce(const struct display *display, struct qmp *qmp);

/* Keeps what is on the screen now, in place of the last capture. */
void display_capture(struct display *display, struct qmp *qmp);

void display_save(const struct display *display, const char *path);
