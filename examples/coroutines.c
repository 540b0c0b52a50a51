// Merges two search trees into one sorted list. Each tree is walked by plain recursion, in a
// coroutine that stops at every word.
#include <pnacl_coroutine.h>
#include <stdio.h>
#include <string.h>

struct tree {
    char *word;
    struct tree *left, *right;
};

static int walk(void *argument) // NOLINT(misc-no-recursion)
{
    struct tree *tree = argument;
    if (tree) {
        walk(tree->left);
        pnacl_coroutine_yield(tree->word);
        walk(tree->right);
    }
    return 0;
}

static const char *next_word(pnacl_coroutine *walker)
{
    void *word = NULL;
    return pnacl_coroutine_resume(walker, &word) ? word : NULL;
}

int main(void)
{
    struct tree first = {"damson", &(struct tree){"apple", NULL, &(struct tree){.word = "cherry"}},
                         &(struct tree){.word = "grape"}};
    struct tree second = {"elder", &(struct tree){.word = "banana"}, &(struct tree){.word = "fig"}};

    pnacl_coroutine *walkers[] = {pnacl_coroutine_create(walk, &first, 0),
                                  pnacl_coroutine_create(walk, &second, 0)};
    if (!walkers[0] || !walkers[1]) {
        perror("pnacl_coroutine_create");
        return 1;
    }
    const char *words[] = {next_word(walkers[0]), next_word(walkers[1])};
    while (words[0] || words[1]) {
        int least = !words[0] || (words[1] && strcmp(words[1], words[0]) < 0);
        puts(words[least]);
        words[least] = next_word(walkers[least]);
    }
    pnacl_coroutine_destroy(walkers[0]);
    pnacl_coroutine_destroy(walkers[1]);
    return 0;
}
