// The attributes of the <embed> element that a module believes itself to be in.
#pragma once

#include <stdint.h>

// As DidCreate takes them. They last for the whole run, since modules keep the pointers.
struct attributes {
    uint32_t count;
    uint32_t names, values; // guest arrays of guest strings
};

// The user's, and where those do not say otherwise: src, type, width, height, and the guest's
// arguments as ARG0, ARG1 and so on.
struct attributes attributes_create(void);
