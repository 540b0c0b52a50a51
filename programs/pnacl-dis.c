#include "pexe/print.h"
#include "programs/shared/job.h"
#include "programs/shared/usage.h"

#include <getopt.h>

static const char help[] = "Usage: pnacl-dis FILE [-o OUT]\n"
                           "Prints a pexe as LLVM assembly, which pnacl-finalize takes back.\n"
                           "\n"
                           "  -o, --output OUT   write to a file instead of standard output\n"
                           "      --help, --version\n"
                           "\n"
                           "FILE may be - for standard input.\n";

static bool print_to_memory(const struct pexe_module *module, struct contents *output,
                            struct error *error)
{
    FILE *out = open_memstream((char **)&output->data, &output->size);
    if (!out)
        return FAIL_ERRNO(error, "cannot hold the text");
    pexe_print(module, out);
    bool failed = ferror(out);
    return (fclose(out) == 0 && !failed) || FAIL(error, "the text does not fit in memory");
}

static bool disassemble(const void *options, struct bytes input, struct contents *output,
                        struct error *error)
{
    (void)options;
    struct pexe_module module;
    bool ok = pexe_read(input, &module, error) && print_to_memory(&module, output, error);
    pexe_free(&module);
    return ok;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    struct job job = {.output_path = "-", .run = disassemble};
    for (int option; (option = getopt_long(argc, argv, "o:h", known, NULL)) != -1;) {
        switch (option) {
        case 'o': job.output_path = optarg; break;
        case 'h': return print_help(help);
        case 'V': return print_version();
        default: return suggest_help();
        }
    }
    if (argc - optind != 1)
        return usage_error("give one input file");
    job.input_path = argv[optind];
    return run_job(&job);
}
