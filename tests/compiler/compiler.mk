# The compiler's tests drive libdpvm and lavapipe from Python, through two shared libraries.

ENGINE ?= interp
PROGRAMS ?= 2000
COMPILER_TEST_FILES := $(BUILD)/gaston $(BUILD)/tests/libdpvm.so $(BUILD)/tests/liblavapipe.so
host_LINT += tests/compiler/lavapipe.c

$(BUILD)/tests/libdpvm.so: $(BUILD)/obj/host/libgpu.a
	@mkdir -p $(@D)
	$(call say,LD,$@) $(host_CC) -shared -Wl,--whole-archive $< -Wl,--no-whole-archive \
		$(HOST_GPU_LIBS) -o $@

$(BUILD)/tests/liblavapipe.so: $$(call objects,host,tests/compiler/lavapipe.c $$(VULKAN_SOURCES))
	@mkdir -p $(@D)
	$(call say,LD,$@) $(host_CC) -shared $^ -lvulkan -o $@

.PHONY: compiler-test-files conformance differential
compiler-test-files: $(COMPILER_TEST_FILES)
test-programs: compiler-test-files

RUN_COMPILER_TEST = cd tests && PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m compiler.$@ --engine $(ENGINE)

conformance: ## Run piglit's compute tests (ENGINE=interp, jit, or both to compare their bits)
	$(call prepare,run test,compiler-test-files)
	@$(RUN_COMPILER_TEST)

differential: ## Compare random shaders with lavapipe (PROGRAMS=2000, ENGINE as above)
	$(call prepare,run test,compiler-test-files)
	@$(RUN_COMPILER_TEST) --count $(PROGRAMS)

FUZZ_SEEDS_spirv := $(patsubst tests/compiler/shaders/%,$(BUILD)/fuzz/%.spv, \
	$(wildcard tests/compiler/shaders/*))

$(BUILD)/fuzz/%.spv: tests/compiler/shaders/% $(COMPILER)
	@mkdir -p $(@D)
	$(call say,SPIR-V,$<) $(COMPILER) --spirv $< -o $@
