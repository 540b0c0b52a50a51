// Run by the build: prints C source that defines the filters of confine/filter.h for every target.
#include "base/common.h"
#include "confine/filter.h"
#include "confine/policy/policies.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *macro;
    uint32_t architecture;
} targets[] = {
    {"__x86_64__", SCMP_ARCH_X86_64},
    {"__aarch64__", SCMP_ARCH_AARCH64},
    {"__arm__", SCMP_ARCH_ARM},
};

void require(int result, const char *subject)
{
    if (result < 0) {
        fprintf(stderr, "compile-policies: %s: %s\n", subject, strerror(-result));
        exit(EXIT_FAILURE);
    }
}

static scmp_filter_ctx new_context(uint32_t architecture)
{
    scmp_filter_ctx context = seccomp_init(SCMP_ACT_KILL_PROCESS);
    require(context ? 0 : -ENOMEM, "starting");
    require(seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "action");
    // The kernel runs a new filter once for each system call, so a binary tree installs faster.
    require(seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary tree");
    require(seccomp_arch_remove(context, SCMP_ARCH_NATIVE), "architecture");
    require(seccomp_arch_add(context, architecture), "architecture");
    return context;
}

static void print_filter(const char *name, void (*add_policy)(scmp_filter_ctx),
                         uint32_t architecture)
{
    scmp_filter_ctx context = new_context(architecture);
    add_policy(context);
    FILE *code = tmpfile();
    if (!code) {
        perror("compile-policies: tmpfile");
        exit(EXIT_FAILURE);
    }
    require(seccomp_export_bpf(context, fileno(code)), name);
    seccomp_release(context);

    printf("static const struct sock_filter %s_code[] = {\n", name);
    require(fseek(code, 0, SEEK_SET) == 0 ? 0 : -errno, name);
    size_t count = 0;
    for (struct sock_filter step; fread(&step, sizeof step, 1, code) == 1; count++)
        printf("    {0x%02x, %u, %u, 0x%x},\n", step.code, step.jt, step.jf, step.k);
    printf("};\nconst struct filter %s = {%s_code, %zu};\n", name, name, count);
    fclose(code);
}

int main(void)
{
    require(seccomp_api_set(3), "interface level"); // whatever the building kernel supports
    puts("#include \"confine/filter.h\"");
    for (size_t index = 0; index < COUNT_OF(targets); index++) {
        printf("#ifdef %s\n", targets[index].macro);
        print_filter("sandbox_filter", add_sandbox_policy, targets[index].architecture);
        print_filter("loader_filter", add_loader_policy, targets[index].architecture);
        puts("#endif");
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
