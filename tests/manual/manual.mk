# The manual's generated pages, and the checks that keep the manual true.

GUIDES ?= $(wildcard docs/guides/*.md)
# The guides quote what this compiler gives.
GUIDES_CUDA_VERSION := 13.0.88

# $(call generate_pages,FOLDER)
define generate_pages
$(PROGRAM) instructions --markdown > $1/instruction-table.md
$(PYTHON) tests/manual/miscompiles_page.py > $1/miscompiles.md
endef

.PHONY: docs test-docs test-guides
docs: $(PROGRAM)
	$(call generate_pages,docs/reference)

test-docs: $(PROGRAM)
	@rm -rf build/pages && mkdir build/pages
	@$(call generate_pages,build/pages)
	@for page in build/pages/*.md; do \
	    diff -u "docs/reference/$${page##*/}" "$$page" || \
	        { echo "That page is stale; run: make docs" >&2; exit 1; }; \
	done
	@count=$$(grep -c '^### ' build/pages/miscompiles.md); grep -q "\[$$count miscompiles" README.md || \
	    { echo "README.md must say that there are $$count miscompiles" >&2; exit 1; }
	@$(PYTHON) tests/manual/links.py
	@$(PYTHON) tests/manual/names.py $(PROGRAM)

test-guides: test-docs python disassembler $(PYTHON_TOOLS)/pyvenv.cfg
	@toolkit=$$(kernels/make/fetch.sh nvcc $(GUIDES_CUDA_VERSION)); \
	PATH="$(CURDIR)/build/bin:$$toolkit/bin:$(abspath $(PYTHON_TOOLS))/bin:$$PATH" \
	    PYTHONPATH="$(CURDIR)/python" $(PYTHON) tests/manual/guides.py $(GUIDES)
