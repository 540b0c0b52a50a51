// Decodes untrusted data with an unmodified libbzip2, which runs in a sandbox.
//
//     pnacl-cc -O2 LIBBZIP2_SOURCES --export=BZ2_bzBuffToBuffDecompress -o bzip2.pexe
//     cc unbzip.c $(pkg-config --cflags --libs pnacl) -o unbzip
//     ./unbzip bzip2.pexe <file.bz2 >file
#include <pnacl.h>
#include <stdio.h>

#define SECONDS 60.0
#define CAPACITY (64U << 20)

// The guest works on this in place. Pages that it does not touch cost nothing.
struct workspace {
    volatile uint32_t output_size;
    char input[CAPACITY + 1], output[CAPACITY];
};

typedef int decompressor(char *output, volatile uint32_t *output_size, char *input,
                         uint32_t input_size, int small, int verbosity);

// Returns null, or what went wrong.
static const char *decode(pnacl_instance *instance, pnacl_error *error)
{
    pnacl_function *function =
        pnacl_function_find(instance, "BZ2_bzBuffToBuffDecompress", "i(pppiii)", SECONDS, error);
    if (!function)
        return error->message;
    decompressor *decompress = (decompressor *)pnacl_function_pointer(function, SECONDS, error);
    struct workspace *shared = pnacl_shared_create(instance, sizeof *shared, SECONDS, error);
    if (!decompress || !shared)
        return error->message;

    uint32_t input_size = (uint32_t)fread(shared->input, 1, sizeof shared->input, stdin);
    if (input_size > CAPACITY)
        return "the input is over 64 MiB";
    shared->output_size = CAPACITY;
    int status = decompress(shared->output, &shared->output_size, shared->input, input_size, 0, 0);
    if (!pnacl_function_check(function, error))
        return error->message;

    // The guest can write to shared memory at any time: read a value once, then check it.
    uint32_t output_size = shared->output_size;
    if (status != 0 || output_size > CAPACITY)
        return "the input is damaged, or expands to over 64 MiB";
    fwrite(shared->output, 1, output_size, stdout);
    return fflush(stdout) == 0 && !ferror(stdout) ? NULL : "cannot write the output";
}

int main(int count, char **words)
{
    if (count != 2) {
        fputs("usage: unbzip bzip2.pexe <INPUT >OUTPUT\n", stderr);
        return 2;
    }
    pnacl_error error;
    pnacl_instance_options options = {.size = sizeof options, .memory = 256U << 20};
    pnacl_module *module = pnacl_module_load_file(words[1], NULL, &error);
    pnacl_instance *instance = module ? pnacl_instance_start(module, &options, &error) : NULL;
    const char *problem = instance ? decode(instance, &error) : error.message;
    if (problem)
        fprintf(stderr, "unbzip: %s\n", problem);
    pnacl_instance_free(instance);
    pnacl_module_free(module);
    return problem ? 1 : 0;
}
