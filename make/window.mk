# pnacl-window, which is pnacl-run with SDL: see programs/pnacl-run/window.h.

WINDOW := $(BUILD)/bin/pnacl-window
programs: $(WINDOW)

$(WINDOW): LIBRARIES = -lSDL2 -ljansson $(RUNTIME_LIBRARIES)
$(WINDOW): $(filter-out %/no_window.o,$(call objects,programs/pnacl-run programs/pnacl-window)) \
           $(CLIENT_PARTS)
	$(link)
