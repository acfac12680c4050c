# The gdb commands go beside the gaston command, where it looks for them.

GDB_SUPPORT := $(patsubst host/gdb/%,$(BUILD)/%,$(wildcard host/gdb/gaston_gdb/*.py))

$(BUILD)/gaston_gdb/%.py: host/gdb/gaston_gdb/%.py
	@install -D -m 644 $< $@

all: $(GDB_SUPPORT)
