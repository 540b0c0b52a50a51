#include "protocol/cpu.h"

#include "base/common.h"

#include <string.h>

// LLVM's name, and the C library's. A position is a bit in stored images, so only append.
#define X86_FEATURES(X)                                                                            \
    X("sse3", SSE3)                                                                                \
    X("ssse3", SSSE3)                                                                              \
    X("sse4.1", SSE4_1)                                                                            \
    X("sse4.2", SSE4_2)                                                                            \
    X("popcnt", POPCNT)                                                                            \
    X("lzcnt", LZCNT)                                                                              \
    X("bmi", BMI1)                                                                                 \
    X("bmi2", BMI2)                                                                                \
    X("movbe", MOVBE)                                                                              \
    X("avx", AVX)                                                                                  \
    X("avx2", AVX2)                                                                                \
    X("fma", FMA)                                                                                  \
    X("f16c", F16C)                                                                                \
    X("avx512f", AVX512F)                                                                          \
    X("avx512cd", AVX512CD)                                                                        \
    X("avx512dq", AVX512DQ)                                                                        \
    X("avx512bw", AVX512BW)                                                                        \
    X("avx512vl", AVX512VL)
#define AARCH64_FEATURES(X)                                                                        \
    X("lse", HWCAP_ATOMICS)                                                                        \
    X("crc", HWCAP_CRC32)
#define ARMV7_FEATURES(X) X("hwdiv-arm", HWCAP_ARM_IDIVA)

#define NAME(name, flag) name,

static const struct {
    const char *name;
    const char *const *features;
} targets[] = {
    [IMAGE_X86_64] = {"x86-64", (const char *const[]){X86_FEATURES(NAME) NULL}},
    [IMAGE_AARCH64] = {"aarch64", (const char *const[]){AARCH64_FEATURES(NAME) NULL}},
    [IMAGE_ARMV7] = {"armv7", (const char *const[]){ARMV7_FEATURES(NAME) NULL}},
    [IMAGE_X86_32] = {"x86-32", (const char *const[]){X86_FEATURES(NAME) NULL}},
};

// The C library has asked the processor already, which is slow in a virtual machine.
#if defined(__x86_64__) || defined(__i386__)
#include <sys/platform/x86.h>
#define HOST_TARGET (sizeof(void *) == 8 ? IMAGE_X86_64 : IMAGE_X86_32)
#define HOST_FEATURES X86_FEATURES
#define HOST_MODEL                                                                                 \
    __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[cpuid_register_index_eax]
#define IS_PRESENT(name, flag) CPU_FEATURE_ACTIVE(flag),
#else
#include <sys/auxv.h>
#if defined(__aarch64__)
#define HOST_TARGET IMAGE_AARCH64
#define HOST_FEATURES AARCH64_FEATURES
#elif defined(__arm__)
#define HOST_TARGET IMAGE_ARMV7
#define HOST_FEATURES ARMV7_FEATURES
#else
#error "this processor is not a target"
#endif
#define HOST_MODEL (uint32_t)getauxval(AT_HWCAP)
#define IS_PRESENT(name, flag) (getauxval(AT_HWCAP) & (flag)) != 0,
#endif

enum image_target cpu_host_target(void)
{
    return HOST_TARGET;
}

uint64_t cpu_host_features(void)
{
    const bool present[] = {HOST_FEATURES(IS_PRESENT)};
    uint64_t features = 0;
    for (unsigned bit = 0; bit < COUNT_OF(present); bit++)
        features |= (uint64_t)present[bit] << bit;
    return features;
}

uint32_t cpu_host_model(void)
{
    return HOST_MODEL;
}

static bool is_target(enum image_target target)
{
    return target >= IMAGE_X86_64 && target < COUNT_OF(targets);
}

const char *cpu_feature_name(enum image_target target, unsigned bit)
{
    if (!is_target(target))
        return NULL;
    const char *const *feature = targets[target].features;
    while (*feature && bit-- > 0)
        feature++;
    return *feature;
}

const char *cpu_target_name(enum image_target target)
{
    return is_target(target) ? targets[target].name : "unknown";
}

bool cpu_find_target(const char *name, enum image_target *target)
{
    for (*target = IMAGE_X86_64; is_target(*target); ++*target)
        if (strcmp(name, targets[*target].name) == 0)
            return true;
    return false;
}
