# `gaston spec`, and the header that it writes for other people's kernels.

GASTON_LIBS += -ljson-c

HARDWARE_HEADER := $(BUILD)/include/dpvm_hardware.h

$(HARDWARE_HEADER): $(BUILD)/gaston
	@mkdir -p $(@D)
	$(call say,SPEC,$@) $< spec --header >$@

all: $(HARDWARE_HEADER)
