#include "sandbox/throw_site.h"

#include "sandbox/control.h"
#include "sandbox/guest_thread.h"
#include "sandbox/memory.h"

#include <alloca.h>
#include <string.h>

#define NOT_INLINED __attribute__((noinline))

static size_t size_of_copy(const struct throw_site *site)
{
    size_t size = (size_t)(site->end - site->start);
    return size < sizeof site->innermost_frames ? size : sizeof site->innermost_frames;
}

// Its frame lies below all of its caller's.
static NOT_INLINED void copy_frames(struct throw_site *site)
{
    site->start = __builtin_frame_address(0);
    site->end = current_thread->latest_entry;
    memcpy(site->innermost_frames, site->start, size_of_copy(site));
}

static void copy_variables(struct throw_site *site)
{
    uint32_t address = current_thread->state.stack_pointer;
    uint32_t size = current_thread->stack_top - address;
    if (size > sizeof site->variables)
        size = sizeof site->variables;
    bool is_copied = control_settings()->is_debugged && guest_read(address, site->variables, size);
    site->variables_address = address;
    site->variables_size = is_copied ? size : 0;
}

void throw_site_remember(void (*on_return)(void))
{
    struct throw_site *site = current_thread->throw_site;
    if (_setjmp(site->registers) != 0)
        on_return();
    site->is_blamed = false;
    copy_frames(site);
    copy_variables(site);
}

void throw_site_blame(void)
{
    current_thread->throw_site->is_blamed = true;
}

// Frames that did not fit become zeros, where a backtrace ends.
static NOT_INLINED _Noreturn void restore_frames(struct throw_site *site)
{
    size_t size = size_of_copy(site);
    memcpy(site->start, site->innermost_frames, size);
    memset(site->start + size, 0, (size_t)(site->end - site->start) - size);
    _longjmp(site->registers, 1);
}

// A guest may lie, so only frames below the IRT's latest call to it are ever overwritten.
void throw_site_return_if_blamed(void)
{
    struct throw_site *site = current_thread->throw_site;
    if (!site->is_blamed || site->end != current_thread->latest_entry)
        return;
    site->is_blamed = false;
    guest_write(site->variables_address, site->variables, site->variables_size);
    // restore_frames must run below the frames that it overwrites.
    char *here = __builtin_frame_address(0);
    volatile char *gap = alloca(here > site->start ? (size_t)(here - site->start) : 1);
    *gap = 0;
    restore_frames(site);
}
