# The suite on instrumented builds, each in a folder of its own. ONLY narrows the end-to-end tests,
# as in ONLY='tests/host -k cache'.

.PHONY: test-sanitized coverage sanitized-build coverage-build instrumenting-packages

SANITIZED := $(BUILD)/sanitized
COVERED := $(BUILD)/coverage
FINDINGS := $(abspath $(SANITIZED))/findings
COUNTS := $(abspath $(COVERED))/counts

# These link our objects with a plain cc, or examine the programs and libpnacl as they are shipped.
UNINSTRUMENTED_TESTS := tests/benchmarks/test_benchmark.py tests/project \
    tests/released/test_released.py::test_the_host_runs_with_todays_library \
    tests/host/test_cache_and_images.py::test_a_loader_works_under_ulimit_or_names_it \
    $(addprefix tests/host/test_examples.py::test_,\
    the_libraries_export_exactly_the_header the_library_has_no_state_and_no_side_effects \
    cxx_links_with_the_static_library)
WITH_CLANG := CC=$(CLANG) BUILD_CC=$(CC) CI=
WITH_TESTS := PYTEST_ADDOPTS='$(ONLY) $(addprefix --deselect=,$(UNINSTRUMENTED_TESTS))'

instrumenting-packages: packages
	scripts/install-packages make/optional/instrumented.packages

# The guest libraries are bitcode, and the same in every build.
$(SANITIZED)/sdk $(COVERED)/sdk: | sdk instrumenting-packages
	@mkdir -p $(@D)/lib
	@ln -sfnr $(SYSROOT) $(@D)/lib/pnacl
	@ln -sfnr $(BUILD)/packages.stamp $(LLVM_RECORD) $(@D)
	@ln -sfnr $(BUILD)/sdk $@

# Translated code has no type for -fsanitize=function to read.
UBSAN := -O1 -g -fno-omit-frame-pointer -fsanitize=undefined -fno-sanitize=function
ASAN := -fsanitize=address -fno-sanitize-recover=all -shared-libsan -Qunused-arguments \
        -DUNDER_ASAN -Wl,-rpath,$(LLVM)/lib/clang/$(LLVM_VERSION)/lib/linux
SANITIZED_SANDBOX := $(SANITIZED)/libexec/pnacl/pnacl-sandbox
SANITIZER_SETTINGS := $(SANITIZED)/settings.o
AS_SANITIZED := BUILD=$(SANITIZED) $(WITH_CLANG) CFLAGS='$(UBSAN) $(ASAN)' STATIC_LINKING= \
                LDFLAGS='$(SANITIZER_SETTINGS) -Wl,--wrap=setrlimit64' \
                --old-file=$(SANITIZED_SANDBOX)

$(SANITIZER_SETTINGS) $(BUILD)/tidy/tests/sanitizers/settings.c.stamp: \
    private SOURCE_FLAGS += -DFINDINGS='"$(FINDINGS)"'
$(BUILD)/tidy/tests/sanitizers/settings.c.stamp: | instrumenting-packages
$(SANITIZER_SETTINGS): tests/sanitizers/settings.c | $(SANITIZED)/sdk
	$(CLANG) $(COMPILE_FLAGS) -c $< -o $@
	@rm -rf $(addprefix $(SANITIZED)/,bin lib/*.so* libexec tests) # to be linked with it

# ASan's shadow would lie in guest memory, so the sandbox gets UBSan alone, with no runtime library.
sanitized-build: $(SANITIZER_SETTINGS)
	$(MAKE) BUILD=$(SANITIZED)/trapping $(WITH_CLANG) CFLAGS='$(UBSAN) -fsanitize-trap=all' \
	    SANDBOX=$(SANITIZED_SANDBOX) $(SANITIZED_SANDBOX)
	@rm -rf $(FINDINGS) && mkdir $(FINDINGS)
	$(MAKE) $(AS_SANITIZED) test-inputs

test-sanitized: sanitized-build ## run the tests under ASan and UBSan
	$(WITH_TESTS) $(MAKE) $(AS_SANITIZED) test; status=$$?; \
	    ! grep -r '' $(FINDINGS) && exit $$status

# With %c a process maps its counters from the file before main, so it needs no system call later,
# and loses nothing when it is killed. With %m all processes of one program share a file.
AS_COVERED := BUILD=$(COVERED) $(WITH_CLANG) CFLAGS='-O1 -Qunused-arguments -fcoverage-mapping \
              -fprofile-instr-generate=$(COUNTS)/%c%m.profraw -fprofile-update=atomic \
              -mllvm -runtime-counter-relocation'
COVERED_PROGRAMS = $(addprefix $(COVERED)/,libexec/pnacl/* bin/pnacl-[!c]* bin/pnacl-cc \
                                            lib/libpnacl.so tests/unit/*)

coverage-build: | $(COVERED)/sdk
	$(MAKE) $(AS_COVERED) test-inputs

coverage: coverage-build ## report the lines that the tests run
	@rm -rf $(COUNTS)
	$(WITH_TESTS) $(MAKE) $(AS_COVERED) test; status=$$?; \
	    scripts/report-coverage $(COVERED) $(COVERED_PROGRAMS) && exit $$status

# For any build with UBSan: the C library's <sys/platform/x86.h> shifts into the sign bit.
$(BUILD)/objects/protocol/cpu.o: COMPILE_FLAGS += -fno-sanitize=shift-base
