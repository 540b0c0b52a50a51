// A module has up to two loaders. The *supplier* gives routines their first code, and guests wait
// for it. It is the baseline compiler, unless another tier has been pinned. The *optimiser*
// replaces hot code in the background. All that follows jit_start happens on the JIT's thread,
// until jit_stop has joined it.
#include "runtime/module/jit.h"

#include "protocol/cpu.h"
#include "protocol/guest.h"
#include "runtime/clock.h"
#include "runtime/module/code.h"
#include "runtime/module/jit_cache.h"
#include "runtime/module/live_code.h"
#include "runtime/module/optimiser.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

_Static_assert(PNACL_TIER_BASELINE == (int)IMAGE_BASELINE &&
                   PNACL_TIER_MIDDLE == (int)IMAGE_MIDDLE &&
                   PNACL_TIER_OPTIMISED == (int)IMAGE_OPTIMISED,
               "the tiers are passed on as they are");

// An optimiser that has been started for a short run works for at least this long, in seconds.
#define SHORTEST_SHIFT 0.05

struct jit {
    pnacl_module *module;
    pnacl_module_options options;
    struct bytes pexe; // a copy, for a loader that starts later and for the cache
    uint32_t level;
    double start_time;
    struct jit_cache cache;
    struct live_code code;
    struct schedule schedule;
    bool has_new_code; // that the cache has not been given

    struct loader supplier;
    bool *is_ordered; // for each routine: the supplier has been asked for it
    bool has_lost_supplier;
    struct optimiser optimiser;

    int requests; // from the sandboxes
    bool has_thread;
    pthread_t thread;
    atomic_bool is_stopping; // gVisor's poll does not tell a shut socket from an empty message
    bool guests_have_ended;
};

static const struct image *image_of(const struct jit *jit)
{
    return &jit->code.writer.image;
}

static unsigned at_most(unsigned number, unsigned limit)
{
    return number < limit ? number : limit;
}

static bool start_loader(struct jit *jit, struct loader *loader, enum loader_kind kind,
                         unsigned threads, struct failure *failure)
{
    struct loader_request request = {
        .product = LOADER_JIT,
        .target = cpu_host_target(),
        .level = jit->level,
        .threads = threads,
        .needs_image = !jit->code.writer.bytes,
        .counts_heat = jit->options.tier == PNACL_TIER_ANY,
    };
    return loader_start(loader, kind, jit->module->helpers, jit->pexe, &request, &jit->options,
                        failure);
}

static enum image_tier first_tier(const struct jit *jit)
{
    return jit->options.tier ? (enum image_tier)jit->options.tier : IMAGE_BASELINE;
}

static bool start_supplier(struct jit *jit, struct failure *failure)
{
    if (first_tier(jit) == IMAGE_BASELINE)
        return start_loader(jit, &jit->supplier, LOADER_BASELINE, 1, failure);
    unsigned threads = at_most(jit->module->processors, OPTIMISER_THREAD_LIMIT);
    return start_loader(jit, &jit->supplier, LOADER_LLVM, threads, failure);
}

// An order that finds the supplier's socket full is dropped, and the sandbox will ask again.
static bool supply(struct jit *jit, uint32_t routine, struct failure *failure)
{
    const struct image_progress *progress = image_progress(image_of(jit), routine);
    if (!progress || progress->instruction_count == 0 || progress->tier != IMAGE_NOT_COMPILED ||
        jit->is_ordered[routine])
        return true;
    if (!jit->supplier.is_started && !start_supplier(jit, failure))
        return false;
    struct jit_order order = {.tier = first_tier(jit), .routine_count = 1, .routines = {routine}};
    jit->is_ordered[routine] = loader_send_order(&jit->supplier, &order);
    return true;
}

static void dismiss_optimiser(struct jit *jit)
{
    loader_stop(&jit->optimiser.loader);
    jit->optimiser.state = OPTIMISER_ABSENT;
}

static void note_heat(struct jit *jit, const struct jit_request *request)
{
    struct optimiser *optimiser = &jit->optimiser;
    for (size_t index = 0; index < COUNT_OF(request->samples); index++)
        schedule_note_sample(&jit->schedule, request->samples[index]);
    if (optimiser->state == OPTIMISER_UNSTARTED && schedule_needs_optimiser(&jit->schedule)) {
        unsigned processors = jit->module->processors; // one is left to the guest
        optimiser->thread_count =
            at_most(processors > 1 ? processors - 1 : 1, OPTIMISER_THREAD_LIMIT);
        optimiser->state = OPTIMISER_STARTING;
        if (!start_loader(jit, &optimiser->loader, LOADER_LLVM, optimiser->thread_count,
                          &(struct failure){0}))
            dismiss_optimiser(jit);
    }
}

// jit_stop wakes this thread by shutting the socket down. Earlier requests are still read.
static bool hear_sandbox(struct jit *jit, struct failure *failure)
{
    struct jit_request request;
    ssize_t size = recv(jit->requests, &request, sizeof request, MSG_DONTWAIT);
    if (size <= 0 && jit->is_stopping)
        jit->guests_have_ended = true;
    if (size != sizeof request)
        return true;
    if (request.kind == JIT_COMPILE)
        return supply(jit, request.routine, failure);
    note_heat(jit, &request);
    return true;
}

