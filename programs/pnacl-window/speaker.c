// The module makes sound by the machine's clock, and the card plays it by its own. A short queue
// lies between them. It is filled again when it runs dry, and emptied if it stays long.
#include "programs/pnacl-window/speaker.h"

#include "base/common.h"

#include <SDL2/SDL.h>

#define PAIR_SIZE 4U
#define DEVICE_BUFFER 512 // pairs

// Lengths of the queue, in pairs.
#define CUSHION 2048U
#define TOO_LONG (3 * CUSHION) // if it is never shorter for a second
#define LONGEST 96000U

static struct {
    bool has_tried;
    SDL_AudioDeviceID device; // or zero
    uint32_t shortest_queue;  // in the last `pairs_watched`
    size_t pairs_watched;
} speaker;

void speaker_start(void)
{
    SDL_InitSubSystem(SDL_INIT_AUDIO); // a failure shows when the device is opened
}

static void open_device(uint32_t rate)
{
    SDL_AudioSpec wanted = {
        .freq = (int)rate, .format = AUDIO_S16SYS, .channels = 2, .samples = DEVICE_BUFFER};
    speaker.has_tried = true;
    speaker.device = SDL_OpenAudioDevice(NULL, false, &wanted, NULL, 0);
    if (speaker.device)
        SDL_PauseAudioDevice(speaker.device, false);
    else
        fprintf(stderr, "pnacl-run: there will be no sound: %s\n", SDL_GetError());
}

static bool is_lagging(uint32_t queued, const pnacl_samples *samples)
{
    if (speaker.pairs_watched == 0 || queued < speaker.shortest_queue)
        speaker.shortest_queue = queued;
    speaker.pairs_watched += samples->pair_count;
    if (speaker.pairs_watched < samples->rate)
        return queued > LONGEST;
    speaker.pairs_watched = 0;
    return speaker.shortest_queue > TOO_LONG;
}

void speaker_play(const pnacl_samples *samples)
{
    static const uint8_t silence[CUSHION * PAIR_SIZE];
    if (!speaker.has_tried)
        open_device(samples->rate);
    if (!speaker.device)
        return;
    uint32_t queued = SDL_GetQueuedAudioSize(speaker.device) / PAIR_SIZE;
    if (is_lagging(queued, samples) || queued == 0) {
        SDL_ClearQueuedAudio(speaker.device);
        SDL_QueueAudio(speaker.device, silence, sizeof silence);
    }
    SDL_QueueAudio(speaker.device, samples->pairs, (uint32_t)samples->pair_count * PAIR_SIZE);
}
