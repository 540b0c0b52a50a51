// An image codec: libwebp's lossy format, at its default quality and effort. The first argument is
// `encode` or `decode`, and the second its rounds.
#include "workload.h"

#include <string.h>
#include <webp/decode.h>
#include <webp/encode.h>

enum {
    WIDTH = 512,
    HEIGHT = 384,
    CHANNELS = 4,
    STRIDE = WIDTH * CHANNELS,
    DISCS = 300,
    QUALITY = 75
};

// libwebp asks cpuid which of its kernels to use, and lets a program answer where there is none.
#if defined(__pnacl__) || defined(__wasm__)
#include <src/dsp/cpu.h>

static int has_feature(CPUFeature feature)
{
    return feature == kSSE2 || feature == kSSE3 || feature == kSSE4_1;
}

__attribute__((constructor)) static void describe_processor(void)
{
    VP8GetCPUInfo = has_feature;
}
#endif

static uint8_t pixels[HEIGHT][WIDTH][CHANNELS];

static void paint_disc(int radius, uint64_t *random)
{
    int middle_x = (int)random_below(random, WIDTH), middle_y = (int)random_below(random, HEIGHT);
    uint32_t colour = random_bits(random), roughness = 1 + random_below(random, 32);
    for (int y = middle_y - radius; y < middle_y + radius; y++)
        for (int x = middle_x - radius; x < middle_x + radius; x++) {
            int square = (x - middle_x) * (x - middle_x) + (y - middle_y) * (y - middle_y);
            if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT || square >= radius * radius)
                continue;
            uint32_t light = (uint32_t)(96 - 96 * square / (radius * radius));
            light += random_below(random, roughness);
            for (int channel = 0; channel < 3; channel++)
                pixels[y][x][channel] = (uint8_t)((colour >> 8 * channel & 127) + light);
        }
}

// Ever smaller discs, shaded and rough, have a photograph's mix of edges, slopes and texture.
static void paint(void)
{
    uint64_t random = 1;
    memset(pixels, UINT8_MAX, sizeof pixels);
    for (int index = 0; index < DISCS; index++)
        paint_disc(4 + 1500 / (index + 6), &random);
}

static size_t encode(uint8_t **file)
{
    size_t size = WebPEncodeRGBA(pixels[0][0], WIDTH, HEIGHT, STRIDE, QUALITY, file);
    require(size > 0, "cannot encode");
    return size;
}

static void decode(const uint8_t *file, size_t size)
{
    require(WebPDecodeRGBAInto(file, size, pixels[0][0], sizeof pixels, STRIDE) != NULL,
            "cannot decode");
}

static uint64_t digest(const uint8_t *bytes, size_t size)
{
    uint64_t checksum = 0;
    for (size_t index = 0; index < size; index++)
        checksum = fold(checksum, bytes[index]);
    return checksum;
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc - 1, argv + 1);
    bool decodes = strcmp(argv[1], "decode") == 0;
    require(decodes || strcmp(argv[1], "encode") == 0, "the task is encode or decode");
    paint();
    uint8_t *file = NULL;
    size_t size = decodes ? encode(&file) : 0;

    announce(argv[1], rounds);
    for (int round = 0; round < rounds; round++) {
        if (decodes) {
            decode(file, size);
        } else {
            WebPFree(file);
            size = encode(&file);
        }
    }
    uint64_t checksum = decodes ? digest(pixels[0][0], sizeof pixels) : digest(file, size);
    printf("%zu bytes, %016" PRIx64 "\n", size, checksum);
    WebPFree(file);
    return 0;
}
