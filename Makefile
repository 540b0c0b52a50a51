# Everything is written under build/. `make help` lists the targets.

VERSION := 0.1.0
BUILD ?= build
export PYTHON := /usr/bin/python3

# `make LLVM_VERSION=22` chooses the version of LLVM and clang, and the build folder remembers it in
# LLVM_RECORD. Whatever is made with LLVM's headers, libraries or tools depends on that file.
LLVM_RECORD := $(BUILD)/llvm
LLVM_VERSION ?= $(firstword $(file <$(LLVM_RECORD)))
LLVM_CHOICE := $(or $(shell scripts/choose-llvm $(LLVM_VERSION)),$(error cannot choose an LLVM))
export LLVM_VERSION := $(word 1,$(LLVM_CHOICE))
export LLVM := $(word 2,$(LLVM_CHOICE))
export CLANG := clang-$(LLVM_VERSION)

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:

# A recipe says what it does with $(call announce,TEXT). `make V=1` shows the commands in place of
# that, and `make -s` shows neither.
ifndef V
.SILENT:
SILENTLY := --silent
announce = $(if $(findstring s,$(filter-out -%,$(firstword $(MAKEFLAGS)))),,$(info $1))
endif

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
HARDENING := -fstack-protector-strong -fstack-clash-protection
SOURCE_FLAGS := -std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPNACL_VERSION='"$(VERSION)"' \
                -I. -isystem $(LLVM)/include
# The x87 would round differently from the other targets. GCC notes that an old version of it
# aligned atomics differently, which does not concern us.
PROCESSOR_FLAGS := $(if $(filter i686-%,$(shell $(CC) -dumpmachine)),-msse2 -mfpmath=sse -Wno-psabi)
COMPILE_FLAGS = $(SOURCE_FLAGS) $(WARNINGS) $(if $(CI),-Werror) $(HARDENING) $(PROCESSOR_FLAGS) -fPIC \
                -fvisibility=hidden -ffunction-sections -fdata-sections $(CFLAGS)
LINK_FLAGS = -pthread -Wl,--gc-sections,--as-needed,-z,relro,-z,now $(LDFLAGS)
LLVM_LIBRARIES := -L$(LLVM)/lib -lLLVM-$(LLVM_VERSION)

# $(call objects,FOLDERS) names the object of each C file directly in those folders.
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard $(addsuffix /*.c,$1)))
# $(call archives,NAMES) names the archives of those top-level folders. List users first.
archives = $(patsubst %,$(BUILD)/objects/%.a,$1)
# The recipe of a program. Set LIBRARIES on its target.
link = $(call announce,Linking $@)mkdir -p $(@D) && \
       $(CC) $(CFLAGS) -o $@ $(filter %.o %.a,$^) $(LINK_FLAGS) $(LIBRARIES)

.PHONY: all programs clean help
all: programs ## build the runtime and the tools

programs: # each file in make/ adds its own

ifneq ($(LLVM_CHOICE),$(file <$(LLVM_RECORD)))
.PHONY: $(LLVM_RECORD)
endif
$(LLVM_RECORD):
	@mkdir -p $(@D) && echo '$(LLVM_CHOICE)' >$@

$(BUILD)/objects/%.o: %.c $(LLVM_RECORD) | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$(call announce,Compiling $<)
	$(CC) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@

clean: ## remove everything that was built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile make/*.mk | expand -t 20

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)

# An archive holds a top-level folder with its subfolders. It depends on the folders too, so that
# a deleted source leaves it.
.SECONDEXPANSION:
$(BUILD)/objects/%.a: $$(call objects,$$* $$*/* $$*/*/*) $$(wildcard $$*/. $$*/*/. $$*/*/*/.)
	@rm -f $@
	$(AR) qcs $@ $(filter %.o,$^)
