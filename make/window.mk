# pnacl-window, which is pnacl-run with SDL (see programs/pnacl-run/window.h), and what the tests of
# pictures, sound and input need.

WINDOW := $(BUILD)/bin/pnacl-window
programs: $(WINDOW)

$(WINDOW): LIBRARIES = -lSDL2 -ljansson $(RUNTIME_LIBRARIES)
$(WINDOW): $(filter-out %/no_window.o,$(call objects,programs/pnacl-run programs/pnacl-window)) \
           $(CLIENT_PARTS)
	$(link)

PEPPER_PROBE := $(BUILD)/tests/pepper/probe
test-inputs test-unit: $(PEPPER_PROBE).image
$(PEPPER_PROBE).pexe: tests/pepper/probe/probe.c $(SDK_C) $(SDK_PPAPI)
	@mkdir -p $(@D)
	$(call announce,Compiling $< to a pexe)
	$(BUILD)/bin/pnacl-cc -O1 -D_GNU_SOURCE $< -lppapi -o $@

$(PEPPER_PROBE).image: $(PEPPER_PROBE).pexe $(BUILD)/bin/pnacl-translate $(LOADER)
	$(BUILD)/bin/pnacl-translate -O0 $< -o $@

$(BUILD)/tests/unit/gamepads_test: LIBRARIES = -lSDL2
$(BUILD)/tests/unit/gamepads_test: $(BUILD)/objects/programs/pnacl-window/gamepads.o
