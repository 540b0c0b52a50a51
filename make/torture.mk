# GCC's test suites, as pexes. TORTURE_FLAGS goes to tests/torture/torture.py.

.PHONY: test-torture test-exceptions

TORTURE := $(BUILD)/torture
torture = $(PYTHON) tests/torture/torture.py $1 --sources $(TORTURE)/sources --bin $(BUILD)/bin \
              --clang '$(CLANG) $2' --work $(TORTURE) --jobs $(shell nproc) $(TORTURE_FLAGS)

$(TORTURE)/sources/unpacked:
	scripts/install-packages make/optional/torture.packages
	@mkdir -p $(@D)
	tar -xf /usr/src/gcc-12/gcc-12*.tar.xz -C $(@D) --strip-components=3 --no-same-owner --wildcards \
	    $(foreach suite,gcc.c-torture/execute g++.dg/eh g++.old-deja/g++.eh,'*/gcc/testsuite/$(suite)')
	@touch $@

test-torture: programs sdk-c $(TORTURE)/sources/unpacked ## run GCC's C torture tests as pexes
	$(call torture,execute)

test-exceptions: programs sdk $(TORTURE)/sources/unpacked $(PEER_LIBCXX) ## run GCC's C++ exception tests as pexes
	$(call torture,exceptions,--driver-mode=g++ $(NATIVE_LIBCXX_FLAGS))
