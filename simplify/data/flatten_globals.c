// A pexe's variables have no types. An initializer must be flat: an array of bytes, the address of
// a symbol plus a number, or a packed struct of such pieces. This walks each initializer in the
// order of its offsets, and gathers the bytes between the addresses.
#include "simplify/data/data.h"

enum {
    LONGEST_STORED_ZEROES = 64 // a longer run is a piece of its own
};

struct flattener {
    struct rewriter *rewriter;
    LLVMValueRef global;
    value_list pieces;
    ARRAY(char) bytes; // not yet made a piece
    uint64_t size;     // of the pieces and the bytes
};

struct address {
    LLVMValueRef symbol; // null for a plain number
    uint64_t addend;
};

static void flush_bytes(struct flattener *flattener)
{
    if (flattener->bytes.count)
        ARRAY_PUSH(flattener->pieces,
                   LLVMConstStringInContext2(flattener->rewriter->context, flattener->bytes.items,
                                             flattener->bytes.count, true));
    flattener->bytes.count = 0;
}

static void add_piece(struct flattener *flattener, LLVMValueRef piece)
{
    flush_bytes(flattener);
    ARRAY_PUSH(flattener->pieces, piece);
    flattener->size += LLVMABISizeOfType(flattener->rewriter->layout, LLVMTypeOf(piece));
}

static void add_byte(struct flattener *flattener, char byte)
{
    ARRAY_PUSH(flattener->bytes, byte);
    flattener->size++;
}

static void pad_to(struct flattener *flattener, uint64_t offset)
{
    if (offset > flattener->size + LONGEST_STORED_ZEROES)
        add_piece(flattener,
                  LLVMConstNull(LLVMArrayType2(flattener->rewriter->i8, offset - flattener->size)));
    while (flattener->size < offset)
        add_byte(flattener, 0);
}

static void add_number(struct flattener *flattener, LLVMValueRef number)
{
    struct rewriter *rewriter = flattener->rewriter;
    LLVMValueRef bits = ir_to_bits(rewriter, number);
    unsigned width = ir_lane_bits(LLVMTypeOf(bits));
    uint64_t word = width <= 64 ? LLVMConstIntGetZExtValue(bits) : 0;
    for (unsigned bit = 0; bit < width; bit += 8, word >>= 8) {
        if (width > 64 && bit % 64 == 0)
            word = LLVMConstIntGetZExtValue(
                resize(rewriter, ir_binary_constant(rewriter, LLVMLShr, bits, bit), rewriter->i64));
        add_byte(flattener, (char)word);
    }
}

static bool evaluate(struct rewriter *rewriter, LLVMValueRef constant, struct address *address);

static bool evaluate_indices(struct rewriter *rewriter, LLVMValueRef expression, uint64_t *offset)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(expression);
    for (unsigned position = 1; position < ir_operand_count(expression); position++) {
        LLVMValueRef index = LLVMGetOperand(expression, position);
        if (!LLVMIsAConstantInt(index))
            return false;
        unsigned number =
            (unsigned)LLVMConstIntGetZExtValue(resize_as(rewriter, index, rewriter->i32, true));
        if (position == 1) {
            *offset += number * LLVMABISizeOfType(rewriter->layout, type);
        } else {
            *offset += ir_field_offset(rewriter, type, number);
            type = ir_field_type(type, number);
        }
    }
    return true;
}

static bool evaluate_sum(struct rewriter *rewriter, LLVMValueRef expression, struct address *left)
{
    struct address right;
    if (!evaluate(rewriter, LLVMGetOperand(expression, 1), &right))
        return false;
    if (LLVMGetConstOpcode(expression) == LLVMAdd) {
        if (left->symbol && right.symbol)
            return false;
        *left = (struct address){left->symbol ? left->symbol : right.symbol,
                                 left->addend + right.addend};
        return true;
    }
    if (right.symbol && right.symbol != left->symbol)
        return false;
    *left = (struct address){right.symbol ? NULL : left->symbol, left->addend - right.addend};
    return true;
}

static bool evaluate(struct rewriter *rewriter, LLVMValueRef constant, struct address *address)
{
    *address = (struct address){.symbol = LLVMIsAGlobalValue(constant)};
    if (LLVMIsAConstantInt(constant))
        address->addend = LLVMConstIntGetZExtValue(resize(rewriter, constant, rewriter->i64));
    if (!LLVMIsAConstantExpr(constant))
        return address->symbol || LLVMIsAConstantInt(constant) || LLVMIsNull(constant);
    if (!evaluate(rewriter, LLVMGetOperand(constant, 0), address))
        return false;
    switch (LLVMGetConstOpcode(constant)) {
#if LLVM_VERSION_MAJOR >= 22
    case LLVMPtrToAddr:
#endif
    case LLVMPtrToInt:
    case LLVMIntToPtr: address->addend &= UINT32_MAX; return true;
    case LLVMBitCast:
    case LLVMTrunc: return true;
    case LLVMAdd:
    case LLVMSub: return evaluate_sum(rewriter, constant, address);
    case LLVMGetElementPtr: return evaluate_indices(rewriter, constant, &address->addend);
    default: return false;
    }
}

