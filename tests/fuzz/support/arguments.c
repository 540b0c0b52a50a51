#include "tests/fuzz/support/sandbox_side.h"

#include "tests/fuzz/support/arguments.h"

#include "irt/paths.h"
#include "irt/pepper/var.h"
#include "irt/time.h"
#include "protocol/broker.h"
#include "tests/fuzz/support/fuzz.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define WILD_CHOICES 3
#define VAR_COUNT 4
#define STACK_SIZE (4 * (size_t)KIB)

// The names are a fixed few, so that even a broken broker could harm no real file.
static const char *const strings[] = {
    "/file",      "/folder",  "/folder/new", "/new",      "/new/new/",   "/kept/file",
    "/",          "file",     "/link",       "/out",      "../secret",   "/fifo",
    "..",         "",         "HEAD",        "echo",      "/kept",       "\xff\n",
    "%66ile?%00", "x://file", "/dev/null",   "/dev/zero", "/dev/stdout", "/dev"};

// The last field ends where the mapping does.
struct layout {
    uint8_t stacks[8][STACK_SIZE];
    struct pp_var vars[VAR_COUNT];
    uint32_t mapping;
    uint8_t constants[16][32];
    uint32_t results[2 * (size_t)KIB];
};

static uint32_t base, function;
static _Atomic uint32_t resources['Z' - 'A' + 1][2], last_resource;

#define ADDRESS_OF(field) (base + (uint32_t)offsetof(struct layout, field))

static uint32_t load(uint32_t address)
{
    uint32_t number = 0;
    guest_read(address, &number, sizeof number);
    return number;
}

// It lasts for longer than any call's arguments.
static uint32_t place(const void *data, size_t size)
{
    static _Atomic uint32_t count;
    uint32_t address = ADDRESS_OF(constants) + count++ % 16 * 32;
    guest_write(address, data, size);
    return address;
}

#define PLACE_WORDS(...) place((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
#define ONE_OF(choice, type, ...)                                                                  \
    ((type[]){__VA_ARGS__})[(choice) % COUNT_OF(((type[]){__VA_ARGS__}))]

static uint32_t place_string(const char *text)
{
    return place(text, strlen(text) + 1);
}

// (user data, count, element size)
static union guest_slot give_room(const union guest_slot *arguments)
{
    return slot_i32(arguments[0].i32 ? ADDRESS_OF(results) : 0);
}

// As a point, a size or a rectangle.
static uint32_t place_numbers(uint8_t choice)
{
    uint32_t first = (uint32_t)number_from_byte(choice < 0xe0 ? choice % 4 : (uint8_t)(choice * 9));
    uint32_t rest = 1 + choice / 4U % 2;
    return choice & 8 ? PLACE_WORDS(first, first, rest, rest) : PLACE_WORDS(first, 2, 2, first);
}

static uint32_t place_times(uint8_t choice)
{
    struct guest_time time = {.seconds = choice % 4 ? 0 : (int64_t)number_from_byte(choice),
                              .fraction = (int32_t)number_from_byte(choice)};
    return place((struct guest_time[]){time, time}, 2 * sizeof time);
}

static uint32_t place_var(uint8_t choice)
{
    if (choice < 0x80)
        return ADDRESS_OF(vars) + choice % VAR_COUNT * (uint32_t)sizeof(struct pp_var);
    if (choice < 0xa0)
        return PLACE_WORDS(choice % (VAR_RESOURCE + 2U), 0, choice / 16U % 2, 0);
    HOLD_LOCK;
    struct value string = string_from(strings[choice % COUNT_OF(strings)]);
    struct pp_var var = var_share(string);
    value_release(string);
    return place(&var, sizeof var);
}

static uint32_t choose_mapping(uint8_t choice)
{
    uint32_t newest = load(ADDRESS_OF(mapping));
    return ONE_OF(choice, uint32_t, 0, newest, newest, newest + GUEST_PAGE_SIZE,
                  (uint32_t)(GUEST_MEMORY_END / 2) + choice * KIB,
                  (uint32_t)GUEST_MEMORY_END - 2 * GUEST_PAGE_SIZE,
                  (uint32_t)number_from_byte(choice));
}

