// Blames a throw that never was, or whose frames are gone, and then aborts.
#include <irt.h>
#include <pthread.h>
#include <string.h>

static struct {
    int (*remember)(void);
    int (*blame)(void);
} throws;

static void *remember(void *unused)
{
    throws.remember();
    return unused;
}

int main(int count, char **words)
{
    if (count < 2 || !nacl_interface_query("pnacl-irt-throws-0.1", &throws, sizeof throws))
        return 1;
    pthread_t thread;
    if (strcmp(words[1], "other thread") == 0 && !pthread_create(&thread, NULL, remember, NULL))
        pthread_join(thread, NULL);
    if (strcmp(words[1], "returned") == 0)
        remember(NULL);
    throws.blame();
    __builtin_trap();
}
