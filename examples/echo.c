// The smallest useful Pepper module: it sends each message back to its page. Google's SDK had
// headers for these structures, and hid main.
#include <irt.h>
#include <stdint.h>
#include <string.h>

// Any value that JavaScript can send.
struct var {
    int32_t type, padding;
    int64_t value;
};

// The beginnings of two tables of the browser's functions.
static const struct {
    void (*post)(int instance, struct var message);
} *messaging;
static const struct {
    void (*add_reference)(struct var var);
    void (*release)(struct var var);
} *vars;

static int initialize(int module, const void *(*get_browser_interface)(const char *name))
{
    (void)module;
    messaging = get_browser_interface("PPB_Messaging;1.0");
    vars = get_browser_interface("PPB_Var;1.1");
    return messaging && vars ? 0 : -1;
}

static int succeed(void)
{
    return 1;
}

static void handle_message(int instance, struct var message)
{
    messaging->post(instance, message);
    vars->release(message);
}

static const void *get_module_interface(const char *name)
{
    // Created, destroyed, resized, focused, given a document: none needs any work here.
    static const void *const instance_events[] = {succeed, succeed, succeed, succeed, succeed};
    static const void *const message_events[] = {handle_message};
    if (strcmp(name, "PPP_Instance;1.1") == 0)
        return instance_events;
    if (strcmp(name, "PPP_Messaging;1.0") == 0)
        return message_events;
    return NULL;
}

int main(void)
{
    static const void *const module_functions[] = {initialize, succeed, get_module_interface};
    struct {
        int (*start)(const void *const *module_functions);
        void (*register_thread_creator)(const void *functions);
    } pepper;
    if (!nacl_interface_query("nacl-irt-ppapihook-0.1", &pepper, sizeof pepper))
        return 1;
    return pepper.start(module_functions);
}
