# What a Pepper module needs from the SDK for 3D: Khronos's headers as the machine has them, and
# Pepper's headers and libppapi_gles2.a, which are made from protocol/gl.table.

KHRONOS_HEADERS := $(addprefix $(SYSROOT)/include/,GLES2/gl2.h GLES2/gl2ext.h GLES2/gl2platform.h \
                                                   KHR/khrplatform.h)
# Google's SDK had gl2ext_ppapi.h in two places, and the table of one extension in a header apart.
GLES2_HEADERS := $(addprefix $(SYSROOT)/include/ppapi/,c/ppb_opengles2.h c/dev/ppb_opengles2ext_dev.h \
                     gles2/gl2ext_tables.h gles2/gl2ext_ppapi.h lib/gl/gles2/gl2ext_ppapi.h)
SDK_GLES2 := $(KHRONOS_HEADERS) $(GLES2_HEADERS) $(SYSROOT)/lib/libppapi_gles2.a
sdk-c: $(SDK_GLES2)

$(KHRONOS_HEADERS): $(SYSROOT)/include/%: $(MUSL)/prepared
	@install -D -m 644 "$$(echo '#include <$*>' | $(CC) -M -E - | grep -o -m 1 '[^ ]*/$*')" $@

$(filter %/ppb_opengles2.h,$(GLES2_HEADERS)): $(BUILD)/generated/gl/ppb_opengles2.h
$(filter %/gl2ext_tables.h,$(GLES2_HEADERS)): $(BUILD)/generated/gl/gl2ext_tables.h
$(filter %/gl2ext_ppapi.h,$(GLES2_HEADERS)): sdk/gles2/gl2ext_ppapi.h
$(filter %_dev.h,$(GLES2_HEADERS)): sdk/gles2/ppb_opengles2ext_dev.h
$(GLES2_HEADERS): $(MUSL)/prepared
	@install -D -m 644 $(filter %.h,$^) $@

$(SYSROOT)/lib/libppapi_gles2.a: $(BUILD)/generated/gl/gles2.c $(KHRONOS_HEADERS) $(GLES2_HEADERS) \
                                 $(PPAPI_HEADERS) $(SDK_C)
	$(call announce,Compiling $<)
	$(BUILD)/bin/pnacl-cc -O2 -c $< -o $(BUILD)/sdk/gles2.o
	@rm -f $@
	$(LLVM)/bin/llvm-ar qcs $@ $(BUILD)/sdk/gles2.o

GLES2_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard tests/gl/guest/*.c) benchmarks/draws/module.c \
                  tests/pepper/probe/lamp.c)
$(GLES2_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -I.
$(GLES2_STAMPS): $(GUEST_HEADERS) $(PPAPI_HEADERS) $(KHRONOS_HEADERS) $(GLES2_HEADERS)
