# libdpvm for programs in the guest, with the software device and the toolchain inside it.

$(BUILD)/obj/user/libdpvm.a: $(call objects,user,$(GUEST_GPU_SOURCES))
	$(call say,AR,$@) rm -f $@ && $(AR) qcs $@ $^

USER_LIBS += $(BUILD)/obj/user/libdpvm.a

# Each assembly kernel is in /kernels, beside its source for changing and assembling in the guest.
ARCHIVE_FILES += $(foreach file,$(ASSEMBLY_KERNELS) $(wildcard gpu/kernels/*.s gpu/kernels/*.inc), \
	kernels/$(notdir $(file))=$(file))
