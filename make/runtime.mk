# The host side: runtime/, pnacl-run and pnacl-translate.

PREFIX ?= /usr/local

RUNTIME_PARTS := $(call archives,runtime image protocol base)
RUNTIME_LIBRARIES := -lffi
CLIENT_PARTS := $(patsubst %,$(BUILD)/objects/programs/shared/%.o,progress usage) $(RUNTIME_PARTS)

programs: $(BUILD)/bin/pnacl-run $(BUILD)/bin/pnacl-translate

# Loading shared libraries would take as long as all the rest of a cached start.
$(BUILD)/bin/pnacl-run: LIBRARIES = $(STATIC_LINKING) -ljansson $(RUNTIME_LIBRARIES)
$(BUILD)/bin/pnacl-run: $(call objects,programs/pnacl-run) $(CLIENT_PARTS)
	$(link)

$(BUILD)/bin/pnacl-translate: LIBRARIES = $(STATIC_LINKING) $(RUNTIME_LIBRARIES)
$(BUILD)/bin/pnacl-translate: $(BUILD)/objects/programs/pnacl-translate.o $(CLIENT_PARTS)
	$(link)

# A program that links the static library finds the helpers by the prefix. This file's name changes
# with it.
PREFIX_STAMP := $(BUILD)/prefix/$(subst /,_,$(PREFIX)).stamp
$(PREFIX_STAMP):
	@rm -rf $(@D) && mkdir -p $(@D) && touch $@
$(BUILD)/objects/runtime/helpers.o: $(PREFIX_STAMP)
$(BUILD)/objects/runtime/helpers.o $(BUILD)/tidy/runtime/helpers.c.stamp: \
    private SOURCE_FLAGS += -DPNACL_PREFIX='"$(PREFIX)"'
