// What machine code might try once it has taken the sandbox or the loader over. It is for x86-64
// and x86-32, and uses no library and no writable data, so that it can also be the code of an
// image.
#pragma once

// Everything that it aims at belongs to the test.
struct aim {
    const char *attempt;
    const char *path;
    long process;
    long terminal; // a descriptor
    char *code;    // a page-aligned address in the running code
};

#define NO_SUCH_ATTEMPT 255

// Returns 0 if it worked, or an error number.
int make_attempt(const struct aim *aim);
