// libpnacl runs Portable Native Client executables (pexes), trusting nothing in them.
//
// A module is a translated pexe. An instance is one run of a module, in a sandbox process of its
// own. The library has no global state, installs no signal handler, never prints and never exits.
// Any thread may call any function; only a handle's free function must not overlap its other uses.
//
// A function that can fail returns false or null, and describes the failure in its last argument
// unless that is null.
//
// Later releases only append to the options structures. Set `size` to the structure's size, and
// leave the fields that you do not need zero. A null pointer stands for all the defaults.
#ifndef PNACL_H
#define PNACL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// The release of the library, such as "1.2.3".
const char *pnacl_version(void);

typedef enum pnacl_error_kind {
    PNACL_ERROR_SYSTEM = 1, // the machine or the installation lacks something
    PNACL_ERROR_USAGE,      // an argument or an option is wrong
    PNACL_ERROR_REFUSED,    // the input is unreadable, malformed, outside the ABI or past a limit
    PNACL_ERROR_ENDED,      // the instance has ended, and pnacl_instance_wait tells how
    PNACL_ERROR_NOT_FOUND,  // the guest has no function of that name and signature
    PNACL_ERROR_NO_ROOM,    // the guest's memory limit leaves no room for a buffer
    PNACL_ERROR_BUSY,       // the deadline passed before anything was done; the instance lives on
} pnacl_error_kind;

typedef struct pnacl_error {
    pnacl_error_kind kind;
    char message[512]; // one line, free of control characters
} pnacl_error;

// Modules ---------------------------------------------------------------------------------------

typedef struct pnacl_module pnacl_module;

typedef enum pnacl_mode {
    PNACL_MODE_DEFAULT, // as PNACL_MODE_AOT
    PNACL_MODE_AOT,     // translate all of the pexe before it starts
    // Verify all of it, but compile each function when it is first called, and again when it is
    // hot. The module keeps a thread and up to two loader processes until it is freed, and then
    // caches its code. 32-bit targets translate ahead instead.
    PNACL_MODE_JIT,
    PNACL_MODE_AUTOMATIC, // a complete translation if the cache has one, or else the JIT
} pnacl_mode;

typedef enum pnacl_tier {
    PNACL_TIER_ANY,
    PNACL_TIER_BASELINE,  // quick to compile
    PNACL_TIER_MIDDLE,    // LLVM at level 1; the JIT uses it only if it is pinned
    PNACL_TIER_OPTIMISED, // at the module's level
} pnacl_tier;

// The JIT has installed code. Later releases may append to this.
typedef struct pnacl_tier_event {
    const char *function; // its name, or "function N"
    pnacl_tier tier;
    bool is_loop_entry; // the code takes over calls that are in a long loop
    double seconds;     // since the module began to load
    double compile_seconds;
} pnacl_tier_event;

typedef enum pnacl_level {
    PNACL_LEVEL_DEFAULT, // as PNACL_O2
    PNACL_O0,
    PNACL_O1,
    PNACL_O2,
    PNACL_O3,
} pnacl_level;

typedef struct pnacl_module_options {
    size_t size;
    pnacl_mode mode;
    pnacl_level level;
    // The input is the output of pnacl_translate. Its machine code is not verified.
    bool is_image;
    bool no_cache;
    // By default $PNACL_CACHE_DIR, or else pnacl under $XDG_CACHE_HOME or ~/.cache.
    const char *cache_folder;
    // In bytes. By default $PNACL_CACHE_SIZE, or else 1 GiB.
    uint64_t cache_size;
    // Where pnacl-sandbox, pnacl-baseline and pnacl-loader are. By default $PNACL_HELPER_DIR, or
    // else where they were installed. Without pnacl-loader, all code is baseline code.
    const char *helper_folder;
    // In seconds. By default 120, plus 120 per MiB of input. The JIT has as
    // many seconds of processor time for all of its work.
    double translation_timeout;
    // Called now and then by the loading thread while it waits for a translation.
    void (*progress)(void *context, double fraction_done);
    void *progress_context;
    pnacl_tier tier; // the only one that the JIT uses
    // Called on the JIT's thread, which guests may be waiting for, until the module is freed.
    void (*tier_reached)(void *context, const pnacl_tier_event *event);
    void *tier_context;
    bool perf_map; // write /tmp/perf-PID.map for Linux's perf when an instance ends
    // Receives what the translator prints, in pieces with no control character but newline.
    void (*log)(void *context, const char *text);
    void *log_context;
} pnacl_module_options;

