# Other projects' own builds and tests, from Debian's sources, with the commands that
# docs/guides/build-systems.md gives. CI runs none of them. CPython is in make/cpython.mk.

.PHONY: test-meson test-makefiles

PORTS := $(BUILD)/ports
PORTS_PREFIX := $(abspath $(PORTS))/prefix

# $(call in_port,FOLDER) starts a command in another project's folder, as a user would run it.
in_port = cd $1 && unset MAKEFLAGS MAKELEVEL && export PNACL_PREFIX=$(PORTS_PREFIX) \
          PATH=$(abspath $(BUILD))/bin:$$PATH CONFIG_SITE=$(abspath $(SYSROOT))/config.site
# $(call port_step,FOLDER,COMMAND) runs one there, and shows its output only if it fails.
port_step = $(call in_port,$1) && { ($2) </dev/null >step.log 2>&1 || { tail -n 40 step.log; false; }; }

RUNNABLE := -Wl,--runnable

test-meson: programs sdk-c ## build FriBidi with Meson, and run its own tests
	$(call announce,Building FriBidi)
	scripts/debian-source fribidi $(PORTS)/fribidi
	$(call port_step,$(PORTS)/fribidi,meson setup out --cross-file $(abspath $(SYSROOT))/pnacl.meson \
	    -Ddocs=false -Dc_link_args=$(RUNNABLE) && meson compile -C out)
	$(call in_port,$(PORTS)/fribidi) && meson test -C out

# zstd's own check cannot pass: it reads the program as an ELF file, and has it open a FIFO.
# ZSTD_NO_INLINE only shortens the build.
test-makefiles: programs sdk-c ## build xxHash and zstd with their own makefiles, and test them
	$(call announce,Building and checking xxHash)
	scripts/debian-source xxhash $(PORTS)/xxhash
	$(call port_step,$(PORTS)/xxhash,make CC='pnacl-cc $(RUNNABLE)' default check)
	$(call announce,Building and checking zstd)
	scripts/debian-source libzstd $(PORTS)/zstd
	$(call port_step,$(PORTS)/zstd,make CC='pnacl-cc $(RUNNABLE)' MOREFLAGS=-DZSTD_NO_INLINE && \
	    ./zstd -T2 -19 -c CHANGELOG | ./zstd -d | cmp - CHANGELOG)
