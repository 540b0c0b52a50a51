// One module for all the tests. With no argument it sends each message back.
#include "pepper.h"

#include <irt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct core *core;
const struct vars *vars;
const struct arrays *arrays;
const struct dictionaries *dictionaries;
const struct buffers *buffers;
const struct messaging *messaging;
const struct loops *loops;
const void *(*get_interface)(const char *name);
int instance;
void (*on_message)(var message);
void (*on_view)(int view);
const void *(*on_other_interface)(const char *name);

static struct scenario {
    const char *name;
    void (*run)(void);
} scenarios[64];
static int scenario_count;

static unsigned attribute_count;
static const char **attribute_names, **attribute_values;

void add_scenario(const char *name, void (*run)(void))
{
    scenarios[scenario_count++] = (struct scenario){name, run};
}

void check(int condition, const char *source, const char *file, int line)
{
    if (condition)
        return;
    fprintf(stderr, "%s:%d: %s\n", file, line, source);
    _Exit(1);
}

const char *attribute(const char *name)
{
    for (unsigned index = 0; index < attribute_count; index++)
        if (strcasecmp(attribute_names[index], name) == 0) // HTML has them in lower case
            return attribute_values[index];
    return NULL;
}

int number_attribute(const char *name)
{
    const char *value = attribute(name);
    return value ? atoi(value) : 0;
}

var text(const char *value)
{
    return vars->from_utf8(value, (unsigned)strlen(value));
}

var integer(int value)
{
    return (var){INT32, .integer = value};
}

int is_text(var value, const char *expected)
{
    unsigned size;
    const char *bytes = vars->to_utf8(value, &size);
    int same = bytes && size == strlen(expected) && strcmp(bytes, expected) == 0;
    vars->release(value);
    return same;
}

void post(var message)
{
    messaging->post(instance, message);
    vars->release(message);
}

void post_result(void *data, int result)
{
    (void)data;
    post(integer(result));
}

void start_thread(void *(*body)(void *), void *data)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, data) == 0);
}

static int did_create(int id, unsigned count, const char **names, const char **values)
{
    instance = id;
    attribute_count = count;
    attribute_names = names;
    attribute_values = values;
    const char *name = attribute("ARG1");
    for (int index = 0; name && index < scenario_count; index++) {
        if (strcmp(scenarios[index].name, name) == 0) {
            scenarios[index].run();
            return 1;
        }
    }
    if (name)
        get_interface(name);
    return !name;
}

static void did_change_view(int id, int view)
{
    CHECK(id == instance);
    if (on_view)
        on_view(view);
}

static void did_change_view_1_0(int id, const rect *position, const rect *clip)
{
    CHECK(id == instance && memcmp(position, clip, sizeof *clip) == 0);
    post(integer(position->width));
    post(integer(position->height));
}

static void handle_message(int id, var message)
{
    if (on_message)
        on_message(message);
    else
        messaging->post(id, message);
    vars->release(message);
}

static const void *get_module_interface(const char *name)
{
    static const void *const instance_1_1[5] = {did_create, NULL, did_change_view};
    static const void *const instance_1_0[5] = {did_create, NULL, did_change_view_1_0};
    static const void *const messages[] = {handle_message};
    if (strcmp(name, "PPP_Instance;1.1") == 0)
        return getenv("OLD_INSTANCE") ? NULL : instance_1_1;
    if (strcmp(name, "PPP_Instance;1.0") == 0)
        return instance_1_0;
    if (strcmp(name, "PPP_Messaging;1.0") == 0)
        return messages;
    return on_other_interface ? on_other_interface(name) : NULL;
}

static int initialize(int module, const void *(*getter)(const char *))
{
    get_interface = getter;
    core = getter("PPB_Core;1.0");
    vars = getter("PPB_Var;1.2");
    arrays = getter("PPB_VarArray;1.0");
    dictionaries = getter("PPB_VarDictionary;1.0");
    buffers = getter("PPB_VarArrayBuffer;1.0");
    messaging = getter("PPB_Messaging;1.2");
    loops = getter("PPB_MessageLoop;1.0");
    return module ? 0 : FAILED;
}

SCENARIO(attributes)
{
    var all = dictionaries->create();
    for (unsigned index = 0; index < attribute_count; index++) {
        var name = text(attribute_names[index]);
        CHECK(!dictionaries->has(all, name));
        dictionaries->set(all, name, text(attribute_values[index]));
    }
    post(all);
}

static void look_up(var name)
{
    unsigned size;
    post((var){BOOL, .integer = get_interface(vars->to_utf8(name, &size)) != NULL});
}

SCENARIO(interfaces)
{
    on_message = look_up;
}

int main(void)
{
    struct {
        int (*start)(const void *const *functions);
        void (*register_thread_creator)(const void *functions);
    } hooks;
    CHECK(nacl_interface_query("nacl-irt-ppapihook-0.1", &hooks, sizeof hooks) == sizeof hooks);
    static const void *const functions[] = {initialize, NULL, get_module_interface};
    return hooks.start(functions);
}