// The input is a pexe, or PNaCl bitcode that has not been finalized. The bytes are copied.
pnacl_module *pnacl_module_load(const void *bytes, size_t size, const pnacl_module_options *options,
                                pnacl_error *error);
pnacl_module *pnacl_module_load_file(const char *path, const pnacl_module_options *options,
                                     pnacl_error *error);

// The module's instances keep what they need of it, and may outlive this call. If the JIT started
// from cached code, the last to let go waits for what is being optimised, so that it is kept.
void pnacl_module_free(pnacl_module *module);

bool pnacl_module_was_cached(const pnacl_module *module);
// The wall-clock time that translating took; 0 if the code came from an image or from the cache.
// For the JIT it is the start-up, plus the compiling so far on all threads.
double pnacl_module_translation_seconds(const pnacl_module *module);

// Translating for later, or for another machine -------------------------------------------------

typedef enum pnacl_product {
    PNACL_PRODUCT_IMAGE,
    PNACL_PRODUCT_ASSEMBLY,
    PNACL_PRODUCT_LLVM_IR,
    // An image by the baseline compiler: quick to make, and slower to run. For 64 bits only.
    PNACL_PRODUCT_BASELINE_IMAGE,
} pnacl_product;

typedef struct pnacl_translate_options {
    size_t size;
    pnacl_product product;
    const char *target; // "x86-64", "x86-32", "aarch64" or "armv7"; by default this machine's
    const char *cpu;    // as LLVM names it; by default this machine's, or the target's oldest
    unsigned threads;   // by default one for each processor
    const pnacl_module_options *module; // for the level, the helpers, the timeout and the callbacks
    bool show_passes, time_passes;      // has LLVM log its passes, or the time that each takes
} pnacl_translate_options;

// Returns the product, for free(). The cache is not used.
void *pnacl_translate(const void *bytes, size_t size, const pnacl_translate_options *options,
                      size_t *product_size, pnacl_error *error);

// Instances -------------------------------------------------------------------------------------

typedef struct pnacl_instance pnacl_instance;

typedef struct pnacl_folder {
    const char *host_path;
    const char *guest_path; // null for the folder's absolute path on the host
    bool read_only;
} pnacl_folder;

typedef enum pnacl_stream_kind {
    PNACL_STREAM_NONE,       // input is empty, and output is dropped
    PNACL_STREAM_DESCRIPTOR, // the guest gets a duplicate of `descriptor`
    PNACL_STREAM_BUFFER,     // input is a copy of `data`; output is kept for pnacl_instance_output
    PNACL_STREAM_CALLBACK,
    // Lines, which is how Pepper messages travel. Input comes from pnacl_instance_post. For output,
    // the callback gets each line whole, with a zero byte in place of its newline.
    PNACL_STREAM_MESSAGES,
} pnacl_stream_kind;

// Fills or consumes `bytes`, on a thread that the library keeps for this stream; it may block.
// For input, it returns how many bytes it has filled, and 0 at the end. For output, it returns
// `size`; anything less closes the stream.
typedef size_t pnacl_stream_callback(void *context, void *bytes, size_t size);

typedef struct pnacl_stream {
    pnacl_stream_kind kind;
    int descriptor;
    const void *data;
    // The size of `data`. For output, the most to keep, or the longest message (by default 64 MiB):
    // more ends the instance with PNACL_LIMIT_WRITE.
    size_t size;
    pnacl_stream_callback *callback;
    void *context;
} pnacl_stream;

// Any C function, cast.
typedef void (*pnacl_code)(void);

// A function that the guest may call. "Calls", below, explains the signature. It runs on the thread
// whose call the guest is serving, or else on a thread of the library's, so two may run at once.
typedef struct pnacl_host_function {
    const char *name;
    const char *signature;
    pnacl_code function;
    void *context; // for a parameter of type c
} pnacl_host_function;

// What else a guest may be given.
typedef enum pnacl_extra {
    // An empty /tmp and /dev/shm of its own, which are removed when it ends. They are kept under
    // $TMPDIR, or else /tmp.
    PNACL_PRIVATE_TMP = 1,
    // The right to change the modes of a terminal that is one of its streams, as raw mode does. The
    // modes are put back when it ends.
    PNACL_TERMINAL_CONTROL = 2,
    // A web page, as pnacl-serve gives a Pepper module. Standard input and output then carry the
    // binary packets that pnacl-serve's script speaks, which may change from release to release.
    PNACL_PAGE = 4,
} pnacl_extra;

