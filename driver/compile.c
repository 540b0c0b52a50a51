#include "driver/compile.h"

#include "driver/assembly.h"
#include "driver/extensions.h"

#include <fcntl.h>
#include <llvm/Config/llvm-config.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

static bool has_option(const struct command_line *line, const char *start)
{
    ARRAY_FOR_EACH (option, line->clang_options)
        if (strncmp(*option, start, strlen(start)) == 0)
            return true;
    return false;
}

static void add_debug_options(word_list *command, const struct command_line *line)
{
    // clang would leave it to the C++ library to describe its classes, and that has no -g.
    if (line->level <= 0)
        ARRAY_PUSH(*command, "-fstandalone-debug");
    if (!has_option(line, "-fsanitize"))
        return;
    // Checks that came to share their trap would have no line.
#if LLVM_VERSION_MAJOR < 22
    ARRAY_PUSH(*command, "-mllvm=-ubsan-unique-traps");
#else
    ARRAY_PUSH(*command, "-fno-sanitize-merge");
#endif
}

static word_list start_command(const struct command_line *line, const char *sysroot)
{
    word_list command = {0};
    ARRAY_PUSH(command, CLANG);
    if (line->is_cxx)
        ARRAY_PUSH(command, "--driver-mode=g++");
    ARRAY_PUSH(command, allocate_text("--config=%s/clang.cfg", sysroot));
    ARRAY_PUSH(command, allocate_text("--sysroot=%s", sysroot));
    ARRAY_PUSH(command, "-fexceptions"); // so that they pass through C, as on a native target
    if (line->has_debug_option)
        add_debug_options(&command, line);
    ARRAY_PUSH(command, "-D__SIZEOF_INT128__=16"); // clang.cfg hides it from the SDK's libraries
    add_clang_options(&command, &line->clang_options);
    // clang's own folder, which comes before the SDK's, has intrinsics for other targets.
    ARRAY_PUSH(command, allocate_text("-isystem%s/simd", sysroot));
    ARRAY_PUSH(command, allocate_text("-idirafter%s/include", line->prefix));
    return command;
}

static void add_pair(word_list *command, const char *option, const char *value)
{
    ARRAY_PUSH(*command, option);
    ARRAY_PUSH(*command, value);
}

static void add_file(word_list *command, const struct input *input)
{
    add_pair(command, "-x", input->language ? input->language : "none");
    ARRAY_PUSH(*command, input->name);
}

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(basename(path), '.');
    return allocate_text("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path,
                         extension);
}

// clang would name the dependency file and its target after the pipe.
static void name_dependencies(const struct command_line *line, const struct input *source,
                              word_list *command)
{
    if (!has_option(line, "-MD") && !has_option(line, "-MMD"))
        return;
    const char *path = line->output ? line->output : basename(source->name);
    if (!has_option(line, "-MF"))
        add_pair(command, "-MF", with_extension(path, ".d"));
    if (!has_option(line, "-MT") && !has_option(line, "-MQ"))
        add_pair(command, "-MQ", line->output ? path : with_extension(path, ".o"));
}

static bool spawn_into_pipe(char **command, pid_t *child, int *output, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make a pipe");
    *output = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int failure = posix_spawnp(child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return !failure || FAIL(error, "cannot run %s: %s", command[0], strerror(failure));
}

// Takes the command.
static bool read_output(word_list command, struct contents *result, struct error *error)
{
    add_pair(&command, "-o", "-");
    ARRAY_PUSH(command, NULL);
    pid_t child;
    AUTO_CLOSE int output = -1;
    bool has_started = spawn_into_pipe((char **)command.items, &child, &output, error);
    free(command.items);
    if (!has_started || !read_all(output, (size_t)2047 * MIB, result, error))
        return false;
    int status;
    if (waitpid(child, &status, 0) < 0)
        return FAIL_ERRNO(error, "cannot wait for " CLANG);
    if (WIFSIGNALED(status))
        return FAIL(error, CLANG " ended: %s", strsignal(WTERMSIG(status)));
    return status == 0 || FAIL(error, "%s", ""); // clang has printed its own messages
}

bool compile_source(const struct command_line *line, const char *sysroot,
                    const struct input *source, struct contents *object, struct error *error)
{
    word_list command = start_command(line, sysroot);
    name_dependencies(line, source, &command);
    if (source->kind == INPUT_SOURCE) {
        ARRAY_PUSH(command, "-c");
        add_file(&command, source);
        return read_output(command, object, error);
    }
    add_pair(&command, "-E", "-Qunused-arguments");
    add_file(&command, &(struct input){.name = source->name, .language = "assembler-with-cpp"});
    struct contents text;
    return read_output(command, &text, error) &&
           (assemble_nothing((char *)text.data, object, error) ||
            FAIL_WITHIN(error, "%s", source->name));
}

static bool write_object(const struct command_line *line, const char *sysroot,
                         const struct input *source, struct error *error)
{
    const char *path = line->output;
    if (!path)
        path = with_extension(basename(source->name), ".o");
    struct contents object;
    return compile_source(line, sysroot, source, &object, error) &&
           (write_file(path, (struct bytes){object.data, object.size}, 0666, error) ||
            FAIL_WITHIN(error, "%s", path));
}

bool run_clang(const struct command_line *line, const char *sysroot, struct error *error)
{
    word_list command = start_command(line, sysroot);
    if (line->output)
        add_pair(&command, "-o", line->output);
    size_t assembled = 0, passed_on = 0;
    ARRAY_FOR_EACH (input, line->inputs) {
        if (input->kind == INPUT_ASSEMBLY && line->makes_objects) {
            if (!write_object(line, sysroot, input, error))
                return false;
            assembled++;
        } else if (input->kind != INPUT_LIBRARY) {
            add_file(&command, input);
            passed_on++;
        }
    }
    if (assembled && !passed_on)
        return true;
    ARRAY_PUSH(command, NULL);
    execvp(CLANG, (char **)command.items);
    return FAIL_ERRNO(error, "cannot run " CLANG);
}
