// To LLVM, `a[i]` and `a[i - 2]` are at two unrelated addresses, since either 32-bit sum might have
// wrapped around. So it computes both, and does not know how far apart they are.
//
// Here the first such access of a block becomes the anchor of the later ones, which then use its
// base with another offset. That saves an instruction for each, and gives the vectoriser the
// distances between them.
#include "translator/llvm/anchors.h"

#include "pexe/llvm/core.h"
#include "translator/llvm/accesses.h"
#include "translator/llvm/integers.h"

enum {
    ANCHOR_LIMIT = 16 // a new one then replaces the oldest
};

struct anchors {
    unsigned count;
    struct anchor {
        LLVMValueRef base;
        struct linear_form form;
    } items[ANCHOR_LIMIT];
};

static void anchor_access(const struct accesses *accesses, struct anchors *anchors,
                          LLVMValueRef access)
{
    struct address address;
    struct linear_form form;
    if (!access_parse(accesses, access, &address) || !find_linear_form(address.base, &form))
        return;
    for (unsigned i = 0; i < anchors->count && i < ANCHOR_LIMIT; i++) {
        const struct anchor *anchor = &anchors->items[i];
        if (anchor->base == address.base)
            return;
        int64_t offset =
            address.offset + access_distance(accesses, form.constant - anchor->form.constant);
        if (has_same_terms(&form, &anchor->form) && is_foldable_offset(accesses->target, offset)) {
            access_redirect(accesses, access, (struct address){anchor->base, NULL, offset});
            return;
        }
    }
    anchors->items[anchors->count++ % ANCHOR_LIMIT] = (struct anchor){address.base, form};
}

void anchor_addresses(LLVMModuleRef module, const struct target *target)
{
    struct accesses accesses = accesses_open(module, target);
    struct anchors anchors;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            anchors.count = 0;
            FOR_EACH_INSTRUCTION (instruction, block)
                anchor_access(&accesses, &anchors, instruction);
        }
    }
    accesses_close(&accesses);
}
