# CPython, built as docs/guides/build-systems.md says, for its own tests and for the benchmark of the
# link. It stays built in $(CPYTHON), and a change to the SDK only links it again.

.PHONY: test-cpython benchmark-links

CPYTHON := $(PORTS)/python3.11
compile_cpython = make -j$$(nproc) $1 libpython3.11.a Programs/python.o pybuilddir.txt

$(PORTS_PREFIX)/lib/libz.a: | sdk-c
	$(call announce,Building zlib)
	scripts/debian-source zlib $(PORTS)/zlib
	$(call port_step,$(PORTS)/zlib,CC=pnacl-cc ./configure --static --prefix=$$PNACL_PREFIX && make install)

$(CPYTHON)/is-configured: | $(PORTS_PREFIX)/lib/libz.a
	scripts/install-packages make/optional/cpython.packages
	$(call announce,Configuring CPython)
	scripts/debian-source python3.11 $(CPYTHON)
	$(call port_step,$(CPYTHON),./configure --host=le32-unknown-linux-musl --build=$$(./config.guess) \
	    --with-build-python=/usr/bin/python3.11 --disable-ipv6 --without-ensurepip \
	    MODULE_BUILDTYPE=static READELF=true OPT='-O2 -fwrapv' && \
	    cp Modules/Setup.stdlib Modules/Setup.local && make Makefile)
	@touch $@

$(CPYTHON)/libpython3.11.a: $(CPYTHON)/is-configured
	$(call announce,Compiling CPython)
	$(call port_step,$(CPYTHON),$(call compile_cpython))

$(CPYTHON)/python: $(CPYTHON)/libpython3.11.a $(BUILD)/bin/pnacl-cc $(BUILD)/lib/pnacl/lib/libc.a | sdk-c
	$(call announce,Linking CPython)
	$(call port_step,$(CPYTHON),rm -f python && make python)

CPYTHON_TESTS ?= test_json test_re test_threading test_asyncio.test_tasks
test-cpython: programs $(CPYTHON)/python ## build CPython with zlib, and run four modules of its own tests
	$(call in_port,$(CPYTHON)) && $(abspath $(SYSROOT))/run ./python -c 'import zlib' && \
	    $(abspath $(SYSROOT))/run ./python -m test --verbose3 \
	        --ignorefile $(abspath tests/sdk/cpython.exclusions) $(CPYTHON_TESTS)

# The benchmark also needs CPython compiled at -O0, which can use the same answers from configure.
$(CPYTHON)-O0/libpython3.11.a: $(CPYTHON)/is-configured
	$(call announce,Compiling CPython at -O0)
	scripts/debian-source python3.11 $(@D)
	cp $(CPYTHON)/config.status $(@D)
	$(call port_step,$(@D),./config.status && cp Modules/Setup.stdlib Modules/Setup.local && \
	    make -f Makefile.pre Makefile && $(call compile_cpython,OPT='-O0 -fwrapv -DNDEBUG'))

# What CPython's makefile gives the linker.
$(PORTS)/%/link-arguments: $(PORTS)/%/libpython3.11.a
	$(call port_step,$(@D),make link-arguments \
	    --eval 'link-arguments: ; echo Programs/python.o $$(LINK_PYTHON_OBJS) $$(LIBS) $$(MODLIBS) $$(SYSLIBS) >$$@')

# The SDK of release 0.1.0 is built from git's history, unless RELEASE_BUILD names one.
RELEASE_BUILD ?= $(BUILD)/release/build
$(BUILD)/release/build/lib/pnacl/lib/libc++.a:
	$(call announce,Building the SDK of release 0.1.0)
	mkdir -p $(BUILD)/release
	git archive 16660a3 | tar -x -C $(BUILD)/release
	$(MAKE) -C $(BUILD)/release BUILD=build sdk

LINK_OBJECTS := $(BUILD)/benchmarks/links
$(LINK_OBJECTS)/words.o: benchmarks/links/words.cc $(RELEASE_BUILD)/lib/pnacl/lib/libc++.a
	@mkdir -p $(@D)
	$(RELEASE_BUILD)/bin/pnacl-c++ -O2 -c $< -o $@

$(LINK_OBJECTS)/lacking.o: benchmarks/links/lacking.c | sdk-c
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-cc -O2 -c $< -o $@

benchmark-links: $(LINK_OBJECTS)/words.o $(LINK_OBJECTS)/lacking.o $(CPYTHON)-O0/link-arguments \
                 $(CPYTHON)/link-arguments
benchmark-links: programs sdk ## time links of CPython and of a small program against release 0.1.0
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m benchmarks.links \
	    $(abspath $(RELEASE_BUILD)/bin $(CPYTHON)-O0 $(CPYTHON) $(LINK_OBJECTS))

$(BUILD)/tidy/benchmarks/links/%.cc.stamp: TIDY_FLAGS = -std=c++20
