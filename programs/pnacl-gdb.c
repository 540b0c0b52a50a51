// pnacl-gdb: stock gdb on a guest.
//
// A confined loader translates the pexe into an image and a symbol file, both kept in memory. This
// process then becomes gdb. The program that gdb runs is the sandbox, by way of a "wrapper":
// `pnacl-run --under-gdb`, which sets the run up as usual and then turns into the sandbox.
#include "base/status.h"
#include "programs/pnacl-run/command.h"
#include "programs/pnacl-run/manifest.h"
#include "programs/shared/progress.h"
#include "programs/shared/usage.h"
#include "protocol/cpu.h"
#include "protocol/sandbox.h"
#include "runtime/memory_file.h"
#include "runtime/module/code.h"
#include "runtime/module/debug_tail.h"
#include "runtime/module/image_file.h"
#include "runtime/module/loader_process.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>

static const char help[] =
    "Usage: pnacl-gdb [GDB OPTION]... -- [pnacl-run's OPTION]... FILE.pexe [ARGUMENT]...\n"
    "Debugs a Portable Native Client executable with gdb, inside its sandbox.\n"
    "\n"
    "Build it with 'pnacl-cc -g -O0' to see its lines and its variables. Any other pexe has\n"
    "functions and backtraces; function N is called function_N if it has no name.\n"
    "\n"
    "Options:\n"
    "  --help      print this help; 'gdb --help' and 'pnacl-run --help' list the other options\n"
    "  --version   print the version\n"
    "\n"
    "With no option for gdb, the '--' may be left out.\n"
    "\n"
    "Exit status: gdb's own; 125 for wrong usage or a failure; 126 if the file is refused.\n";

// The sandbox has a use for SIGURG. A trap may stop the guest some calls below its own code, with
// a signal that the sandbox raised (SI_TKILL, -6) or a fault (SIGSEGV, 11). The guest's frame is
// then selected for the user.
//
// The host forks after it has opened a window, which the threads of a GL driver would not survive.
#define SCRIPT                                                                                     \
    "set auto-load off\n"                                                                          \
    "set startup-with-shell on\n"                                                                  \
    "set environment SDL_RENDER_DRIVER software\n"                                                 \
    "set environment SDL_FRAMEBUFFER_ACCELERATION 0\n"                                             \
    "handle SIGURG nostop noprint pass\n"                                                          \
    "pipe add-symbol-file %s | cat >/dev/null\n"                                                   \
    "exec-file %s\n"                                                                               \
    "symbol-file -o %#" PRIxPTR " %s\n"                                                            \
    "define hook-stop\n"                                                                           \
    "  if !$_isvoid($_siginfo)\n"                                                                  \
    "    while ($_siginfo.si_code == -6 || $_siginfo.si_signo == 11) && "                          \
    "          (unsigned long)$pc - %#" PRIxPTR " >= %u\n"                                         \
    "      up-silently\n"                                                                          \
    "    end\n"                                                                                    \
    "  end\n"                                                                                      \
    "end\n"

// Until it runs, a position-independent sandbox would seem to lie among the guest's globals.
#define SANDBOX_RESTING_OFFSET (sizeof(void *) == 8 ? 2 * SANDBOX_DEBUGGED_CODE_ADDRESS : 0)

struct session {
    struct command command;
    char helpers[PATH_MAX];
    struct contents file;        // the pexe
    struct contents translation; // the image, and then the symbol file
};

// A loader fails on debug information that is damaged, and can then do without.
static bool translate(struct session *session, struct bytes input, struct failure *failure)
{
    struct progress progress = {0};
    pnacl_module_options options = session->command.module;
    options.progress = progress_show;
    options.progress_context = &progress;
    struct loader_request request = {
        .product = LOADER_IMAGE_FOR_GDB, .target = cpu_host_target(), .threads = 1};
    bool is_done = loader_translate(LOADER_LLVM, session->helpers, input, &request, &options,
                                    &session->translation, failure);
    progress_clear(&progress);
    size_t tail = debug_tail_offset(input);
    if (is_done || tail == 0 || failure->kind != PNACL_ERROR_REFUSED)
        return is_done;
    pnacl_error reason;
    failure_export(failure, &reason);
    if (!translate(session, (struct bytes){input.data, tail - DEBUG_MARKER_SIZE}, failure))
        return false;
    warnx("%s: going on with no lines or variables: %s", session->command.path, reason.message);
    return true;
}

// An image is translated again, from the pexe that it carries and the tail that follows it.
static bool unpack_image(struct contents *file, struct failure *failure)
{
    struct bytes bytes = {file->data, file->size}, tail = tail_cut_off(&bytes);
    struct image_file image;
    struct error reason;
    if (image_file_decode(bytes, &image, &reason) == IMAGE_FILE_INVALID)
        return REFUSE(failure, "%s", reason.message);
    memmove(file->data, image.input.data, image.input.size);
    if (tail.size > 0)
        memmove(file->data + image.input.size, tail.data, tail.size);
    file->size = image.input.size + tail.size;
    return true;
}

static bool load(struct session *session, pnacl_error *error)
{
    const char *path = manifest_resolve(session->command.path, error);
    if (!path)
        return false;
    struct failure failure = {.kind = PNACL_ERROR_REFUSED};
    struct contents *file = &session->file;
    if (!read_file(path, IMAGE_FILE_LIMIT, file, &failure.error) ||
        (session->command.module.is_image && !unpack_image(file, &failure)))
        return failure_export(&failure, error);
    failure = (struct failure){0};
    if (!find_helpers(NULL, session->helpers, &failure.error) ||
        !translate(session, (struct bytes){file->data, file->size}, &failure))
        return failure_export(&failure, error);
    return true;
}