static uint32_t choose_open_flags(uint8_t choice)
{
    return choice % 4U | ONE_OF(choice / 4, uint32_t, 0, 0, BROKER_OPEN_CREATE, BROKER_OPEN_APPEND,
                                BROKER_OPEN_TRUNCATE, BROKER_OPEN_DIRECTORY, BROKER_OPEN_PATH,
                                BROKER_OPEN_NONBLOCK, ~3U);
}

static uint32_t choose_resource(char kind, uint8_t choice)
{
    uint32_t older = choice % 2 ? resources[kind - 'A'][1] : 0;
    return older ? older : resources[kind - 'A'][0];
}

static uint32_t make_word(char type, uint8_t choice)
{
    switch (type) {
    case '1': return THE_INSTANCE;
    case 'A': return choice % 2 ? last_resource : choice / 2U % 8;
    case 'p': return ADDRESS_OF(results);
    case 'q': return place_numbers(choice);
    case 'z': return choice % 3 ? place_numbers(choice) : 0;
    case 's': return place_string(strings[choice % COUNT_OF(strings)]);
    case 'y': return place_string(ONE_OF(choice, const char *, "s(s)", "v(wu)", "i(r)", "s(", ""));
    case 'h': return choice % 6U;
    case 'i': return choice % 2 ? WORKING_FOLDER : choice / 2U % 6;
    case 'j': return ONE_OF(choice, uint32_t, S_IFDIR, S_IFIFO, S_IFCHR) | 07777;
    case 'a': return choose_mapping(choice);
    case 'b':
        guest_write_u32(ADDRESS_OF(mapping), choose_mapping(choice));
        return ADDRESS_OF(mapping);
    case 'm': return ONE_OF(choice, uint32_t, 3, 3, 1, 0, 7, 8);
    case 'w': return ONE_OF(choice, uint32_t, 0x22, 0x32, 0x01, 0x02, 0x11, 0x23);
    case 'u': return choose_open_flags(choice);
    case 'c': return PLACE_WORDS(choice % 8 ? function : 0, 0, choice / 8U % 2);
    case 'o': return PLACE_WORDS(irt_function_pointer(give_room), choice % 4U);
    case 'x': return function;
    case 'g': return PLACE_WORDS(function, function, function);
    case 'v': return place_var(choice);
    case 'r': return place_var(choice % VAR_COUNT);
    case 't': return choice % 7 == 6 ? 0 : place_times(choice);
    case 'k': return ADDRESS_OF(stacks) + (1 + choice % 8U) * STACK_SIZE;
    default: return isupper(type) ? choose_resource(type, choice) : 0;
    }
}

union guest_slot make_argument(char type, uint8_t choice)
{
    static _Atomic uint8_t previous;
    uint8_t other = previous;
    previous = choice;
    if (choice > UINT8_MAX - WILD_CHOICES)
        return slot_i64(ONE_OF(choice, uint64_t, number_from_byte(other), last_resource,
                               base + sizeof(struct layout) - other % 32U));
    double real = ONE_OF(choice, double, 0, 1, 1.5, -0.25, 1e9, 1e300, NAN, -INFINITY);
    if (type == 'd' || type == 'f')
        return type == 'd' ? slot_f64(real) : slot_f32((float)real);
    return type == 'n' ? slot_i64(number_from_byte(choice)) : slot_i32(make_word(type, choice));
}

void keep_resource(char kind, uint32_t resource)
{
    if (!resource)
        return;
    resources[kind - 'A'][1] = resources[kind - 'A'][0];
    resources[kind - 'A'][0] = last_resource = resource;
}

uint32_t last_stored_number(void)
{
    return load(ADDRESS_OF(results));
}

void arguments_start(irt_function *guest_function)
{
    base = memory_allocate(2 * GUEST_PAGE_SIZE) + GUEST_PAGE_SIZE;
    REQUIRE(memory_protect(base, GUEST_PAGE_SIZE, PROT_NONE) == 0);
    base -= (uint32_t)sizeof(struct layout);
    function = irt_function_pointer(guest_function);
}
