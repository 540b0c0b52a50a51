// Greets its first argument, or else the world.
#include <stdio.h>

int main(int count, char **words)
{
    printf("Hello, %s, from a pexe with %zu-bit pointers.\n", count > 1 ? words[1] : "world",
           8 * sizeof(void *));
    return 0;
}
