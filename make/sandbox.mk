# The sandbox process, and the seccomp filters.

SANDBOX := $(BUILD)/libexec/pnacl/pnacl-sandbox
programs: $(SANDBOX)

# ARMv7's C library has no static PIE, and with 32 bits the sandbox must lie above guest memory.
IS_32_BIT = $(filter 4,$(shell echo __SIZEOF_POINTER__ | $(CC) -E -P -))
STATIC_LINKING = $(if $(IS_32_BIT),-static,-static-pie)
SANDBOX_PLACE = $(if $(IS_32_BIT),-Xlinker -Ttext-segment=0x50000000)

# It is static so that it starts fast, and needs no file once it has been executed.
$(SANDBOX): LIBRARIES = $(STATIC_LINKING) $(SANDBOX_PLACE) $(SANDBOX_LIBRARIES) -lm
$(SANDBOX): $(BUILD)/objects/programs/pnacl-sandbox.o $(call archives,irt sandbox image confine protocol base)
	$(link)

# ARMv7 cannot unwind from a probe in a prologue, so there frames are kept below the guard's size.
IS_ARMV7 = $(filter arm%,$(shell $(CC) -dumpmachine))
ARMV7_FRAMES := -fno-stack-clash-protection -Werror=frame-larger-than=1048576
$(BUILD)/objects/sandbox/%.o $(BUILD)/objects/irt/%.o: \
    COMPILE_FLAGS += -ftls-model=initial-exec -funwind-tables $(if $(IS_ARMV7),$(ARMV7_FRAMES))

$(BUILD)/objects/confine.a: $(call objects,confine) confine/. $(BUILD)/objects/generated/filters.o
	@rm -f $@
	$(AR) qcs $@ $(filter %.o,$^)

# libseccomp runs here, once for all targets, and not each time that a guest starts.
BUILD_CC ?= $(CC)
$(BUILD)/generated/compile-policies: $(wildcard confine/policy/*) confine/filter.h \
                                     protocol/sandbox.h protocol/renderer.h | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$(BUILD_CC) $(SOURCE_FLAGS) $(WARNINGS) -o $@ $(filter %.c,$^) -lseccomp

$(BUILD)/generated/filters.c: $(BUILD)/generated/compile-policies
	$(call announce,Compiling the seccomp filters)
	$< >$@

$(BUILD)/objects/generated/filters.o: $(BUILD)/generated/filters.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) -c $< -o $@

$(patsubst %,$(BUILD)/tests/unit/%_test,filter holes waits): $(call archives,sandbox image confine)

SANDBOX_GUEST_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard tests/sandbox/guests/*.c))
$(SANDBOX_GUEST_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(SANDBOX_GUEST_STAMPS): | sdk-c
