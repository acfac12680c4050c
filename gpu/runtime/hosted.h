/* For tools and tests on the host: a connection to a device with any engine or observer. */
#pragma once

#include "gpu/engine/hosted.h"
#include "gpu/runtime/local.h"

/* The options' `bus` is ignored. The device lasts until its last connection is closed. */
struct dpvm_connection *dpvm_open_hosted(const struct dpvm_hosted_options *options);