struct installation {
    struct jit *jit;
    double seconds; // that compiling the unit took
};

static void note_new_code(void *context, const struct checked_unit *unit, uint32_t routine)
{
    const struct installation *installation = context;
    struct jit *jit = installation->jit;
    jit->has_new_code = true;
    if (!jit->options.tier_reached || routine >= image_of(jit)->header.function_count)
        return;
    struct function_name name = code_function_name(image_of(jit), routine);
    pnacl_tier_event event = {
        .function = name.text,
        .tier = (pnacl_tier)unit->header.tier,
        .is_loop_entry = unit->header.loop_block != 0,
        .seconds = seconds_now() - jit->start_time,
        .compile_seconds = installation->seconds / unit->symbol_count,
    };
    jit->options.tier_reached(jit->options.tier_context, &event);
}

// Takes one message, and installs any code that it delivers.
static bool hear_loader(struct jit *jit, struct loader *loader, struct loader_message *message,
                        struct failure *failure)
{
    if (!loader_receive(loader, &jit->options, message, failure))
        return false;
    if (message->kind != LOADER_DELIVERY || message->delivery.size == 0)
        return true;
    jit->module->compile_microseconds += message->delivery.microseconds;
    struct installation installation = {jit, message->delivery.microseconds / 1e6};
    return live_code_install(&jit->code, &message->delivery, loader->output,
                             (struct code_listener){note_new_code, &installation}, &failure->error);
}

static bool hear_supplier(struct jit *jit, struct failure *failure)
{
    struct loader_message message;
    if (!hear_loader(jit, &jit->supplier, &message, failure))
        return false;
    if (jit->code.missing_count > 0)
        return true;
    // For a small program this is while its sandbox starts, so the run ends sooner.
    loader_kill(&jit->supplier);
    if (jit->has_new_code)
        jit_cache_store_code(&jit->cache, image_of(jit));
    jit->has_new_code = false;
    loader_stop(&jit->supplier);
    return true;
}

static void hear_optimiser(struct jit *jit)
{
    struct loader_message message;
    if (!hear_loader(jit, &jit->optimiser.loader, &message, &(struct failure){0}))
        dismiss_optimiser(jit);
    else if (message.kind == LOADER_DONE)
        jit->optimiser.state = OPTIMISER_READY;
    else if (message.kind == LOADER_DELIVERY)
        optimiser_settle(&jit->optimiser, &jit->schedule, &message.delivery);
}

// The next request starts another supplier, in case this one was killed from outside.
static bool survive_supplier(struct jit *jit)
{
    loader_stop(&jit->supplier);
    memset(jit->is_ordered, 0, image_of(jit)->routine_count);
    bool is_first_loss = !jit->has_lost_supplier;
    jit->has_lost_supplier = true;
    return is_first_loss;
}

// Waits for something to happen, and deals with it. Fails if guests can get no more code.
static bool take_turn(struct jit *jit, double deadline, struct failure *failure)
{
    struct loader *supplier = &jit->supplier, *optimiser = &jit->optimiser.loader;
    struct pollfd events[] = {
        {.fd = jit->guests_have_ended ? -1 : jit->requests, .events = POLLIN},
        {.fd = supplier->is_started ? supplier->channel : -1, .events = POLLIN},
        {.fd = optimiser->is_started ? optimiser->channel : -1, .events = POLLIN},
        {.fd = supplier->is_started ? supplier->complaints : -1, .events = POLLIN},
        {.fd = optimiser->is_started ? optimiser->complaints : -1, .events = POLLIN},
    };
    if (poll_until(events, COUNT_OF(events), deadline) < 0)
        return FAIL_ERRNO(&failure->error, "cannot wait for the loader");
    if (events[3].revents) // a full pipe would stop a loader for good
        loader_read_complaint(supplier, &jit->options);
    if (events[4].revents)
        loader_read_complaint(optimiser, &jit->options);
    if (events[2].revents)
        hear_optimiser(jit);
    if (events[1].revents && !hear_supplier(jit, failure))
        return survive_supplier(jit);
    if (events[0].revents && !hear_sandbox(jit, failure))
        return survive_supplier(jit);
    return true;
}

// Work that is dropped at the end of every run is never finished, so a program that has been run
// before waits for it. A first run does not: there may be no second.
static void finish_optimising(struct jit *jit)
{
    struct optimiser *optimiser = &jit->optimiser;
    double start = seconds_now();
    for (;;) {
        double deadline = start + optimiser_patience(optimiser, &jit->schedule);
        if (deadline > jit->module->latest_end)
            deadline = jit->module->latest_end;
        if (seconds_now() >= deadline || !optimiser_may_deliver_by(optimiser, deadline))
            return;
        if (!take_turn(jit, deadline, &(struct failure){0}))
            return;
        if (optimiser->seconds_worked < SHORTEST_SHIFT)
            optimiser_keep_busy(optimiser, &jit->schedule);
    }
}

