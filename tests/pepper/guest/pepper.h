// Pepper as a module sees it, in C's own terms, and what the test scenarios share. It is written
// apart from the host's tables, so that each checks the other.
#pragma once

#include <stdint.h>

enum {
    UNDEFINED,
    NULL_VAR,
    BOOL,
    INT32,
    DOUBLE,
    STRING,
    ARRAY = 7,
    DICTIONARY,
    BUFFER,
    RESOURCE
};

enum {
    PENDING = -1,
    FAILED = -2,
    ABORTED = -3,
    BAD_ARGUMENT = -4,
    BAD_RESOURCE = -5,
    NO_ACCESS = -7,
    IN_PROGRESS = -11,
    NOT_SUPPORTED = -12,
    BLOCKS_MAIN_THREAD = -13,
    FILE_NOT_FOUND = -20,
    FILE_EXISTS = -21,
    NOT_A_FILE = -24,
    NO_MESSAGE_LOOP = -51,
    WRONG_THREAD = -52,
    WOULD_BLOCK_THREAD = -53,
};

typedef struct {
    int type, padding;
    union {
        int64_t id;
        int integer;
        double real;
    };
} var;

typedef struct {
    void (*function)(void *data, int result);
    void *data;
    int is_optional;
} callback;
#define BLOCK ((callback){0})

typedef struct {
    void *(*allocate)(void *data, unsigned count, unsigned size);
    void *data;
} array_output;

typedef struct {
    int x, y;
} point;

typedef struct {
    int x, y, width, height;
} rect;

typedef struct {
    int64_t size;
    int type, system_type;
    double created, accessed, modified;
} file_info;

struct message_handler {
    void (*handle)(int instance, void *data, const var *message);
    void (*handle_blocking)(int instance, void *data, const var *message, var *response);
    void (*destroy)(int instance, void *data);
};

struct core {
    void (*hold)(int), (*release)(int);
    double (*time)(void), (*ticks)(void);
    void (*call_on_main_thread)(int delay, callback, int result);
    int (*is_main_thread)(void);
};

struct vars {
    void (*hold)(var), (*release)(var);
    var (*from_utf8)(const char *, unsigned);
    const char *(*to_utf8)(var, unsigned *);
    int (*to_resource)(var);
    var (*from_resource)(int);
};

struct arrays {
    var (*create)(void), (*get)(var, unsigned);
    int (*set)(var, unsigned, var);
    unsigned (*length)(var);
    int (*set_length)(var, unsigned);
};

struct dictionaries {
    var (*create)(void), (*get)(var, var);
    int (*set)(var, var, var);
    void (*remove)(var, var);
    int (*has)(var, var);
    var (*keys)(var);
};

struct buffers {
    var (*create)(unsigned);
    int (*length)(var, unsigned *);
    void *(*map)(var);
    void (*unmap)(var);
};

struct messaging {
    void (*post)(int instance, var);
    int (*register_handler)(int instance, void *, const struct message_handler *, int loop);
    void (*unregister_handler)(int instance);
};

struct loops {
    int (*create)(int instance), (*main)(void), (*current)(void), (*attach)(int), (*run)(int);
    int (*post_work)(int, callback, int64_t delay), (*post_quit)(int, int destroy);
};

extern const struct core *core;
extern const struct vars *vars;
extern const struct arrays *arrays;
extern const struct dictionaries *dictionaries;
extern const struct buffers *buffers;
extern const struct messaging *messaging;
extern const struct loops *loops;

extern const void *(*get_interface)(const char *name);
extern int instance;

// A scenario may set these.
extern void (*on_message)(var message); // it borrows the message; by default it is sent back
extern void (*on_view)(int view);
extern const void *(*on_other_interface)(const char *name); // of the module's own

// Null if there is no such attribute.
const char *attribute(const char *name);
int number_attribute(const char *name);

var text(const char *value);
var integer(int value);
int is_text(var value, const char *expected); // releases the value
void post(var message);                       // likewise
void start_thread(void *(*body)(void *), void *data);

// A callback that posts its result.
#define POST_RESULT ((callback){.function = post_result})
void post_result(void *data, int result);

void check(int condition, const char *source, const char *file, int line);
#define CHECK(...) check((__VA_ARGS__) != 0, #__VA_ARGS__, __FILE__, __LINE__)

// Defines what DidCreate runs when the first guest argument is `name`.
#define SCENARIO(name)                                                                             \
    static void scenario_##name(void);                                                             \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        add_scenario(#name, scenario_##name);                                                      \
    }                                                                                              \
    static void scenario_##name(void)
void add_scenario(const char *name, void (*run)(void));