// In a field of more than 32 bits, the high bytes of an address are zero.
static void add_address(struct flattener *flattener, LLVMValueRef constant)
{
    struct rewriter *rewriter = flattener->rewriter;
    unsigned bits = ir_lane_bits(LLVMTypeOf(constant));
    struct address address;
    if (!evaluate(rewriter, constant, &address) || (address.symbol && bits < 32)) {
        ir_reject(rewriter, flattener->global,
                  "the initializer holds a value that is not an address plus a constant");
    } else if (address.symbol) {
        add_piece(flattener, LLVMConstAdd(LLVMConstPtrToInt(address.symbol, rewriter->i32),
                                          ir_integer(rewriter->i32, (int32_t)address.addend)));
    } else {
        add_number(flattener, ir_integer(LLVMIntTypeInContext(rewriter->context, bits),
                                         (int64_t)address.addend));
    }
}

// Lanes are packed without padding, even those narrower than a byte.
static LLVMValueRef pack_lanes(struct rewriter *rewriter, LLVMValueRef vector)
{
    unsigned bits = ir_lane_bits(LLVMTypeOf(vector));
    unsigned count = lane_count(LLVMTypeOf(vector));
    LLVMValueRef packed = LLVMConstNull(LLVMIntTypeInContext(rewriter->context, bits * count));
    for (unsigned lane = 0; lane < count; lane++) {
        LLVMValueRef value = LLVMGetAggregateElement(vector, lane);
        if (!LLVMIsAConstantInt(value))
            continue;
        value = resize(rewriter, value, LLVMTypeOf(packed));
        packed = binary(rewriter, LLVMOr, packed,
                        ir_binary_constant(rewriter, LLVMShl, value, (int64_t)lane * bits));
    }
    return packed;
}

static void add_constant(struct flattener *flattener, LLVMValueRef constant, uint64_t offset)
{
    struct rewriter *rewriter = flattener->rewriter;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    pad_to(flattener, offset);
    if (LLVMIsAConstantDataArray(constant)) {
        size_t length;
        const char *text = LLVMGetRawDataValues(constant, &length);
        for (size_t i = 0; i < length; i++)
            add_byte(flattener, text[i]);
    } else if (is_aggregate(type)) {
        for (unsigned field = 0; field < ir_field_count(type); field++)
            add_constant(flattener, LLVMGetAggregateElement(constant, field),
                         offset + ir_field_offset(rewriter, type, field));
    } else if (is_vector(type) && LLVMIsAConstantExpr(constant)) {
        ir_reject(rewriter, flattener->global, "the initializer holds a vector expression");
    } else if (is_vector(type) && ir_lane_bits(type) % 8) {
        add_number(flattener, pack_lanes(rewriter, constant));
    } else if (is_vector(type)) {
        for (unsigned lane = 0; lane < lane_count(type); lane++)
            add_constant(flattener, LLVMGetAggregateElement(constant, lane),
                         offset + lane * ir_lane_bits(type) / 8);
    } else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        add_number(flattener, constant);
    } else {
        add_address(flattener, constant);
    }
}

static LLVMValueRef flat_initializer(struct rewriter *rewriter, LLVMValueRef global)
{
    struct flattener flattener = {.rewriter = rewriter, .global = global};
    add_constant(&flattener, LLVMGetInitializer(global), 0);
    pad_to(&flattener, LLVMABISizeOfType(rewriter->layout, LLVMGlobalGetValueType(global)));
    flush_bytes(&flattener);
    value_list pieces = flattener.pieces;
    LLVMValueRef flat = LLVMConstNull(LLVMArrayType2(rewriter->i8, 0));
    if (pieces.count == 1)
        flat = pieces.items[0];
    else if (pieces.count)
        flat =
            LLVMConstStructInContext(rewriter->context, pieces.items, (unsigned)pieces.count, true);
    free(pieces.items);
    free(flattener.bytes.items);
    return flat;
}

static void flatten(struct rewriter *rewriter, LLVMValueRef global)
{
    LLVMValueRef initializer = flat_initializer(rewriter, global);
    if (LLVMTypeOf(initializer) == LLVMGlobalGetValueType(global)) {
        LLVMSetInitializer(global, initializer);
        return;
    }
    LLVMValueRef flat = LLVMAddGlobal(rewriter->module, LLVMTypeOf(initializer), "");
    LLVMSetInitializer(flat, initializer);
    ir_take_name(flat, global);
    ir_copy_metadata(flat, global);
    LLVMSetLinkage(flat, LLVMGetLinkage(global));
    LLVMSetGlobalConstant(flat, LLVMIsGlobalConstant(global));
    LLVMSetThreadLocalMode(flat, LLVMGetThreadLocalMode(global));
    unsigned alignment = LLVMGetAlignment(global);
    LLVMSetAlignment(flat, alignment ? alignment
                                     : LLVMPreferredAlignmentOfGlobal(rewriter->layout, global));
    ir_replace_global(global, flat);
}

void flatten_globals(struct rewriter *rewriter)
{
    value_list globals = {0};
    FOR_EACH_GLOBAL (global, rewriter->module)
        if (!LLVMIsDeclaration(global) && !ir_is_reserved(global))
            ARRAY_PUSH(globals, global);
    ARRAY_FOR_EACH (global, globals)
        flatten(rewriter, *global);
    free(globals.items);
}
