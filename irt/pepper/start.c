// nacl-irt-ppapihook-0.1. A pexe becomes a Pepper module by calling ppapi_start, which starts it in
// the order that Chrome followed, and then runs its main loop.
#include "irt/descriptors.h"
#include "irt/pepper/attributes.h"
#include "irt/pepper/audio.h"
#include "irt/pepper/events.h"
#include "irt/pepper/function.h"
#include "irt/pepper/input.h"
#include "irt/pepper/interfaces.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/messaging.h"
#include "irt/pepper/module.h"
#include "irt/pepper/packets.h"
#include "irt/pepper/page.h"
#include "irt/pepper/script.h"
#include "irt/pepper/view.h"
#include "sandbox/control.h"

struct start_functions {
    pp_function initialize_module, shutdown_module, get_interface;
};

// How both versions of PPP_Instance begin.
struct instance_functions {
    pp_function did_create, did_destroy, did_change_view, did_change_focus;
};

static void initialize_module(const struct start_functions *start)
{
    int32_t result = (int32_t)CALL_UNLOCKED(start->initialize_module, slot_i32(THE_MODULE),
                                            slot_i32(irt_function_pointer(get_browser_interface)));
    if (result != PP_OK)
        end_with_message(SANDBOX_REFUSED,
                         "the module did not start: PPP_InitializeModule returned %d", result);
    pp_function handle_message = 0;
    module_interface("PPP_Messaging;1.0", &handle_message, sizeof handle_message);
    messaging_start(handle_message);
}

static void create_instance(void)
{
    struct instance_functions instance;
    bool is_old = !module_interface("PPP_Instance;1.1", &instance, sizeof instance);
    if (is_old && !module_interface("PPP_Instance;1.0", &instance, sizeof instance))
        end_with_message(SANDBOX_REFUSED,
                         "the module did not start: it has no PPP_Instance interface");
    struct attributes attributes = attributes_create();
    if (!CALL_UNLOCKED(instance.did_create, slot_i32(THE_INSTANCE), slot_i32(attributes.count),
                       slot_i32(attributes.names), slot_i32(attributes.values)))
        end_with_message(SANDBOX_REFUSED, "the module did not start: its DidCreate returned false");
    view_announce_to(
        (struct view_listener){instance.did_change_view, instance.did_change_focus, is_old});
}

// It returns only if it has been called before.
static PEPPER_FUNCTION(int, ppapi_start, guest_address start_functions)
{
    if (main_loop())
        return EBUSY;
    struct start_functions start;
    copy_from_guest(start_functions, &start, sizeof start);
    records_start();
    descriptors_take_streams();
    loops_start();
    lifetime_start();
    events_prepare();
    if (has_page())
        page_start();
    else
        input_start();
    module_start(start.get_interface);
    initialize_module(&start);
    create_instance();
    if (has_page())
        page_announce();
    events_start();
    script_start();
    run_main_loop();
}

static irt_function *const hooks[] = {ppapi_start, register_thread_creator};

const struct irt_interface irt_pepper[] = {
    {"nacl-irt-ppapihook-0.1", hooks, COUNT_OF(hooks)},
    {0},
};
