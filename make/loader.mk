# The loader process, and the translator in it.

LOADER := $(BUILD)/libexec/pnacl/pnacl-loader
programs: $(LOADER)

# Loading libLLVM would take longer than all the rest of a small program's first run, so the
# loader holds the parts that it uses. It is wholly static, so that it runs on any distribution.
LOADER_COMPONENTS := orcjit passes irreader bitwriter linker \
                     $(foreach target,x86 aarch64 arm,$(target)codegen $(target)asmparser)
LOADER_LLVM ?= -fuse-ld=lld -B$(LLVM)/bin -Wl,-O0,-z,pack-relative-relocs -L$(LLVM)/lib \
               $(shell $(LLVM)/bin/llvm-config --link-static --libs $(LOADER_COMPONENTS)) \
               $(STATIC_LINKING) -l:libstdc++.a -lz -lzstd -lm
$(LOADER): LIBRARIES = $(LOADER_LLVM)
$(LOADER): $(BUILD)/objects/programs/pnacl-loader.o \
           $(call archives,loader translator simplify pexe confine protocol base)
	$(link)

SOURCE_FLAGS += -I$(BUILD)/generated
$(BUILD)/objects/translator/llvm/machine.o $(BUILD)/tidy/translator/llvm/machine.c.stamp: \
    $(BUILD)/generated/known_cpus.inc
$(BUILD)/generated/known_cpus.inc: scripts/list-cpus $(LLVM_RECORD) | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$(call announce,Listing the processors that LLVM knows)
	$< >$@
