// The seccomp filters, which the build compiles from confine/policy/policies.c.
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stddef.h>

// Stands in a filter for the id of the process that installs it.
#define FILTER_OWN_PROCESS 0x7e1f91d0U

struct filter {
    const struct sock_filter *instructions;
    size_t count;
};

extern const struct filter sandbox_filter, loader_filter, renderer_filter;

// The names of this target's system calls, in the order of their numbers. Each ends with a comma.
extern const char filter_call_names[];

// Is given the name of a forbidden call, in a signal handler. The process then dies by SIGSYS.
typedef void filter_reporter(const char *call);

// Applies to all threads, for good, and turns core dumps off. `report` may be null. Returns false
// with errno set.
bool filter_install(const struct filter *filter, filter_reporter *report);
