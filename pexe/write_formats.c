// The writer's abbreviations: one set for all programs, with the narrowest of each kind first.
#include "pexe/writer.h"

#define IS(value) {FIELD_LITERAL, (value)}
#define FIXED(width) {FIELD_FIXED, (width)}
#define VARIABLE(width) {FIELD_VARIABLE, (width)}
#define MANY {FIELD_ARRAY, 0}
#define TYPE FIXED(4)
#define OPERAND VARIABLE(6)
#define BLOCK VARIABLE(7)
#define LAST_RESULT IS(1)
#define BYTE_ALIGNED IS(1)

static const struct abbreviation types[] = {
    {{IS(RECORD_FUNCTION_TYPE), IS(0), MANY, TYPE}},
};

static const struct abbreviation globals[] = {
    {{IS(RECORD_VARIABLE), FIXED(3), FIXED(1)}}, {{IS(RECORD_COMPOUND), VARIABLE(6)}},
    {{IS(RECORD_ZEROES), VARIABLE(7)}},          {{IS(RECORD_BYTES), MANY, FIXED(4)}},
    {{IS(RECORD_BYTES), MANY, FIXED(7)}},        {{IS(RECORD_BYTES), MANY, FIXED(8)}},
    {{IS(RECORD_ADDRESS), VARIABLE(8)}},         {{IS(RECORD_ADDRESS), VARIABLE(8), VARIABLE(6)}},
};

static const struct abbreviation symbols[] = {
    {{IS(RECORD_NAME), VARIABLE(8), MANY, {FIELD_CHARACTER, 0}}},
    {{IS(RECORD_NAME), VARIABLE(8), MANY, FIXED(8)}},
};

static const struct abbreviation constants[] = {
    {{IS(RECORD_SET_TYPE), TYPE}},
    {{IS(RECORD_INTEGER), FIXED(4)}},
    {{IS(RECORD_INTEGER), VARIABLE(8)}},
    {{IS(RECORD_FLOAT), VARIABLE(9)}},
};

// 28 abbreviations are the most that five-bit ids can name.
static const struct abbreviation function[] = {
    {{IS(RECORD_LOAD), LAST_RESULT, BYTE_ALIGNED, IS(PEXE_I32)}},
    {{IS(RECORD_LOAD), OPERAND, BYTE_ALIGNED, IS(PEXE_I32)}},
    {{IS(RECORD_LOAD), OPERAND, FIXED(3), TYPE}},
    {{IS(RECORD_STORE), LAST_RESULT, OPERAND, BYTE_ALIGNED}},
    {{IS(RECORD_STORE), OPERAND, OPERAND, BYTE_ALIGNED}},
    {{IS(RECORD_STORE), OPERAND, OPERAND, FIXED(3)}},
    {{IS(RECORD_BINARY), LAST_RESULT, OPERAND, IS(PEXE_ADD)}},
    {{IS(RECORD_BINARY), OPERAND, OPERAND, IS(PEXE_ADD)}},
    {{IS(RECORD_BINARY), LAST_RESULT, OPERAND, FIXED(4)}},
    {{IS(RECORD_BINARY), OPERAND, OPERAND, FIXED(4)}},
    {{IS(RECORD_COMPARE), LAST_RESULT, OPERAND, IS(PEXE_FIRST_INTEGER_PREDICATE)}},
    {{IS(RECORD_COMPARE), OPERAND, OPERAND, IS(PEXE_FIRST_INTEGER_PREDICATE)}},
    {{IS(RECORD_COMPARE), OPERAND, OPERAND, FIXED(6)}},
    {{IS(RECORD_CAST), VARIABLE(4), TYPE, FIXED(4)}},
    {{IS(RECORD_SELECT), OPERAND, OPERAND, VARIABLE(3)}},
    {{IS(RECORD_BRANCH), BLOCK}},
    {{IS(RECORD_BRANCH), FIXED(4), FIXED(4), LAST_RESULT}},
    {{IS(RECORD_BRANCH), BLOCK, BLOCK, LAST_RESULT}},
    {{IS(RECORD_PHI), IS(PEXE_I32), OPERAND, BLOCK, OPERAND, BLOCK}},
    {{IS(RECORD_PHI), TYPE, MANY, VARIABLE(7)}},
    {{IS(RECORD_FORWARD_TYPE), VARIABLE(8), TYPE}},
    {{IS(RECORD_CALL), FIXED(1), VARIABLE(8), OPERAND}},
    {{IS(RECORD_CALL), FIXED(1), VARIABLE(8), OPERAND, OPERAND}},
    {{IS(RECORD_CALL), FIXED(1), VARIABLE(8), MANY, OPERAND}},
    {{IS(RECORD_CALL_INDIRECT), FIXED(1), VARIABLE(4), TYPE, MANY, OPERAND}},
    {{IS(RECORD_ALLOCA), OPERAND, FIXED(3)}},
    {{IS(RECORD_RETURN)}},
    {{IS(RECORD_RETURN), OPERAND}},
};

const struct block_format module_format = {BLOCK_MODULE, NULL, 0};
const struct block_format types_format = {BLOCK_TYPES, types, COUNT_OF(types)};
const struct block_format globals_format = {BLOCK_GLOBALS, globals, COUNT_OF(globals)};
const struct block_format symbols_format = {BLOCK_SYMBOLS, symbols, COUNT_OF(symbols)};
const struct block_format constants_format = {BLOCK_CONSTANTS, constants, COUNT_OF(constants)};
const struct block_format function_format = {BLOCK_FUNCTION, function, COUNT_OF(function)};
