#include "driver/debug.h"

#include "driver/symbols.h"
#include "pexe/finalize.h"
#include "pexe/llvm/debug_writer.h"
#include "protocol/debug.h"

bool wants_debug_information(const struct command_line *line)
{
    bool can_hold_it = line->product == PRODUCT_PEXE || line->product == PRODUCT_OBJECT;
    return can_hold_it && !line->strips_names && !line->strips_debug_information;
}

static void append(struct contents *file, const void *data, size_t size)
{
    file->data = reallocate(file->data, file->size + size, 1);
    memcpy(file->data + file->size, data, size);
    file->size += size;
}

// A global's name would only add to what each start reads: gdb finds it in the tail.
bool finalize_program(LLVMModuleRef program, const struct command_line *line,
                      bool objects_had_debug_information, struct contents *pexe,
                      struct error *error)
{
    struct pexe_finalize_options options = {
        .keep_function_names =
            (line->has_debug_option || objects_had_debug_information) && !line->strips_names};
    if (objects_had_debug_information && wants_debug_information(line))
        options.debug = debug_writer_create(program, readable_name);
    if (!pexe_finalize(program, options, pexe, error))
        return false;
    if (!options.debug)
        return true;
    struct contents tail = debug_writer_finish(options.debug);
    append(pexe, DEBUG_MARKER, DEBUG_MARKER_SIZE);
    append(pexe, tail.data, tail.size);
    free(tail.data);
    return true;
}
