#include "pexe/intrinsics.h"

#include <string.h>

#define ATOMICS(type, letter)                                                                      \
    {"llvm.nacl.atomic.load." type, PEXE_ATOMIC_LOAD, letter "pi", NULL},                          \
        {"llvm.nacl.atomic.store." type, PEXE_ATOMIC_STORE, "v" letter "pi", NULL},                \
        {"llvm.nacl.atomic.rmw." type, PEXE_ATOMIC_RMW, letter "ip" letter "i", NULL},             \
    {                                                                                              \
        "llvm.nacl.atomic.cmpxchg." type, PEXE_ATOMIC_CMPXCHG, letter "p" letter letter "ii", NULL \
    }

static const struct pexe_intrinsic_facts intrinsics[] = {
    {"llvm.memcpy.p0i8.p0i8.i32", PEXE_MEMCPY, "vppia1", "llvm.memcpy.p0.p0.i32"},
    {"llvm.memmove.p0i8.p0i8.i32", PEXE_MEMMOVE, "vppia1", "llvm.memmove.p0.p0.i32"},
    {"llvm.memset.p0i8.i32", PEXE_MEMSET, "vpbia1", "llvm.memset.p0.i32"},
    {"llvm.bswap.i16", PEXE_BSWAP, "hh", NULL},
    {"llvm.bswap.i32", PEXE_BSWAP, "ii", NULL},
    {"llvm.bswap.i64", PEXE_BSWAP, "ll", NULL},
    {"llvm.ctpop.i32", PEXE_CTPOP, "ii", NULL},
    {"llvm.ctpop.i64", PEXE_CTPOP, "ll", NULL},
    {"llvm.ctlz.i32", PEXE_CTLZ, "ii1", NULL},
    {"llvm.ctlz.i64", PEXE_CTLZ, "ll1", NULL},
    {"llvm.cttz.i32", PEXE_CTTZ, "ii1", NULL},
    {"llvm.cttz.i64", PEXE_CTTZ, "ll1", NULL},
    {"llvm.sqrt.f32", PEXE_SQRT, "ff", NULL},
    {"llvm.sqrt.f64", PEXE_SQRT, "dd", NULL},
    {"llvm.fabs.f32", PEXE_FABS, "ff", NULL},
    {"llvm.fabs.f64", PEXE_FABS, "dd", NULL},
    {"llvm.fabs.v4f32", PEXE_FABS, "FF", NULL},
    {"llvm.stacksave", PEXE_STACKSAVE, "p", "llvm.stacksave.p0"},
    {"llvm.stackrestore", PEXE_STACKRESTORE, "vp", "llvm.stackrestore.p0"},
    {"llvm.trap", PEXE_TRAP, "v", NULL},
    {"llvm.nacl.read.tp", PEXE_READ_TP, "p", NULL},
    {"llvm.nacl.setjmp", PEXE_SETJMP, "ip", NULL},
    {"llvm.nacl.longjmp", PEXE_LONGJMP, "vpi", NULL},
    ATOMICS("i8", "b"),
    ATOMICS("i16", "h"),
    ATOMICS("i32", "i"),
    ATOMICS("i64", "l"),
    {"llvm.nacl.atomic.fence", PEXE_ATOMIC_FENCE, "vi", NULL},
    {"llvm.nacl.atomic.fence.all", PEXE_ATOMIC_FENCE_ALL, "v", NULL},
    {"llvm.nacl.atomic.is.lock.free", PEXE_ATOMIC_IS_LOCK_FREE, "1ip", NULL},
};

const struct pexe_intrinsic_facts *pexe_intrinsic_at(size_t index)
{
    return index < COUNT_OF(intrinsics) ? &intrinsics[index] : NULL;
}

const struct pexe_intrinsic_facts *pexe_find_intrinsic(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        const struct pexe_intrinsic_facts *facts = &intrinsics[i];
        if (!strcmp(name, facts->name) || (facts->llvm_name && !strcmp(name, facts->llvm_name)))
            return facts;
    }
    return NULL;
}

enum pexe_type pexe_letter_type(char letter)
{
    switch (letter) {
    case 'v': return PEXE_VOID;
    case '1': return PEXE_I1;
    case 'b': return PEXE_I8;
    case 'h': return PEXE_I16;
    case 'l': return PEXE_I64;
    case 'f': return PEXE_FLOAT;
    case 'd': return PEXE_DOUBLE;
    case 'F': return PEXE_V4FLOAT;
    default: return PEXE_I32;
    }
}
