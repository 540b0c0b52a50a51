// Arguments are %aN and results %vN. LLVM needs the pointers that a pexe leaves out: %pN.M is
// operand M of instruction N as a pointer, and %pN is its result as one.
#include "pexe/printer.h"
#include "pexe/types.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct printer {
    const struct pexe_module *module;
    const struct pexe_body *body;
    FILE *out;
    uint32_t first_result;
    const struct pexe_instruction *instruction;
    uint32_t position;
};

static const char *const integer_operations[] = {
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"};
static const char *const float_operations[] = {"fadd", "fsub",
                                               "fmul", [PEXE_SDIV] = "fdiv", [PEXE_SREM] = "frem"};
static const char *const casts[] = {
    "trunc",  "zext",   "sext",    "fptoui", "fptosi",
    "uitofp", "sitofp", "fptrunc", "fpext",  [PEXE_BITCAST] = "bitcast"};
static const char *const float_predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                               "one",   "ord", "uno", "ueq", "ugt", "uge",
                                               "ult",   "ule", "une", "true"};
static const char *const integer_predicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                                 "ule", "sgt", "sge", "slt", "sle"};

// LLVM writes a float as the double of the same value. Converting a NaN could change its payload.
static uint64_t widen_float(uint32_t bits)
{
    enum {
        FLOAT_FRACTION_BITS = 23,
        DOUBLE_FRACTION_BITS = 52
    };
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    double wide = isnan(narrow) ? copysignf(INFINITY, narrow) : narrow;
    uint64_t result, fraction = isnan(narrow) ? bits % (1U << FLOAT_FRACTION_BITS) : 0;
    memcpy(&result, &wide, sizeof result);
    return result | fraction << (DOUBLE_FRACTION_BITS - FLOAT_FRACTION_BITS);
}

static void print_constant(enum pexe_type type, uint64_t bits, FILE *out)
{
    if (type == PEXE_I1)
        fputs(bits ? "true" : "false", out);
    else if (pexe_types[type].is_float)
        fprintf(out, "0x%016" PRIX64, type == PEXE_FLOAT ? widen_float((uint32_t)bits) : bits);
    else
        fprintf(out, "%" PRId64, pexe_sign_extend(type, bits));
}

static uint32_t operand(const struct printer *printer, uint32_t index)
{
    return printer->body->operands.items[printer->instruction->first_operand + index];
}

static const struct pexe_edge *edge(const struct printer *printer, uint32_t index)
{
    return &printer->body->edges.items[printer->instruction->first_edge + index];
}

static void print_bare(const struct printer *printer, const char *before, uint32_t index)
{
    uint32_t id = operand(printer, index);
    const struct pexe_value *value = pexe_local_value(printer->body, id);
    fputs(before, printer->out);
    if (!value)
        print_address(printer->module, id, printer->out);
    else if (value->kind == PEXE_ARGUMENT)
        fprintf(printer->out, "%%a%u", id - printer->body->first_value_id);
    else if (value->kind == PEXE_RESULT)
        fprintf(printer->out, "%%v%u", id - printer->first_result);
    else if (value->kind == PEXE_UNDEF)
        fputs("undef", printer->out);
    else
        print_constant(value->type, value->bits, printer->out);
}

static void print_typed(const struct printer *printer, const char *before, uint32_t index)
{
    fputs(before, printer->out);
    fputs(pexe_types[pexe_type_of(printer->body, operand(printer, index))].name, printer->out);
    print_bare(printer, " ", index);
}

static void print_operands(const struct printer *printer, const char *mnemonic)
{
    for (uint32_t i = 0; i < printer->instruction->operand_count; i++)
        print_typed(printer, i ? ", " : mnemonic, i);
}

// A global is a pointer already. A function is not taken as one: calling it would be a direct call.
static bool is_global(const struct printer *printer, uint32_t id)
{
    return id >= printer->module->functions.count && id < printer->body->first_value_id;
}

static void make_pointer(const struct printer *printer, uint32_t index)
{
    if (is_global(printer, operand(printer, index)))
        return;
    fprintf(printer->out, "  %%p%u.%u = inttoptr", printer->position, index);
    print_typed(printer, " ", index);
    fputs(" to ptr\n", printer->out);
}

static void print_pointer(const struct printer *printer, const char *before, uint32_t index)
{
    fputs(before, printer->out);
    if (is_global(printer, operand(printer, index)))
        print_symbol(printer->module, operand(printer, index), printer->out);
    else
        fprintf(printer->out, "%%p%u.%u", printer->position, index);
}

// `letters` is the signature of the intrinsic that is called, or null.
static void print_call(const struct printer *printer, const char *letters)
{
    const struct pexe_instruction *call = printer->instruction;
    fprintf(printer->out, "%scall %s ", call->is_tail_call ? "tail " : "",
            letters ? letter_type_name(letters[0]) : pexe_types[call->type].name);
    if (call->opcode == PEXE_CALL)
        print_symbol(printer->module, operand(printer, 0), printer->out);
    else
        print_pointer(printer, "", 0);
    putc('(', printer->out);
    for (uint32_t i = 1; i < call->operand_count; i++) {
        if (letters && letters[i] == 'p')
            print_pointer(printer, i > 1 ? ", ptr " : "ptr ", i);
        else if (!letters || letters[i] != 'a')
            print_typed(printer, i > 1 ? ", " : "", i);
    }
    putc(')', printer->out);
}

