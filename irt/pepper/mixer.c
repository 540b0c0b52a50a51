// The mix has the rate of the first voice, and a position in it is a count of pairs. Each voice
// adds its buffers into a ring of sums. Whatever all the voices have passed is complete, and is
// sent.
#include "irt/pepper/mixer.h"

#include "irt/pepper/player.h"
#include "sandbox/guest_clock.h"

// Room for one buffer at any change of rate.
#define RING_SIZE (2 * (size_t)LARGEST_AUDIO_BUFFER)

static struct {
    uint32_t rate;      // zero until something plays
    int64_t start_time; // of position 0
    uint64_t sent, end; // the ring holds the positions from the first to before the second
    int32_t (*ring)[2]; // a record
    struct voice *voices;
} mix;

static int16_t clamp(int32_t sum)
{
    return (int16_t)(sum < INT16_MIN ? INT16_MIN : sum > INT16_MAX ? INT16_MAX : sum);
}

static void send_until(uint64_t position)
{
    static struct player_message message = {.kind = PLAYER_SAMPLES};
    struct player_samples *piece = &message.samples;
    while (mix.sent < position && mix.sent < mix.end) {
        piece->position = mix.sent;
        piece->rate = mix.rate;
        piece->pair_count = 0;
        for (; mix.sent < position && mix.sent < mix.end &&
               piece->pair_count < COUNT_OF(piece->pairs);
             mix.sent++) {
            int32_t *sums = mix.ring[mix.sent % RING_SIZE];
            piece->pairs[piece->pair_count][0] = clamp(sums[0]);
            piece->pairs[piece->pair_count++][1] = clamp(sums[1]);
            sums[0] = sums[1] = 0;
        }
        player_send(&message);
    }
    if (mix.sent < position) // the rest is silence
        mix.sent = mix.end = position;
}

static void send_what_is_complete(void)
{
    uint64_t complete = mix.end;
    for (const struct voice *voice = mix.voices; voice; voice = voice->next)
        if (voice->start + voice->made < complete)
            complete = voice->start + voice->made;
    send_until(complete);
}

static uint64_t position_now(void)
{
    uint64_t elapsed = (uint64_t)(guest_clock_now(CLOCK_MONOTONIC) - mix.start_time);
    return elapsed / NANOSECONDS_PER_SECOND * mix.rate +
           elapsed % NANOSECONDS_PER_SECOND * mix.rate / NANOSECONDS_PER_SECOND;
}

void mixer_join(struct voice *voice, uint32_t rate)
{
    if (mix.rate == 0) {
        mix.rate = rate;
        mix.start_time = guest_clock_is_virtual() ? VIRTUAL_TIME_START : clock_now(CLOCK_MONOTONIC);
    }
    uint64_t now = position_now();
    *voice = (struct voice){mix.voices, rate, .start = now > mix.sent ? now : mix.sent};
    if (!mix.voices)
        send_until(voice->start);
    mix.voices = voice;
}

void mixer_leave(struct voice *voice)
{
    struct voice **link = &mix.voices;
    while (*link != voice)
        link = &(*link)->next;
    *link = voice->next;
    send_what_is_complete();
}

int64_t mixer_due_time(const struct voice *voice)
{
    uint64_t position = voice->start + voice->made;
    return mix.start_time + (int64_t)(position / mix.rate * NANOSECONDS_PER_SECOND +
                                      position % mix.rate * NANOSECONDS_PER_SECOND / mix.rate);
}

// The voice's sound for the next pair of the mix, if the buffer reaches that far. Between two of
// the voice's own pairs it follows a straight line.
static bool resample(const struct voice *voice, const int16_t (*pairs)[2], uint32_t count,
                     int32_t result[static 2])
{
    uint64_t exact = voice->made * voice->rate; // an index of the voice's pairs, times mix.rate
    uint64_t later = (exact + mix.rate - 1) / mix.rate;
    if (later >= voice->taken + count)
        return false;
    int64_t earlier_share = (int64_t)(later * mix.rate - exact);
    const int16_t *after = pairs[later - voice->taken];
    const int16_t *before = later == voice->taken ? voice->last : pairs[later - voice->taken - 1];
    for (size_t side = 0; side < 2; side++)
        result[side] =
            (int32_t)(after[side] + (before[side] - after[side]) * earlier_share / mix.rate);
    return true;
}

static void add_pair(uint64_t position, const int32_t pair[static 2])
{
    if (!mix.ring)
        mix.ring = record_new(RING_SIZE * sizeof *mix.ring);
    if (position >= mix.sent + RING_SIZE) // another voice is stuck, and loses its place
        send_until(position - RING_SIZE / 2);
    if (position < mix.sent)
        return;
    mix.ring[position % RING_SIZE][0] += pair[0];
    mix.ring[position % RING_SIZE][1] += pair[1];
    if (mix.end <= position)
        mix.end = position + 1;
}

void mixer_add(struct voice *voice, const int16_t (*pairs)[2], uint32_t count)
{
    bool is_heard = player_has(PLAYER_TAKES_SAMPLES);
    for (int32_t pair[2]; resample(voice, pairs, count, pair); voice->made++)
        if (is_heard)
            add_pair(voice->start + voice->made, pair);
    voice->taken += count;
    voice->last[0] = pairs[count - 1][0];
    voice->last[1] = pairs[count - 1][1];
    send_what_is_complete();
}
