// Calls between an application and its guest.
//
// A lane is a conversation between one thread on each side, through a mailbox in shared memory. The
// two take turns. A request is answered by CALL_RETURN, but while it serves a CALL_INVOKE the other
// side may make requests of its own, so calls nest as they do on one stack.
//
// Pointers travel as guest addresses in regions that both sides map. A caller copies other bytes
// into the scratch region of the call's depth, and a string result goes in the next depth's.
//
// A scratch is kept from call to call, since new pages cost far more than the copy. But it must not
// use up the guest's memory limit. So whoever fills it claims that many bytes until the call ends,
// and a sandbox that runs short of memory unmaps the rest.
#pragma once

#include "protocol/signature.h"
#include "protocol/turn.h"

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
    // Maps words[0] bytes, of which words[1] are needed, as the scratch `number` or as
    // CALL_NOT_SCRATCH. Returns the address.
    CALL_MAP,
    CALL_UNMAP,  // the scratch `number`, or else the shared buffer at words[0], of words[1] bytes
    CALL_COPY,   // within guest memory: to words[0], from words[1], words[2] bytes
    CALL_FINISH, // pnacl_serve returns; there is no answer

    // From the sandbox.
    CALL_FIND,    // returns the number of the host function with the label, or ENOENT or EINVAL
    CALL_RESERVE, // the scratch `number` must hold words[0] bytes; the host sends CALL_MAP first
};

#define CALL_NOT_SCRATCH UINT32_MAX
#define CALL_SCRATCH_ALIGNMENT 16

// A guest's buffer that is larger than a piece stays where it is, and its address has this flag.
// The host fetches it, and puts it back, with one CALL_COPY for each piece.
#define CALL_PIECE_SIZE (2U << 20)
#define CALL_IN_PIECES (UINT64_C(1) << 32)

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

// A short call touches only the first cache line.
struct call_mailbox {
    struct turn turn;
    struct call_message message;
    struct call_label label;
    _Atomic uint64_t scratch_use[CALL_SCRATCH_COUNT]; // for the scratch_ functions below
};

// Hands the turn to the other side.
void mailbox_send(struct call_mailbox *mailbox, enum side self, const struct call_message *message);

// Copies the message, which may be hostile. Words past the count are zero.
void mailbox_read(const struct call_mailbox *mailbox, struct call_message *message);

// Copies the label, and ends its texts.
void mailbox_read_label(const struct call_mailbox *mailbox, struct call_label *label);

// How much of a scratch the sandbox still has mapped.
uint32_t scratch_size(const struct call_mailbox *mailbox, uint32_t depth);

// Claims the first bytes of a scratch that exists. Fails if it is no longer that large.
bool scratch_claim(struct call_mailbox *mailbox, uint32_t depth, uint32_t size);

// For the caller, when a call at this depth has ended: gives up its arguments and its result.
void scratch_end_call(struct call_mailbox *mailbox, uint32_t depth);

// For the sandbox, when it has mapped a scratch, or unmapped it with sizes of 0.
void scratch_reset(struct call_mailbox *mailbox, uint32_t depth, uint32_t size, uint32_t claimed);

// For the sandbox, on any thread: cuts a scratch down to the pages that are claimed, and returns
// its new size. It must then unmap the rest.
uint32_t scratch_trim(struct call_mailbox *mailbox, uint32_t depth);
