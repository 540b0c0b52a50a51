// Unwinding, where the tables are in the .eh_frame format: see sandbox/processor.h.
#pragma once

void libgcc_register_frame(const void *table) __asm__("__register_frame");

static inline void processor_add_unwind_table(struct bytes table)
{
    libgcc_register_frame(table.data);
}

// The unwind tables are exact at every instruction.
#define processor_note_fault(context) (void)(context)

static inline uintptr_t processor_frame_address(struct _Unwind_Context *frame)
{
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    return interrupted ? address : address - 1;
}
