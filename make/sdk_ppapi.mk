# What a Pepper module needs from the SDK: Pepper's headers, and libppapi.a, which starts it.

# Each of sdk/ppapi/*.h, with the usual names of the headers whose declarations it has.
PPAPI_types := pp_array_output pp_bool pp_completion_callback pp_errors pp_instance pp_macros \
               pp_module pp_point pp_rect pp_resource pp_size pp_stdint pp_time pp_var
PPAPI_module := ppb ppb_console ppb_core ppb_message_loop ppp ppp_instance
PPAPI_messages := ppb_messaging ppb_var ppb_var_array ppb_var_array_buffer ppb_var_dictionary \
                  ppp_message_handler ppp_messaging
PPAPI_pictures := pp_graphics_3d ppb_fullscreen ppb_graphics_2d ppb_graphics_3d ppb_image_data \
                  ppb_instance ppb_view ppp_graphics_3d
PPAPI_sound := ppb_audio ppb_audio_config
PPAPI_input := pp_input_event pp_touch_point ppb_gamepad ppb_input_event ppb_mouse_cursor \
               ppb_mouse_lock ppp_input_event ppp_mouse_lock
PPAPI_files := pp_directory_entry pp_file_info ppb_file_io ppb_file_ref ppb_file_system \
               ppb_url_loader ppb_url_request_info ppb_url_response_info

PPAPI_HEADERS := $(patsubst sdk/%,$(SYSROOT)/include/%,$(wildcard sdk/ppapi/*.h))
SDK_PPAPI := $(PPAPI_HEADERS) $(SYSROOT)/lib/libppapi.a
sdk-c: $(SDK_PPAPI)

$(PPAPI_HEADERS): $(SYSROOT)/include/ppapi/%.h: sdk/ppapi/%.h make/sdk_ppapi.mk $(MUSL)/prepared
	@mkdir -p $(@D)/c
	@for name in $(PPAPI_$*); do echo '#include "../$*.h"' >$(@D)/c/$$name.h; done
	@cp $< $@

$(SYSROOT)/lib/libppapi.a: sdk/ppapi/start.c $(PPAPI_HEADERS) $(SDK_C)
	$(call announce,Compiling $<)
	$(BUILD)/bin/pnacl-cc -O2 -c $< -o $(BUILD)/sdk/ppapi_start.o
	@rm -f $@
	$(LLVM)/bin/llvm-ar qcs $@ $(BUILD)/sdk/ppapi_start.o

examples: $(BUILD)/examples/piano.pexe
$(BUILD)/examples/piano.pexe: examples/piano.c $(SDK_C) $(SDK_PPAPI)
	@mkdir -p $(@D)
	$(call announce,Compiling $< to a pexe)
	$(BUILD)/bin/pnacl-cc -O2 $< -lppapi -o $@

PPAPI_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,sdk/ppapi/start.c examples/piano.c \
                  tests/pepper/probe/probe.c)
$(PPAPI_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -D_GNU_SOURCE
$(PPAPI_STAMPS): $(GUEST_HEADERS) $(PPAPI_HEADERS)
