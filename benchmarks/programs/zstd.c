// Compression: zstd packs text at its fastest level, at its default, and at one that searches for
// matches with SSE2. It unpacks each result several times, as that is so much quicker.
#include "text.h"
#include "workload.h"

#include <string.h>
#include <zstd.h>

enum {
    TEXT_SIZE = 400000,
    UNPACKINGS = 3
};

static char text[TEXT_SIZE], packed[ZSTD_COMPRESSBOUND(TEXT_SIZE)], unpacked[TEXT_SIZE];

// Returns the packed size.
static size_t pack_and_unpack(ZSTD_CCtx *packer, ZSTD_DCtx *unpacker, int level)
{
    size_t packed_size = ZSTD_compressCCtx(packer, packed, sizeof packed, text, TEXT_SIZE, level);
    require(!ZSTD_isError(packed_size), "cannot compress");
    for (int turn = 0; turn < UNPACKINGS; turn++) {
        size_t size = ZSTD_decompressDCtx(unpacker, unpacked, TEXT_SIZE, packed, packed_size);
        require(size == TEXT_SIZE, "cannot decompress");
    }
    return packed_size;
}

int main(int argc, char **argv)
{
    static const int levels[] = {1, 3, 6};
    int rounds = parse_rounds(argc, argv);
    uint64_t random = 1, checksum = 0;
    write_text(text, TEXT_SIZE, &random);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    ZSTD_DCtx *unpacker = ZSTD_createDCtx();
    require(packer && unpacker, "out of memory");

    announce("zstd", rounds);
    for (int round = 0; round < rounds; round++) {
        text[random_below(&random, TEXT_SIZE)] = '.';
        for (size_t index = 0; index < COUNT_OF(levels); index++)
            checksum = fold(checksum, pack_and_unpack(packer, unpacker, levels[index]));
    }
    require(memcmp(text, unpacked, TEXT_SIZE) == 0, "the text has changed");
    printf("%016" PRIx64 "\n", checksum);
    ZSTD_freeCCtx(packer);
    ZSTD_freeDCtx(unpacker);
    return 0;
}
