# CPython, built as docs/guides/build-systems.md says, for its own tests and for the benchmark of the
# link. It stays built in $(CPYTHON), and a change to the SDK only links it again.

CPYTHON := $(BUILD)/ports/python3.11
PORTS_PREFIX := $(abspath $(BUILD))/ports/prefix

# $(call port_step,FOLDER,COMMAND) runs one step of another project's build, and shows its output
# only if it fails.
port_step = cd $1 && unset MAKEFLAGS MAKELEVEL && export PNACL_PREFIX=$(PORTS_PREFIX) \
                PATH=$(abspath $(BUILD))/bin:$$PATH CONFIG_SITE=$(abspath $(SYSROOT))/config.site && \
            { ($2) >step.log 2>&1 || { tail -n 40 step.log; false; }; }

$(PORTS_PREFIX)/lib/libz.a: | $(SDK_C)
	$(call announce,Building zlib)
	scripts/debian-source zlib $(BUILD)/ports/zlib
	$(call port_step,$(BUILD)/ports/zlib,CC=pnacl-cc ./configure --static --prefix=$$PNACL_PREFIX && make install)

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
	$(call port_step,$(CPYTHON),make -j$$(nproc) libpython3.11.a Programs/python.o pybuilddir.txt)

$(CPYTHON)/python: $(CPYTHON)/libpython3.11.a $(SDK_C)
	$(call announce,Linking CPython)
	$(call port_step,$(CPYTHON),rm -f python && make python)
