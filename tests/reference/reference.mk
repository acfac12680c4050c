.PHONY: docs
docs: $(BUILD)/gaston ## Rewrite the manual's tables from gpu/spec/
	@PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=tests $(PYTHON) tests/reference/reference_tables.py
