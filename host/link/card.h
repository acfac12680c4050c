/* The card: a DPVM on this host's threads, and the link that plugs it into QEMU. */
#pragma once

#include <getopt.h>

#include "host/link/link.h"
#include "host/trace/trace.h"

struct dpvm_hosted;

/* The options that `gaston run` and `gaston serve` share. */
struct card_options {
    struct dpvm_engine *engine; /* or NULL for the fastest */
    const char *model;          /* of the timing model, or NULL to run without it */
    const char *trace;          /* or NULL */
    bool strict;
    unsigned misbehaviour;
};

enum {
    OPTION_ENGINE = 0x100,
    OPTION_MISBEHAVE,
    OPTION_MODEL,
    OPTION_STRICT,
    OPTION_TIMING,
    OPTION_TRACE,
    CARD_OPTIONS_END
};

/* clang-format off */
#define CARD_LONG_OPTIONS                                     \
    {"engine", required_argument, NULL, OPTION_ENGINE},       \
    {"misbehave", required_argument, NULL, OPTION_MISBEHAVE}, \
    {"model", required_argument, NULL, OPTION_MODEL},         \
    {"strict", no_argument, NULL, OPTION_STRICT},             \
    {"timing", no_argument, NULL, OPTION_TIMING},             \
    {"trace", required_argument, NULL, OPTION_TRACE}
/* clang-format on */

extern const char card_help[];

/* Takes one of getopt's results. False if it is none of the above. */
bool card_option(struct card_options *options, int option, const char *value);

struct card {
    enum link_kind kind;
    struct link link;
    struct dpvm_hosted *hosted;
    struct trace *trace;
    int listener; /* where the client will connect, or -1 if link.socket is connected already */

    pthread_t thread;
    int unplugged;       /* a descriptor that becomes readable when the link has ended */
    const char *problem; /* then: how the client broke the protocol, or NULL */
};

struct card *card_create(enum link_kind kind, const struct card_options *options,
                         struct trace *trace);

/* Answers one client, on a thread of its own. */
void card_start(struct card *card);

void card_destroy(struct card *card);
