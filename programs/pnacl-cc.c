// The C compiler, and under the name pnacl-c++ the C++ compiler.
#include "driver/compile.h"
#include "driver/link.h"
#include "pexe/finalize.h"
#include "programs/shared/usage.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: pnacl-cc [OPTION]... FILE...\n"
    "       pnacl-c++ [OPTION]... FILE...\n"
    "Compile and link a pexe. The options are cc's, and those not listed go to clang.\n"
    "\n"
    "  -o FILE            write FILE instead of a.out\n"
    "  -c, -S, -E         stop at an object, at LLVM assembly, or after preprocessing\n"
    "  -O0 ... -O3, -Os   optimise each file, and then the whole program\n"
    "  -g                 keep names, lines and variables, for traps and for pnacl-gdb\n"
    "  -s                 drop them even so\n"
    "  -fsanitize=undefined\n"
    "                     report undefined behaviour as the program runs\n"
    "  -L FOLDER, -lNAME  link what is needed from FOLDER/libNAME.a\n"
    "  -r                 join objects into one object\n"
    "  -shared            the same, for -lNAME to find as libNAME.so\n"
    "  -Wl,OPTION         --whole-archive, --wrap=SYMBOL, -z stack-size=BYTES, ...\n"
    "  -Wl,--runnable     put the pexe inside a script that runs it, for a project's tests\n"
    "  --export=NAME[:SIGNATURE]\n"
    "                     let an application that embeds the pexe call this function\n"
    "  --emit=bitcode     write the program as LLVM bitcode, not yet simplified\n"
    "  --emit=text        write the same as LLVM assembly\n"
    "  --pnacl-exceptions=flag|sjlj|none\n"
    "                     how the link implements C++ exceptions; flag is the default\n"
    "  --pnacl-pass=NAME[,NAME]...\n"
    "                     also run ExpandI64, ExpandInsertExtractElement, LowerEmAsyncify,\n"
    "                     LowerEmExceptions, LowerEmSetjmp or NoExitRuntime in the link\n"
    "  --pnacl-parts=N    optimise the program in N parts, side by side; 1 keeps it whole\n"
    "  @FILE              read more options from FILE\n"
    "  --print-prefix     print where to install libraries for pexes: $PNACL_PREFIX, or\n"
    "                     else ~/.local/pnacl\n"
    "  --pnacl-version=clang\n"
    "                     let --version describe clang, as Meson needs\n"
    "      --help         print this help\n"
    "      --version      print the version\n";

// The SDK is in lib/pnacl, beside the folder that holds this program.
static bool find_sysroot(char **sysroot, struct error *error)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return FAIL_ERRNO(error, "cannot find this program's own path");
    *sysroot = allocate_text("%s/lib/pnacl", dirname(dirname(program)));
    AUTO_FREE char *configuration = allocate_text("%s/clang.cfg", *sysroot);
    return access(configuration, R_OK) == 0 ||
           FAIL(error, "%s holds no SDK: `make sdk` builds it", *sysroot);
}

static const char *find_prefix(void)
{
    const char *chosen = getenv("PNACL_PREFIX"), *home = getenv("HOME");
    if (chosen && *chosen)
        return chosen;
    return allocate_text("%s/.local/pnacl", home ? home : "");
}

static int report(const struct error *error)
{
    if (error->message[0])
        warnx("error: %s", error->message);
    return EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    struct error error;
    struct command_line line = {.is_cxx = strstr(program_invocation_short_name, "++"),
                                .prefix = find_prefix()};
    if (!parse_command_line(count, arguments, &line, &error))
        return report(&error);
    if (line.action == ACTION_HELP)
        return print_help(help);
    if (line.action == ACTION_VERSION)
        return print_version();
    if (line.action == ACTION_PRINT_TARGET)
        return puts(PEXE_TRIPLE) < 0;
    if (line.action == ACTION_PRINT_PREFIX)
        return puts(line.prefix) < 0;

    // Build systems look for "GNU" here, to learn which options the linker takes.
    if (line.action == ACTION_LINKER_VERSION)
        return puts("pnacl-cc " PNACL_VERSION " (compatible with GNU linkers)") < 0;

    AUTO_FREE char *sysroot = NULL;
    if (!find_sysroot(&sysroot, &error))
        return report(&error);
    if (line.action == ACTION_PRINT_SEARCH_FOLDERS)
        return printf("programs: =\nlibraries: =%s/lib:%s/lib\n", line.prefix, sysroot) < 0;
    bool has_worked = line.action == ACTION_LINK ? link_program(&line, sysroot, &error)
                                                 : run_clang(&line, sysroot, &error);
    return has_worked ? EXIT_SUCCESS : report(&error);
}
