# Each gpu/kernels/NAME.s becomes build/kernels/NAME.elf. What they include is named NAME.inc.

# The assembler is linked on its own, so that a change elsewhere in build/gaston rebuilds no kernel.
ASSEMBLER := $(BUILD)/tools/as
ASSEMBLER_SOURCES := $(SPEC_SOURCES) host/util/error.c host/util/file.c \
	$(wildcard gpu/toolchain/assembler/*.c gpu/toolchain/disassembler/*.c) \
	$(patsubst %,gpu/toolchain/%.c,builder commands elf_writer instruction_text list symbols syntax) \
	host/toolchain/as.c host/toolchain/as_alone.c

NOT_GASTON += host/toolchain/as_alone.c
host_LINT += host/toolchain/as_alone.c

$(ASSEMBLER): $(call objects,host,$(ASSEMBLER_SOURCES))
	@mkdir -p $(@D)
	$(call say,LD,$@) $(host_CC) $(LDFLAGS) $^ -o $@

$(BUILD)/kernels/%.elf: gpu/kernels/%.s $(wildcard gpu/kernels/*.inc) $(ASSEMBLER)
	@mkdir -p $(@D)
	$(call say,AS,$<) $(ASSEMBLER) $< -o $@

ASSEMBLY_KERNELS := $(patsubst gpu/kernels/%.s,$(BUILD)/kernels/%.elf,$(wildcard gpu/kernels/*.s))
all: $(ASSEMBLY_KERNELS)
