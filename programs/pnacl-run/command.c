#include "programs/pnacl-run/command.h"

#include "base/common.h"
#include "base/quantity.h"
#include "programs/pnacl-run/gdb.h"
#include "programs/pnacl-run/tier_log.h"
#include "programs/shared/usage.h"

#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: pnacl-run [OPTION]... FILE.pexe [ARGUMENT]...\n"
    "Runs a Portable Native Client executable in a sandbox. Options end at the file's name.\n"
    "\n"
    "What the guest may see (by default no files, and an empty environment):\n"
    "  --dir HOST[:GUEST]       grant a folder, at the guest path GUEST or else at its own\n"
    "  --ro-dir HOST[:GUEST]    grant a folder for reading only\n"
    "  --tmp                    give it a private /tmp, which is removed afterwards\n"
    "  --cwd GUEST              start in this guest folder\n"
    "  --argv0 NAME             tell the guest this name, in place of the file's\n"
    "  -E, --env NAME[=VALUE]   set a variable, or pass on its present value\n"
    "\n"
    "Limits (a SIZE may end in K, M or G):\n"
    "  --timeout SECONDS        end the guest after this much wall-clock time\n"
    "  --cpu-time SECONDS       end the guest after this much processor time\n"
    "  --max-write SIZE         end the guest when it writes more, to streams and files\n"
    "  --memory SIZE            past this, mmap fails\n"
    "  --max-threads N          past this, starting a thread fails\n"
    "\n"
    "Pepper modules (FILE may be an .nmf manifest; messages are lines of JSON on standard input\n"
    "and output; files and URLs come from the folder granted as /):\n"
    "  --text                   messages are plain lines\n"
    "  --attr NAME=VALUE        set an attribute of the <embed> element\n"
    "  --size WxH               the size of the view; by default 512x512\n"
    "  --window                 play it in a window, with sound, keyboard, mouse and gamepads\n"
    "  --frames DIR             save each frame that the module paints as a PNG\n"
    "  --last-frame             keep only the newest of them\n"
    "  --frame-count N          end the run after N frames\n"
    "  --audio FILE             save its sound as a WAV file\n"
    "  --events FILE            play input and messages from JSON Lines, by frame number\n"
    "  --virtual-time           advance every clock 1/60 s a frame, so that a run repeats\n"
    "\n"
    "Translation:\n"
    "  --mode aot|jit           translate all of the file first, or each function as it is "
    "needed;\n"
    "                           by default jit, unless the cache has a complete translation\n"
    "  --tier baseline|middle|optimised\n"
    "                           keep the JIT to one tier\n"
    "  --tier-log FILE          write which function reached which tier when, as JSON Lines\n"
    "  --perf-map               let perf name the guest's functions\n"
    "  --no-cache               neither read nor write the cache\n"
    "  --image                  FILE is the output of pnacl-translate\n"
    "  --translate-timeout SECONDS\n"
    "                           by default 120, plus 120 per MiB of FILE\n"
    "\n"
    "  --invoke NAME[:SIGNATURE]\n"
    "                           call one exported function with the arguments, and print its "
    "result\n"
    "  --report FILE            write the outcome, times and memory use as JSON\n"
    "  --help, --version\n"
    "\n"
    "The cache is in $PNACL_CACHE_DIR, or else in pnacl under $XDG_CACHE_HOME or ~/.cache.\n"
    "\n"
    "Exit status: the guest's own; 124 if a limit ended it; 125 for wrong usage or a failure of\n"
    "pnacl-run; 126 if the file is refused; 134 if the guest trapped.\n";

enum {
    OPTION_DIR = 256,
    OPTION_RO_DIR,
    OPTION_TMP,
    OPTION_CWD,
    OPTION_ARGV0,
    OPTION_TIMEOUT,
    OPTION_CPU_TIME,
    OPTION_MAX_WRITE,
    OPTION_MEMORY,
    OPTION_MAX_THREADS,
    OPTION_MODE,
    OPTION_TIER,
    OPTION_TIER_LOG,
    OPTION_PERF_MAP,
    OPTION_NO_CACHE,
    OPTION_IMAGE,
    OPTION_TRANSLATE_TIMEOUT,
    OPTION_TEXT,
    OPTION_ATTR,
    OPTION_SIZE,
    OPTION_FRAMES,
    OPTION_LAST_FRAME,
    OPTION_FRAME_COUNT,
    OPTION_WINDOW,
    OPTION_AUDIO,
    OPTION_EVENTS,
    OPTION_VIRTUAL_TIME,
    OPTION_INVOKE,
    OPTION_REPORT,
    OPTION_UNDER_GDB,
    OPTION_VERSION,
};

