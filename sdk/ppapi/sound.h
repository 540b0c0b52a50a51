/* Sound. A sample frame is two int16_t, left and then right. */
#pragma once

#include "types.h"

enum {
    PP_AUDIOMINSAMPLEFRAMECOUNT = 64,
    PP_AUDIOMAXSAMPLEFRAMECOUNT = 32768
};

typedef enum {
    PP_AUDIOSAMPLERATE_NONE = 0,
    PP_AUDIOSAMPLERATE_44100 = 44100,
    PP_AUDIOSAMPLERATE_48000 = 48000
} PP_AudioSampleRate;

#define PPB_AUDIO_CONFIG_INTERFACE_1_1 "PPB_AudioConfig;1.1"
#define PPB_AUDIO_CONFIG_INTERFACE PPB_AUDIO_CONFIG_INTERFACE_1_1
typedef struct PPB_AudioConfig_1_1 {
    PP_Resource (*CreateStereo16Bit)(PP_Instance instance, PP_AudioSampleRate rate,
                                     uint32_t frame_count);
    uint32_t (*RecommendSampleFrameCount)(PP_Instance instance, PP_AudioSampleRate rate,
                                          uint32_t wanted);
    PP_Bool (*IsAudioConfig)(PP_Resource resource);
    PP_AudioSampleRate (*GetSampleRate)(PP_Resource config);
    uint32_t (*GetSampleFrameCount)(PP_Resource config);
    PP_AudioSampleRate (*RecommendSampleRate)(PP_Instance instance);
} PPB_AudioConfig;

/* Fills the buffer, on a thread of its own. The size is in bytes. */
typedef void (*PPB_Audio_Callback)(void *buffer, uint32_t size, PP_TimeDelta latency,
                                   void *user_data);

#define PPB_AUDIO_INTERFACE_1_1 "PPB_Audio;1.1"
#define PPB_AUDIO_INTERFACE PPB_AUDIO_INTERFACE_1_1
typedef struct PPB_Audio_1_1 {
    PP_Resource (*Create)(PP_Instance instance, PP_Resource config, PPB_Audio_Callback callback,
                          void *user_data);
    PP_Bool (*IsAudio)(PP_Resource resource);
    PP_Resource (*GetCurrentConfig)(PP_Resource audio);
    PP_Bool (*StartPlayback)(PP_Resource audio);
    PP_Bool (*StopPlayback)(PP_Resource audio); /* it waits for the callback to return */
} PPB_Audio;
