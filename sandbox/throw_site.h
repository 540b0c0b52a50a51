// A C++ exception unwinds by returning, so its throw has left the stack by the time that it proves
// to be uncaught. Finding a backtrace at each throw would be slow. So a throw only has the native
// stack copied, and if the program then aborts, the copy is put back for the trap to look at.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>

#define THROW_SITE_COPY_SIZE (16U * 1024)

// Each guest thread has one.
struct throw_site {
    bool is_blamed;
    // The frames reached from `start` up to `end`, where the IRT had called the guest.
    char *start, *end;
    jmp_buf registers;
    char innermost_frames[THROW_SITE_COPY_SIZE];
    // Only under gdb, the innermost part of the guest stack too.
    uint32_t variables_address, variables_size;
    char variables[THROW_SITE_COPY_SIZE];
};

// `on_return` is called if the thread ever comes back here, and must end the run.
void throw_site_remember(void (*on_return)(void));

// Says that this thread is about to abort because of the throw that it last remembered.
void throw_site_blame(void);

// Does nothing unless a throw is to blame.
void throw_site_return_if_blamed(void);
