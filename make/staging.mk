# Installation, the portable archive, Debian packages and container images.

PARTS := runtime translator media serve development sdk
.PHONY: install uninstall $(PARTS:%=install-%) dist deb container test-packages test-container

ROOT = $(DESTDIR)$(PREFIX)
TRANSLATOR_TOOLS := $(addprefix pnacl-,translate gdb abicheck dis finalize opt)
SDK_TOOLS := pnacl-cc pnacl-c++

# $(call put,MODE,FOLDER,FILES)
put = install -D -m $1 -t '$(ROOT)/$2' $3
put_programs = $(call put,755,bin,$(1:%=$(BUILD)/bin/%)) && \
               $(call put,644,share/man/man1,$(1:%=$(BUILD)/man/%.1))

$(BUILD)/man/%.1: $(BUILD)/bin/%
	@mkdir -p $(@D)
	$(call announce,Writing $@)
	help2man --no-info --source='pnacl-run $(VERSION)' -o $@ $< \
	    --name="$$($< --help | sed -n '/^[A-Z][^:]*$$/{s/[.,].*//p;q}')"

install: $(PARTS:%=install-%) ## install everything under $(DESTDIR)$(PREFIX)

install-runtime: $(BUILD)/man/pnacl-run.1 $(SANDBOX) $(BASELINE) $(BUILD)/lib/$(SONAME) ## install only what runs pexes, with no LLVM
	$(call announce,Installing the runtime in $(ROOT))
	$(call put_programs,pnacl-run)
	$(call put,755,libexec/pnacl,$(SANDBOX) $(BASELINE))
	$(call put,644,lib,$(BUILD)/lib/libpnacl.so.$(VERSION))
	ln -sf libpnacl.so.$(VERSION) '$(ROOT)/lib/$(SONAME)'
	$(call put,644,share/doc/pnacl,LICENSE README.md)
	$(foreach group,$(wildcard docs/*),$(call put,644,share/doc/pnacl/$(group),$(group)/*) &&) true
	echo ':pnacl:M::PEXE::$(PREFIX)/bin/pnacl-run:' | \
	    install -D -m 644 /dev/stdin '$(ROOT)/lib/binfmt.d/pnacl.conf'
	$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

install-translator: $(TRANSLATOR_TOOLS:%=$(BUILD)/man/%.1) $(LOADER) $(GDB_FRAMES)
	$(call announce,Installing the translator in $(ROOT))
	$(call put_programs,$(TRANSLATOR_TOOLS))
	$(call put,755,libexec/pnacl,$(LOADER))
	$(call put,644,libexec/pnacl,$(GDB_FRAMES))

install-media: $(BUILD)/bin/pnacl-window $(RENDERER)
	$(call announce,Installing the window and the renderer in $(ROOT))
	$(call put,755,bin,$(BUILD)/bin/pnacl-window)
	$(call put,755,libexec/pnacl,$(RENDERER))
	echo '.so man1/pnacl-run.1' | install -D -m 644 /dev/stdin '$(ROOT)/share/man/man1/pnacl-window.1'

install-serve: $(BUILD)/man/pnacl-serve.1
	$(call announce,Installing pnacl-serve in $(ROOT))
	$(call put_programs,pnacl-serve)

install-development: $(BUILD)/lib/libpnacl.a $(BUILD)/lib/pkgconfig/pnacl.pc
	$(call announce,Installing the development files in $(ROOT))
	$(call put,644,include,runtime/pnacl.h)
	$(call put,644,lib,$(BUILD)/lib/libpnacl.a)
	ln -sf $(SONAME) '$(ROOT)/lib/libpnacl.so'
	$(call put,644,lib/pkgconfig,$(BUILD)/lib/pkgconfig/pnacl.pc)
	$(call put,644,share/man/man3,packaging/libpnacl.3)
	$(call put,644,share/doc/pnacl/examples,$(wildcard examples/*.c examples/*.cc))

install-sdk: sdk $(SDK_TOOLS:%=$(BUILD)/man/%.1)
	$(call announce,Installing the SDK in $(ROOT))
	$(call put_programs,$(SDK_TOOLS))
	install -d '$(ROOT)/lib/pnacl'
	cp -RT $(SYSROOT) '$(ROOT)/lib/pnacl'
	$(call cross_file,$(PREFIX)) >'$(ROOT)/lib/pnacl/pnacl.meson'
	chmod -R u=rwX,go=rX '$(ROOT)/lib/pnacl'

uninstall: ## remove what `make install` put there
	cd '$(ROOT)' && rm -rf libexec/pnacl lib/pnacl share/doc/pnacl lib/libpnacl.* include/pnacl.h \
	    lib/pkgconfig/pnacl.pc lib/binfmt.d/pnacl.conf share/man/man3/libpnacl.3 \
	    $(foreach tool,pnacl-run pnacl-window pnacl-serve $(TRANSLATOR_TOOLS) $(SDK_TOOLS),bin/$(tool) share/man/man1/$(tool).1)

DIST := $(BUILD)/dist/pnacl-run-$(VERSION)-linux-$(shell uname -m).tar.gz
DIST_PROGRAMS := $(BUILD)/bin/pnacl-run $(BUILD)/bin/pnacl-translate $(SANDBOX) $(BASELINE) $(LOADER)
dist: $(DIST) ## write an archive in build/dist that runs on any Linux
$(DIST): $(DIST_PROGRAMS) $(EXAMPLE_PEXES) packaging/make-dist packaging/licences.txt README.md \
         $(wildcard docs/*/*)
	$(call announce,Writing $@)
	packaging/make-dist $@ $(BUILD) $(DIST_PROGRAMS)

# The archive takes its licences from Debian's packages.
test-inputs: $(if $(wildcard /var/lib/dpkg),$(DIST))

MAINTAINER ?= Local build <root@localhost>
deb: ## build Debian packages in build/deb
	rm -rf $(BUILD)/deb
	@set -e; for part in $(PARTS); do \
	    $(MAKE) install-$$part PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/$$part; \
	    packaging/make-deb packaging/debian/$$part $(BUILD)/deb/$$part $(VERSION) '$(MAINTAINER)'; \
	done

APP ?= $(BUILD)/examples/sandbox.pexe
CONTAINER_CPU ?= $(if $(filter x86_64,$(shell uname -m)),x86-64,generic)
container: $(DIST) $(APP) ## build OCI images in build/container: two for any pexe, and one of APP=FILE.pexe
	scripts/install-packages make/optional/container.packages
	packaging/make-containers $(DIST) $(BUILD)/container $(APP) $(CONTAINER_CPU)

test-packages: host-test-inputs ## test an installation and the Debian packages, away from the checkout
	$(MAKE) deb
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/host/installation.py

test-container: host-test-inputs ## run the images under runc; it needs root
	scripts/install-packages make/optional/test-container.packages
	$(MAKE) container APP=$(BUILD)/tests/host/probe.pexe
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/host/containers.py
