// Cryptography with libsodium. The first argument is a task, and the second its rounds.
#include "workload.h"

#include <sodium.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 16384, // as in a TLS record
    KEY_SIZE = 32
};

// libsodium asks cpuid which of its kernels to use, in assembly, and makes these functions weak so
// that a program can answer instead. Debian's build is left to ask.
#ifdef HAVE_SMMINTRIN_H
int sodium_runtime_has_sse2(void)
{
    return 1;
}

int sodium_runtime_has_ssse3(void)
{
    return 1;
}

int sodium_runtime_has_sse41(void)
{
    return 1;
}
#endif

// Each task replaces the key, so that every round depends on the last.
static uint8_t key[KEY_SIZE], message[MESSAGE_SIZE];

static void seal_and_open(void)
{
    static const uint8_t nonce[crypto_aead_chacha20poly1305_IETF_NPUBBYTES];
    static uint8_t sealed[MESSAGE_SIZE + crypto_aead_chacha20poly1305_IETF_ABYTES];
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed, NULL, message, MESSAGE_SIZE, NULL, 0, NULL,
                                              nonce, key);
    int status = crypto_aead_chacha20poly1305_ietf_decrypt(message, NULL, NULL, sealed,
                                                           sizeof sealed, NULL, 0, nonce, key);
    require(status == 0, "the message is not authentic");
    memcpy(key, sealed + sizeof sealed - KEY_SIZE, KEY_SIZE);
}

static void agree_on_key(void)
{
    uint8_t shared[KEY_SIZE];
    require(crypto_scalarmult_curve25519(shared, message, key) == 0, "the point is weak");
    memcpy(key, shared, KEY_SIZE);
}

static void hash_message(void)
{
    memcpy(message, key, KEY_SIZE);
    crypto_generichash_blake2b(key, KEY_SIZE, message, MESSAGE_SIZE, NULL, 0);
}

static void fill_repeatably(void *const buffer, const size_t size)
{
    uint64_t random = size;
    for (size_t index = 0; index < size; index++)
        ((uint8_t *)buffer)[index] = (uint8_t)random_bits(&random);
}

int main(int argc, char **argv)
{
    static const struct task {
        const char *name;
        void (*run)(void);
    } tasks[] = {{"chacha20", seal_and_open}, {"x25519", agree_on_key}, {"blake2b", hash_message}};
    static randombytes_implementation repeatable = {.buf = fill_repeatably};

    int rounds = parse_rounds(argc - 1, argv + 1);
    size_t chosen = 0;
    while (chosen < COUNT_OF(tasks) && strcmp(tasks[chosen].name, argv[1]) != 0)
        chosen++;
    require(chosen < COUNT_OF(tasks), "the task is chacha20, x25519 or blake2b");
    randombytes_set_implementation(&repeatable);
    require(sodium_init() == 0, "cannot start libsodium");
    randombytes_buf(key, KEY_SIZE);
    randombytes_buf(message, MESSAGE_SIZE);

    announce(tasks[chosen].name, rounds);
    for (int round = 0; round < rounds; round++)
        tasks[chosen].run();
    char digits[2 * KEY_SIZE + 1];
    puts(sodium_bin2hex(digits, sizeof digits, key, KEY_SIZE));
    return 0;
}