// Returns a path at which gdb, and each program that it starts, finds the bytes.
static char *publish(const char *name, const void *data, size_t size)
{
    int file = memory_file_from(name, (struct bytes){data, size});
    if (file < 0 || fcntl(file, F_SETFD, 0) != 0)
        err(STATUS_FAILED, "cannot hold the translation");
    return allocate_text("/proc/self/fd/%d", file);
}

// gdb hands the wrapper and the arguments to a shell, and reads a file's name much as one would.
static char *append_quoted(char *text, const char *word)
{
    size_t size;
    char *longer;
    FILE *stream = open_memstream(&longer, &size);
    if (!stream)
        err(STATUS_FAILED, "cannot make gdb's commands");
    fprintf(stream, "%s '", text);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputc('\'', stream);
    fclose(stream);
    return longer;
}

// The offset in the image at which the pexe's functions end, and the glue between them begins.
static uint32_t find_end_of_functions(struct contents translation)
{
    struct image image;
    uint32_t end = 0;
    if (!image_open(&image, (struct bytes){translation.data, translation.size}, &(struct error){0}))
        return end;
    for (struct checked_unit unit = {0}; image_next_unit(&image, &unit);) {
        for (uint32_t index = 0; index < unit.symbol_count; index++) {
            struct image_symbol symbol = unit.symbols[index];
            uint32_t own_end = unit.offset + symbol.code.offset + symbol.code.size;
            if (symbol.routine < image.header.function_count && own_end > end)
                end = own_end + 1; // a function's last call returns to its very end
        }
    }
    return end;
}

static char *make_script(const struct session *session, size_t image_size)
{
    struct contents translation = session->translation;
    char *sandbox = append_quoted("", allocate_text("%s/pnacl-sandbox.frames", session->helpers));
    char *symbols =
        publish("pnacl-symbols", translation.data + image_size, translation.size - image_size);
    char *script = allocate_text(SCRIPT, symbols, sandbox, SANDBOX_RESTING_OFFSET, sandbox,
                                 SANDBOX_DEBUGGED_CODE_ADDRESS, find_end_of_functions(translation));
    return publish("pnacl-script", script, strlen(script));
}

// `run_words` are pnacl-run's options and the pexe.
static char *make_wrapper(const struct session *session, size_t image_size, char **run_words)
{
    struct bytes pexe = {session->file.data, session->file.size}, tail = tail_cut_off(&pexe);
    struct image_file image = {
        .input = pexe, .tail = tail, .code = {session->translation.data, image_size}};
    struct contents file;
    struct error error;
    char *own_path = realpath("/proc/self/exe", NULL);
    if (!own_path)
        err(STATUS_FAILED, "cannot find this program's own path");
    if (!image_file_encode(&image, &file, &error))
        errx(STATUS_FAILED, "%s", error.message);
    // gdb counts the programs that the wrapper starts, so pnacl-run must not turn into
    // pnacl-window.
    const char *runner = session->command.has_window ? "pnacl-window" : "pnacl-run";
    char *wrapper =
        append_quoted("set exec-wrapper", allocate_text("%s/%s", dirname(own_path), runner));
    wrapper = append_quoted(wrapper, "--under-gdb");
    wrapper = append_quoted(wrapper, publish("pnacl-image", file.data, file.size));
    for (; (const char *const *)run_words <= session->command.instance.arguments; run_words++)
        wrapper = append_quoted(wrapper, *run_words);
    return wrapper;
}

static _Noreturn void become_gdb(const struct session *session, char **gdb_words, int gdb_count,
                                 char **run_words)
{
    struct contents translation = session->translation;
    size_t image_size = code_header_of((struct bytes){translation.data, translation.size}).size;
    char *arguments = "set args";
    for (const char *const *word = session->command.instance.arguments + 1; *word; word++)
        arguments = append_quoted(arguments, *word);
    char *own_words[] = {"gdb",
                         "-ex",
                         "set debuginfod enabled off",
                         "-x",
                         make_script(session, image_size),
                         "-ex",
                         make_wrapper(session, image_size, run_words),
                         "-ex",
                         arguments};
    char **words = allocate(COUNT_OF(own_words) + (size_t)gdb_count + 1, sizeof *words);
    memcpy((void *)words, (void *)own_words, sizeof own_words);
    memcpy((void *)(words + COUNT_OF(own_words)), (void *)gdb_words,
           (size_t)gdb_count * sizeof *words);
    execvp(words[0], words);
    err(STATUS_FAILED, "cannot run gdb");
}

int main(int count, char **words)
{
    int divider = 1;
    while (divider < count && strcmp(words[divider], "--") != 0)
        divider++;
    if (count > 1 && strcmp(words[1], "--help") == 0)
        return print_help(help);
    if (count > 1 && strcmp(words[1], "--version") == 0)
        return print_version();
    if (divider == count && count > 1 && words[1][0] == '-')
        return usage_error("'--' must come between gdb's options and the rest");
    if (divider == count || words[1][0] != '-')
        divider = 0;

    static struct session session;
    words[divider] = words[0]; // for getopt's messages
    int status = parse_command(count - divider, words + divider, &session.command);
    if (status != GO_ON)
        return status;
    pnacl_error error;
    if (!load(&session, &error))
        errx(error.kind == PNACL_ERROR_REFUSED ? STATUS_REFUSED : STATUS_FAILED, "%s: %s",
             session.command.path, error.message);
    become_gdb(&session, words + 1, divider > 0 ? divider - 1 : 0, words + divider + 1);
}
