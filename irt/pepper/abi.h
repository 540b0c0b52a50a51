// Pepper's constants and structures, as a pexe sees them.
//
// Pepper (PPAPI) is the API that Chrome gave to plug-ins, which it called modules. A module asks
// for each interface by name, such as "PPB_Var;1.2", and gets a table of functions. This folder
// stands in for Chrome. Each of its layers uses only the layers before it:
//
//     memory and objects    records, objects, heap
//     text                  text, base64, output
//     values                var, containers
//     threads               loop, completion, module
//     the player            player, mixer
//     resources             files, file_ref, file_io, url_request, url_loader, view, image,
//                           input_events, pointer, gamepad
//     the run               frames, lifetime
//     messages              json_read, json_write, messaging, input
//     painting and sound    display, graphics, audio, gl/
//     what the player says  events, script
//     start-up              attributes, interfaces, start
//
// To add an interface, write its functions with function.h, and list its table in interfaces.c.
#pragma once

#include "irt/interface.h"

// The numbers by which a module names things. None is ever 0.
typedef uint32_t pp_module, pp_instance, pp_resource;

// A pointer to one of the guest's functions, which guest_call checks.
typedef uint32_t pp_function;

// There is one module, with one instance.
#define THE_MODULE 1U
#define THE_INSTANCE 1U

enum pp_result {
    PP_OK = 0,
    PP_PENDING = -1,
    PP_FAILED = -2,
    PP_ABORTED = -3,
    PP_BAD_ARGUMENT = -4,
    PP_BAD_RESOURCE = -5,
    PP_NO_ACCESS = -7,
    PP_NO_MEMORY = -8,
    PP_NO_SPACE = -9,
    PP_IN_PROGRESS = -11,
    PP_NOT_SUPPORTED = -12,
    PP_BLOCKS_MAIN_THREAD = -13,
    PP_FILE_NOT_FOUND = -20,
    PP_FILE_EXISTS = -21,
    PP_FILE_TOO_BIG = -22,
    PP_NOT_A_FILE = -24,
    PP_CONTEXT_LOST = -50,
    PP_NO_MESSAGE_LOOP = -51,
    PP_WRONG_THREAD = -52,
    PP_WOULD_BLOCK_THREAD = -53,
};

enum var_type {
    VAR_UNDEFINED,
    VAR_NULL,
    VAR_BOOL,
    VAR_INT32,
    VAR_DOUBLE,
    VAR_STRING, // this type and those after it are counted references
    VAR_SCRIPT_OBJECT,
    VAR_ARRAY,
    VAR_DICTIONARY,
    VAR_BUFFER,
    VAR_RESOURCE,
};

struct pp_var {
    uint32_t type, padding;
    union {
        uint64_t id;
        int32_t integer;
        double real;
    };
};

struct pp_callback {
    pp_function function; // null asks the call to block
    guest_address user_data;
    uint32_t flags;
};
#define PP_CALLBACK_OPTIONAL 1U // the caller also accepts a result at once

// How a function that returns an array asks the module for the memory.
struct pp_array_output {
    pp_function allocate;
    guest_address user_data;
};

struct pp_point {
    int32_t x, y;
};

struct pp_float_point {
    float x, y;
};

struct pp_size {
    int32_t width, height;
};

struct pp_rect {
    int32_t x, y, width, height;
};

struct pp_touch_point {
    uint32_t id;
    float x, y, radius_x, radius_y, angle, pressure;
};
