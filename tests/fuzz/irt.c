// A guest whose code is the input: a list of calls to the IRT and to Pepper. Each callback and each
// new thread carries on with the list, until it comes to a step that returns.
#include "tests/fuzz/support/guest_thread.h"

#include "irt/pepper/interfaces.h"
#include "irt/pepper/messaging.h"
#include "tests/fuzz/support/application.h"
#include "tests/fuzz/support/arguments.h"
#include "tests/fuzz/support/folders.h"
#include "tests/fuzz/support/forked_sandbox.h"
#include "tests/fuzz/support/host.h"
#include "tests/fuzz/support/prototypes.h"

#include <string.h>

#define PATIENCE (NANOSECONDS_PER_SECOND / 1000)

struct step {
    uint8_t interface, function, choices[6];
};

// What a step may name past the prototypes.
enum {
    STEP_CALL_HOST = COUNT_OF(prototypes),
    STEP_RETURN,
    STEP_KINDS = STEP_RETURN + 2
};

static const struct step *steps;
static size_t step_count;
static bool starts_as_console;
static _Atomic size_t next_step;

static union guest_slot push_string(const char *text)
{
    return slot_i32(guest_stack_push(text, strlen(text) + 1));
}

static bool is_pepper(const char *interface)
{
    return interface[0] == 'P';
}

// Zero if a step has taken the memory that it is in.
static uint32_t find_function(const char *interface, uint32_t index)
{
    const uint32_t table_size = 256;
    union guest_slot query[] = {push_string(interface),
                                slot_i32(guest_stack_push(NULL, table_size)), slot_i32(table_size)};
    uint32_t table = query[1].i32, function = 0;
    if (is_pepper(interface))
        table = get_browser_interface(query).i32;
    else
        REQUIRE(irt_query(query).i32 > index * sizeof function);
    guest_read(table + index * (uint32_t)sizeof function, &function, sizeof function);
    return function;
}

static void call_with(uint32_t function, const char *types, const uint8_t *choices)
{
    union guest_slot arguments[sizeof steps->choices];
    uint32_t count = (uint32_t)strcspn(types, "= ");
    for (uint32_t index = 0; index < count; index++)
        arguments[index] = make_argument(types[index], choices[index]);
    uint32_t result = guest_call(function, arguments, count).i32;
    if (types[count] == '=')
        keep_resource(types[count + 1], result);
    static _Atomic uint32_t never;
    if (types[0] == 'x' && result == 0) // the new thread gets a turn
        wait_on(&never, 0, CLOCK_MONOTONIC, clock_now(CLOCK_MONOTONIC) + PATIENCE);
}

static void call_interface(const struct prototypes *interface, uint8_t function,
                           const uint8_t *choices)
{
    const char *words[64] = {interface->functions};
    uint32_t count = 1;
    for (const char *space = words[0]; (space = strchr(space, ' '));)
        words[count++] = ++space;
    uint32_t index = function % count;
    call_with(find_function(interface->interface, index), words[index], choices);
}

static void call_host(const struct step *step)
{
    static const char *const types[] = {"s", "pnan", "pn", "nnfd"};
    size_t index = step->function % COUNT_OF(types);
    union guest_slot error = GUEST_CALL(
        find_function("pnacl-irt-calls-0.1", 1), push_string(application_functions[index].name),
        push_string(application_functions[index].signature), slot_i32(0), make_argument('p', 0));
    if (!error.i32)
        call_with(last_stored_number(), types[index], step->choices);
}

static void take_steps(void)
{
    for (size_t number; (number = next_step++) < step_count;) {
        const struct step *step = &steps[number];
        size_t kind = step->interface % STEP_KINDS;
        if (kind >= STEP_RETURN)
            return;
        uint32_t mark = guest_stack_mark();
        if (kind == STEP_CALL_HOST)
            call_host(step);
        else if (main_loop() || !is_pepper(prototypes[kind].interface))
            call_interface(&prototypes[kind], step->function, step->choices);
        guest_stack_release(mark);
    }
}

