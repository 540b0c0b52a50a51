// Gives registers to the values that gain most from one, by a linear scan.
//
// Values come in the order of their definitions, and each bids for a register with what it would
// gain there: a memory access saved at its definition and at each use, less a save and a restore at
// each call that would lose the register. It may outbid the value that has the register, which then
// lives in the frame for its whole life.
//
// A value that loses still lowers the price by its bid. Otherwise a few long-lived values could
// keep out any number of short-lived ones that together are worth more.
#include "translator/baseline/plan/steps.h"

struct tenancy {
    uint32_t value, end; // the latest to have the register, and where it dies
    int64_t price;       // of taking it from that value
    int64_t first_price; // of being the first to use it, if the function must then preserve it
};

struct auction {
    struct plan *plan;
    struct tenancy tenancies[REGISTER_COUNT];
    unsigned latest_sold;
    uint8_t *web_registers; // for each web, the register that its values should share
};

struct bid {
    unsigned number;
    int64_t gain;   // for the value
    int64_t profit; // the gain less the price
};

static int64_t cost_of_calls(const struct plan *plan, const struct planned_value *value)
{
    return 2 * (plan->positions[value->end].calls_before -
                plan->positions[value->start + 1].calls_before);
}

static bool is_taken(const struct tenancy *tenancy, const struct planned_value *value)
{
    return tenancy->end > value->start;
}

static struct bid bid_for(const struct auction *auction, const struct planned_value *value,
                          int64_t call_cost, unsigned number)
{
    const struct tenancy *tenancy = &auction->tenancies[number];
    bool is_preserved = auction->plan->registers->preserved & REGISTER_BIT(number);
    // The 1 leaves preserved registers to the values that need them.
    int64_t gain = value->weight - (is_preserved ? 1 : call_cost);
    int64_t price = tenancy->first_price + (is_taken(tenancy, value) ? tenancy->price : 0);
    return (struct bid){number, gain, gain - price};
}

// A register is worth more if having it saves a move: that of a phi, which is sure to be saved, or
// that from an operand or to an argument, which may not be.
static struct bid best_bid_to_save_move(const struct auction *auction,
                                        const struct planned_value *value, int64_t call_cost,
                                        uint64_t candidates, unsigned web_register)
{
    const struct planned_value *values = auction->plan->values;
    unsigned numbers[] = {
        web_register, value->donor == NO_VALUE ? NO_REGISTER : values[value->donor].home_register,
        value->wanted_register};
    struct bid best = {.number = NO_REGISTER, .profit = INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i] == NO_REGISTER || !(candidates & REGISTER_BIT(numbers[i])) ||
            is_taken(&auction->tenancies[numbers[i]], value))
            continue;
        struct bid bid = bid_for(auction, value, call_cost, numbers[i]);
        bid.profit += i == 0 ? value->frequency + 2 : value->frequency / 2 + 1;
        if (bid.profit > best.profit)
            best = bid;
    }
    return best;
}

// The search starts after the register that was sold last, so that a free one stays free for long.
// It is often wanted by a value that comes soon, such as the next value of a loop's counter.
static struct bid best_bid(const struct auction *auction, const struct planned_value *value,
                           unsigned web_register)
{
    int64_t call_cost = cost_of_calls(auction->plan, value);
    uint64_t candidates =
        auction->plan->registers->allocatable &
        (lives_in_float_register(value->type) ? FLOAT_REGISTERS : GENERAL_REGISTERS);
    struct bid best = best_bid_to_save_move(auction, value, call_cost, candidates, web_register);
    int64_t unbeatable = value->weight - (call_cost > 0 ? 1 : 0);
    uint64_t later = candidates & ~REGISTER_RANGE(0, auction->latest_sold);
    uint64_t earlier = candidates & ~later;
    while (best.profit < unbeatable && (later || earlier)) {
        struct bid bid =
            bid_for(auction, value, call_cost, take_register(later ? &later : &earlier));
        if (bid.profit > best.profit)
            best = bid;
    }
    return best;
}

static void lower_price(struct tenancy *tenancy, const struct planned_value *loser, int64_t gain)
{
    int64_t *price = is_taken(tenancy, loser) ? &tenancy->price : &tenancy->first_price;
    if (gain > 0)
        *price -= gain;
}

static void sell_register(struct auction *auction, uint32_t index)
{
    struct plan *plan = auction->plan;
    struct planned_value *value = &plan->values[index];
    uint8_t *web_register = &auction->web_registers[web_of(plan, index)];
    struct bid bid = best_bid(auction, value, *web_register);
    struct tenancy *tenancy = &auction->tenancies[bid.number];
    if (bid.profit <= 0) {
        lower_price(tenancy, value, bid.gain);
        return;
    }
    if (is_taken(tenancy, value))
        plan->values[tenancy->value].home_register = NO_REGISTER;
    *tenancy = (struct tenancy){.value = index, .end = value->end, .price = bid.gain};
    value->home_register = (uint8_t)bid.number;
    auction->latest_sold = bid.number;

    const struct pexe_instruction *definition =
        index < plan->body.values.count
            ? pexe_definition(&plan->body, plan->body.first_value_id + index)
            : NULL;
    if (*web_register == NO_REGISTER || (definition && definition->opcode == PEXE_PHI))
        *web_register = value->home_register;
}

// Values that share a register do not overlap, so this marks a position once for each register at
// most.
static void keep_across_calls(struct plan *plan, const struct planned_value *value)
{
    uint64_t bit = REGISTER_BIT(value->home_register);
    if (plan->registers->preserved & bit)
        plan->frame.saved_registers |= bit;
    else if (cost_of_calls(plan, value) > 0)
        for (uint32_t position = value->start + 1; position < value->end; position++)
            plan->positions[position].kept_registers |= bit;
}

void assign_registers(struct plan *plan)
{
    AUTO_FREE uint8_t *web_registers = reallocate(NULL, plan->value_count, 1);
    memset(web_registers, NO_REGISTER, plan->value_count);
    struct auction auction = {.plan = plan, .web_registers = web_registers};
    for (uint64_t preserved = plan->registers->preserved; preserved;)
        auction.tenancies[take_register(&preserved)].first_price = 2 * ENTRY_FREQUENCY;

    ARRAY_FOR_EACH (index, plan->defined)
        if (value_has_home(&plan->values[*index]))
            sell_register(&auction, *index);
    ARRAY_FOR_EACH (index, plan->defined)
        if (plan->values[*index].home_register != NO_REGISTER)
            keep_across_calls(plan, &plan->values[*index]);
}
