// The host's end of protocol/calls.h. All that is read from a mailbox or a region is hostile.
#pragma once

#include "base/common.h"
#include "protocol/calls.h"
#include "runtime/api.h"

#include <ffi.h>
#include <pthread.h>

#define SCRATCH_ALIGNMENT 16

// Memory that the host and the guest both map.
struct region {
    struct region *next;
    uint8_t *data;
    uint32_t address, size; // in the guest
    bool is_scratch;
    unsigned references; // the list's, and one for each call that has a pointer into it
};

struct lane {
    pnacl_instance *instance;
    struct call_mailbox *_Atomic mailbox; // null until the guest connects
    _Atomic int offer;                    // the memfd of a CALL_MAP, until the sandbox asks for it
    pthread_mutex_t lock;
    _Atomic pthread_t owner; // the thread that is conversing; the rest is that thread's
    uint32_t depth;
    double deadline;
    bool is_finished;
    struct region *scratch[CALL_SCRATCH_COUNT];
};

struct host_function {
    char *name;
    struct signature signature;
    pnacl_code code;
    void *context;
    ffi_cif interface;
    ffi_type *types[SIGNATURE_WORD_LIMIT];
};

struct calls {
    bool is_enabled;
    _Atomic bool is_closed; // the sandbox has gone
    struct host_function *host_functions;
    size_t host_function_count;
    struct lane lanes[CALL_LANE_COUNT];
    bool has_server;
    pthread_t server; // of the outward lane

    // The instance's lock guards these.
    struct region *regions;
    uint64_t region_room; // the bytes that more regions may take
    pnacl_function *functions;
};

// lane.c: the life of the lanes, and the conversation -------------------------------------------

// Whether or not this succeeds, calls_free must follow.
bool calls_open(pnacl_instance *instance, const pnacl_instance_options *options,
                struct failure *failure);

// For the monitor: answers a BROKER_CONNECT with 0 or an errno; and wakes all who wait for a
// sandbox that has gone.
int calls_connect(pnacl_instance *instance, uint32_t connection, int *descriptor);
void calls_close(pnacl_instance *instance);

void calls_free(pnacl_instance *instance);

// A thread's hold on a lane: the one that it is conversing on already, or else the inward one.
struct visit {
    struct lane *lane;
    bool is_outermost;
    double outer_deadline;
};

// lane_leave must follow a success.
bool lane_enter(pnacl_instance *instance, double seconds, struct visit *visit,
                struct failure *failure);
void lane_leave(const struct visit *visit);

// Sends a request and leaves the answer in its place. A failure means that the instance has ended.
bool lane_ask(struct lane *lane, struct call_message *message, struct failure *failure);

// Ends the instance for a breach of the protocol. Returns false.
bool lane_reject(struct lane *lane, struct failure *failure);

// region.c --------------------------------------------------------------------------------------

// The lane's scratch for a depth, with room for `size` bytes; or null.
struct region *region_reserve(struct lane *lane, uint32_t depth, uint64_t size,
                              struct failure *failure);

// The region that holds all of a guest's range, or null. region_release must follow.
struct region *region_hold(pnacl_instance *instance, uint64_t address, uint64_t size);
void region_release(pnacl_instance *instance, struct region *region);

// The guest address of a range in a shared buffer, or 0 if it is not all in one.
uint32_t region_address_of(pnacl_instance *instance, const void *data, size_t size);

// A private copy of a string in a region, for free(). Null, with EFAULT, if it does not end there.
char *region_copy_string(pnacl_instance *instance, uint64_t address);

void regions_free(pnacl_instance *instance);

// native.c: values as C and libffi see them -----------------------------------------------------

// `types` has SIGNATURE_WORD_LIMIT places, and must last as long as the interface.
bool native_prepare(ffi_cif *interface, ffi_type **types, const struct signature *signature);

// For the four numeric types, and void.
uint64_t word_from_value(char type, pnacl_value value);
pnacl_value value_from_word(char type, uint64_t word);

// host_function.c -------------------------------------------------------------------------------

bool host_functions_import(struct calls *calls, const pnacl_instance_options *options,
                           struct failure *failure);
void host_functions_free(struct calls *calls);

// These turn a request into its answer.
void host_function_find(struct lane *lane, struct call_message *message);
bool host_function_invoke(struct lane *lane, struct call_message *message, struct failure *failure);

// function.c ------------------------------------------------------------------------------------

struct pnacl_function {
    pnacl_function *next;
    pnacl_instance *instance;
    uint32_t number;
    struct signature signature;
    char signature_text[SIGNATURE_TEXT_SIZE];
    // For pnacl_function_pointer. The instance's lock guards these.
    struct thunk *thunks;
    bool has_failed;
    pnacl_error first_failure;
};

void functions_free(struct calls *calls);

// function_pointer.c
void thunks_free(pnacl_function *function);
