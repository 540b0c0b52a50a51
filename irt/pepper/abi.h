// Pepper's constants and structures as a pexe sees them, and the shape of our interface tables.
//
// A struct that is passed by value arrives as its address. A struct result is stored at the address
// in an extra first argument. Comments give a function's arguments in that lowered form.
#pragma once

#include "irt/interface.h"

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
    VAR_STRING, // this and the rest are counted references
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
    uint32_t function; // null asks the call to block
    uint32_t user_data;
    uint32_t flags;
};
#define PP_CALLBACK_OPTIONAL 1U // the caller also accepts a result at once

struct pp_point {
    int32_t x, y;
};

struct pp_size {
    int32_t width, height;
};

struct pp_rect {
    int32_t x, y, width, height;
};

static inline union guest_slot slot_result(int32_t result)
{
    return slot_i32((uint32_t)result);
}

#define NO_RESULT slot_i32(0)

// Each file lists its interfaces in an array that ends with a null name.
extern const struct irt_interface pepper_containers[], pepper_core[], pepper_file_io[],
    pepper_file_ref[], pepper_graphics[], pepper_image[], pepper_input_events[], pepper_messaging[],
    pepper_url_loader[], pepper_url_request[], pepper_var[], pepper_view[];

// How a module finds them: (*name) gives the address of a table, or null.
irt_function get_browser_interface;

// For a table entry that has nothing to do, or whose answer is always false or null.
irt_function always_zero;
