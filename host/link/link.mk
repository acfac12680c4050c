# The links, and the library that is preloaded into QEMU for one of them.

GASTON_LIBS += -ljson-c
NOT_GASTON += host/link/kvm_shim.c
host_LINT += host/link/kvm_shim.c

$(BUILD)/kvm-shim.so: $(call objects,host,host/link/kvm_shim.c)
	$(call say,LD,$@) $(host_CC) -shared $< -o $@

all: $(BUILD)/kvm-shim.so
