// The allocator: short-lived trees of small nodes, and long-lived strings that grow and die at
// random.
#include "workload.h"

#include <string.h>

enum {
    STRINGS = 20000
};

struct node {
    struct node *left, *right;
    uint32_t value;
};

struct string {
    char *letters;
    uint32_t length;
};

static struct node *grow_tree(int depth, uint64_t *random)
{
    struct node *node = allocate(sizeof *node);
    node->value = random_bits(random);
    node->left = depth > 0 ? grow_tree(depth - 1, random) : NULL;
    node->right = depth > 0 ? grow_tree(depth - 1, random) : NULL;
    return node;
}

static uint32_t fell_tree(struct node *node)
{
    if (!node)
        return 0;
    uint32_t sum = node->value + fell_tree(node->left);
    sum += fell_tree(node->right);
    free(node);
    return sum;
}

// Drops the string or appends to it, mostly a little. Returns its old length and middle letter.
static uint32_t change_string(struct string *string, uint64_t *random)
{
    uint32_t old =
        string->length ? string->length + (uint8_t)string->letters[string->length / 2] : 0;
    if (random_below(random, 3) == 0) {
        free(string->letters);
        *string = (struct string){0};
        return old;
    }
    uint32_t extra = 1 + random_below(random, random_below(random, 50) ? 60 : 4000);
    char *letters = realloc(string->letters, string->length + extra);
    require(letters, "out of memory");
    memset(letters + string->length, 'a' + (int)(extra % 26), extra);
    *string = (struct string){letters, string->length + extra};
    return old;
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("allocate", rounds);
    static struct string strings[STRINGS];
    uint64_t random = 1, checksum = 0;
    for (int round = 0; round < rounds; round++) {
        for (int depth = 4; depth <= 16; depth += 6)
            for (int count = 1 << (16 - depth); count > 0; count--)
                checksum = fold(checksum, fell_tree(grow_tree(depth, &random)));
        for (int step = 0; step < 100000; step++) {
            struct string *string = &strings[random_below(&random, STRINGS)];
            checksum = fold(checksum, change_string(string, &random));
        }
    }
    printf("%016" PRIx64 "\n", checksum);
    return 0;
}
