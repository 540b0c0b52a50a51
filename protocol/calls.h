// Calls between an application and its guest.
//
// A lane is a conversation between one thread on each side, through a mailbox in shared memory. The
// two take turns. A request is answered by CALL_RETURN, but while it serves a CALL_INVOKE the other
// side may make requests of its own, so calls nest as they do on one stack.
//
// Pointers travel as guest addresses in regions that both sides map. A caller copies other bytes
// into the scratch region of the call's depth, and a string result goes in the next depth's.
#pragma once

#include "protocol/signature.h"

#include <stdint.h>
#include <time.h>

#define CALL_NAME_SIZE 256
#define CALL_DEPTH_LIMIT 256 // at which the host may no longer call the guest
#define CALL_SCRATCH_COUNT (CALL_DEPTH_LIMIT + 2)
#define CALL_FUNCTION_LIMIT 4096 // exports, and imports

// The `mode` of a BROKER_CONNECT to BROKER_SERVICE_CALLS. Each gives a memfd.
enum call_connection {
    CALL_LANE_INWARD,  // the host begins; the guest thread in pnacl_serve answers
    CALL_LANE_OUTWARD, // any other guest thread begins; a thread of the library's answers
    CALL_LANE_COUNT,
    CALL_REGION = CALL_LANE_COUNT, // plus a lane: what that lane's CALL_MAP is about
};

enum call_message_kind {
    CALL_RETURN, // `number` is 0 or an errno
    CALL_INVOKE, // the function `number`, with a word for each C parameter; returns one word

    // From the host.
    CALL_INVOKE_FOR_STRING, // as CALL_INVOKE, but the sandbox copies the string that is returned
    CALL_DESCRIBE,          // returns the label of the export `number`, or ENOENT
    CALL_MAP,               // words[0] bytes as the scratch `number`, or CALL_NOT_SCRATCH; returns
                            // the address
    CALL_UNMAP,             // the region at words[0], of words[1] bytes
    CALL_FINISH,            // pnacl_serve returns; there is no answer

    // From the sandbox.
    CALL_FIND,    // returns the number of the host function with the label, or ENOENT or EINVAL
    CALL_RESERVE, // the scratch `number` must hold words[0] bytes; the host sends CALL_MAP first
};

#define CALL_NOT_SCRATCH UINT32_MAX

// A word holds a value's bits, with zeros above them.
struct call_message {
    uint16_t kind;
    uint16_t count; // of words
    uint32_t number;
    uint64_t words[SIGNATURE_WORD_LIMIT];
};

struct call_label {
    char name[CALL_NAME_SIZE];
    char signature[SIGNATURE_TEXT_SIZE];
};

enum call_side {
    CALL_HOST,
    CALL_SANDBOX
};

// A short call touches only the first cache line.
struct call_mailbox {
    _Atomic uint32_t turn;          // an enum call_side, and a flag if the other side sleeps on it
    _Atomic uint16_t processors[2]; // where each side last ran, plus one
    struct call_message message;
    struct call_label label;
};

// Hands the turn to the other side.
void mailbox_send(struct call_mailbox *mailbox, enum call_side self,
                  const struct call_message *message);

// Spins for a few tens of microseconds at most. Returns whether the turn has come.
bool mailbox_spin(struct call_mailbox *mailbox, enum call_side self);

// Sleeps for at most `timeout`, unless that is null, and perhaps for less. It does not sleep if
// `*cancelled`, which may be null, was set before mailbox_interrupt.
// Returns whether the turn has come.
bool mailbox_sleep(struct call_mailbox *mailbox, enum call_side self, const _Atomic bool *cancelled,
                   const struct timespec *timeout);

// Wakes a side whose partner has died, and gives it the turn.
void mailbox_interrupt(struct call_mailbox *mailbox, enum call_side side);

// Copies the message, which may be hostile. Words past the count are zero.
void mailbox_read(const struct call_mailbox *mailbox, struct call_message *message);

// Copies the label, and ends its texts.
void mailbox_read_label(const struct call_mailbox *mailbox, struct call_label *label);
