// Lays out the native frame. Values that got no register share places in it, since a small frame
// lets a guest recurse about as deeply as it can in optimised code.
#include "translator/baseline/plan/steps.h"

#define NO_PLACE 0U // places are numbered from 1

struct place {
    uint32_t offset, size;
    bool is_taken, is_listed;
    uint32_t next_listed; // among those of its size that have been freed
    uint32_t next_freed;  // among those that are freed at the same position
};

struct sharing {
    struct plan *plan;
    ARRAY(struct place) places;
    uint32_t first_listed[16 + 1]; // for each size
    uint32_t *first_freed;         // for each position
    uint32_t *web_places;          // for each web, the place that its values should share
    uint32_t position;             // the first at which nothing has been freed yet
};

static void free_places_up_to(struct sharing *sharing, uint32_t position)
{
    for (; sharing->position <= position; sharing->position++) {
        uint32_t number = sharing->first_freed[sharing->position];
        for (; number != NO_PLACE; number = sharing->places.items[number].next_freed) {
            struct place *place = &sharing->places.items[number];
            place->is_taken = false;
            if (place->is_listed)
                continue;
            place->is_listed = true;
            place->next_listed = sharing->first_listed[place->size];
            sharing->first_listed[place->size] = number;
        }
    }
}

// A listed place may have been taken since, by a value of its web.
static uint32_t find_free_place(struct sharing *sharing, uint32_t size)
{
    while (sharing->first_listed[size] != NO_PLACE) {
        uint32_t number = sharing->first_listed[size];
        struct place *place = &sharing->places.items[number];
        sharing->first_listed[size] = place->next_listed;
        place->is_listed = false;
        if (!place->is_taken)
            return number;
    }
    uint32_t offset = native_frame_reserve(&sharing->plan->frame, size);
    ARRAY_PUSH(sharing->places, (struct place){.offset = offset, .size = size});
    return (uint32_t)sharing->places.count - 1;
}

static void place_value(struct sharing *sharing, uint32_t index)
{
    struct planned_value *value = &sharing->plan->values[index];
    uint32_t *web_place = &sharing->web_places[web_of(sharing->plan, index)];
    free_places_up_to(sharing, value->start);
    uint32_t number = *web_place;
    if (number == NO_PLACE || sharing->places.items[number].is_taken)
        number = find_free_place(sharing, held_size(value->type));
    if (*web_place == NO_PLACE)
        *web_place = number;

    struct place *place = &sharing->places.items[number];
    place->is_taken = true;
    place->next_freed = sharing->first_freed[value->end];
    sharing->first_freed[value->end] = number;
    value->home_offset = place->offset;
}

static void place_values(struct plan *plan)
{
    AUTO_FREE uint32_t *first_freed = allocate(plan->position_count, sizeof *first_freed);
    AUTO_FREE uint32_t *web_places = allocate(plan->value_count, sizeof *web_places);
    struct sharing sharing = {.plan = plan, .first_freed = first_freed, .web_places = web_places};
    ARRAY_PUSH(sharing.places, (struct place){0});
    ARRAY_FOR_EACH (index, plan->defined) {
        const struct planned_value *value = &plan->values[*index];
        if (value_has_home(value) && value->home_register == NO_REGISTER)
            place_value(&sharing, *index);
    }
    free(sharing.places.items);
}

static bool has_vectors(const struct pexe_body *body)
{
    ARRAY_FOR_EACH (value, body->values)
        if (pexe_is_vector(value->type))
            return true;
    return false;
}

static void place_kept_registers(struct plan *plan)
{
    uint64_t kept = 0;
    for (uint32_t position = 0; position < plan->position_count; position++)
        kept |= plan->positions[position].kept_registers;
    while (kept) {
        unsigned number = take_register(&kept);
        plan->kept_offsets[number] =
            native_frame_reserve(&plan->frame, plan_kept_size(plan, number));
    }
}

// The room for the arguments of calls has been reserved already, at the bottom.
void assign_frame_places(struct plan *plan)
{
    plan->has_vectors = has_vectors(&plan->body);
    if (plan->has_vectors)
        plan->frame.lane_area = native_frame_reserve(&plan->frame, LANE_AREA_SIZE);
    if (plan->guest_frame.calls_setjmp)
        plan->resumable_offset = native_frame_reserve(&plan->frame, sizeof(uint64_t));
    place_kept_registers(plan);
    place_values(plan);
    if (plan_can_hand_over(plan))
        plan->reported_offset = native_frame_reserve(&plan->frame, sizeof(uint32_t));
}
