// The attributes of the <embed> element that a module believes itself to be in.
#pragma once

#include "sandbox/irt_function.h"

// As DidCreate takes them. They last for the whole run, since modules keep the pointers.
struct attributes {
    uint32_t count;
    guest_address names, values; // guest arrays of guest strings
};

// The attributes that the user gave, and defaults for those that the user did not: src, type,
// width, height, and the guest's arguments as ARG0, ARG1 and so on.
struct attributes attributes_create(void);
