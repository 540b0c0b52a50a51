# pnacl-serve, which runs an old site in today's browser.

SERVE := $(BUILD)/bin/pnacl-serve
SERVE_LIBRARIES := -lcivetweb -ljansson
PAGE := programs/pnacl-serve/page

programs: $(SERVE)

$(SERVE): LIBRARIES = $(SERVE_LIBRARIES) $(RUNTIME_LIBRARIES)
$(SERVE): $(call objects,programs/pnacl-serve) $(CLIENT_PARTS)
	$(link)

$(BUILD)/objects/programs/pnacl-serve/assets.o: $(wildcard $(PAGE)/*.js $(PAGE)/*.html)

BROWSER_STAMP := $(BUILD)/browser.stamp
$(BROWSER_STAMP): make/optional/browser.packages | $(BUILD)/packages.stamp
	scripts/install-packages --or-warn $<
	@touch $@

SERVE_MODULE := $(BUILD)/tests/serve/module.pexe
test-inputs: $(SERVE_MODULE) $(BROWSER_STAMP)
$(SERVE_MODULE): $(wildcard tests/pepper/guest/*.[ch]) tests/serve/guest/page.c \
                 $(BUILD)/bin/pnacl-cc | sdk-c
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-cc -O2 -pthread $(filter %.c,$^) -o $@

$(BUILD)/tidy/tests/serve/guest/page.c.stamp: TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(BUILD)/tidy/tests/serve/guest/page.c.stamp: | sdk-c

BARE_ECHO := $(BUILD)/benchmarks/serve/echo
$(BARE_ECHO): LIBRARIES = -lcivetweb
$(BARE_ECHO): $(BUILD)/objects/benchmarks/serve/echo.o
	$(link)

.PHONY: benchmark-serve
benchmark-serve: programs $(SERVE_MODULE) $(BARE_ECHO) $(BROWSER_STAMP) ## measure messages and frames through pnacl-serve, in Chromium
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m benchmarks.pages

# Debian's eslint finds its own modules only there, if Node is not Debian's.
.PHONY: lint-javascript
lint: lint-javascript
lint-javascript: $(BUILD)/linters.stamp
	NODE_PATH=/usr/share/nodejs eslint --format unix $(PAGE) benchmarks/serve
	tsc --checkJs --project tsconfig.json