static void print_arithmetic(const struct printer *printer)
{
    uint32_t detail = printer->instruction->detail;
    bool is_float = pexe_types[pexe_type_of(printer->body, operand(printer, 0))].is_float;
    if (printer->instruction->opcode == PEXE_BINARY)
        fputs(is_float ? float_operations[detail] : integer_operations[detail], printer->out);
    else if (is_float)
        fprintf(printer->out, "fcmp %s", float_predicates[detail]);
    else
        fprintf(printer->out, "icmp %s", integer_predicates[detail - PEXE_FIRST_INTEGER_PREDICATE]);
    print_typed(printer, " ", 0);
    print_bare(printer, ", ", 1);
}

static void print_phi(const struct printer *printer)
{
    fprintf(printer->out, "phi %s", pexe_types[printer->instruction->type].name);
    for (uint32_t i = 0; i < printer->instruction->edge_count; i++) {
        print_bare(printer, i ? ", [ " : " [ ", i);
        fprintf(printer->out, ", %%b%u ]", edge(printer, i)->block);
    }
}

static void print_access(const struct printer *printer)
{
    if (printer->instruction->opcode == PEXE_LOAD)
        fprintf(printer->out, "load %s", pexe_types[printer->instruction->type].name);
    else
        print_typed(printer, "store ", 1);
    print_pointer(printer, ", ptr ", 0);
    fprintf(printer->out, ", align %u", printer->instruction->detail);
}

static void print_branch(const struct printer *printer)
{
    if (printer->instruction->operand_count) {
        print_operands(printer, "br ");
        fprintf(printer->out, ", label %%b%u, label %%b%u", edge(printer, 0)->block,
                edge(printer, 1)->block);
    } else {
        fprintf(printer->out, "br label %%b%u", edge(printer, 0)->block);
    }
}

static void print_switch(const struct printer *printer)
{
    enum pexe_type type = pexe_type_of(printer->body, operand(printer, 0));
    print_operands(printer, "switch ");
    fprintf(printer->out, ", label %%b%u [\n", edge(printer, 0)->block);
    for (uint32_t i = 1; i < printer->instruction->edge_count; i++)
        fprintf(printer->out, "    %s %" PRId64 ", label %%b%u\n", pexe_types[type].name,
                pexe_sign_extend(type, edge(printer, i)->case_value), edge(printer, i)->block);
    fputs("  ]", printer->out);
}

static void print_operation(const struct printer *printer, const char *letters)
{
    const struct pexe_instruction *instruction = printer->instruction;
    switch (instruction->opcode) {
    case PEXE_BINARY:
    case PEXE_COMPARE: print_arithmetic(printer); break;
    case PEXE_CAST:
        fputs(casts[instruction->detail], printer->out);
        print_operands(printer, " ");
        fprintf(printer->out, " to %s", pexe_types[instruction->type].name);
        break;
    case PEXE_SELECT: print_operands(printer, "select "); break;
    case PEXE_EXTRACT: print_operands(printer, "extractelement "); break;
    case PEXE_INSERT: print_operands(printer, "insertelement "); break;
    case PEXE_PHI: print_phi(printer); break;
    case PEXE_ALLOCA:
        print_operands(printer, "alloca i8, ");
        fprintf(printer->out, ", align %u", instruction->detail ? instruction->detail : 1);
        break;
    case PEXE_LOAD:
    case PEXE_STORE: print_access(printer); break;
    case PEXE_CALL:
    case PEXE_CALL_INDIRECT: print_call(printer, letters); break;
    case PEXE_RETURN:
        fputs(instruction->operand_count ? "ret" : "ret void", printer->out);
        print_operands(printer, " ");
        break;
    case PEXE_BRANCH: print_branch(printer); break;
    case PEXE_SWITCH: print_switch(printer); break;
    case PEXE_UNREACHABLE: fputs("unreachable", printer->out); break;
    }
}

static const char *intrinsic_letters(const struct printer *printer)
{
    if (printer->instruction->opcode != PEXE_CALL)
        return NULL;
    const struct pexe_function *callee = &printer->module->functions.items[operand(printer, 0)];
    return callee->intrinsic ? pexe_find_intrinsic(callee->name)->signature : NULL;
}

static void print_instruction(const struct printer *printer)
{
    const struct pexe_instruction *instruction = printer->instruction;
    enum pexe_opcode opcode = instruction->opcode;
    const char *letters = intrinsic_letters(printer);
    if (opcode == PEXE_LOAD || opcode == PEXE_STORE || opcode == PEXE_CALL_INDIRECT)
        make_pointer(printer, 0);
    for (uint32_t i = 1; letters && letters[i]; i++)
        if (letters[i] == 'p')
            make_pointer(printer, i);

    bool gives_pointer = opcode == PEXE_ALLOCA || (letters && letters[0] == 'p');
    uint32_t result = instruction->result - printer->first_result;
    fputs("  ", printer->out);
    if (gives_pointer)
        fprintf(printer->out, "%%p%u = ", printer->position);
    else if (instruction->type != PEXE_VOID)
        fprintf(printer->out, "%%v%u = ", result);
    print_operation(printer, letters);
    putc('\n', printer->out);
    if (gives_pointer)
        fprintf(printer->out, "  %%v%u = ptrtoint ptr %%p%u to i32\n", result, printer->position);
}

void print_body(const struct pexe_module *module, uint32_t function, FILE *out)
{
    struct pexe_body body;
    pexe_decode_body(module, function, &body);
    struct printer printer = {module, &body, out, .first_result = body.first_value_id};
    ARRAY_FOR_EACH (value, body.values)
        if (value->kind != PEXE_RESULT)
            printer.first_result++;
    for (size_t block = 0; block < body.blocks.count; block++) {
        fprintf(out, "b%zu:\n", block);
        for (uint32_t i = 0; i < body.blocks.items[block].instruction_count; i++) {
            printer.position = body.blocks.items[block].first_instruction + i;
            printer.instruction = &body.instructions.items[printer.position];
            print_instruction(&printer);
        }
    }
    pexe_free_body(&body);
}
