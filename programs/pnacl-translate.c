// pnacl-translate: turns a pexe into an image, or shows the code that it becomes.
#include "base/file.h"
#include "base/quantity.h"
#include "base/status.h"
#include "programs/shared/progress.h"
#include "programs/shared/usage.h"
#include "runtime/module/image_file.h"
#include "runtime/pnacl.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: pnacl-translate [OPTION]... FILE.pexe -o OUTPUT\n"
    "Translates a pexe into an image, which 'pnacl-run --image' starts with no translator.\n"
    "\n"
    "  -o OUTPUT            where to write; '-' is standard output, the default for text\n"
    "  -arch TARGET         x86-64, x86-32, aarch64 or armv7; by default this machine's\n"
    "  -mcpu=CPU            the processor, as LLVM names it; by default this machine's, or the\n"
    "                       oldest that another target has\n"
    "  -O0, -O1, -O2, -O3   the optimisation level; by default -O2\n"
    "  --baseline           use the baseline compiler, not LLVM: quick to translate, slower to\n"
    "                       run; for x86-64 and aarch64\n"
    "  -S                   write assembly text\n"
    "  -emit-llvm           write the lowered LLVM IR as text\n"
    "  -threads N           by default one for each processor\n"
    "  -translate-timeout SECONDS\n"
    "                       by default 120, plus 120 per MiB of input\n"
    "  -debug-pass=Structure, -time-passes\n"
    "                       list LLVM's passes, or time them, on standard error\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 on success, 125 for wrong usage or a failure, 126 if the file is refused.\n";

#define GO_ON (-1) // in place of an exit status

struct command {
    const char *input, *output;
    bool is_baseline;
    pnacl_module_options module;
    pnacl_translate_options translate;
};

// Google's pnacl-translate and uname have these names too.
static const char *canonical_target(const char *name)
{
    static const char *const aliases[][2] = {
        {"x86_64", "x86-64"}, {"amd64", "x86-64"},  {"i686", "x86-32"}, {"i386", "x86-32"},
        {"x86_32", "x86-32"}, {"arm64", "aarch64"}, {"arm", "armv7"}};
    for (size_t index = 0; index < COUNT_OF(aliases); index++)
        if (strcmp(name, aliases[index][0]) == 0)
            return aliases[index][1];
    return name;
}

static int apply_option(struct command *command, int option)
{
    switch (option) {
    case 'o': command->output = optarg; break;
    case 'a': command->translate.target = canonical_target(optarg); break;
    case 'c': command->translate.cpu = strcmp(optarg, "native") == 0 ? NULL : optarg; break;
    case 'e': command->translate.product = PNACL_PRODUCT_LLVM_IR; break;
    case 'B': command->is_baseline = true; break;
    case 'b': break; // bitcode is always accepted
    case 'S':
        if (command->translate.product != PNACL_PRODUCT_LLVM_IR)
            command->translate.product = PNACL_PRODUCT_ASSEMBLY;
        break;
    case 'O':
        if (optarg[0] < '0' || optarg[0] > '3' || optarg[1])
            return usage_error("-O takes 0, 1, 2 or 3, not '%s'", optarg);
        command->module.level = (pnacl_level)(PNACL_O0 + optarg[0] - '0');
        break;
    case 't':
        if (!parse_count(optarg, &command->translate.threads))
            return usage_error("-threads takes a positive number, not '%s'", optarg);
        break;
    case 'T':
        if (!parse_duration(optarg, &command->module.translation_timeout))
            return usage_error("-translate-timeout takes positive seconds, not '%s'", optarg);
        break;
    case 'P': command->translate.time_passes = true; break;
    case 'D':
        if (strcmp(optarg, "Structure") != 0)
            return usage_error("-debug-pass takes Structure, not '%s'", optarg);
        command->translate.show_passes = true;
        break;
    case 'h': return print_help(help);
    case 'V': return print_version();
    default: return suggest_help();
    }
    return GO_ON;
}

static void print_log(void *context, const char *text)
{
    progress_clear(context);
    fputs(text, stderr);
}

static int parse_command(int count, char **words, struct command *command)
{
    static const struct option options[] = {
        {"arch", required_argument, NULL, 'a'},
        {"mcpu", required_argument, NULL, 'c'},
        {"baseline", no_argument, NULL, 'B'},
        {"emit-llvm", no_argument, NULL, 'e'},
        {"threads", required_argument, NULL, 't'},
        {"translate-timeout", required_argument, NULL, 'T'},
        {"allow-llvm-bitcode-input", no_argument, NULL, 'b'},
        {"debug-pass", required_argument, NULL, 'D'},
        {"time-passes", no_argument, NULL, 'P'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    for (int option; (option = getopt_long_only(count, words, "o:O:S", options, NULL)) != -1;) {
        int status = apply_option(command, option);
        if (status != GO_ON)
            return status;
    }
    if (command->translate.show_passes || command->translate.time_passes)
        command->module.log = print_log;
    command->input = words[optind];
    if (count - optind != 1)
        return usage_error("give one input file");
    if (!command->output && command->translate.product == PNACL_PRODUCT_IMAGE)
        return usage_error("give the output file with -o");
    if (command->is_baseline && command->translate.product != PNACL_PRODUCT_IMAGE)
        return usage_error("--baseline writes an image, not text");
    if (command->is_baseline)
        command->translate.product = PNACL_PRODUCT_BASELINE_IMAGE;
    command->output = command->output ? command->output : "-";
    return GO_ON;
}

static int complain(int status, const char *path, const char *message)
{
    fprintf(stderr, "pnacl-translate: %s: %s\n", path, message);
    return status;
}

static bool read_input(const char *path, struct contents *input, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, LOADER_INPUT_LIMIT, input, error);
    return read_file(path, LOADER_INPUT_LIMIT, input, error);
}

static int translate(const struct command *command)
{
    struct contents input;
    struct error error;
    if (!read_input(command->input, &input, &error))
        return complain(STATUS_REFUSED, command->input, error.message);
    pnacl_error failure;
    size_t size;
    AUTO_FREE uint8_t *product =
        pnacl_translate(input.data, input.size, &command->translate, &size, &failure);
    free(input.data);
    progress_clear(command->module.progress_context);
    if (!product)
        return complain(failure.kind == PNACL_ERROR_REFUSED ? STATUS_REFUSED : STATUS_FAILED,
                        command->input, failure.message);
    if (!write_file(command->output, (struct bytes){product, size}, 0666, &error))
        return complain(STATUS_FAILED, command->output, error.message);
    return 0;
}

int main(int count, char **words)
{
    struct progress progress = {0};
    struct command command = {
        .module = {.size = sizeof command.module,
                   .progress = progress_show,
                   .progress_context = &progress,
                   .log_context = &progress},
        .translate = {.size = sizeof command.translate, .module = &command.module},
    };
    signal(SIGCHLD, SIG_DFL); // if it is ignored, nobody learns how the loader ended
    int status = parse_command(count, words, &command);
    return status == GO_ON ? translate(&command) : status;
}
