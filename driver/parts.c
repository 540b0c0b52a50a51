// The optimiser's time goes into one function at a time, but it gains most by inlining. So a part
// is a run of functions in the order of the link, where neighbours tend to call each other. A
// function with a single caller goes with that caller, which will take it in whatever its size, and
// a small function is copied to each part that calls it.
#include "driver/parts.h"

#include "driver/library_code.h"
#include "driver/symbols.h"
#include "simplify/ir/attributes.h"
#include "simplify/ir/rewriter.h"

// Sizes are in instructions.
enum {
    LARGEST_COPY = 80, // LLVM seldom inlines more than 50
    WORTH_LEAVING_OUT = 10000,
    WORTH_DIVIDING = 300000,
    PART_SIZE = 100000
};

struct node {
    LLVMValueRef global;
    struct placement placement;
    size_t size;
    bool is_left_out;
    struct node *leader;  // whose part it goes to; null if it leads a group itself
    size_t size_of_group; // if it leads one
};

struct divider {
    ARRAY(struct node) nodes;
    struct pointer_map node_of;
};

static size_t size_of(LLVMValueRef global)
{
    size_t size = 0;
    if (LLVMIsAFunction(global))
        FOR_EACH_BLOCK (block, global)
            FOR_EACH_INSTRUCTION (instruction, block)
                size++;
    return size;
}

static struct node *node_around(const struct divider *divider, LLVMValueRef instruction)
{
    return pointer_map_get(&divider->node_of, ir_function_of(instruction));
}

static struct node *leader_of(struct node *node)
{
    while (node->leader)
        node = node->leader;
    return node;
}

static void follow_sole_caller(const struct divider *divider, struct node *node)
{
    LLVMUseRef use = LLVMGetFirstUse(node->global);
    if (!use || LLVMGetNextUse(use) || !ir_is_call(LLVMGetUser(use)))
        return;
    struct node *leader = leader_of(node_around(divider, LLVMGetUser(use)));
    if (leader != node && !leader->is_left_out &&
        leader->size_of_group + node->size_of_group <= PART_SIZE) {
        node->leader = leader;
        leader->size_of_group += node->size_of_group;
    }
}

static void place_functions(struct divider *divider, unsigned part_count, size_t total_size)
{
    ARRAY_FOR_EACH (node, divider->nodes)
        if (!node->is_left_out)
            follow_sole_caller(divider, node);
    size_t placed = 0;
    ARRAY_FOR_EACH (node, divider->nodes) {
        if (node->is_left_out || node->leader)
            continue;
        node->placement.owner = UINT32_C(1) << (placed * part_count / total_size);
        placed += node->size_of_group;
    }
    ARRAY_FOR_EACH (node, divider->nodes)
        node->placement.owner = leader_of(node)->placement.owner;
}

// The parts that hold a use of the value. An initializer counts as belonging to the rest.
static part_set users_of(const struct divider *divider, LLVMValueRef value)
{
    part_set users = 0;
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user)) {
            const struct placement *placement = &node_around(divider, user)->placement;
            users |= placement->owner | placement->copiers;
        } else {
            users |= LLVMIsAGlobalValue(user) ? THE_REST : users_of(divider, user);
        }
    }
    return users;
}

static bool is_worth_copying(const struct node *node)
{
    if (!node->size || ir_attribute(node->global, FUNCTION_ATTRIBUTES, "noinline"))
        return false;
    return node->size <= LARGEST_COPY ||
           ir_attribute(node->global, FUNCTION_ATTRIBUTES, "alwaysinline");
}

// A copy calls other small functions in its turn. Returns whether any more were copied.
static bool copy_small_functions(struct divider *divider)
{
    bool has_copied = false;
    ARRAY_FOR_EACH (node, divider->nodes) {
        if (!is_worth_copying(node))
            continue;
        part_set copiers = users_of(divider, node->global) & ~node->placement.owner & ~THE_REST;
        has_copied |= copiers != node->placement.copiers;
        node->placement.copiers = copiers;
    }
    return has_copied;
}

// A variable that only one part uses goes to that part, which then sees all that is done to it.
static void settle(const struct divider *divider, struct node *node)
{
    struct placement *placement = &node->placement;
    part_set users = users_of(divider, node->global);
    if (!ir_is_local(node->global))
        users |= THE_REST;
    if (LLVMIsAGlobalVariable(node->global)) {
        if (__builtin_popcount(users) == 1)
            placement->owner = users;
        else if (LLVMIsGlobalConstant(node->global))
            placement->copiers = ~THE_REST;
    }
    placement->is_shared = (users & ~placement->owner) || placement->copiers;
}

static unsigned count_parts(unsigned wanted, size_t size, size_t size_left_out)
{
    if (wanted == 1 || !size)
        return 0;
    if (wanted)
        return wanted;
    if (size < WORTH_DIVIDING)
        return size_left_out >= WORTH_LEAVING_OUT ? 1 : 0;
    size_t count = (size / PART_SIZE + 1) / 2 * 2; // cores come in pairs
    return count < MOST_PARTS ? (unsigned)count : MOST_PARTS;
}

struct division divide_program(LLVMModuleRef program, unsigned wanted)
{
    struct divider divider = {0};
    struct pointer_map remote = {0};
    find_remote_functions(program, &remote);
    size_t size = 0, size_left_out = 0;
    FOR_EACH_SYMBOL (global, program) {
        struct node node = {global, .placement.owner = THE_REST, .size = size_of(global)};
        node.size_of_group = node.size;
        node.is_left_out = !node.size || pointer_map_has(&remote, global) ||
                           ir_attribute(global, FUNCTION_ATTRIBUTES, "optnone");
        if (node.is_left_out)
            size_left_out += node.size;
        else
            size += node.size;
        ARRAY_PUSH(divider.nodes, node);
    }

    struct division division = {.count = count_parts(wanted, size, size_left_out)};
    if (division.count) {
        ARRAY_FOR_EACH (node, divider.nodes)
            pointer_map_set(&divider.node_of, node->global, node);
        place_functions(&divider, division.count, size);
        while (copy_small_functions(&divider))
            continue;
        ARRAY_FOR_EACH (node, divider.nodes) {
            settle(&divider, node);
            ARRAY_PUSH(division.placements, node->placement);
        }
    }
    free(remote.entries);
    free(divider.nodes.items);
    free(divider.node_of.entries);
    return division;
}
