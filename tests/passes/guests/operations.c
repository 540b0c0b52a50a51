// Applies operations to the records on standard input, and writes the results. The operations are
// made by test_operations.py, which builds this both natively and as a pexe.
#include <stdint.h>
#include <stdio.h>

enum {
    SLOT = 64
};

extern void (*const operations[])(const void *, const void *, const void *, void *);

int main(void)
{
    struct {
        uint32_t operation;
        unsigned char operands[3][SLOT];
    } record;
    while (fread(&record, sizeof record, 1, stdin) == 1) {
        unsigned char result[SLOT];
        for (int i = 0; i < SLOT; i++)
            result[i] = 0xa5; // to show a store that is too wide
        operations[record.operation](record.operands[0], record.operands[1], record.operands[2],
                                     result);
        fwrite(result, sizeof result, 1, stdout);
    }
    return 0;
}
