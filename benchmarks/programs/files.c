// Input and output: writes a table as text, reads it by lines, by characters and at random
// offsets, and copies some of it to standard output. It works in the current folder.
#include "workload.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    ROWS = 10000,
    LINE_SIZE = 128
};

static const char path[] = "table.csv";

static FILE *open_table(const char *mode)
{
    FILE *file = fopen(path, mode);
    require(file, "cannot open the table");
    return file;
}

static void write_rows(uint64_t *random)
{
    static const char *const places[] = {"Lagos", "Lima", "Oslo", "Osaka", "Wellington"};
    FILE *file = open_table("w");
    for (int row = 0; row < ROWS; row++) {
        uint32_t bits = random_bits(random);
        fprintf(file, "%d,%s,%08" PRIx32 ",%.2f\n", row, places[bits % COUNT_OF(places)], bits,
                (bits >> 12) / 4.0);
    }
    require(fclose(file) == 0, "cannot write the table");
}

static uint64_t parse_rows(void)
{
    FILE *file = open_table("r");
    uint64_t checksum = 0;
    for (char line[LINE_SIZE]; fgets(line, sizeof line, file);) {
        char *rest;
        long row = strtol(line, &rest, 10);
        rest = strchr(rest + 1, ',');
        require(rest, "a row is cut short");
        checksum = fold(checksum, strtoul(rest + 1, &rest, 16) + strlen(line));
        checksum = fold(checksum, (uint64_t)(4 * strtod(rest + 1, NULL)));
        if (row % 20 == 0 && strstr(line, "Os"))
            fputs(line, stdout);
    }
    fclose(file);
    return checksum;
}

static uint64_t count_commas(void)
{
    FILE *file = open_table("r");
    uint64_t commas = 0;
    for (int letter; (letter = getc(file)) != EOF;)
        commas += letter == ',';
    fclose(file);
    return commas;
}

static uint64_t read_at_random(uint64_t *random)
{
    int file = open(path, O_RDONLY);
    require(file >= 0, "cannot open the table");
    uint64_t checksum = 0;
    for (int count = 0; count < ROWS / 2; count++) {
        uint8_t record[LINE_SIZE];
        off_t offset = random_below(random, ROWS * 16);
        require(lseek(file, offset, SEEK_SET) == offset, "cannot seek");
        require(read(file, record, sizeof record) == sizeof record, "cannot read");
        checksum = fold(checksum, record[count % LINE_SIZE]);
    }
    close(file);
    return checksum;
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("files", rounds);
    uint64_t random = 1, checksum = 0;
    for (int round = 0; round < rounds; round++) {
        write_rows(&random);
        checksum = fold(checksum, parse_rows());
        checksum = fold(checksum, count_commas());
        checksum = fold(checksum, read_at_random(&random));
        require(unlink(path) == 0, "cannot remove the table");
    }
    printf("%016" PRIx64 "\n", checksum);
    return 0;
}
