// libseccomp cannot say "any value but these". So it is told to answer a call that has a choice
// with a marker, which is an action that no policy uses, and each marker in its output becomes a
// jump to a few instructions of our own.
#include "confine/policy/rules.h"

#include <assert.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARKER_OF_CHOICE(index) SCMP_ACT_TRACE(index)

static _Noreturn void stop(int error, const char *subject)
{
    fprintf(stderr, "compile-policies: %s: %s\n", subject, strerror(error));
    exit(EXIT_FAILURE);
}

// For libseccomp's results, which are negative error numbers.
static void require(int result, const char *subject)
{
    if (result < 0)
        stop(-result, subject);
}

struct policy policy_create(uint32_t architecture)
{
    require(seccomp_api_set(3), "interface level"); // whatever the building kernel supports
    scmp_filter_ctx context = seccomp_init(KILL);
    if (!context)
        stop(ENOMEM, "starting");
    require(seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "action");
    // The kernel runs a new filter once for each system call, so a binary tree installs faster.
    require(seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary tree");
    require(seccomp_arch_remove(context, SCMP_ARCH_NATIVE), "architecture");
    require(seccomp_arch_add(context, architecture), "architecture");
    return (struct policy){.context = context, .architecture = architecture};
}

static void add(struct policy *policy, uint32_t action, const char *const *names,
                const struct scmp_arg_cmp *condition)
{
    for (; *names; names++)
        require(seccomp_rule_add_array(policy->context, action,
                                       seccomp_syscall_resolve_name(*names), condition ? 1 : 0,
                                       condition),
                *names);
}

void allow(struct policy *policy, const char *const *names)
{
    add(policy, ALLOW, names, NULL);
}

void allow_if(struct policy *policy, const char *const *names, struct scmp_arg_cmp condition)
{
    add(policy, ALLOW, names, &condition);
}

void allow_if_all(struct policy *policy, const char *name, const struct scmp_arg_cmp *conditions,
                  unsigned count)
{
    require(seccomp_rule_add_array(policy->context, ALLOW, seccomp_syscall_resolve_name(name),
                                   count, conditions),
            name);
}

void fail(struct policy *policy, const char *const *names, int error)
{
    add(policy, FAIL_WITH((uint32_t)error), names, NULL);
}

void choose(struct policy *policy, const char *const *names, struct choice choice)
{
    assert(policy->choice_count < sizeof policy->choices / sizeof choice);
    add(policy, MARKER_OF_CHOICE(policy->choice_count), names, NULL);
    policy->choices[policy->choice_count++] = choice;
}

// Returns the new count. All targets are little-endian, so an argument's lower half comes first.
static size_t append_choice(struct sock_filter *code, size_t count, const struct choice *choice)
{
    assert(count + choice->count + 3 <= BPF_MAXINSNS);
    size_t offset = offsetof(struct seccomp_data, args) + choice->argument * sizeof(uint64_t);
    code[count++] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
    for (size_t index = 0; index < choice->count; index++) {
        uint8_t skipped_if_equal = (uint8_t)(choice->count - index);
        code[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                                                     choice->values[index], skipped_if_equal, 0);
    }
    code[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, choice->otherwise);
    code[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, choice->if_listed);
    return count;
}

size_t policy_compile(struct policy *policy, struct sock_filter code[static BPF_MAXINSNS])
{
    FILE *file = tmpfile();
    if (!file)
        stop(errno, "making a temporary file");
    require(seccomp_export_bpf(policy->context, fileno(file)), "exporting");
    seccomp_release(policy->context);
    if (fseek(file, 0, SEEK_SET) != 0)
        stop(errno, "reading the filter");
    size_t exported = fread(code, sizeof *code, BPF_MAXINSNS, file), count = exported;
    fclose(file);

    for (uint32_t index = 0; index < policy->choice_count; index++) {
        for (size_t at = 0; at < exported; at++)
            if (code[at].code == (BPF_RET | BPF_K) && code[at].k == MARKER_OF_CHOICE(index))
                code[at] =
                    (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, (uint32_t)(count - at - 1));
        count = append_choice(code, count, &policy->choices[index]);
    }
    return count;
}
