// pnacl-serve: serves an old site, and runs its modules for the browser.
// docs/internals/serve.md explains how the parts work together.
#include "base/memory.h"
#include "base/quantity.h"
#include "base/status.h"
#include "programs/pnacl-serve/files.h"
#include "programs/pnacl-serve/names.h"
#include "programs/pnacl-serve/server.h"
#include "programs/shared/usage.h"

#include <getopt.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: pnacl-serve [OPTION]... FOLDER|FILE\n"
    "Runs an old Portable Native Client site in today's browser. It serves FOLDER on the loopback\n"
    "address, prints the URL, and runs each module of each page in a sandbox, until it is "
    "interrupted.\n"
    "\n"
    "For a FILE it serves the file's folder. A pexe or a manifest gets a plain page, with the "
    "picture\n"
    "and a box for messages. A page can read all of the folder, so give each site its own.\n"
    "\n"
    "Options:\n"
    "  --port N                 listen on this port, or on any for 0; by default each folder has\n"
    "                           its own\n"
    "  --open                   open the URL in a browser\n"
    "  --storage DIR            keep the modules' file systems in DIR\n"
    "  --any-user               answer every user of this machine, and not only you and root\n"
    "  --help                   show this help\n"
    "  --version                show the version\n"
    "\n"
    "Limits:\n"
    "  --max-instances N        the modules that run at one time; by default 16\n"
    "  --max-storage SIZE       past this, the storage is read-only; by default 4G\n"
    "  --memory SIZE            for each instance; by default 2G\n"
    "  --max-threads N          for each instance; by default 256\n"
    "  --max-write SIZE         end an instance that writes more, as messages, text and files;\n"
    "                           by default 16G\n"
    "  --cpu-time SECONDS       end an instance after this much processor time\n"
    "  --timeout SECONDS        end an instance after this much wall-clock time\n"
    "\n"
    "A SIZE may end in K, M or G. The exit status is 0, or 125 if the server cannot start.\n"
    "\n"
    "Environment:\n"
    "  BROWSER                  the program that --open runs; by default xdg-open\n"
    "  XDG_DATA_HOME            by default ~/.local/share; a site's storage is in pnacl/sites "
    "there\n"
    "\n"
    "Examples:\n"
    "  $ pnacl-serve --open old-site\n"
    "  $ pnacl-serve --port 8000 app.nmf\n";

#define GO_ON (-1)
#define INSTANCE_LIMIT 256

// A site's usual port is among these, which are below those that Linux hands out.
#define FIRST_USUAL_PORT 20000
#define USUAL_PORT_COUNT 10000

enum {
    OPTION_PORT = 256,
    OPTION_OPEN,
    OPTION_STORAGE,
    OPTION_ANY_USER,
    OPTION_MAX_INSTANCES,
    OPTION_MAX_STORAGE,
    OPTION_MEMORY,
    OPTION_MAX_THREADS,
    OPTION_MAX_WRITE,
    OPTION_CPU_TIME,
    OPTION_TIMEOUT,
    OPTION_VERSION,
};