typedef struct pnacl_player pnacl_player; // see "Pictures, sound and input"

// Runs the program at `path` with no arguments and no environment. Its descriptor N must be
// `descriptors[N]`, or any harmless one where that is -1, and it must have no others. Returns its
// process id, or -1 with errno set.
typedef int pnacl_sandbox_starter(const char *path, const int *descriptors, int count);

typedef struct pnacl_instance_options {
    size_t size;
    const char *const *arguments;   // null-terminated, with the program's name first
    const char *const *environment; // null-terminated NAME=VALUE strings; by default empty
    const pnacl_folder *folders;    // by default the guest sees no files
    size_t folder_count;
    // A guest path. By default the host's own working folder, if a folder that keeps its host
    // path is named relative to it or holds it; otherwise "/".
    const char *working_folder;
    pnacl_stream streams[3]; // standard input, output and error
    // Zero means no limit but the sandbox's own, which for threads is 4,096.
    double timeout;       // wall-clock seconds from the start
    double cpu_time;      // seconds, of its threads and those that the library keeps for it
    uint64_t memory;      // bytes; past them, mmap fails
    uint64_t max_write;   // bytes, to all streams and files; PNACL_NO_WRITES allows none
    uint32_t max_threads; // at one time, with the first; past them, thread_create fails

    // For a Pepper module. Each line of its standard input is a message to it, as JSON, and each
    // message from it is a line of its standard output.
    bool text_messages;               // lines are strings, not JSON
    bool last_frame_only;             // each saved frame replaces the one before
    const char *const *attributes;    // null-terminated NAME=VALUE strings, as of an <embed>
    const char *frames_folder;        // for a PNG of each frame; it is made if need be
    uint32_t frame_count;             // the module exits with status 0 after this many frames
    uint32_t view_width, view_height; // by default 512

    const pnacl_host_function *host_functions;
    size_t host_function_count;
    bool no_calls; // the guest's pnacl_serve fails, instead of waiting for calls

    uint64_t extras; // pnacl_extra bits

    const pnacl_player *player;

    // For a debugger's front end, such as pnacl-gdb, which must start the sandbox itself. The
    // sandbox then maps its code at a fixed address, and raises a signal at a trap.
    pnacl_sandbox_starter *start_for_debugger;
} pnacl_instance_options;

#define PNACL_NO_WRITES UINT64_MAX

typedef enum pnacl_ending {
    PNACL_EXITED = 1, // by exit, or by returning from _start
    PNACL_TRAPPED,
    PNACL_LIMITED, // a time or write limit ended it
    PNACL_KILLED,  // by pnacl_instance_kill, or by a signal from elsewhere
    PNACL_FAILED,  // the sandbox could not do its job, or broke its protocol
    PNACL_REFUSED, // the module turned out to be unfit to run
} pnacl_ending;

typedef enum pnacl_limit {
    PNACL_LIMIT_TIMEOUT = 1,
    PNACL_LIMIT_CPU_TIME = 2,
    PNACL_LIMIT_WRITE = 4,
    PNACL_LIMIT_MEMORY = 8,
    PNACL_LIMIT_THREADS = 16,
} pnacl_limit;

// One call in a backtrace. Later releases may append to it.
typedef struct pnacl_source_frame {
    const char *function;  // as in the backtrace
    const char *file;      // null unless the function was compiled with -g
    uint32_t line, column; // from 1; zero if unknown
    bool is_inlined;       // into the next
} pnacl_source_frame;

// It belongs to the instance, and later releases may append to it. Its texts have no control
// characters.
typedef struct pnacl_outcome {
    pnacl_ending ending;
    int exit_status;                  // if PNACL_EXITED: 0 to 255
    int signal;                       // if PNACL_KILLED
    unsigned limits_hit;              // pnacl_limit bits, also of limits that the guest survived
    const char *message;              // one line that says how it ended
    const char *trap;                 // if PNACL_TRAPPED: the kind, such as "stack overflow"
    const char *const *backtrace;     // function names or numbers, innermost first; null-terminated
    double wall_seconds, cpu_seconds; // as the time limits count them
    uint64_t peak_memory; // the most that was mapped at once, as the memory limit counts it
    // The most physical memory in use. Linux starts this count at the application's own.
    uint64_t peak_resident;
    uint64_t bytes_written;
    uint32_t peak_threads;
    uint32_t frames;                       // that a Pepper module painted
    const char *const *missing_interfaces; // that it requested and did not get; null-terminated
    const pnacl_source_frame *const *source_frames; // one for each name in the backtrace, then null
} pnacl_outcome;

