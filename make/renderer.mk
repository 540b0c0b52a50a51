# 3D: the renderer, and all that is generated from protocol/gl.table.

RENDERER := $(BUILD)/libexec/pnacl/pnacl-renderer
RENDERER_LIBRARIES := -lEGL -lGLESv2
programs: $(RENDERER)

$(RENDERER): LIBRARIES = $(RENDERER_LIBRARIES)
$(RENDERER): $(BUILD)/objects/programs/pnacl-renderer.o $(call archives,renderer confine protocol base)
	$(link)

$(BUILD)/generated/gl/%: protocol/gl.table scripts/generate-gl | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	scripts/generate-gl $< $* >$@

GL_HEADERS := $(addprefix $(BUILD)/generated/gl/,commands.h encoders.h decoders.h)
GL_ENCODERS := $(BUILD)/objects/generated/gl/encoders.o
GL_DECODERS := $(BUILD)/objects/generated/gl/decoders.o
GL_SOURCES := $(wildcard renderer/*.c irt/pepper/gl/*.c) tests/fuzz/renderer.c
GL_HEADER_USERS := $(GL_SOURCES:%.c=$(BUILD)/objects/%.o) $(GL_SOURCES:%=$(BUILD)/tidy/%.stamp) \
                   $(GL_ENCODERS) $(GL_DECODERS)
$(GL_HEADER_USERS): private SOURCE_FLAGS += -I$(BUILD)/generated
$(GL_HEADER_USERS): | $(GL_HEADERS)

$(GL_ENCODERS) $(GL_DECODERS): $(BUILD)/objects/%.o: $(BUILD)/%.c
	@mkdir -p $(@D)
	$(call announce,Compiling $<)
	$(CC) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/objects/irt.a: $(GL_ENCODERS)
$(BUILD)/objects/renderer.a: $(GL_DECODERS)

# The fuzzer, with the makers of commands that are generated for it.

# Mesa leaks a little with each context, so leaks are looked for only at the end.
fuzz-renderer: FUZZ_OPTIONS = -max_len=2048 -len_control=0 -detect_leaks=0 -print_funcs=0 -rss_limit_mb=8192

# An input's contexts cost more than hundreds of its commands, so the first inputs are long.
fuzz-renderer: $(BUILD)/fuzz/renderer.seeds/0
$(BUILD)/fuzz/renderer.seeds/0:
	@mkdir -p $(@D)
	for seed in $$(seq 31 -1 0); do \
	    $(PYTHON) -c "import random, sys; sys.stdout.buffer.write(random.Random($$seed).randbytes(2048))" \
	        >$(@D)/$$seed; done

ifdef IS_FUZZ_TREE
$(BUILD)/renderer: $(call objects,renderer) $(GL_DECODERS) $(BUILD)/generated/gl_commands.o
$(BUILD)/renderer: SANDBOX_LIBRARIES = $(RENDERER_LIBRARIES)
$(BUILD)/renderer: REPLACED = glDrawArraysInstanced glDrawElementsInstanced

$(BUILD)/generated/gl_commands.o: tests/fuzz/support/gl_commands.py $(GL_HEADERS) $(wildcard renderer/*.h)
	$(PYTHON) $< | $(CC) $(COMPILE_FLAGS) -I$(BUILD)/generated -c -x c - -o $@
endif

# The benchmark.

DRAWS := $(BUILD)/benchmarks/draws

.PHONY: benchmark-draws
benchmark-draws: programs $(DRAWS)/native $(DRAWS)/image ## compare 10,000 draws a frame with the same calls made natively
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m benchmarks.draws

$(DRAWS)/native: LIBRARIES = $(RENDERER_LIBRARIES)
$(DRAWS)/native: $(addprefix $(BUILD)/objects/benchmarks/draws/,native.o scene.o)
	$(link)

$(DRAWS)/image: $(addprefix benchmarks/draws/,module.c scene.c scene.h) protocol/gl.table | programs sdk-c
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-cc -O2 -I. $(filter benchmarks/%.c,$^) -lppapi_gles2 -lppapi -o $(@D)/pexe
	$(BUILD)/bin/pnacl-translate $(@D)/pexe -o $@

# For tests/gl/test_gl.py: a renderer that runs machine code of our own.

ifeq ($(shell uname -m),x86_64)
test-inputs: $(BUILD)/tests/gl/pnacl-renderer
endif

$(BUILD)/tests/gl/pnacl-renderer: LIBRARIES = -Wl,--wrap=renderer_serve $(RENDERER_LIBRARIES)
$(BUILD)/tests/gl/pnacl-renderer: $(addprefix $(BUILD)/objects/,programs/pnacl-renderer.o \
                                      tests/gl/escapes/renderer.o tests/host/escapes/attempts.o) \
                                  $(call archives,renderer confine protocol base)
	$(link)