static const struct option options[] = {
    {"dir", required_argument, NULL, OPTION_DIR},
    {"ro-dir", required_argument, NULL, OPTION_RO_DIR},
    {"tmp", no_argument, NULL, OPTION_TMP},
    {"cwd", required_argument, NULL, OPTION_CWD},
    {"argv0", required_argument, NULL, OPTION_ARGV0},
    {"env", required_argument, NULL, 'E'},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"cpu-time", required_argument, NULL, OPTION_CPU_TIME},
    {"max-write", required_argument, NULL, OPTION_MAX_WRITE},
    {"memory", required_argument, NULL, OPTION_MEMORY},
    {"max-threads", required_argument, NULL, OPTION_MAX_THREADS},
    {"mode", required_argument, NULL, OPTION_MODE},
    {"tier", required_argument, NULL, OPTION_TIER},
    {"tier-log", required_argument, NULL, OPTION_TIER_LOG},
    {"perf-map", no_argument, NULL, OPTION_PERF_MAP},
    {"no-cache", no_argument, NULL, OPTION_NO_CACHE},
    {"image", no_argument, NULL, OPTION_IMAGE},
    {"translate-timeout", required_argument, NULL, OPTION_TRANSLATE_TIMEOUT},
    {"text", no_argument, NULL, OPTION_TEXT},
    {"attr", required_argument, NULL, OPTION_ATTR},
    {"size", required_argument, NULL, OPTION_SIZE},
    {"frames", required_argument, NULL, OPTION_FRAMES},
    {"last-frame", no_argument, NULL, OPTION_LAST_FRAME},
    {"frame-count", required_argument, NULL, OPTION_FRAME_COUNT},
    {"window", no_argument, NULL, OPTION_WINDOW},
    {"audio", required_argument, NULL, OPTION_AUDIO},
    {"events", required_argument, NULL, OPTION_EVENTS},
    {"virtual-time", no_argument, NULL, OPTION_VIRTUAL_TIME},
    {"invoke", required_argument, NULL, OPTION_INVOKE},
    {"report", required_argument, NULL, OPTION_REPORT},
    {"under-gdb", required_argument, NULL, OPTION_UNDER_GDB}, // for pnacl-gdb
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

// A folder's own name may have a colon in it.
static bool add_folder(struct command *command, const char *text, bool read_only)
{
    pnacl_folder folder = {.host_path = text, .read_only = read_only};
    const char *colon = strrchr(text, ':');
    struct stat status;
    if (colon && stat(text, &status) != 0) {
        folder.host_path = allocate_text("%.*s", (int)(colon - text), text);
        folder.guest_path = colon + 1;
    }
    ARRAY_PUSH(command->folders, folder);
    return folder.host_path[0] && (!folder.guest_path || folder.guest_path[0]);
}

static bool is_setting_of(const char *setting, const char *name, size_t length)
{
    return strncmp(setting, name, length) == 0 && setting[length] == '=';
}

// The last setting of a name counts. Passing on a variable that is not set does nothing.
static bool add_variable(struct command *command, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *setting = text[length] ? text : NULL;
    for (char **own = environ; !setting && *own; own++)
        if (is_setting_of(*own, text, length))
            setting = *own;
    if (length == 0 || !setting)
        return length > 0;
    ARRAY_FOR_EACH (earlier, command->environment) {
        if (is_setting_of(*earlier, text, length)) {
            *earlier = setting;
            return true;
        }
    }
    ARRAY_PUSH(command->environment, setting);
    return true;
}

static bool set_write_limit(pnacl_instance_options *instance, const char *text)
{
    uint64_t size;
    if (!parse_size(text, &size))
        return false;
    instance->max_write = size ? size : PNACL_NO_WRITES;
    return true;
}

static bool set_mode(pnacl_module_options *module, const char *text)
{
    module->mode = strcmp(text, "jit") == 0 ? PNACL_MODE_JIT : PNACL_MODE_AOT;
    return module->mode == PNACL_MODE_JIT || strcmp(text, "aot") == 0;
}

static bool set_view_size(pnacl_instance_options *instance, const char *text)
{
    size_t length = strcspn(text, "xX");
    AUTO_FREE char *width = allocate_text("%.*s", (int)length, text);
    return text[length] && parse_count(width, &instance->view_width) &&
           parse_count(text + length + 1, &instance->view_height);
}

// These two return null, or what the option takes instead of this value.
static const char *apply_pepper_option(struct command *command, int option, const char *value)
{
    pnacl_instance_options *instance = &command->instance;
    switch (option) {
    case OPTION_ATTR:
        ARRAY_PUSH(command->attributes, value);
        return strcspn(value, "=") ? NULL : "NAME=VALUE";
    case OPTION_SIZE: return set_view_size(instance, value) ? NULL : "a size such as 800x600";
    case OPTION_FRAME_COUNT:
        return parse_count(value, &instance->frame_count) ? NULL : "a positive number";
    case OPTION_TEXT: instance->text_messages = true; return NULL;
    case OPTION_FRAMES: instance->frames_folder = value; return NULL;
    case OPTION_LAST_FRAME: instance->last_frame_only = true; return NULL;
    case OPTION_WINDOW: command->has_window = true; return NULL;
    case OPTION_AUDIO: command->audio_path = value; return NULL;
    case OPTION_EVENTS: command->events_path = value; return NULL;
    case OPTION_VIRTUAL_TIME: command->has_virtual_time = true; return NULL;
    default: return NULL;
    }
}

