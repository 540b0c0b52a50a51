// The words that a policy is written in. libseccomp turns them into a filter, and a mistake stops
// the build. The name of a system call that a target lacks adds nothing to that target's filter.
#pragma once

#include <linux/filter.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define VALUES(...)                                                                                \
    .values = {__VA_ARGS__}, .count = sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

#define ALLOW SCMP_ACT_ALLOW
#define FAIL_WITH(error) SCMP_ACT_ERRNO(error)
#define KILL SCMP_ACT_TRAP // confine/filter.c names the call, and then ends the process

// One action for some values of an `int` argument, and another for all the rest. Only the lower
// half of the argument's register counts, as it does for the kernel.
struct choice {
    unsigned argument;
    uint32_t values[12];
    size_t count;
    uint32_t if_listed, otherwise;
};

struct policy {
    scmp_filter_ctx context;
    uint32_t architecture; // an SCMP_ARCH_ constant
    struct choice choices[16];
    uint32_t choice_count;
};

// A policy under which every call kills.
struct policy policy_create(uint32_t architecture);

void allow(struct policy *policy, const char *const *names);
void allow_if(struct policy *policy, const char *const *names, struct scmp_arg_cmp condition);
void allow_if_all(struct policy *policy, const char *name, const struct scmp_arg_cmp *conditions,
                  unsigned count);
void fail(struct policy *policy, const char *const *names, int error);

// It must be the only rule for these calls.
void choose(struct policy *policy, const char *const *names, struct choice choice);

// Frees the policy, and returns the number of instructions.
size_t policy_compile(struct policy *policy, struct sock_filter code[static BPF_MAXINSNS]);
