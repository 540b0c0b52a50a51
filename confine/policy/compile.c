// Run by the build: prints C source that defines the data of confine/filter.h for every target.
#include "base/common.h"
#include "confine/policy/policies.h"

#include <stdio.h>

#define HIGHEST_CALL_NUMBER 1023

static const struct {
    const char *macro;
    uint32_t architecture;
} targets[] = {
    {"__x86_64__", SCMP_ARCH_X86_64},
    {"__i386__", SCMP_ARCH_X86},
    {"__aarch64__", SCMP_ARCH_AARCH64},
    {"__arm__", SCMP_ARCH_ARM},
};

static void print_filter(const char *name, void (*add_rules)(struct policy *),
                         uint32_t architecture)
{
    static struct sock_filter code[BPF_MAXINSNS];
    struct policy policy = policy_create(architecture);
    add_rules(&policy);
    size_t count = policy_compile(&policy, code);
    printf("static const struct sock_filter %s_code[] = {\n", name);
    for (const struct sock_filter *step = code; step < code + count; step++)
        printf("    {0x%02x, %u, %u, 0x%x},\n", step->code, step->jt, step->jf, step->k);
    printf("};\nconst struct filter %s = {%s_code, %zu};\n", name, name, count);
}

static void print_call_names(uint32_t architecture)
{
    puts("const char filter_call_names[] =");
    for (int number = 0; number <= HIGHEST_CALL_NUMBER; number++) {
        AUTO_FREE char *name = seccomp_syscall_resolve_num_arch(architecture, number);
        printf("    \"%s,\"\n", name ? name : "");
    }
    puts(";");
}

int main(void)
{
    puts("#include \"confine/filter.h\"");
    for (size_t index = 0; index < COUNT_OF(targets); index++) {
        printf("#ifdef %s\n", targets[index].macro);
        print_filter("sandbox_filter", add_sandbox_policy, targets[index].architecture);
        print_filter("loader_filter", add_loader_policy, targets[index].architecture);
        print_filter("renderer_filter", add_renderer_policy, targets[index].architecture);
        print_call_names(targets[index].architecture);
        puts("#endif");
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
