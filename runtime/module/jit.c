#include "runtime/module/jit.h"

#include "protocol/cpu.h"
#include "runtime/clock.h"
#include "runtime/module/cache.h"
#include "runtime/module/code.h"
#include "runtime/module/live_code.h"
#include "runtime/module/loader_process.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

_Static_assert(PNACL_TIER_BASELINE == (int)IMAGE_BASELINE &&
                   PNACL_TIER_MIDDLE == (int)IMAGE_MIDDLE &&
                   PNACL_TIER_OPTIMISED == (int)IMAGE_OPTIMISED,
               "the tiers are passed on as they are");

struct jit {
    pnacl_module *module;
    pnacl_module_options options;
    struct image_file file; // its input is a copy, for a loader that starts later and the cache
    struct cache_entry entry;
    struct live_code code;
    size_t cached_size;
    double start_time;

    int requests; // from the sandboxes
    struct loader loader;
    bool has_loader, has_thread;
    // Then only baseline code is asked for, in case the optimiser was at fault.
    bool has_lost_loader;
    pthread_t thread;
};

bool jit_is_available(void)
{
    return cpu_host_target() != IMAGE_ARMV7;
}

static struct bytes current_code(const struct jit *jit)
{
    return (struct bytes){jit->code.memory, jit->code.size};
}

static bool start_loader(struct jit *jit, struct failure *failure)
{
    struct loader_request request = {
        .product = LOADER_JIT,
        .target = cpu_host_target(),
        .level = jit->file.level,
        .threads = jit->module->processors,
        .pinned_tier = jit->has_lost_loader ? IMAGE_BASELINE : (uint32_t)jit->options.tier,
    };
    jit->has_loader = true;
    return loader_start(&jit->loader, jit->module->helpers, jit->file.input, current_code(jit),
                        &request, &jit->options, failure);
}

static void stop_loader(struct jit *jit)
{
    if (jit->has_loader)
        loader_stop(&jit->loader);
    jit->has_loader = false;
}

static void log_update(const struct jit *jit, const struct jit_update *update)
{
    if (!jit->options.tier_reached || update->tier < IMAGE_BASELINE ||
        update->tier > IMAGE_OPTIMISED ||
        update->routine >= code_header_of(current_code(jit)).function_count)
        return;
    struct function_name name = code_function_name(current_code(jit), update->routine);
    pnacl_tier_event event = {
        .function = name.text,
        .tier = (pnacl_tier)update->tier,
        .is_loop_entry = update->loop_block != 0,
        .seconds = seconds_now() - jit->start_time,
        .compile_seconds = update->microseconds / 1e6,
    };
    jit->options.tier_reached(jit->options.tier_context, &event);
}

static bool hear_loader(struct jit *jit, struct failure *failure)
{
    struct loader_message message;
    if (!loader_receive(&jit->loader, &jit->options, &message, failure))
        return false;
    if (message.kind != LOADER_UPDATE)
        return true;
    if (!live_code_update(&jit->code, &message.update, jit->loader.output, &failure->error))
        return false;
    jit->module->compile_microseconds += message.update.microseconds;
    log_update(jit, &message.update);
    return true;
}

// A request that finds the loader's socket full is dropped: one that matters comes again.
static bool pass_on(struct jit *jit, const struct jit_request *request, struct failure *failure)
{
    if (request->kind != JIT_COMPILE && jit->has_lost_loader)
        return true;
    if (!jit->has_loader && !start_loader(jit, failure))
        return false;
    send(jit->loader.channel, request, sizeof *request, MSG_DONTWAIT | MSG_NOSIGNAL);
    return true;
}

