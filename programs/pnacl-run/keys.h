// The keys of a US keyboard, as a page knew them.
#pragma once

#include "runtime/pnacl.h"

struct key {
    const char *code; // such as "KeyA"
    uint8_t usage;    // its number in USB, which says where it is
    uint8_t key_code;
    char plain, shifted; // what it types, or zero
};

// Each returns null if there is no such key.
const struct key *key_with_usage(uint32_t usage);
const struct key *key_with_code(const char *code);
const struct key *key_that_types(uint32_t character); // never one of the keypad's

// Sets the event's code and key code, and the modifiers that say where the key is.
void key_describe(const struct key *key, pnacl_event *event);

// The modifier that is on while this key is held, or zero.
uint32_t key_modifier(const struct key *key);
