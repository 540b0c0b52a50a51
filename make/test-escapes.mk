# For tests/host/test_second_wall.py: an image and both loaders, which run machine code of our own.

ESCAPES := $(BUILD)/tests/host/escapes

ifeq ($(shell uname -m),x86_64)
test-inputs: escapes
endif

.PHONY: escapes
escapes: $(addprefix $(ESCAPES)/,code pnacl-baseline pnacl-loader pnacl-sandbox)

# CFLAGS may ask for instrumentation, which needs a library.
$(ESCAPES)/code: $(addprefix tests/host/escapes/,image.c attempts.c attempts.h system_calls.h image.ld) \
                 protocol/guest.h protocol/image.h | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) -O1 $(if $(IS_32_BIT),-fno-pie,-fPIE) -ffreestanding \
	    -fno-stack-protector -nostdlib -static \
	    -Wl,--build-id=none,--oformat=binary -T $(filter %.ld,$^) $(filter %.c,$^) -o $@

TAKEN_OVER := $(ESCAPES)/pnacl-baseline $(ESCAPES)/pnacl-loader
$(TAKEN_OVER): LIBRARIES = -Wl,--wrap=load_input,--wrap=host_receive \
                           $(if $(IS_32_BIT),$(LOADER_LLVM),$(LLVM_LIBRARIES))
$(TAKEN_OVER): $(ESCAPES)/%: $(BUILD)/objects/programs/%.o \
               $(patsubst %,$(BUILD)/objects/tests/host/escapes/%.o,loader attempts) \
               $(call archives,loader translator simplify pexe image confine protocol base)
	$(link)

$(ESCAPES)/pnacl-sandbox: | $(SANDBOX)
	@mkdir -p $(@D) && ln -sfr $(SANDBOX) $@
