// How the host runs the sandbox, libexec/pnacl/pnacl-sandbox, with no arguments, no environment and
// default signal actions. Signals that are blocked stay so, and must not include those of faults.
//
// The host writes a struct sandbox_control and starts the process. It then answers requests (see
// protocol/services.h) and watches the clock until the process ends, and reads the status back. The
// sandbox sends nothing unless the guest asks for something. Every layout is the same on all
// targets.
#pragma once

#include "protocol/broker.h"
#include "protocol/debug.h"
#include "protocol/image.h"
#include "protocol/pepper.h"

#include <stdint.h>

// Both programs come from one build. This catches an installation that mixes two.
#define SANDBOX_PROTOCOL_VERSION 2U

// Descriptors 0 to 2 are the guest's standard streams, and must be open. A write to a closed pipe
// ends the sandbox by SIGPIPE, unless the guest has taken that signal.
enum {
    SANDBOX_CHANNEL_DESCRIPTOR = 3, // a SOCK_SEQPACKET socket for protocol/services.h
    SANDBOX_LIFELINE_DESCRIPTOR,    // a pipe's read end: closing the other end kills the sandbox
    SANDBOX_CONTROL_DESCRIPTOR,     // a memfd, sealed against resizing: struct sandbox_control
    // The code image from offset 0, mapped whole: a memfd that is sealed against shrinking and
    // writing (F_SEAL_FUTURE_WRITE will do), or a file that is open only for reading.
    SANDBOX_IMAGE_DESCRIPTOR,
    SANDBOX_JIT_DESCRIPTOR,  // a SOCK_SEQPACKET socket for protocol/jit.h, if the image grows
    SANDBOX_DESCRIPTOR_COUNT // the sandbox closes all others
};

#define SANDBOX_UNLIMITED UINT64_MAX

// The one priority that the filter lets a thread give itself: see sandbox/timers.h.
#define SANDBOX_CROWD_NICENESS 10
#define SANDBOX_STRINGS_LIMIT (4U << 20)

// Under gdb the image is always here, so that breakpoints can be set before the guest runs.
#ifdef __i386__
#define SANDBOX_DEBUGGED_CODE_ADDRESS ((uintptr_t)IMAGE_X86_32_ADDRESS)
#else
#define SANDBOX_DEBUGGED_CODE_ADDRESS ((uintptr_t)(sizeof(void *) == 8 ? 32 * GIB : 0x41000000))
#endif

struct sandbox_settings {
    uint32_t version;
    uint32_t processors;   // what sysconf tells the guest
    uint64_t memory_limit; // in bytes: mappings and stacks
    uint64_t thread_limit; // live guest threads, the first included
    uint64_t write_limit;  // in bytes, to streams and files
    // In nanoseconds. The sandbox has the kernel send it SIGKILL when it reaches one of these.
    uint64_t time_limit, cpu_time_limit;
    uint32_t argument_count, environment_count, attribute_count;
    uint32_t strings_size;
    uint64_t is_debugged; // then it starts with SIGTRAP blocked: see sandbox/debugger.c
    struct broker_owner owner;
    struct pepper_settings pepper;
};

enum sandbox_ending {
    SANDBOX_RUNNING, // if the process is gone, its wait status says why; SIGSYS is the filter
    SANDBOX_EXITED,
    SANDBOX_TRAPPED,
    SANDBOX_WRITE_LIMIT,    // all the bytes up to the limit were written
    SANDBOX_BAD_IMAGE,      // the message says why
    SANDBOX_REFUSED,        // the module cannot start; the message says why
    SANDBOX_FAILED,         // the sandbox could not do its job; the message says why
    SANDBOX_FORBIDDEN_CALL, // the filter stopped the system call that the message names
};

// Limits that made a call fail, or ended the guest.
enum {
    SANDBOX_HIT_MEMORY = 1 << 0,
    SANDBOX_HIT_THREADS = 1 << 1,
    SANDBOX_HIT_WRITE = 1 << 2,
};

#define SANDBOX_BACKTRACE_LIMIT DEBUG_NATIVE_FRAME_LIMIT

struct sandbox_frame {
    uint32_t function; // its number in the pexe
    char name[124];    // empty if the pexe kept none
    uint32_t places[DEBUG_PLACES_IN_A_FRAME];
};

// The sandbox keeps this up to date, so it is right even after SIGKILL. It is hostile: copy it,
// then check every number, and end and escape every text. An ending overrides the wait status.
struct sandbox_status {
    uint32_t ending; // enum sandbox_ending
    int32_t exit_status;
    uint32_t limits_hit;
    uint32_t peak_threads;
    uint64_t peak_memory; // as counted against the limit; the resident peak is in wait's rusage
    uint64_t bytes_written;
    uint64_t code_address;
    uint32_t trap; // enum trap_kind
    uint32_t frame_count;
    uint64_t cause;    // the errno behind SANDBOX_FAILED, or 0
    char message[256]; // for a trap, empty or a detail such as "address 0x00000010"
    struct sandbox_frame frames[SANDBOX_BACKTRACE_LIMIT]; // the innermost first
    struct pepper_outcome pepper;
};

// Signals from outside, as sets in which bit N stands for signal N.
struct sandbox_signals {
    _Atomic uint32_t taken;   // the sandbox writes which ones the guest deals with itself
    _Atomic uint32_t pending; // the host adds one of those, and wakes this word as a futex
};

struct sandbox_control {
    struct sandbox_settings settings;
    struct sandbox_status status; // starts as zeros
    struct sandbox_signals signals;
    // Zero-ended, one after another: the arguments from argv[0], the environment and then Pepper's
    // attributes as NAME=VALUE, and last the guest's working folder, an absolute guest path.
    char strings[];
};