// Starts the guest, and does not wait for it. The options need not outlive the call.
pnacl_instance *pnacl_instance_start(pnacl_module *module, const pnacl_instance_options *options,
                                     pnacl_error *error);

// As a number of seconds. Any other negative number means that the time is up already.
#define PNACL_FOREVER (-1.0)

// Waits up to `seconds` for the instance to end and for its output to be delivered. Returns null
// if that has not happened.
const pnacl_outcome *pnacl_instance_wait(pnacl_instance *instance, double seconds);

// A descriptor to poll, which is readable from when pnacl_instance_wait has an outcome. Do not
// read or close it. Returns -1 on failure.
int pnacl_instance_descriptor(pnacl_instance *instance, pnacl_error *error);

// Ends the instance, and does not wait. It is safe in a signal handler.
void pnacl_instance_kill(pnacl_instance *instance);

// Offers the guest SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH or SIGCONT. Returns whether
// the guest handles, blocks or ignores that signal. If it does not, nothing happens to it: whether
// to kill it, then or after a while, is up to you. SIGCONT also sets the guest's terminal modes
// again. It is safe in a signal handler.
bool pnacl_instance_signal(pnacl_instance *instance, int signal);

// What an instance that has ended wrote to the PNACL_STREAM_BUFFER with this number, followed by a
// zero byte. Null for another stream, or before the end. It belongs to the instance.
const char *pnacl_instance_output(pnacl_instance *instance, int stream, size_t *size);

// Sends one line to a standard input of PNACL_STREAM_MESSAGES, waiting up to `seconds` for room. A
// null message ends the input. A message that has begun has as long again, or the instance ends.
bool pnacl_instance_post(pnacl_instance *instance, const char *message, double seconds,
                         pnacl_error *error);

// Kills the instance if it still runs, and waits for its callbacks to return. They must not call
// this.
void pnacl_instance_free(pnacl_instance *instance);

// Calls -----------------------------------------------------------------------------------------
//
// A signature is "RESULT(PARAMETERS)", with a letter for each, and up to 16 parameters in C:
//
//     v        no result
//     i, l     int32_t, int64_t
//     f, d     float, double
//     s        const char *. A guest cannot pass null for it, but may be passed or return null.
//     r, w, u  void * and size_t: bytes for the callee to read, to write, or to update
//     p        to the guest only: a pointer into a shared buffer, or null
//     c, h     to a host function only, from the library: its context; the pnacl_instance *
//
// Strings and buffers are copied and checked, unless a buffer lies in a shared one. A guest serves
// one thread's call at a time. A host function may call the guest again, to a depth of 256.
//
// `seconds` is a deadline, or PNACL_FOREVER (or 0) for none. A call waits that long for other
// threads' calls, and then fails with PNACL_ERROR_BUSY; with any other negative time it fails so at
// once. From its turn the guest has as long again, to start if need be and to answer, nested calls
// included. A guest that misses that is killed.

// It belongs to the instance.
typedef struct pnacl_function pnacl_function;

typedef union pnacl_value {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    const char *string;
    void *pointer;
    struct {
        void *data;
        size_t size;
    } buffer;
} pnacl_value;

// Finds an export. The signature must be the guest's, except that where that has p, this may have s
// or i, and for pi a buffer; a result of p is taken as i. With null, the untrusted guest chooses
// it.
pnacl_function *pnacl_function_find(pnacl_instance *instance, const char *name,
                                    const char *signature, double seconds, pnacl_error *error);
const char *pnacl_function_signature(const pnacl_function *function);

// There is one argument for each letter. `result` may be null; a string in it is for free().
bool pnacl_function_call(pnacl_function *function, const pnacl_value *arguments, size_t count,
                         pnacl_value *result, double seconds, pnacl_error *error);

// The function as a C function, to be cast to its real type. Each call has this deadline. One that
// fails returns zero, and leaves its error for pnacl_function_check.
pnacl_code pnacl_function_pointer(pnacl_function *function, double seconds, pnacl_error *error);

// Fails with the first error that calls through pointers have had since the last check.
bool pnacl_function_check(pnacl_function *function, pnacl_error *error);

// Zeroed memory that the guest maps too, and may change at any moment. It counts against the
// guest's memory limit, and lasts until it or the instance is freed.
void *pnacl_shared_create(pnacl_instance *instance, size_t size, double seconds,
                          pnacl_error *error);