// A thread's function traps if it returns, which would end the run early.
static IRT_FUNCTION(void, guest_function)
{
    static _Thread_local unsigned depth;
    if (depth++ == 0 && current_thread->id % 2 &&
        main_loop()) { // attaches to the newest loop, and runs it
        call_with(find_function("PPB_MessageLoop;1.0", 3), "M", (uint8_t[]){0});
        call_with(find_function("PPB_MessageLoop;1.0", 4), "M", (uint8_t[]){0});
    }
    take_steps();
    if (--depth == 0 && current_thread->id != 0)
        thread_exit(0);
}

static void send_message(const struct task *task)
{
    (void)task;
    if (next_step >= step_count)
        return;
    size_t before = next_step;
    deliver_message((struct message){.value = string_from("message"), .is_blocking = before % 2});
    if (next_step == before) // another thread has the handler
        CALL_UNLOCKED(irt_function_pointer(guest_function), slot_i32(0));
    loop_post(main_loop(), (struct task){.run = send_message}, 0);
}

// A guest may sleep for as long as it likes, but a fuzzer has no time for that.
static void end_if_asleep(void)
{
    int64_t deadline;
    if (waits_all_blocked(&deadline) && deadline > clock_now(CLOCK_MONOTONIC) + PATIENCE)
        end_with_exit(0);
}

static void make_openings(void)
{
    for (const struct opening *call = openings; call < openings + COUNT_OF(openings); call++)
        for (size_t index = 0; index < COUNT_OF(prototypes); index++)
            if (strcmp(prototypes[index].interface, call->interface) == 0)
                call_interface(&prototypes[index], call->function, call->choices);
}

static IRT_FUNCTION(bool, did_create)
{
    waits_observe_idle(end_if_asleep);
    make_openings();
    HOLD_LOCK;
    return loop_post(main_loop(), (struct task){.run = send_message}, 0);
}

static IRT_FUNCTION(guest_address, get_module_interface, guest_address name)
{
    bool is_instance = strstr((const char *)(uintptr_t)name, "Instance");
    uint32_t function = irt_function_pointer(guest_function);
    uint32_t functions[] = {is_instance ? irt_function_pointer(did_create) : function, 0, function};
    uint32_t table = memory_allocate(sizeof functions);
    return guest_write(table, functions, sizeof functions) ? table : 0;
}

static void run_guest(void)
{
    become_first_guest_thread();
    arguments_start(guest_function);
    waits_observe_idle(end_if_asleep);
    if (starts_as_console)
        take_steps();
    uint32_t start[] = {irt_function_pointer(always_zero), 0,
                        irt_function_pointer(get_module_interface)};
    GUEST_CALL(find_function("nacl-irt-ppapihook-0.1", 0),
               slot_i32(guest_stack_push(start, sizeof start)));
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

// Half of the time, inserts whole steps that all use one interface.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    size_t added = (1 + (size_t)rand_r(&seed) % 24) * sizeof *steps;
    if (rand_r(&seed) % 2 || size + added > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t count = size / sizeof *steps;
    uint8_t *at =
        data + (rand_r(&seed) % 2 ? count : (size_t)rand_r(&seed) % (count + 1)) * sizeof *steps;
    memmove(at + added, at, size - (size_t)(at - data));
    uint8_t interface = (uint8_t)rand_r(&seed);
    for (size_t index = 0; index < added; index++)
        at[index] = index % sizeof *steps == 0 ? interface : (uint8_t)rand_r(&seed);
    return size + added;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static pnacl_module *module;
    if (!module) {
        folders_start();
        module = load_empty_module();
    }
    steps = (const struct step *)data;
    step_count = size / sizeof *steps;
    uint8_t choice = step_count ? steps->choices[sizeof steps->choices - 1] : 0;
    starts_as_console = choice % 8 == 7;
    pnacl_instance_options options = application_options(choice);
    run_in_sandbox(module, &options, run_guest);
    folders_check_and_reset();
    return 0;
}
