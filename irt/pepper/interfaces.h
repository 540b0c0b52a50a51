// The interfaces that a module can ask for.
#pragma once

#include "irt/interface.h"

// Each file lists its interfaces in an array that ends with a null name.
extern const struct irt_interface pepper_audio[], pepper_containers[], pepper_core[],
    pepper_file_io[], pepper_file_ref[], pepper_gamepad[], pepper_graphics[], pepper_graphics_3d[],
    pepper_image[], pepper_input_events[], pepper_messaging[], pepper_opengles2[], pepper_pointer[],
    pepper_url_loader[], pepper_url_request[], pepper_var[], pepper_view[];

// What a module calls with a name, to get the address of that interface's table, or null.
irt_function get_browser_interface;
