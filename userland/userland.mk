# The archive that the kernel unpacks into its file system: build/files.tar.

$(BUILD)/files.tar:
	@mkdir -p $(@D)
	$(call say,TAR,$@) tar -cf $@ -T /dev/null
