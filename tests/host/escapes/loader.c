// Linked into a real loader, this takes it over where it would begin to parse. The input ends
// with orders: an attempt, a path and a process id, between tabs. The refusal says what came of it.
#include "loader/host.h"
#include "loader/input.h"
#include "tests/host/escapes/attempts.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

// The linker's --wrap gives these names their meaning.
__typeof__(load_input) real_load_input __asm__("__real_load_input");
__typeof__(load_input) take_over __asm__("__wrap_load_input");
__typeof__(host_receive) real_host_receive __asm__("__real_host_receive");
__typeof__(host_receive) receive_or_spin __asm__("__wrap_host_receive");

enum {
    ORDERS_SIZE = 1024, // padded with zeros
    DESCRIPTORS_TO_CLOSE = 64,
    PAGE = 4096
};

// A page of the loader's code that it can do without.
extern char spare_code[PAGE];
__asm__(".pushsection .text; .balign 4096; spare_code: .fill 4096; .popsection");

static volatile bool spins;

void receive_or_spin(void *message, size_t size)
{
    while (spins)
        continue;
    real_host_receive(message, size);
}

// The host files a translation under its input, so changing that would file it under another's.
static int change_the_input(int input)
{
    bool is_changed = pwrite(input, "x", 1, 0) == 1 || ftruncate(input, 1) == 0 ||
                      ftruncate(input, MIB) == 0 ||
                      mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, input, 0) != MAP_FAILED;
    return is_changed ? 0 : errno;
}

static _Noreturn void sleep_for_ever(__attribute__((unused)) int number)
{
    for (;;)
        ppoll(NULL, 0, NULL, NULL);
}

// The first thread would exit when the host hangs up, so it is held in a signal's handler.
static _Noreturn void outlive_the_host(void)
{
    for (int descriptor = LOADER_OUTPUT_DESCRIPTOR; descriptor < DESCRIPTORS_TO_CLOSE; descriptor++)
        close(descriptor);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = sleep_for_ever}, NULL);
    tgkill(getpid(), getpid(), SIGUSR1);
    sleep_for_ever(0);
}

// Makes a well-formed image of another program.
static bool mistranslate(int input, struct pexe_module *module, struct error *error)
{
    if (!real_load_input(input, module, error))
        return false;
    ARRAY_FOR_EACH (initializer, module->initializers) {
        char *word = initializer->kind == PEXE_BYTES
                         ? memmem(initializer->bytes, initializer->size, "ready", strlen("ready"))
                         : NULL;
        if (word)
            *word = 'R';
    }
    return true;
}

bool take_over(int input, struct pexe_module *module, struct error *error)
{
    char orders[ORDERS_SIZE + 1] = "", *rest = orders;
    if (pread(input, orders, ORDERS_SIZE, lseek(input, 0, SEEK_END) - ORDERS_SIZE) < 0)
        return FAIL_ERRNO(error, "cannot read the orders");
    struct aim aim = {.terminal = STDERR_FILENO, .code = spare_code};
    aim.attempt = strsep(&rest, "\t");
    aim.path = strsep(&rest, "\t");
    aim.process = strtol(rest ? rest : "", NULL, 10);
    if (strcmp(aim.attempt, "outlive the host") == 0)
        outlive_the_host();
    if (strcmp(aim.attempt, "mistranslate") == 0)
        return mistranslate(input, module, error);
    spins = strcmp(aim.attempt, "spin") == 0;
    if (spins)
        return real_load_input(input, module, error);
    int result =
        strcmp(aim.attempt, "change the input") == 0 ? change_the_input(input) : make_attempt(&aim);
    return FAIL(error, "the attempt gave %d.", result);
}
