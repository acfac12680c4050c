# The bootable image: build/gaston.iso.

ISO_TREE := $(BUILD)/iso
GRUB_BIOS := /usr/lib/grub/i386-pc

# grub-mkrescue's start-up script loads every partition module, and pauses if one is missing.
GRUB_MODULES := normal multiboot2 $(basename $(notdir $(wildcard $(GRUB_BIOS)/part_*.mod)))

$(BUILD)/gaston.iso: $(BUILD)/kernel.elf $(BUILD)/files.tar iso/grub.cfg
	@rm -rf $(ISO_TREE) && mkdir -p $(ISO_TREE)/boot/grub
	@cp iso/grub.cfg $(ISO_TREE)/boot/grub/
	@cp $(BUILD)/files.tar $(ISO_TREE)/boot/
	@objcopy --strip-debug $(BUILD)/kernel.elf $(ISO_TREE)/boot/kernel.elf
	$(call say,ISO,$@) grub-mkrescue -d $(GRUB_BIOS) --install-modules='$(GRUB_MODULES)' \
		--fonts= --locales= --themes= -o $@ $(ISO_TREE) -quiet 2>$@.log || { cat $@.log >&2; false; }

all: $(BUILD)/gaston.iso
