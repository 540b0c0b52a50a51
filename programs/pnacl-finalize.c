#include "pexe/finalize.h"
#include "programs/shared/job.h"
#include "programs/shared/usage.h"

#include <getopt.h>
#include <llvm-c/Core.h>

static const char help[] =
    "Usage: pnacl-finalize [--keep-names] IN -o OUT\n"
    "Writes LLVM assembly or bitcode that keeps to the PNaCl ABI as a pexe.\n"
    "\n"
    "  -o, --output OUT   the pexe to write\n"
    "      --keep-names   keep all names, as for backtraces (also --no-strip-syms)\n"
    "      --help, --version\n"
    "\n"
    "IN and OUT may be - for the standard streams. `pnacl-opt` brings other IR into the ABI.\n";

// The process ends right afterwards, so taking the module apart would only cost time.
static bool finalize(const void *options, struct bytes input, struct contents *output,
                     struct error *error)
{
    LLVMModuleRef module;
    return pexe_parse_llvm(LLVMContextCreate(), input, &module, error) &&
           pexe_finalize(module, *(const struct pexe_finalize_options *)options, output, error);
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},  {"keep-names", no_argument, NULL, 'k'},
        {"no-strip-syms", no_argument, NULL, 'k'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},       {0},
    };
    struct pexe_finalize_options options = {0};
    struct job job = {.run = finalize, .options = &options};
    for (int option; (option = getopt_long(argc, argv, "o:h", known, NULL)) != -1;) {
        switch (option) {
        case 'o': job.output_path = optarg; break;
        case 'k': options.keep_names = true; break;
        case 'h': return print_help(help);
        case 'V': return print_version();
        default: return suggest_help();
        }
    }
    if (argc - optind != 1 || !job.output_path)
        return usage_error("give one input file, and the output with -o");
    job.input_path = argv[optind];
    return run_job(&job);
}
