// Compression: bzip2 packs and unpacks text whose words have a skewed frequency.
#include "text.h"
#include "workload.h"

#include <bzlib.h>
#include <string.h>

enum {
    TEXT_SIZE = 400000,
    PACKED_CAPACITY = 2 * TEXT_SIZE
};

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("bzip2", rounds);
    static char text[TEXT_SIZE], packed[PACKED_CAPACITY], unpacked[TEXT_SIZE];
    uint64_t random = 1, checksum = 0;
    for (int round = 0; round < rounds; round++) {
        write_text(text, TEXT_SIZE, &random);
        unsigned packed_size = PACKED_CAPACITY, size = TEXT_SIZE;
        require(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, 9, 0, 0) == BZ_OK,
                "cannot compress");
        require(BZ2_bzBuffToBuffDecompress(unpacked, &size, packed, packed_size, 0, 0) == BZ_OK,
                "cannot decompress");
        require(size == TEXT_SIZE && memcmp(text, unpacked, size) == 0, "the text has changed");
        for (unsigned index = 0; index < packed_size; index++)
            checksum = fold(checksum, (unsigned char)packed[index]);
    }
    printf("%016" PRIx64 "\n", checksum);
    return 0;
}