void pnacl_shared_free(pnacl_instance *instance, void *buffer, double seconds);

// The guest's address for a byte of a shared buffer, to put in a structure; 0 for any other.
uint32_t pnacl_shared_address(pnacl_instance *instance, const void *pointer);

// Makes the guest's pnacl_serve return, so that it can flush its output and exit. It does not wait
// for that.
bool pnacl_instance_finish(pnacl_instance *instance, double seconds, pnacl_error *error);

// Pictures, sound and input ---------------------------------------------------------------------
//
// A player is to a Pepper module what the browser was: it shows the frames, plays the sound and
// sends input. Positions and sizes are in the units of the view, which are a page's CSS pixels,
// from its top left corner.

// The bytes of a pixel are blue, green, red and alpha, and the colours are multiplied by the alpha.
typedef struct pnacl_frame {
    // Rows from the top down, with no padding. They are valid until pnacl_instance_frame_done or
    // pnacl_instance_free. A hostile module can change them at any moment.
    const uint8_t *pixels;
    uint32_t width, height; // 1 to 16,384
    bool is_opaque;         // the alpha means nothing
    // Where it belongs in the view. It need not fill the view, and may reach beyond it.
    double left, top, shown_width, shown_height;
    uint32_t number; // from 1
} pnacl_frame;

// A piece of the sound. It is valid until the callback returns.
typedef struct pnacl_samples {
    const int16_t *pairs; // left, then right
    size_t pair_count;
    uint32_t rate; // pairs a second: 44,100 or 48,000, and the same throughout a run
    // How many pairs come before these. What it skips is silence. The sound begins when the module
    // first plays, or with virtual time when the module starts.
    uint64_t position;
} pnacl_samples;

// These have the values of Pepper's PP_InputEvent_Class.
typedef enum pnacl_input_class {
    PNACL_INPUT_MOUSE = 1,
    PNACL_INPUT_KEYBOARD = 2,
    PNACL_INPUT_WHEEL = 4,
    PNACL_INPUT_TOUCH = 8,
} pnacl_input_class;

typedef enum pnacl_request_kind {
    PNACL_REQUEST_INPUT = 1,    // the classes of input that the module wants have changed
    PNACL_REQUEST_CURSOR,       // the pointer's shape over the view
    PNACL_REQUEST_POINTER_LOCK, // answer with PNACL_EVENT_POINTER_LOCK, also to refuse
    PNACL_REQUEST_FULLSCREEN,   // answer with PNACL_EVENT_VIEW, also to refuse
} pnacl_request_kind;

// It is valid until the callback returns. Later releases may append to it, and add kinds.
typedef struct pnacl_request {
    pnacl_request_kind kind;
    bool on;                // whether the module wants the lock, or fullscreen
    unsigned input_classes; // pnacl_input_class bits; the library drops other input
    struct {
        const char *name;      // as in CSS, such as "default", "text" or "none"; null for an image
        const uint8_t *pixels; // of the image, as in a frame
        uint32_t width, height, hot_x, hot_y; // at most 32 by 32
    } cursor;
} pnacl_request;

typedef enum pnacl_event_kind {
    PNACL_EVENT_MOUSE_DOWN = 1,
    PNACL_EVENT_MOUSE_UP,
    PNACL_EVENT_MOUSE_MOVE,
    PNACL_EVENT_MOUSE_ENTER,
    PNACL_EVENT_MOUSE_LEAVE,
    PNACL_EVENT_CONTEXT_MENU,
    PNACL_EVENT_WHEEL,
    PNACL_EVENT_KEY_DOWN,
    PNACL_EVENT_KEY_UP,
    PNACL_EVENT_CHARACTER, // follows a key that types, as a page's keypress does
    PNACL_EVENT_TOUCH_START,
    PNACL_EVENT_TOUCH_MOVE,
    PNACL_EVENT_TOUCH_END,
    PNACL_EVENT_TOUCH_CANCEL,
    PNACL_EVENT_GAMEPAD,
    PNACL_EVENT_VIEW,
    PNACL_EVENT_FOCUS,
    PNACL_EVENT_POINTER_LOCK, // the pointer is locked, or it is not
    PNACL_EVENT_MESSAGE,      // only in a script
} pnacl_event_kind;

