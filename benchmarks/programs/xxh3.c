// Hashing: XXH3 takes keys, for which it uses 128-bit products, and long messages, for which it
// uses SSE2.
#include "workload.h"

#include <xxhash.h>

enum {
    MESSAGE_SIZE = 1 << 18,
    LONG_PASSES = 4 // so that keys and long messages take a similar time
};

static uint8_t message[MESSAGE_SIZE];

static uint64_t hash_pieces(size_t size)
{
    uint64_t sum = 0;
    for (size_t offset = 0; offset + size <= MESSAGE_SIZE; offset += size)
        sum += XXH3_64bits(message + offset, size);
    return sum;
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    uint64_t random = 1, checksum = 0;
    for (size_t index = 0; index < MESSAGE_SIZE; index++)
        message[index] = (uint8_t)random_bits(&random);

    announce("xxh3", rounds);
    for (int round = 0; round < rounds; round++) {
        checksum = fold(checksum, hash_pieces(9 + random_below(&random, 232)));
        for (int pass = 0; pass < LONG_PASSES; pass++) {
            message[random_below(&random, MESSAGE_SIZE)]++;
            checksum = fold(checksum, hash_pieces(1024 + random_below(&random, 32768)));
        }
    }
    printf("%016" PRIx64 "\n", checksum);
    return 0;
}
