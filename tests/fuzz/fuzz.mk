# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target, linked with the GPU under ASan and UBSan.
#
# Its first inputs are the files in tests/fuzz/seeds/NAME/, and those that FUZZ_SEEDS_NAME lists.
# What `make fuzz` learns stays in build/fuzz/corpus/, and an input that fails goes to build/fuzz/.

FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(wildcard tests/fuzz/fuzz_*.c)
FUZZ_NAMES := $(FUZZ_SOURCES:tests/fuzz/fuzz_%.c=%)
FUZZ ?= $(FUZZ_NAMES)
FUZZ_DEVICE_SOURCES := $(wildcard tests/fuzz/device/*.c)
host_LINT += $(FUZZ_SOURCES) $(FUZZ_DEVICE_SOURCES)

FUZZ_SEEDS_assembler := $(wildcard gpu/kernels/*.s)
FUZZ_SEEDS_elf := $(ASSEMBLY_KERNELS) $(BUILD)/fuzz/language.elf

# Sanitizers keep loops from being vectorised, which clang would warn of.
fuzz_CC := clang
fuzz_CFLAGS := -O1 -pthread -D_GNU_SOURCE -fsanitize=fuzzer-no-link $(SANITIZERS) -Wno-pass-failed
$(eval $(call flavour,fuzz))

$(BUILD)/fuzz/fuzz_%: $(call objects,fuzz,tests/fuzz/fuzz_%.c) $(BUILD)/obj/fuzz/libgpu.a
	@mkdir -p $(@D)
	$(call say,LD,$@) $(fuzz_CC) -fsanitize=fuzzer $(SANITIZERS) $(filter %.o,$^) \
		$(filter %.a,$^) $(HOST_GPU_LIBS) $(LDLIBS) -o $@

$(BUILD)/fuzz/fuzz_device: $(call objects,fuzz,$(FUZZ_DEVICE_SOURCES))

$(BUILD)/fuzz/language.elf: tests/fuzz/seeds/assembler/language.s $(ASSEMBLER)
	@mkdir -p $(@D)
	$(call say,AS,$<) $(ASSEMBLER) $< -o $@

$(BUILD)/fuzz/%.seeds: $$(FUZZ_SEEDS_$$*) $$(wildcard tests/fuzz/seeds/$$*/*)
	@rm -rf $@ && mkdir -p $@ $(if $^,&& cp $^ $@)

$(BUILD)/fuzz/device.seeds: tests/fuzz/device/seeds.py
	@rm -rf $@ && mkdir -p $@ && $(PYTHON) $< $@

.PHONY: fuzz fuzz-programs
fuzz-programs: $(FUZZ_NAMES:%=$(BUILD)/fuzz/fuzz_%) $(FUZZ_NAMES:%=$(BUILD)/fuzz/%.seeds)
test-programs: fuzz-programs

fuzz: ## Fuzz each target for 10 minutes (FUZZ=NAME picks one, FUZZ_SECONDS=N sets the time)
	$(call prepare,run test,fuzz-programs)
	@cd $(BUILD)/fuzz && for name in $(FUZZ); do \
		mkdir -p corpus/$$name && \
		./fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -timeout=60 -artifact_prefix=$$name- \
			corpus/$$name $$name.seeds || exit; \
	done
