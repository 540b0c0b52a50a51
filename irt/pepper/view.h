// The view, which is the module's rectangle of the page, and whether it has the focus.
#pragma once

#include "irt/pepper/abi.h"
#include "runtime/pnacl.h"

// The part of PPP_Instance that hears of changes.
struct view_listener {
    pp_function did_change_view, did_change_focus;
    bool is_version_1_0;
};

// From now on the module is told of each change, and first of how things are.
void view_announce_to(struct view_listener listener);

struct pp_size view_size(void);

void view_change(const pnacl_view *view);
void view_set_focus(bool has_focus);
