#include "pexe/module.h"
#include "programs/shared/job.h"
#include "programs/shared/usage.h"

#include <getopt.h>

static const char help[] =
    "Usage: pnacl-abicheck FILE...\n"
    "Checks that each file is a valid pexe within the stable PNaCl ABI.\n"
    "\n"
    "      --help, --version\n"
    "\n"
    "It prints nothing for a valid file, and for any other the first rule that is broken.\n"
    "The exit status is 0 if all are valid, and 126 if not. FILE may be - for standard input.\n";

static bool check(const void *options, struct bytes input, struct contents *output,
                  struct error *error)
{
    (void)options;
    (void)output;
    struct pexe_module module;
    bool ok = pexe_read(input, &module, error);
    pexe_free(&module);
    return ok;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    switch (getopt_long(argc, argv, "h", known, NULL)) {
    case -1: break;
    case 'h': return print_help(help);
    case 'V': return print_version();
    default: return suggest_help();
    }
    if (optind == argc)
        return usage_error("give a file to check");
    int first_failure = 0;
    for (int i = optind; i < argc; i++) {
        int status = run_job(&(struct job){.input_path = argv[i], .run = check});
        if (!first_failure)
            first_failure = status;
    }
    return first_failure;
}
