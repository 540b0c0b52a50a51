// The application's part, for targets that go through libpnacl.
#pragma once

#include "base/common.h"
#include "protocol/image.h"
#include "runtime/pnacl.h"

// Null if the host refuses this code image.
pnacl_module *load_code(struct bytes code);

#define EMPTY_IMAGE_FUNCTIONS 8U

struct empty_image {
    union {
        struct image_header header;
        uint8_t bytes[5120];
    };
};

// A sound image with no code. If it has any functions, it is one that the JIT can add to.
struct empty_image empty_image(uint32_t function_count);

// Its image has no functions and no data.
pnacl_module *load_empty_module(void);

// Waits for the end, checks what pnacl.h promises of an outcome, and frees the instance.
void finish_instance(pnacl_instance *instance);

void check_error(const pnacl_error *error);
