// nacl-irt-ppapihook-0.1. A pexe becomes a Pepper module by calling ppapi_start, which starts it in
// the order that Chrome followed, and then runs its main loop.
#include "irt/descriptors.h"
#include "irt/pepper/attributes.h"
#include "irt/pepper/function.h"
#include "irt/pepper/input.h"
#include "irt/pepper/interfaces.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/messaging.h"
#include "irt/pepper/packets.h"
#include "irt/pepper/page.h"
#include "irt/pepper/view.h"
#include "sandbox/control.h"

#include <string.h>

struct start_functions {
    pp_function initialize_module, shutdown_module, get_interface;
};

// How both versions of PPP_Instance begin.
struct instance_functions {
    pp_function did_create, did_destroy, did_change_view;
};

static bool get_module_interface(const struct start_functions *start, const char *name,
                                 void *functions, size_t size)
{
    guest_address table =
        CALL_UNLOCKED(start->get_interface, slot_i32(guest_stack_push(name, strlen(name) + 1)));
    if (table)
        copy_from_guest(table, functions, size);
    return table != 0;
}

static void give_view(const struct task *task)
{
    CALL_UNLOCKED(task->callback.function, slot_i32(THE_INSTANCE), slot_i32(view_resource()));
}

static void give_view_1_0(const struct task *task)
{
    struct pp_rect rect = view_rect();
    CALL_UNLOCKED(task->callback.function, slot_i32(THE_INSTANCE),
                  slot_i32(guest_stack_push(&rect, sizeof rect)),
                  slot_i32(guest_stack_push(&rect, sizeof rect)));
}

static void initialize_module(const struct start_functions *start)
{
    int32_t result = (int32_t)CALL_UNLOCKED(start->initialize_module, slot_i32(THE_MODULE),
                                            slot_i32(irt_function_pointer(get_browser_interface)));
    if (result != PP_OK)
        end_with_message(SANDBOX_REFUSED,
                         "the module did not start: PPP_InitializeModule returned %d", result);
    pp_function handle_message = 0;
    get_module_interface(start, "PPP_Messaging;1.0", &handle_message, sizeof handle_message);
    messaging_start(handle_message);
}

static void create_instance(const struct start_functions *start)
{
    struct instance_functions instance;
    struct task first_view = {0};
    if (get_module_interface(start, "PPP_Instance;1.1", &instance, sizeof instance))
        first_view.run = give_view;
    else if (get_module_interface(start, "PPP_Instance;1.0", &instance, sizeof instance))
        first_view.run = give_view_1_0;
    else
        end_with_message(SANDBOX_REFUSED,
                         "the module did not start: it has no PPP_Instance interface");
    struct attributes attributes = attributes_create();
    if (!CALL_UNLOCKED(instance.did_create, slot_i32(THE_INSTANCE), slot_i32(attributes.count),
                       slot_i32(attributes.names), slot_i32(attributes.values)))
        end_with_message(SANDBOX_REFUSED, "the module did not start: its DidCreate returned false");
    first_view.callback.function = instance.did_change_view;
    if (instance.did_change_view)
        loop_post(main_loop(), first_view, 0);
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
    if (has_page())
        page_start();
    else
        input_start();
    initialize_module(&start);
    create_instance(&start);
    if (has_page())
        page_announce();
    run_main_loop();
}

// The second is ppapi_register_thread_creator, which Chrome used only for audio.
static irt_function *const hooks[] = {ppapi_start, always_zero};

const struct irt_interface irt_pepper[] = {
    {"nacl-irt-ppapihook-0.1", hooks, COUNT_OF(hooks)},
    {0},
};
