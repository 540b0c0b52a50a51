# pnacl-serve, which runs an old site in today's browser.

SERVE := $(BUILD)/bin/pnacl-serve
SERVE_LIBRARIES := -lcivetweb -ljansson
PAGE := programs/pnacl-serve/page

programs: $(SERVE)

$(SERVE): LIBRARIES = $(SERVE_LIBRARIES) $(RUNTIME_LIBRARIES)
$(SERVE): $(call objects,programs/pnacl-serve) $(CLIENT_PARTS)
	$(link)

$(BUILD)/objects/programs/pnacl-serve/assets.o: $(wildcard $(PAGE)/*.js $(PAGE)/*.html)

# Debian's eslint finds its own modules only there, if Node is not Debian's.
.PHONY: lint-javascript
lint: lint-javascript
lint-javascript: $(BUILD)/linters.stamp
	NODE_PATH=/usr/share/nodejs eslint --format unix $(PAGE)
	tsc --checkJs --project $(PAGE)
