# The program that compares the JIT with the interpreter, with and without the sanitizers.

JIT_TEST_SOURCES := $(wildcard tests/jit/*.c)
host_LINT += $(JIT_TEST_SOURCES)

$(BUILD)/tests/jit/compare-%: $(addprefix $(BUILD)/obj/%/,$(JIT_TEST_SOURCES:.c=.o)) \
		$(BUILD)/obj/%/libgpu.a
	@mkdir -p $(@D)
	$(call say,LD,$@) $($*_CC) $($*_CFLAGS) $^ $(HOST_GPU_LIBS) -o $@

ifeq ($(LLVM),yes)
test-programs: $(BUILD)/tests/jit/compare-asan $(BUILD)/tests/jit/compare-host
endif