static const char *apply_option(struct command *command, int option, const char *value)
{
    static const char seconds[] = "a positive number of seconds", size[] = "a size such as 64M";
    pnacl_instance_options *instance = &command->instance;
    switch (option) {
    case OPTION_DIR:
    case OPTION_RO_DIR:
        return add_folder(command, value, option == OPTION_RO_DIR) ? NULL : "HOST or HOST:GUEST";
    case 'E': return add_variable(command, value) ? NULL : "NAME or NAME=VALUE";
    case OPTION_TIMEOUT: return parse_duration(value, &instance->timeout) ? NULL : seconds;
    case OPTION_CPU_TIME: return parse_duration(value, &instance->cpu_time) ? NULL : seconds;
    case OPTION_MAX_WRITE: return set_write_limit(instance, value) ? NULL : size;
    case OPTION_MEMORY:
        return parse_size(value, &instance->memory) && instance->memory ? NULL : size;
    case OPTION_MAX_THREADS:
        return parse_count(value, &instance->max_threads) ? NULL : "a positive number";
    case OPTION_MODE: return set_mode(&command->module, value) ? NULL : "aot or jit";
    case OPTION_TIER:
        command->module.tier = tier_named(value);
        return command->module.tier ? NULL : "baseline, middle or optimised";
    case OPTION_TIER_LOG: command->tier_log_path = value; return NULL;
    case OPTION_PERF_MAP: command->module.perf_map = true; return NULL;
    case OPTION_TRANSLATE_TIMEOUT:
        return parse_duration(value, &command->module.translation_timeout) ? NULL : seconds;
    case OPTION_TMP: instance->extras |= PNACL_PRIVATE_TMP; return NULL;
    case OPTION_CWD: instance->working_folder = value; return NULL;
    case OPTION_ARGV0: command->guest_name = value; return NULL;
    case OPTION_NO_CACHE: command->module.no_cache = true; return NULL;
    case OPTION_IMAGE: command->module.is_image = true; return NULL;
    case OPTION_INVOKE: command->function = value; return NULL;
    case OPTION_UNDER_GDB: command->gdb_image = value; return NULL;
    case OPTION_REPORT: command->report_path = value; return NULL;
    default: return apply_pepper_option(command, option, value);
    }
}

static const char *name_of(int option)
{
    const struct option *found = options;
    while (found->val != option)
        found++;
    return found->name;
}

// gdb puts the path of the program that it takes itself to be running before the guest's arguments.
static void adapt_to_gdb(struct command *command, char **file)
{
    command->module.is_image = true;
    command->instance.start_for_debugger = become_sandbox_for_gdb;
    if (!file[1])
        return;
    file[1] = file[0];
    command->instance.arguments++;
}

int parse_command(int count, char **words, struct command *command)
{
    *command =
        (struct command){.module = {.size = sizeof command->module, .mode = PNACL_MODE_AUTOMATIC},
                         .instance.size = sizeof command->instance};
    for (int option; (option = getopt_long(count, words, "+E:h", options, NULL)) != -1;) {
        if (option == 'h')
            return print_help(help);
        if (option == OPTION_VERSION)
            return print_version();
        if (option == '?')
            return suggest_help();
        const char *expected = apply_option(command, option, optarg);
        if (expected)
            return usage_error("--%s takes %s, not '%s'", name_of(option), expected, optarg);
    }
    if (optind >= count)
        return usage_error("give a pexe to run");
    if (command->instance.last_frame_only && !command->instance.frames_folder)
        return usage_error("--last-frame needs --frames DIR");
    if (command->has_window && command->function)
        return usage_error("--window is for a Pepper module, so it cannot go with --invoke");
    if (command->module.tier &&
        (command->module.mode == PNACL_MODE_AOT || command->module.is_image))
        return usage_error("--tier is for the JIT, so it cannot go with --mode aot or --image");
    command->path = words[optind];
    if (command->guest_name)
        words[optind] = (char *)command->guest_name;
    command->instance.arguments = (const char *const *)&words[optind];
    if (command->gdb_image)
        adapt_to_gdb(command, &words[optind]);
    command->instance.extras |= PNACL_TERMINAL_CONTROL;
    command->instance.no_calls = !command->function;
    ARRAY_PUSH(command->environment, NULL);
    command->instance.environment = command->environment.items;
    ARRAY_PUSH(command->attributes, NULL);
    command->instance.attributes = command->attributes.items;
    command->instance.folders = command->folders.items;
    command->instance.folder_count = command->folders.count;
    for (int number = 0; number < (int)COUNT_OF(command->instance.streams); number++)
        command->instance.streams[number] =
            (pnacl_stream){.kind = PNACL_STREAM_DESCRIPTOR, .descriptor = number};
    return GO_ON;
}