static const struct option options[] = {
    {"port", required_argument, NULL, OPTION_PORT},
    {"open", no_argument, NULL, OPTION_OPEN},
    {"storage", required_argument, NULL, OPTION_STORAGE},
    {"any-user", no_argument, NULL, OPTION_ANY_USER},
    {"max-instances", required_argument, NULL, OPTION_MAX_INSTANCES},
    {"max-storage", required_argument, NULL, OPTION_MAX_STORAGE},
    {"memory", required_argument, NULL, OPTION_MEMORY},
    {"max-threads", required_argument, NULL, OPTION_MAX_THREADS},
    {"max-write", required_argument, NULL, OPTION_MAX_WRITE},
    {"cpu-time", required_argument, NULL, OPTION_CPU_TIME},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

struct command {
    const char *path, *storage;
    uint32_t port;
    bool has_port, opens_browser;
    struct sessions *sessions; // for its limits
};

static bool set_port(struct command *command, const char *text)
{
    command->has_port = true;
    command->port = 0;
    return strcmp(text, "0") == 0 ||
           (parse_count(text, &command->port) && command->port <= UINT16_MAX);
}

static const char *set_size(uint64_t *size, const char *text)
{
    return parse_size(text, size) && *size > 0 ? NULL : "a size such as 64M";
}

// Returns null, or what the option takes instead of this value.
static const char *apply_option(struct command *command, int option, const char *value)
{
    static const char seconds[] = "a positive number of seconds";
    struct sessions *sessions = command->sessions;
    pnacl_instance_options *limits = &sessions->terms.limits;
    switch (option) {
    case OPTION_PORT: return set_port(command, value) ? NULL : "a number from 0 to 65535";
    case OPTION_OPEN: command->opens_browser = true; return NULL;
    case OPTION_STORAGE: command->storage = value; return value[0] ? NULL : "a folder";
    case OPTION_ANY_USER: sessions->admits_any_user = true; return NULL;
    case OPTION_MAX_INSTANCES:
        if (parse_count(value, &sessions->limit) && sessions->limit <= INSTANCE_LIMIT)
            return NULL;
        return "a number from 1 to 256";
    case OPTION_MAX_STORAGE: return set_size(&sessions->terms.storage_limit, value);
    case OPTION_MEMORY: return set_size(&limits->memory, value);
    case OPTION_MAX_WRITE: return set_size(&limits->max_write, value);
    case OPTION_MAX_THREADS:
        return parse_count(value, &limits->max_threads) ? NULL : "a positive number";
    case OPTION_CPU_TIME: return parse_duration(value, &limits->cpu_time) ? NULL : seconds;
    default: return parse_duration(value, &limits->timeout) ? NULL : seconds;
    }
}

// Returns GO_ON, or the exit status.
static int parse_command(int count, char **words, struct command *command)
{
    for (int option, index; (option = getopt_long(count, words, "h", options, &index)) != -1;) {
        if (option == 'h')
            return print_help(help);
        if (option == OPTION_VERSION)
            return print_version();
        if (option == '?')
            return suggest_help();
        const char *expected = apply_option(command, option, optarg);
        if (expected)
            return usage_error("--%s takes %s, not '%s'", options[index].name, expected, optarg);
    }
    if (optind != count - 1)
        return usage_error("give one folder, page, manifest or pexe");
    command->path = words[optind];
    return GO_ON;
}

// A browser keeps a page's own data, such as saved games, by its port. So a site has the same port
// each time if it can, and two sites seldom share one.
static uint16_t start_listening(const struct command *command, struct error *error)
{
    struct sessions *sessions = command->sessions;
    if (command->has_port)
        return server_start(sessions, (uint16_t)command->port, error);
    uint64_t usual = FIRST_USUAL_PORT + sessions->terms.site.hash % USUAL_PORT_COUNT;
    uint16_t port = server_start(sessions, (uint16_t)usual, error);
    return port ? port : server_start(sessions, 0, error);
}

// The browser must not inherit our blocked and ignored signals, nor end when we are interrupted.
static void open_browser(char *url)
{
    char *browser = getenv("BROWSER");
    if (!browser || !browser[0])
        browser = "xdg-open";
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
    pid_t child;
    errno =
        posix_spawnp(&child, browser, NULL, &attributes, (char *[]){browser, url, NULL}, environ);
    if (errno)
        fprintf(stderr, "pnacl-serve: cannot run %s: %m; open the URL yourself\n", browser);
    posix_spawnattr_destroy(&attributes);
}

static bool start(const struct command *command, struct error *error)
{
    struct site *site = &command->sessions->terms.site;
    if (!site_open(site, command->path, error))
        return false;
    bool has_page = was_given_page(site);
    // A module alone has no way to send what it reads anywhere, but a page has the network.
    if ((has_page || !site->file) && site_holds_home(site))
        return FAIL(error, "will not serve your home folder, since a page could read all of it; "
                           "put the site in a folder of its own");
    if (!site_open_storage(site, command->storage, error))
        return false;
    uint16_t port = start_listening(command, error);
    if (!port)
        return false;
    AUTO_FREE char *page = url_encoded(has_page ? site->file : "");
    AUTO_FREE char *url = allocate_text("http://127.0.0.1:%u/%s", port, page);
    if (puts(url) < 0 || fflush(stdout) != 0)
        return FAIL_ERRNO(error, "cannot print the URL");
    if (command->opens_browser)
        open_browser(url);
    else if (isatty(STDERR_FILENO))
        fputs("Open that address in your browser. Ctrl-C stops the server.\n", stderr);
    return true;
}

int main(int count, char **words)
{
    // The server's threads use this until the process has ended.
    static struct sessions sessions = {
        .terms = {.limits = {.memory = 2 * GIB, .max_threads = 256, .max_write = 16 * GIB},
                  .storage_limit = 4 * GIB},
        .limit = 16,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    struct command command = {.sessions = &sessions};
    int status = parse_command(count, words, &command);
    if (status != GO_ON)
        return status;

    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, NULL); // so that every later thread blocks them too
    signal(SIGPIPE, SIG_IGN);
    struct error error;
    if (!start(&command, &error)) {
        fprintf(stderr, "pnacl-serve: %s\n", error.message);
        return STATUS_FAILED;
    }
    int ending;
    sigwait(&endings, &ending);
    sessions_end(&sessions);
    return 0;
}