static void *run(void *data)
{
    struct jit *jit = data;
    struct failure failure = {0};
    while (!jit->guests_have_ended) {
        optimiser_keep_busy(&jit->optimiser, &jit->schedule);
        if (!take_turn(jit, INFINITY, &failure)) {
            send(jit->requests, failure.error.message, strlen(failure.error.message),
                 MSG_DONTWAIT | MSG_NOSIGNAL);
            shutdown(jit->requests, SHUT_RDWR);
            return NULL;
        }
    }
    if (jit->module->was_cached)
        finish_optimising(jit);
    return NULL;
}

// Real pexes grow to about 15 times their size with both tiers. AArch64 branches reach 128 MiB.
// The code is in a file, so the user's limit on those applies, however little of it gets used.
static size_t room_for_code(size_t pexe_size, size_t image_size)
{
    size_t room = pexe_size < MIB ? (size_t)24 * MIB + 96 * pexe_size : (size_t)120 * MIB;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= image_size + room)
        return room;
    return limit.rlim_cur > image_size ? (size_t)limit.rlim_cur - image_size : 0;
}

// A new image holds no code yet, but the supplier has verified all of the pexe.
static bool find_image(struct jit *jit, struct bytes *image, struct contents *storage,
                       struct failure *failure)
{
    jit->module->was_cached = cache_fetch(&jit->cache.code, image, storage);
    if (jit->module->was_cached)
        return true;
    free(storage->data);
    *storage = (struct contents){0};
    double start = seconds_now();
    if (!start_supplier(jit, failure) || !loader_await(&jit->supplier, &jit->options, failure) ||
        !loader_read_product(jit->supplier.output, LOADER_JIT, storage, failure))
        return false;
    *image = (struct bytes){storage->data, storage->size};
    jit->module->translation_seconds += seconds_now() - start;
    return true;
}

static bool open_image(struct jit *jit, struct failure *failure)
{
    struct contents storage = {0};
    struct bytes image;
    bool is_open = find_image(jit, &image, &storage, failure) &&
                   live_code_open(&jit->code, image, room_for_code(jit->pexe.size, image.size),
                                  &jit->module->code, &failure->error);
    free(storage.data);
    return is_open;
}

static bool open_schedule(struct jit *jit, struct error *error)
{
    jit->is_ordered = calloc((size_t)image_of(jit)->routine_count + 1, sizeof(bool));
    if (!jit->is_ordered)
        return FAIL_ERRNO(error, "cannot start the JIT");
    if (!schedule_open(&jit->schedule, image_of(jit), jit->module->processors > 1, error))
        return false;
    // LLVM's code at level 0 is slower than baseline code.
    if (jit->options.tier != PNACL_TIER_ANY || jit->level == 0)
        jit->optimiser.state = OPTIMISER_ABSENT;
    else if (jit->module->was_cached)
        jit_cache_recall_heat(&jit->cache, &jit->schedule);
    return true;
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

// The entry is compiled while the first sandbox starts.
static bool supply_entry(struct jit *jit, struct failure *failure)
{
    uint32_t pointer = image_of(jit)->header.entry;
    return supply(jit, (pointer - GUEST_FUNCTION_BASE) / GUEST_FUNCTION_STRIDE, failure);
}

bool jit_start(pnacl_module *module, struct bytes pexe, uint32_t level,
               const pnacl_module_options *options, struct failure *failure)
{
    struct jit *jit = module->jit = malloc(sizeof *jit + pexe.size);
    if (!jit)
        return FAIL_ERRNO(&failure->error, "cannot start the JIT");
    *jit = (struct jit){
        .module = module,
        .options = *options,
        .pexe = {memcpy(jit + 1, pexe.data, pexe.size), pexe.size},
        .level = level,
        .start_time = seconds_now() - module->translation_seconds,
        .requests = -1,
    };
    jit_cache_locate(&jit->cache, options, jit->pexe, level);
    return open_image(jit, failure) && open_schedule(jit, &failure->error) &&
           supply_entry(jit, failure) && connect_sandboxes(jit, &failure->error);
}

void jit_stop(struct jit *jit)
{
    if (!jit)
        return;
    if (jit->has_thread) {
        jit->is_stopping = true;
        shutdown(jit->requests, SHUT_RDWR);
        pthread_join(jit->thread, NULL);
        // The loaders end while the cache is written.
        loader_kill(&jit->supplier);
        loader_kill(&jit->optimiser.loader);
        if (jit->has_new_code)
            jit_cache_store_code(&jit->cache, image_of(jit));
        if (jit->schedule.sample_count > 0)
            jit_cache_store_heat(&jit->cache, &jit->schedule);
    }
    loader_stop(&jit->supplier);
    loader_stop(&jit->optimiser.loader);
    schedule_close(&jit->schedule);
    live_code_close(&jit->code);
    close_descriptor(&jit->requests);
    free(jit->is_ordered);
    free(jit);
}
