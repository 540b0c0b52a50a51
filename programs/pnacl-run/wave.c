#include "programs/pnacl-run/wave.h"

#include "base/file.h"

#include <fcntl.h>

#define PAIR_SIZE 4U
#define USUAL_RATE 44100U // for a file with no sound

// Every target is little-endian, as the format is.
struct header {
    char riff[4];
    uint32_t riff_size;
    char wave[4], format[4];
    uint32_t format_size;
    uint16_t encoding, channels;
    uint32_t rate, bytes_per_second;
    uint16_t pair_size, sample_bits;
    char data[4];
    uint32_t data_size;
};

static bool write_at(int file, uint64_t offset, const void *data, size_t size)
{
    return lseek(file, (off_t)offset, SEEK_SET) >= 0 && write_all(file, data, size);
}

static bool write_header(const struct wave *wave, uint32_t rate)
{
    struct header header = {
        .riff = {'R', 'I', 'F', 'F'},
        .riff_size = (uint32_t)(wave->size - offsetof(struct header, wave)),
        .wave = {'W', 'A', 'V', 'E'},
        .format = {'f', 'm', 't', ' '},
        .format_size = offsetof(struct header, data) - offsetof(struct header, encoding),
        .encoding = 1, // PCM
        .channels = 2,
        .rate = rate,
        .bytes_per_second = rate * PAIR_SIZE,
        .pair_size = PAIR_SIZE,
        .sample_bits = 16,
        .data = {'d', 'a', 't', 'a'},
        .data_size = (uint32_t)(wave->size - sizeof header),
    };
    return write_at(wave->file, 0, &header, sizeof header);
}

bool wave_open(struct wave *wave, const char *path, uint64_t size_limit)
{
    *wave = (struct wave){
        .file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666),
        .size = sizeof(struct header),
        .size_limit = size_limit < UINT32_MAX ? size_limit : UINT32_MAX,
    };
    return wave->file >= 0 && write_header(wave, USUAL_RATE);
}

// Silence is a hole in the file, so it takes no time to write.
bool wave_append(struct wave *wave, const pnacl_samples *samples)
{
    uint64_t room = wave->size_limit > sizeof(struct header)
                        ? (wave->size_limit - sizeof(struct header)) / PAIR_SIZE
                        : 0;
    if (samples->position > room || samples->pair_count > room - samples->position) {
        errno = EFBIG;
        return false;
    }
    uint64_t offset = sizeof(struct header) + samples->position * PAIR_SIZE;
    if (!write_at(wave->file, offset, samples->pairs, samples->pair_count * PAIR_SIZE))
        return false;
    wave->size = offset + samples->pair_count * PAIR_SIZE;
    return write_header(wave, samples->rate);
}
