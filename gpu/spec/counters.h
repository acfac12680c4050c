/* The counters of counters.def as indices into what read_perf_counters stores. */
#pragma once

enum dpvm_counter {
#define COUNTER(NAME, ...) DPVM_COUNTER_##NAME,
#include "gpu/spec/counters.def"
#undef COUNTER
    DPVM_COUNTER_COUNT
};

enum {
    DPVM_MAX_COUNTERS = 64
};
