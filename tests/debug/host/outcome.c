// An application that runs a pexe with one argument, and prints the trap that ends it.
#include <pnacl.h>
#include <stdio.h>

int main(int count, char **words)
{
    pnacl_error error;
    pnacl_instance_options options = {.size = sizeof options,
                                      .arguments = (const char *const *)words + 1};
    pnacl_module *module = count > 1 ? pnacl_module_load_file(words[1], NULL, &error) : NULL;
    pnacl_instance *instance = module ? pnacl_instance_start(module, &options, &error) : NULL;
    if (!instance)
        return 1;
    pnacl_module_free(module); // the instance must still find the lines
    const pnacl_outcome *outcome = pnacl_instance_wait(instance, PNACL_FOREVER);
    puts(outcome->message);
    for (const char *const *name = outcome->backtrace; *name; name++)
        puts(*name);
#ifdef HAS_SOURCE_FRAMES
    for (const pnacl_source_frame *const *next = outcome->source_frames; *next; next++) {
        const pnacl_source_frame *frame = *next;
        printf("%s %s:%u %s\n", frame->function, frame->file ? frame->file : "?", frame->line,
               frame->is_inlined ? "inlined" : "called");
    }
#endif
    pnacl_instance_free(instance);
    return 0;
}
