/* The trace as a timeline, in the JSON Trace Event Format that Perfetto opens. */
#pragma once

#include <stdio.h>

#include "host/trace/describe.h"

void timeline_begin(FILE *file, int version);
void timeline_add(FILE *file, double seconds, const struct dpvm_event *event,
                  const struct event_text *text);
void timeline_end(FILE *file);
