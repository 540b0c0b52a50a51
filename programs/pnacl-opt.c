#include "base/memory.h"
#include "pexe/finalize.h"
#include "programs/shared/job.h"
#include "programs/shared/usage.h"
#include "simplify/passes.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: pnacl-opt [PASS...] [OPTION...] [IN] [-o OUT]\n"
    "Runs passes over LLVM assembly or bitcode, in the order given.\n"
    "\n"
    "  -pnacl-abi-simplify-preopt    the list to run before optimising\n"
    "  -O0, -O1, -O2, -O3            optimise\n"
    "  -pnacl-abi-simplify-postopt   the list to run after; pnacl-finalize takes the result\n"
    "  -NAME                         one pass of PNaCl's or LLVM's\n"
    "  -passes=PIPELINE              LLVM's passes, written as for opt\n"
    "\n"
    "  -o OUT                        the file to write; assembly if its name ends with .ll\n"
    "  -S                            write assembly\n"
    "  -disable-output               write nothing\n"
    "  -print-after-all              print the IR to standard error after each pass\n"
    "  -verify-each                  run LLVM's verifier after each pass, not only the last\n"
    "  -list-passes                  list the passes\n"
    "  --help, --version\n"
    "\n"
    "IN and OUT are the standard streams if absent or -. An option may have one dash or two.\n";

struct command {
    ARRAY(const char *) steps;
    struct pass_options options;
    bool writes_text, writes_nothing, prints_each, verifies_each;
};

static int list_passes(void)
{
    const struct pass_description *pass;
    for (size_t i = 0; (pass = passes_describe(i)); i++)
        printf("-%-38s %-34s %s\n", pass->name, pass->class_name, pass->summary);
    return print_help("");
}

static bool verify(LLVMModuleRef module, const char *pass, struct error *error)
{
    char *message;
    bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    if (is_broken)
        error_set(error, "the IR is invalid after %s: %s", pass, message);
    LLVMDisposeMessage(message);
    return !is_broken;
}

static bool after_pass(LLVMModuleRef module, const char *name, void *data, struct error *error)
{
    const struct command *command = data;
    if (command->prints_each) {
        char *text = LLVMPrintModuleToString(module);
        fprintf(stderr, "; *** IR after %s ***\n%s", name, text);
        LLVMDisposeMessage(text);
    }
    return !command->verifies_each || verify(module, name, error);
}

static bool run_step(LLVMModuleRef *module, const char *step, const struct command *command,
                     struct error *error)
{
    if (step[0] == 'O' && step[1] >= '0' && step[1] <= '3' && !step[2])
        return passes_optimize(*module, (unsigned)(step[1] - '0'), error) &&
               after_pass(*module, step, command->options.data, error);
    return passes_run_named(module, step, &command->options, error);
}

static struct contents copy_bytes(const char *data, size_t size)
{
    return (struct contents){memcpy(allocate(size + 1, 1), data, size), size};
}

// The process ends right afterwards, so taking LLVM's objects apart would only cost time.
static bool optimize(const void *options, struct bytes input, struct contents *output,
                     struct error *error)
{
    const struct command *command = options;
    LLVMModuleRef module;
    if (!pexe_parse_llvm(LLVMContextCreate(), input, &module, error))
        return false;
    ARRAY_FOR_EACH (step, command->steps)
        if (!run_step(&module, *step, command, error))
            return false;
    if (!verify(module, "the passes", error))
        return false;
    if (command->writes_text) {
        const char *text = LLVMPrintModuleToString(module);
        *output = copy_bytes(text, strlen(text));
    } else if (!command->writes_nothing) {
        LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
        *output = copy_bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    }
    return true;
}

// A name that is wrong is a fault of the command line, so it is found before the input is read.
static int check_steps(const struct command *command)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("", context);
    const struct command quiet = {.options.data = &(struct command){.steps = {0}}};
    struct error error;
    int status = 0;
    ARRAY_FOR_EACH (step, command->steps)
        if (!status && !run_step(&empty, *step, &quiet, &error))
            status = usage_error("-%s: %s", *step, error.message);
    LLVMContextDispose(context);
    return status;
}

static bool *find_switch(struct command *command, const char *name)
{
    const struct {
        const char *name;
        bool *flag;
    } switches[] = {
        {"S", &command->writes_text},
        {"disable-output", &command->writes_nothing},
        {"print-after-all", &command->prints_each},
        {"verify-each", &command->verifies_each},
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (strcmp(name, switches[i].name) == 0)
            return switches[i].flag;
    return NULL;
}

enum {
    CARRY_ON = -1
};

// Any word may name a pass, and one pass's name may start another's, so getopt cannot serve.
static int parse(char **words, struct command *command, struct job *job)
{
    for (; *words; words++) {
        const char *word = *words;
        if (word[0] != '-' || !word[1]) {
            if (job->input_path)
                return usage_error("give one input file");
            job->input_path = word;
            continue;
        }
        word += word[1] == '-' ? 2 : 1;
        if (strcmp(word, "help") == 0 || strcmp(word, "h") == 0)
            return print_help(help);
        if (strcmp(word, "version") == 0)
            return print_version();
        if (strcmp(word, "list-passes") == 0)
            return list_passes();
        if (strcmp(word, "o") == 0 && !words[1])
            return usage_error("-o needs a file name");
        if (strcmp(word, "o") == 0)
            job->output_path = *++words;
        else if (strncmp(word, "o=", strlen("o=")) == 0)
            job->output_path = word + strlen("o=");
        else if (find_switch(command, word))
            *find_switch(command, word) = true;
        else if (strncmp(word, "passes=", strlen("passes=")) == 0)
            ARRAY_PUSH(command->steps, word + strlen("passes="));
        else
            ARRAY_PUSH(command->steps, word);
    }
    return CARRY_ON;
}

static int run(struct command *command, struct job *job)
{
    int status = check_steps(command);
    if (status)
        return status;
    const char *suffix = strrchr(job->output_path, '.');
    if (suffix && strcmp(suffix, ".ll") == 0)
        command->writes_text = true;
    if (!job->input_path)
        job->input_path = "-";
    if (command->writes_nothing)
        job->output_path = NULL;
    else if (!command->writes_text && strcmp(job->output_path, "-") == 0 && isatty(STDOUT_FILENO))
        return usage_error("bitcode is not for a terminal: give -S or -o");
    return run_job(job);
}

int main(int argc, char **argv)
{
    struct command command = {.options = {.after_pass = after_pass, .data = &command}};
    struct job job = {.output_path = "-", .run = optimize, .options = &command};
    int status = parse(argv + (argc > 0), &command, &job);
    if (status == CARRY_ON)
        status = run(&command, &job);
    free(command.steps.items);
    return status;
}
