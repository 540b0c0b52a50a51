#include "sandbox/traps.h"

#include "image/places.h"
#include "sandbox/code.h"
#include "sandbox/control.h"
#include "sandbox/debugger.h"
#include "sandbox/file_tail.h"
#include "sandbox/guest_thread.h"
#include "sandbox/processor.h"
#include "sandbox/throw_site.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unwind.h>

#define FRAMES_TO_SEARCH 256

static _Thread_local bool has_faulted; // so gdb has stopped at this trap already

struct walk {
    struct sandbox_status *status;
    unsigned frames_seen;
};

static _Unwind_Reason_Code record_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    struct sandbox_status *status = walk->status;
    uintptr_t address = processor_frame_address(context);
    struct sandbox_frame *frame = &status->frames[status->frame_count];
    struct checked_unit unit;
    if (code_find_routine(address, &unit, &frame->function) &&
        frame->function < code_image()->header.function_count) {
        snprintf(frame->name, sizeof frame->name, "%s",
                 image_function_name(code_image(), frame->function));
        places_find(unit.places, (uint32_t)(address - (uintptr_t)unit.bytes), frame->places);
        status->frame_count++;
    }
    bool done =
        status->frame_count == SANDBOX_BACKTRACE_LIMIT || ++walk->frames_seen == FRAMES_TO_SEARCH;
    return done ? _URC_END_OF_STACK : _URC_NO_REASON;
}

// The status is valid at each step, in case the unwinder faults.
static _Noreturn void finish_with_backtrace(struct sandbox_status *status)
{
    for (struct checked_unit unit = {0}; image_next_unit(code_image(), &unit);)
        if (unit.unwind_table.size > 0)
            processor_add_unwind_table(unit.unwind_table);
    _Unwind_Backtrace(record_frame, &(struct walk){.status = status});
    finish_ending();
}

void trap_with_detail(enum trap_kind kind, const char *format, ...)
{
    if (!has_faulted)
        debugger_show_trap(kind);
    struct sandbox_status *status = begin_ending(SANDBOX_TRAPPED);
    status->trap = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
    finish_with_backtrace(status);
}

void trap(enum trap_kind kind)
{
    if (kind == TRAP_ABORT)
        throw_site_return_if_blamed();
    trap_with_detail(kind, "%s", "");
}

void trap_at_address(uint32_t address)
{
    trap_with_detail(TRAP_MEMORY_ACCESS, "address 0x%08x", address);
}

static void handle_fault(int signal, siginfo_t *information, void *context)
{
    uintptr_t address = (uintptr_t)information->si_addr;
    if (signal == SIGBUS && information->si_code == BUS_ADRERR && file_tail_fill(address))
        return;
    has_faulted = true;
    processor_note_fault(context);
    if (signal == SIGILL)
        trap_with_detail(TRAP_UNREACHABLE, "illegal instruction");
    if (signal == SIGBUS && information->si_code == BUS_ADRALN)
        trap(TRAP_MISALIGNED_ATOMIC);
    if (thread_is_stack_guard(address))
        trap(TRAP_STACK_OVERFLOW);
    if (address >= GUEST_MEMORY_END)
        trap_with_detail(TRAP_MEMORY_ACCESS, "past the end of guest memory");
    if (signal == SIGBUS)
        trap_with_detail(TRAP_MEMORY_ACCESS, "address 0x%08x, past the end of a mapped file",
                         (uint32_t)address);
    trap_at_address((uint32_t)address);
}

void traps_start(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL};
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t index = 0; index < COUNT_OF(faults); index++)
        if (sigaction(faults[index], &action, NULL) != 0)
            end_with_errno("handle faults");
}
