#include "translator/resumable.h"

#include "pexe/query.h"
#include "pexe/types.h"
#include "protocol/guest.h"

#include <assert.h>

_Static_assert(sizeof(struct guest_resumable) <= sizeof(union guest_slot), "the header is a slot");

static point_list find_sites(const struct pexe_module *module, const struct pexe_body *body,
                             const struct pexe_flow *flow)
{
    point_list sites = {0};
    for (uint32_t block = 0; block < body->blocks.count; block++) {
        if (!pexe_is_reachable(flow, block))
            continue;
        for (const struct pexe_instruction *call = pexe_block_start(body, block);
             call < pexe_terminator(body, block); call++)
            if (pexe_called_intrinsic(module, body, call) == PEXE_SETJMP)
                ARRAY_PUSH(sites,
                           (struct live_point){.block = block,
                                               .instruction = pexe_index_of(body, call + 1)});
    }
    return sites;
}

static void drop_own_result(const struct pexe_body *body, struct live_point *site)
{
    uint32_t result = body->instructions.items[site->instruction - 1].result - body->first_value_id;
    size_t kept = 0;
    ARRAY_FOR_EACH (value, site->live)
        if (*value != result)
            site->live.items[kept++] = *value;
    site->live.count = kept;
}

struct resumable resumable_lay_out(const struct pexe_module *module, uint32_t function,
                                   const struct pexe_body *body, const struct pexe_flow *flow)
{
    struct resumable resumable = {
        .sites = find_sites(module, body, flow),
        .slot_count =
            RESUMABLE_FIRST_ARGUMENT_SLOT + pexe_signature_of(module, function)->parameter_count,
    };
    liveness_find(body, flow, resumable.sites);
    resumable.first_slots = allocate(resumable.sites.count, sizeof *resumable.first_slots);
    for (size_t i = 0; i < resumable.sites.count; i++) {
        drop_own_result(body, &resumable.sites.items[i]);
        resumable.first_slots[i] = (uint32_t)resumable.slot_count;
        resumable.slot_count += 1 + resumable.sites.items[i].live.count;
    }
    return resumable;
}

void resumable_free(struct resumable *resumable)
{
    liveness_free(resumable->sites);
    free(resumable->first_slots);
}

uint32_t resumable_site_of(const struct resumable *resumable, const struct pexe_body *body,
                           const struct pexe_instruction *call)
{
    const struct live_point *site =
        liveness_point_at(resumable->sites, pexe_index_of(body, call + 1));
    assert(site);
    return (uint32_t)(site - resumable->sites.items);
}
