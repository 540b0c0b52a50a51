// How both code generators translate setjmp, without a call that returns twice.
//
// A function that calls setjmp becomes a wrapper and a body. The wrapper owns an array of slots,
// puts the arguments there, and has the sandbox call the body. Each call of setjmp is a site: it
// saves the values that are live after it in slots of its own. A longjmp makes the sandbox call the
// body again, whose entry then branches to that site and restores them. So the code generator sees
// every path that values take.
#pragma once

#include "translator/liveness.h"

enum {
    RESUMABLE_HEADER_SLOT, // a struct guest_resumable
    RESUMABLE_RESULT_SLOT,
    RESUMABLE_FIRST_ARGUMENT_SLOT
};

struct resumable {
    // The point after each reachable setjmp. A jmp_buf names a site by its index plus one. The
    // setjmp's own result is not among the live values.
    point_list sites;
    // A site's first slot holds the guest stack pointer, and is zero until the site is passed. One
    // for each live value follows. Sites share none, since in a loop one value differs among them.
    uint32_t *first_slots;
    uint64_t slot_count;
};

struct resumable resumable_lay_out(const struct pexe_module *module, uint32_t function,
                                   const struct pexe_body *body, const struct pexe_flow *flow);
void resumable_free(struct resumable *resumable);

// The index of the site that a call of setjmp is.
uint32_t resumable_site_of(const struct resumable *resumable, const struct pexe_body *body,
                           const struct pexe_instruction *call);