// Returns false when the second loader fails too. Only jit_stop shuts the socket down.
static bool relay(struct jit *jit, struct failure *failure)
{
    for (;;) {
        struct pollfd events[] = {
            {.fd = jit->requests, .events = POLLIN | POLLRDHUP},
            {.fd = jit->has_loader ? jit->loader.channel : -1, .events = POLLIN},
            {.fd = jit->has_loader ? jit->loader.complaints : -1, .events = POLLIN}};
        if (poll_until(events, COUNT_OF(events), INFINITY) < 0)
            return FAIL_ERRNO(&failure->error, "cannot wait for the loader");
        if (events[0].revents & ~POLLIN)
            return true;
        if (events[2].revents) // a full pipe would stop the loader for good
            loader_read_complaint(&jit->loader, &jit->options);
        struct jit_request request;
        bool is_well = !events[1].revents || hear_loader(jit, failure);
        if (is_well && events[0].revents &&
            recv(jit->requests, &request, sizeof request, MSG_DONTWAIT) == sizeof request)
            is_well = pass_on(jit, &request, failure);
        if (is_well)
            continue;
        stop_loader(jit);
        if (jit->has_lost_loader)
            return false;
        jit->has_lost_loader = true;
    }
}

static void *run(void *data)
{
    struct jit *jit = data;
    struct failure failure = {0};
    if (!relay(jit, &failure)) {
        send(jit->requests, failure.error.message, strlen(failure.error.message),
             MSG_DONTWAIT | MSG_NOSIGNAL);
        shutdown(jit->requests, SHUT_RDWR);
    }
    return NULL;
}

// A new image holds no code yet, but the loader has verified all of the pexe.
static bool find_image(struct jit *jit, struct contents *storage, struct failure *failure)
{
    cache_locate(&jit->entry, &jit->options, true, &jit->file);
    jit->module->was_cached = cache_fetch(&jit->entry, &jit->file, storage);
    if (jit->module->was_cached) {
        jit->cached_size = jit->file.code.size;
        return true;
    }
    free(storage->data);
    *storage = (struct contents){0};
    if (!start_loader(jit, failure) || !loader_await(&jit->loader, &jit->options, failure) ||
        !loader_read_product(jit->loader.output, LOADER_JIT, storage, failure))
        return false;
    jit->file.code = (struct bytes){storage->data, storage->size};
    jit->module->translation_seconds = seconds_now() - jit->start_time;
    return true;
}

// Real pexes grow to about 10 times their size with both tiers. AArch64 branches reach 128 MiB.
// The code is in a file, so the user's limit on those applies, however little of it gets used.
static size_t room_for_code(const struct image_file *file)
{
    size_t room = file->input.size < MIB ? 64 * MIB : 120 * MIB;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= file->code.size + room)
        return room;
    return limit.rlim_cur > file->code.size ? (size_t)limit.rlim_cur - file->code.size : 0;
}

static bool connect_sandboxes(struct jit *jit, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, "cannot make the JIT's channel");
    jit->options.log = NULL; // the caller expects no call once the module has loaded
    jit->requests = ends[0];
    jit->module->jit_requests = ends[1];
    jit->has_thread = thread_start(&jit->thread, run, jit, error);
    return jit->has_thread;
}

bool jit_start(pnacl_module *module, struct bytes input, uint32_t level,
               const pnacl_module_options *options, struct failure *failure)
{
    struct jit *jit = module->jit = malloc(sizeof *jit + input.size);
    if (!jit)
        return FAIL_ERRNO(&failure->error, "cannot start the JIT");
    *jit = (struct jit){
        .module = module,
        .options = *options,
        .file = {.input = {memcpy(jit + 1, input.data, input.size), input.size}, .level = level},
        .start_time = seconds_now(),
        .requests = -1,
    };
    struct contents storage = {0};
    bool is_started = find_image(jit, &storage, failure) &&
                      live_code_open(&jit->code, jit->file.code, room_for_code(&jit->file),
                                     &module->code, &failure->error) &&
                      connect_sandboxes(jit, &failure->error);
    free(storage.data);
    return is_started;
}

void jit_stop(struct jit *jit)
{
    if (!jit)
        return;
    if (jit->has_thread) {
        shutdown(jit->requests, SHUT_RDWR);
        pthread_join(jit->thread, NULL);
    }
    if (jit->has_loader)
        process_kill(&jit->loader.process); // it ends while the cache is written
    jit->file.code = current_code(jit);
    if (jit->code.size > jit->cached_size && !jit->has_lost_loader)
        cache_store(&jit->entry, &jit->file);
    stop_loader(jit);
    live_code_close(&jit->code);
    close_descriptor(&jit->requests);
    free(jit);
}
