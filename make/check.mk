# Tests and linters.

.PHONY: test test-unit test-programs test-inputs test-debian lint lint-format lint-tidy \
        lint-scripts lint-structure format

test: test-unit test-programs ## run the unit and end-to-end tests

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))

# A test that needs more than base/ names its archives and LIBRARIES beside the code it tests.
$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(call archives,base)
	$(link) $(call archives,base) -lcmocka

test-unit: programs $(UNIT_TESTS)
	@set -e; for test in $(UNIT_TESTS); do $$test; done

test-inputs: programs # other files in make/ add what the end-to-end tests need

test-programs: test-inputs test-unit
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $(shell nproc)

DEBIAN_SUITE ?= trixie
test-debian: ## run `make test` in a new minimal Debian 13 system, under build/debian; it needs root
	scripts/install-packages make/optional/debian.packages
	scripts/in-debian $(DEBIAN_SUITE) $(BUILD)/debian/$(DEBIAN_SUITE) make --keep-going CI=1 test

# A release's samples never change, so the linters leave them alone.
SOURCES = $(filter-out $(wildcard tests/released/*/*), \
              $(shell find * .ci -path $(BUILD) -prune -o -path build -prune -o -type f -print))
C_FILES = $(filter %.c %.h %.cc,$(SOURCES))
with_interpreter = $(shell grep -lsIE '^#!.*[ /]($1)$$' $(SOURCES))
PYTHON_FILES = $(sort $(filter %.py,$(SOURCES)) $(call with_interpreter,python3))

LINTERS := $(BUILD)/linters.stamp
$(LINTERS): make/optional/lint.packages | $(BUILD)/packages.stamp
	scripts/install-packages $<
	@touch $@

lint: lint-format lint-structure lint-tidy lint-scripts ## check the format and the dependencies, and run the linters

format: $(LINTERS) ## format the C sources
	clang-format-19 -i $(C_FILES)

lint-format: $(LINTERS)
	clang-format-19 --dry-run --Werror $(C_FILES)

# Guest code and code for other processors set TIDY_FLAGS on their own stamps.
TIDY_FLAGS = $(SOURCE_FLAGS)
UNTIDIED := tests/posix/ports/% tests/simd/libraries/% # these need the headers of the libraries that they test
lint-tidy: $(patsubst %,$(BUILD)/tidy/%.stamp,$(filter-out $(UNTIDIED),$(filter %.c %.cc,$(SOURCES))))
$(BUILD)/tidy/%.stamp: % .clang-tidy $(filter %.h,$(SOURCES)) | $(LINTERS)
	$(call announce,Linting $<)
	clang-tidy-19 --quiet $< -- -fno-caret-diagnostics $(TIDY_FLAGS)
	@mkdir -p $(@D) && touch $@

PRODUCT_SOURCES = $(filter-out benchmarks/% examples/% sdk/% tests/%,$(filter %.c,$(SOURCES)))
lint-structure: $(PRODUCT_SOURCES:%.c=$(BUILD)/objects/%.o)
	scripts/check-structure $(BUILD)/objects

lint-scripts: $(LINTERS)
	shellcheck $(call with_interpreter,sh|bash)
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(if $(filter-out tests/%,$(PYTHON_FILES)), \
	    $(PYTHON) -m mypy --scripts-are-modules $(filter-out tests/%,$(PYTHON_FILES)))
