# Other people's tests of POSIX, which CI does not run. SUITE_FLAGS goes to tests/posix/suites.py.

.PHONY: test-ports test-open-posix test-filesystems

SUITES := $(BUILD)/suites
suite = $(PYTHON) tests/posix/suites.py $1 --sources $(SUITES)/$1/sources --bin $(BUILD)/bin \
            --llvm $(LLVM)/bin --work $(SUITES)/$1 --jobs $(shell nproc) $(SUITE_FLAGS)

test-ports: programs sdk ## build xz, libsodium, LevelDB, coreutils and ncurses, and test them
	scripts/install-packages make/optional/ports.packages
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -rP tests/posix/ports.py $(PORT_TESTS)

$(SUITES)/open-posix/sources/unpacked:
	scripts/debian-source posixtestsuite $(@D)
	@touch $@

$(SUITES)/filesystems/sources/unpacked:
	scripts/debian-source llvm-toolchain-19 $(@D) --strip-components=3 --wildcards \
	    '*/libcxx/test/support' '*/libcxx/test/std/input.output/filesystems'
	@touch $@

test-open-posix: programs sdk-c $(SUITES)/open-posix/sources/unpacked ## run the Open POSIX Test Suite
	$(call suite,open-posix) --clang $(CLANG)

test-filesystems: programs sdk $(SUITES)/filesystems/sources/unpacked $(PEER_LIBCXX) ## run libc++'s tests of <filesystem>
	$(call suite,filesystems) --clang '$(CLANG) --driver-mode=g++ $(NATIVE_LIBCXX_FLAGS)'
