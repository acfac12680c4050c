# Gaston's build. Each folder describes its own part in a .mk file; `make help` lists the targets.

BUILD := build
QEMU ?= qemu-system-x86_64
# The distribution's Python, because that is the one its pytest and NumPy are installed for.
PYTHON ?= /usr/bin/python3

ifeq ($(origin CC),default)
CC := gcc
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

# Installs what is missing, then builds. A second make is needed: it must see the new packages.
prepare = @host/setup/install-packages $(1) && $(MAKE) -j$(shell nproc) $(2)

include host/setup/compile.mk
include gpu/gpu.mk
-include kernel/kernel.mk boot/boot.mk userland/userland.mk iso/iso.mk host/host.mk
include docs/example/example.mk
include tests/tests.mk tests/lint.mk

.PHONY: all clean help

all: ## Build build/gaston and build/gaston.iso

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List these targets
	@grep -h '^[a-z-]*:.*## ' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | \
		awk -F ':.*## ' '{ printf "make %-12s %s\n", $$1, $$2 }'

-include $(shell find $(BUILD) -name '*.d' -type f 2>/dev/null)
