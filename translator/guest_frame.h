// A function's frame on the guest stack, where its allocas live. The layout depends on the pexe
// alone, so a guest sees the same addresses in every tier, and one tier can take over a frame that
// another made.
//
// The entry block runs once, at least up to a call of setjmp. So the allocas of constant size there
// are made together, as the frame. Any other is dynamic: it moves the stack pointer when it runs.
#pragma once

#include "pexe/module.h"

enum alloca_kind {
    ALLOCA_NOT_IN_FRAME, // also any value that is no alloca
    ALLOCA_MEMBER,
    // It is only ever loaded and stored whole, so it needs no address and can live in a register.
    // A pexe that was compiled without optimisation keeps each local variable so. It starts as
    // zero.
    ALLOCA_VARIABLE,
};

struct frame_alloca {
    enum alloca_kind kind;
    enum pexe_type type; // that a variable holds
    uint32_t offset;     // of a member, from the frame's lowest address
    bool is_widened;     // a member of four bytes has four more after it, which start as zeros
};

struct guest_frame {
    uint64_t size;      // a multiple of GUEST_STACK_ALIGNMENT; it may be more than any stack has
    uint32_t alignment; // at least GUEST_STACK_ALIGNMENT
    // Whether the entry reserves the frame, and traps if it does not fit.
    bool is_reserved;
    // Whether the entry also stores the frame's address as the thread's stack pointer, and a return
    // puts the old one back. A function that calls nothing need not.
    bool moves_pointer;
    bool calls_setjmp;            // then it has no variables, since longjmp must not restore them
    struct frame_alloca *allocas; // one for each instruction of the entry block
};

struct guest_frame guest_frame_lay_out(const struct pexe_module *module,
                                       const struct pexe_body *body);
// It has only members, so that everything has a guest address. Any that may be a pointer is
// widened: to cast one to `int *`, gdb reads it again with the size of the machine's own pointers.
struct guest_frame guest_frame_lay_out_for_gdb(const struct pexe_module *module,
                                               const struct pexe_body *body);
void guest_frame_free(struct guest_frame *frame);

static inline struct frame_alloca guest_frame_alloca(const struct guest_frame *frame,
                                                     const struct pexe_body *body, uint32_t id)
{
    const struct pexe_value *value = pexe_local_value(body, id);
    if (value && value->kind == PEXE_RESULT &&
        value->instruction < body->blocks.items[0].instruction_count)
        return frame->allocas[value->instruction];
    return (struct frame_alloca){.kind = ALLOCA_NOT_IN_FRAME};
}

// The stack pointer is rounded down to this after a dynamic alloca.
uint32_t guest_frame_dynamic_alignment(const struct pexe_instruction *alloca);
