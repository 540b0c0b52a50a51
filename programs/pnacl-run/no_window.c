#include "programs/pnacl-run/window.h"

#include "base/common.h"
#include "base/memory.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

// If a library is missing, the dynamic linker ends the program with 127, too late for our advice.
static bool can_start(const char *program)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO);
    char *const words[] = {(char *)program, "--version", NULL};
    pid_t child;
    int status = 0;
    bool is_started = posix_spawn(&child, program, &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (is_started)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return is_started && !(WIFEXITED(status) && WEXITSTATUS(status) == 127);
}

static bool become_pnacl_window(char **words, struct error *error)
{
    AUTO_FREE char *own_file = realpath("/proc/self/exe", NULL);
    if (!own_file)
        return FAIL_ERRNO(error, "cannot find pnacl-window");
    AUTO_FREE char *program =
        allocate_text("%.*spnacl-window", (int)(basename(own_file) - own_file), own_file);
    if (access(program, X_OK) != 0)
        return FAIL(error,
                    "--window needs %s: install the package pnacl-media and use the pnacl-run "
                    "that comes with it, or run `make install`",
                    program);
    if (!can_start(program))
        return FAIL(error, "--window needs SDL2: install the package libsdl2-2.0-0");
    execv(program, words);
    return FAIL_ERRNO(error, "cannot run %s", program);
}

const struct window *window_find(char **words, struct error *error)
{
    become_pnacl_window(words, error);
    return NULL;
}
