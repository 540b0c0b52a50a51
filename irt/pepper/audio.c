// PPB_Audio and PPB_AudioConfig. Each Audio that plays has a thread, which has the module fill a
// buffer whenever the last one has been heard. The module's own C library must start that thread,
// or the callback would have no thread-local variables: it registers a function for this.
#include "irt/pepper/audio.h"

#include "irt/pepper/display.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/mixer.h"
#include "irt/pepper/player.h"
#include "sandbox/guest_clock.h"

#define SMALLEST_BUFFER 64U
#define USUAL_RATE 44100U
#define USUAL_BUFFER 512U
#define PAIR_SIZE 4U

struct audio_config {
    struct object object;
    uint32_t rate, pair_count;
};

struct audio {
    struct object object;
    struct audio_config *config; // a reference
    pp_function callback;
    guest_address user_data;
    bool callback_takes_latency;
    struct playback *playback; // a reference; null unless it plays
};

// From one start to the next stop.
struct playback {
    struct object object;
    struct audio *audio; // a reference
    guest_address buffer;
    uint32_t buffer_size;
    uint32_t thread; // the module's name for it
    bool has_begun;
    _Atomic uint32_t is_over; // the thread waits on this
    struct voice voice;
};

static struct {
    pp_function create, join;
} thread_functions;

static _Thread_local const struct playback *own_playback;

static void destroy_audio(void *object)
{
    object_release(((struct audio *)object)->config);
}

static void destroy_playback(void *object)
{
    struct playback *playback = object;
    heap_free(playback->buffer, playback->buffer_size);
    object_release(playback->audio);
}

static void stop(void *object);

const struct object_class audio_config_class = {.size = sizeof(struct audio_config)};
const struct object_class audio_class = {
    .size = sizeof(struct audio), .destroy = destroy_audio, .abandon = stop};
static const struct object_class playback_class = {.size = sizeof(struct playback),
                                                   .destroy = destroy_playback};

PEPPER_FUNCTION(void, register_thread_creator, guest_address functions)
{
    copy_from_guest(functions, &thread_functions, sizeof thread_functions);
}

// With virtual time, a module that only sounds would fill the disk in moments. So once it has shown
// no frame for a second, its sound comes no faster than it could be heard.
static void keep_to_real_time_without_frames(int64_t duration)
{
    if (guest_clock_now(CLOCK_MONOTONIC) - display_last_frame_time() >= NANOSECONDS_PER_SECOND)
        sleep_unlocked(duration);
}

static void fill_and_mix(struct playback *playback)
{
    const struct audio *audio = playback->audio;
    uint32_t count = audio->config->pair_count;
    int64_t duration = count * NANOSECONDS_PER_SECOND / audio->config->rate;
    union guest_slot buffer = slot_i32(playback->buffer), size = slot_i32(playback->buffer_size);
    if (audio->callback_takes_latency)
        CALL_UNLOCKED(audio->callback, buffer, size,
                      slot_f64((double)duration / NANOSECONDS_PER_SECOND),
                      slot_i32(audio->user_data));
    else
        CALL_UNLOCKED(audio->callback, buffer, size, slot_i32(audio->user_data));
    if (playback->is_over)
        return;
    mixer_add(&playback->voice, must_read(playback->buffer, playback->buffer_size), count);
    if (guest_clock_is_virtual())
        keep_to_real_time_without_frames(duration);
}

// The body of an audio thread. The guest can call it as any other function, and with any number.
static PEPPER_FUNCTION(void, play, uint32_t id)
{
    struct playback *playback = object_find(id, &playback_class);
    if (!playback || playback->has_begun)
        return;
    playback->has_begun = true;
    own_playback = object_hold(playback);
    while (!playback->is_over) {
        int64_t due = mixer_due_time(&playback->voice);
        pepper_unlock();
        wait_in_guest_time(&playback->is_over, false, CLOCK_MONOTONIC, due);
        pepper_lock();
        if (!playback->is_over)
            fill_and_mix(playback);
    }
    own_playback = NULL;
    object_release(playback);
}

// Returns the reference that the audio had.
static struct playback *end_playback(struct audio *audio)
{
    struct playback *playback = audio->playback;
    audio->playback = NULL;
    playback->is_over = true;
    wake_waiters(&playback->is_over, 1);
    mixer_leave(&playback->voice);
    return playback;
}

// Once this returns the callback is not running, so the module can free what that uses.
static void stop(void *object)
{
    struct audio *audio = object;
    if (!audio->playback)
        return;
    struct playback *playback = end_playback(audio);
    if (playback->thread && playback != own_playback)
        CALL_UNLOCKED(thread_functions.join, slot_i32(playback->thread));
    object_release(playback);
}

static bool start_thread(struct playback *playback)
{
    guest_address thread = guest_stack_push(NULL, sizeof playback->thread);
    if (CALL_UNLOCKED(thread_functions.create, slot_i32(thread),
                      slot_i32(irt_function_pointer(play)), slot_i32(playback->object.id)) != 0)
        return false;
    copy_from_guest(thread, &playback->thread, sizeof playback->thread);
    return true;
}