// These have the values of Pepper's PP_InputEvent_Modifier.
typedef enum pnacl_modifier {
    PNACL_SHIFT = 1 << 0,
    PNACL_CONTROL = 1 << 1,
    PNACL_ALT = 1 << 2,
    PNACL_META = 1 << 3,
    PNACL_ON_KEYPAD = 1 << 4,
    PNACL_REPEATED = 1 << 5,
    PNACL_LEFT_BUTTON_HELD = 1 << 6,
    PNACL_MIDDLE_BUTTON_HELD = 1 << 7,
    PNACL_RIGHT_BUTTON_HELD = 1 << 8,
    PNACL_CAPS_LOCK = 1 << 9,
    PNACL_NUM_LOCK = 1 << 10,
    PNACL_LEFT_KEY = 1 << 11, // of a pair, such as the two shift keys
    PNACL_RIGHT_KEY = 1 << 12,
} pnacl_modifier;

typedef enum pnacl_button {
    PNACL_NO_BUTTON,
    PNACL_LEFT_BUTTON,
    PNACL_MIDDLE_BUTTON,
    PNACL_RIGHT_BUTTON,
} pnacl_button;

typedef struct pnacl_view {
    uint32_t width, height; // 0 to 16,384
    int32_t left, top;      // on the page
    float scale;            // the screen's pixels for each unit; by default 1
    bool is_fullscreen;
    bool is_hidden;                       // none of it is on the screen
    bool is_page_hidden;                  // its tab or its window is not shown
    uint32_t screen_width, screen_height; // by default the view's own
} pnacl_view;

typedef struct pnacl_event {
    pnacl_event_kind kind;
    uint32_t modifiers;   // pnacl_modifier bits
    uint32_t frame;       // in a script: it happens once the module has shown this many
    __extension__ union { // C99 has no union without a name
        struct {
            int32_t x, y, movement_x, movement_y;
            pnacl_button button; // that changed; for a move, the one that is held
            int32_t clicks;      // 2 for a double click
        } mouse;
        struct {
            float delta_x, delta_y; // positive is left and up, the opposite of a page's
            float ticks_x, ticks_y; // the same, in notches of the wheel
            bool by_page;           // the deltas count pages
        } wheel;
        struct {
            uint32_t key_code; // a page's keyCode, such as 65 for A and 37 for the left arrow
            char code[32];     // a page's code, such as "KeyA"
        } key;
        uint32_t character; // a Unicode code point
        struct {
            uint32_t id; // the same while a finger stays down
            float x, y, radius_x, radius_y, angle, pressure;
        } touch;
        struct {
            uint32_t index; // 0 to 3
            bool is_connected;
            uint8_t axis_count, button_count;
            float axes[16], buttons[32]; // as in a page's Gamepad
            char name[128];
        } gamepad;
        pnacl_view view;
        bool on;             // for the focus and the pointer lock
        const char *message; // one line, as on standard input
        uint64_t reserved[48];
    };
} pnacl_event;

// The callbacks run one at a time on a thread of the library's, perhaps before pnacl_instance_start
// returns. While one runs the module may have to wait. Any of them can be null.
struct pnacl_player {
    size_t size;
    void *context;
    // No other frame comes, and the module's flush or swap is not complete, until you call
    // pnacl_instance_frame_done. So you set the pace, and nothing queues up.
    void (*frame)(void *context, pnacl_instance *instance, const pnacl_frame *frame);
    // Sound comes as it is due, in pieces of at most 4,096 pairs.
    void (*samples)(void *context, pnacl_instance *instance, const pnacl_samples *samples);
    // Without this, every request is granted.
    void (*request)(void *context, pnacl_instance *instance, const pnacl_request *request);

    const pnacl_view *view; // at the start, in place of view_width and view_height
    bool starts_unfocused;
    // Events will come from pnacl_instance_send, so the run does not end when the module is idle.
    bool is_interactive;
    // Every clock of the module's advances 1/60 s at each frame, and otherwise only when all its
    // threads wait for a time. With the same script, a run then repeats exactly.
    bool virtual_time;
    // Events in the order of their frames. Each waits until the module has dealt with the one
    // before. A module that is idle does not have to reach the frame.
    const pnacl_event *script;
    size_t script_length;
};

// Any thread may call this, the callback too. It does not block.
void pnacl_instance_frame_done(pnacl_instance *instance);

// Sends an event to a module that has a player, and does not block. While the module is behind,
// moves of the mouse are merged. If it is 1,024 events behind, this fails with PNACL_ERROR_BUSY.
bool pnacl_instance_send(pnacl_instance *instance, const pnacl_event *event, pnacl_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
