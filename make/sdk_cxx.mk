# The C++ part of the SDK. It builds on sdk.mk, which sorts before it.

# What a rule that runs pnacl-c++ depends on.
SDK_CXX := $(SDK_C) $(BUILD)/bin/pnacl-c++ $(patsubst %,$(SYSROOT)/lib/lib%.a,c++ c++abi stdc++)

sdk: $(SDK_CXX)

$(BUILD)/bin/pnacl-c++: | $(BUILD)/bin/pnacl-cc
	@ln -sf pnacl-cc $@

$(SYSROOT)/lib/libstdc++.a: | $(SYSROOT)/lib/libc++.a
	@ln -sf libc++.a $@

LIBCXX := $(BUILD)/sdk/libcxx-source
LIBCXX_FLAGS := $(GUEST_FLAGS) -xc++ -std=c++23 -O2 -DNDEBUG --sysroot=$(SYSROOT) \
                $(addprefix -isystem $(LIBCXX)/,libcxx/src libcxxabi/src libunwind/include) \
                -D_LIBCPP_BUILDING_LIBRARY -D_LIBCXXABI_BUILDING_LIBRARY -DLIBCXX_BUILDING_LIBCXXABI
LIBCXX_PORT_FLAGS := -Wall -Wextra -Wconversion -Wshadow $(if $(CI),-Werror)

$(LIBCXX)/prepared: sdk/libcxx/prepare-libcxx sdk/libcxx/__config_site $(LLVM_RECORD) \
                    | $(BUILD)/packages.stamp
	$(call announce,Unpacking libc++)
	sdk/libcxx/prepare-libcxx $(LIBCXX) $(SYSROOT)/include/c++/v1
	@touch $@

$(SYSROOT)/lib/libc++.a: export LIBCXX_FLAGS := $(LIBCXX_FLAGS)
$(SYSROOT)/lib/libc++.a: export LIBCXX_PORT_FLAGS := $(LIBCXX_PORT_FLAGS)
$(SYSROOT)/lib/libc++.a: $(LIBCXX)/prepared sdk/clang.cfg $(wildcard sdk/libcxx/*.*) | $(GUEST_HEADERS)
	@mkdir -p $(@D)
	$(call announce,Compiling the C++ library)
	$(MAKE) $(SILENTLY) -f sdk/libcxx/libcxx.mk SOURCE=$(LIBCXX) OBJECTS=$(BUILD)/sdk/libcxx ARCHIVE=$@
	@touch $@

$(BUILD)/tidy/sdk/libcxx/%: TIDY_FLAGS = $(LIBCXX_FLAGS)
$(BUILD)/tidy/tests/sdk/cxx/% $(BUILD)/tidy/tests/posix/suites/%: TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -std=c++20
$(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard sdk/libcxx/*.cc tests/sdk/cxx/*.cc \
                                               tests/posix/suites/*.cc)): \
    $(LIBCXX)/prepared $(GUEST_HEADERS)
