# What is taken from Debian's packages. Each make/*.packages is installed before anything is built,
# and each make/optional/*.packages by the targets that need it.

.PHONY: packages
packages: $(BUILD)/packages.stamp ## install the Debian packages that are missing
$(BUILD)/packages.stamp: $(wildcard make/*.packages) $(LLVM_RECORD)
	scripts/install-packages make/build.packages
	scripts/install-packages --or-warn $(filter-out make/build.packages,$(filter %.packages,$^))
	@mkdir -p $(@D) && touch $@

# The libc++ that native and WebAssembly builds use, to be compared with pexes.
PEER_LIBCXX := $(BUILD)/libc++/unpacked
PEER_LLVM := $(abspath $(BUILD))/libc++/usr/lib/llvm-$(LLVM_VERSION)
NATIVE_LIBCXX_FLAGS := -stdlib=libc++ -nostdinc++ -isystem $(PEER_LLVM)/include/c++/v1 \
                       -static-libstdc++ -L$(PEER_LLVM)/lib
WASM_LIBCXX_FLAGS := -nostdinc++ -isystem $(PEER_LLVM)/include/wasm32-wasi/c++/v1 \
                     -L$(PEER_LLVM)/lib/wasm32-wasi

$(PEER_LIBCXX): make/optional/libc++.packages $(LLVM_RECORD)
	$(call announce,Unpacking libc++)
	scripts/unpack-packages $(@D) $$(dpkg --print-architecture) $<
	@touch $@
