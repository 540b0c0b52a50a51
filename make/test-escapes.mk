# For tests/host/test_second_wall.py: an image and a loader that run machine code of our own.

ESCAPES := $(BUILD)/tests/host/escapes

ifeq ($(shell uname -m),x86_64)
test-inputs: $(addprefix $(ESCAPES)/,code pnacl-loader pnacl-sandbox)
endif

# CFLAGS may ask for instrumentation, which needs a library.
$(ESCAPES)/code: $(addprefix tests/host/escapes/,image.c attempts.c attempts.h image.ld) \
                 protocol/guest.h protocol/image.h | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) -O1 -fPIE -ffreestanding -fno-stack-protector -nostdlib -static \
	    -Wl,--build-id=none,--oformat=binary -T $(filter %.ld,$^) $(filter %.c,$^) -o $@

$(ESCAPES)/pnacl-loader: LIBRARIES = -Wl,--wrap=load_input,--wrap=host_receive $(LLVM_LIBRARIES)
$(ESCAPES)/pnacl-loader: $(patsubst %,$(BUILD)/objects/%.o,programs/pnacl-loader \
                             tests/host/escapes/loader tests/host/escapes/attempts) \
                         $(call archives,loader translator simplify pexe image confine protocol base)
	$(link)

$(ESCAPES)/pnacl-sandbox: | $(SANDBOX)
	@mkdir -p $(@D) && ln -sfr $(SANDBOX) $@
