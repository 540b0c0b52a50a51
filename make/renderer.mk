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
GL_SOURCES := $(wildcard renderer/*.c irt/pepper/gl/*.c)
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