static PEPPER_FUNCTION(bool, start_playback, struct audio *audio)
{
    if (!audio || !thread_functions.create || !thread_functions.join)
        return false;
    if (audio->playback)
        return true;
    uint32_t size = audio->config->pair_count * PAIR_SIZE;
    guest_address buffer = heap_allocate(size);
    if (!buffer)
        return false;
    struct playback *playback = object_new(&playback_class);
    playback->audio = object_hold(audio);
    playback->buffer = buffer;
    playback->buffer_size = size;
    audio->playback = object_hold(playback); // another thread may stop it while the lock is let go
    mixer_join(&playback->voice, audio->config->rate);
    bool is_started = start_thread(playback);
    if (!is_started && audio->playback == playback)
        object_release(end_playback(audio));
    object_release(playback);
    return is_started;
}

static PEPPER_FUNCTION(bool, stop_playback, struct audio *audio)
{
    if (audio)
        stop(audio);
    return audio != NULL;
}

static pp_resource create_audio(pp_instance instance, struct audio given)
{
    if (instance != THE_INSTANCE || !given.config || !given.callback)
        return 0;
    struct audio *audio = object_new(&audio_class);
    given.object = audio->object;
    *audio = given;
    object_hold(audio->config);
    return object_give(audio);
}

static PEPPER_FUNCTION(pp_resource, create_1_0, pp_instance instance, struct audio_config *config,
                       pp_function callback, guest_address user_data)
{
    return create_audio(
        instance, (struct audio){.config = config, .callback = callback, .user_data = user_data});
}

static PEPPER_FUNCTION(pp_resource, create_1_1, pp_instance instance, struct audio_config *config,
                       pp_function callback, guest_address user_data)
{
    return create_audio(instance, (struct audio){.config = config,
                                                 .callback = callback,
                                                 .user_data = user_data,
                                                 .callback_takes_latency = true});
}

static PEPPER_FUNCTION(bool, is_audio, struct audio *audio)
{
    return audio != NULL;
}

static PEPPER_FUNCTION(pp_resource, get_config, struct audio *audio)
{
    return audio ? object_share(audio->config) : 0;
}

static uint32_t nearest_buffer(uint64_t pair_count)
{
    if (pair_count < SMALLEST_BUFFER)
        return SMALLEST_BUFFER;
    return pair_count < LARGEST_AUDIO_BUFFER ? (uint32_t)pair_count : LARGEST_AUDIO_BUFFER;
}

static PEPPER_FUNCTION(pp_resource, create_config, pp_instance instance, uint32_t rate,
                       uint32_t pair_count)
{
    if (instance != THE_INSTANCE || !is_sample_rate(rate) ||
        pair_count != nearest_buffer(pair_count))
        return 0;
    struct audio_config *config = object_new(&audio_config_class);
    config->rate = rate;
    config->pair_count = pair_count;
    return object_give(config);
}

static IRT_FUNCTION(uint32_t, recommend_buffer_1_0, uint32_t rate, uint32_t wanted)
{
    (void)rate;
    return nearest_buffer(wanted);
}

// Chrome rounded up to a multiple of the sound card's buffer.
static IRT_FUNCTION(uint32_t, recommend_buffer, pp_instance instance, uint32_t rate,
                    uint32_t wanted)
{
    (void)rate;
    if (instance != THE_INSTANCE)
        return 0;
    return nearest_buffer(align_up(nearest_buffer(wanted), USUAL_BUFFER));
}

static IRT_FUNCTION(uint32_t, recommend_rate, pp_instance instance)
{
    return instance == THE_INSTANCE ? USUAL_RATE : 0;
}

static PEPPER_FUNCTION(bool, is_config, struct audio_config *config)
{
    return config != NULL;
}

static PEPPER_FUNCTION(uint32_t, get_rate, struct audio_config *config)
{
    return config ? config->rate : 0;
}

static PEPPER_FUNCTION(uint32_t, get_pair_count, struct audio_config *config)
{
    return config ? config->pair_count : 0;
}

static irt_function *const audio_1_0[] = {create_1_0, is_audio, get_config, start_playback,
                                          stop_playback};
static irt_function *const audio_1_1[] = {create_1_1, is_audio, get_config, start_playback,
                                          stop_playback};
static irt_function *const config_1_0[] = {create_config, recommend_buffer_1_0, is_config, get_rate,
                                           get_pair_count};
static irt_function *const config_1_1[] = {create_config, recommend_buffer, is_config,
                                           get_rate,      get_pair_count,   recommend_rate};

const struct irt_interface pepper_audio[] = {
    {"PPB_Audio;1.0", audio_1_0, COUNT_OF(audio_1_0)},
    {"PPB_Audio;1.1", audio_1_1, COUNT_OF(audio_1_1)},
    {"PPB_AudioConfig;1.0", config_1_0, COUNT_OF(config_1_0)},
    {"PPB_AudioConfig;1.1", config_1_1, COUNT_OF(config_1_1)},
    {0},
};
