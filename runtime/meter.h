// Adds up the processor time of a set of threads, of which some may have ended.
#pragma once

#include <pthread.h>
#include <time.h>

// A thread's entry, which it keeps from meter_join until meter_leave.
struct metered_thread {
    struct metered_thread *next;
    clockid_t clock;
};

struct meter {
    pthread_mutex_t lock; // the one field that does not start as zero
    struct metered_thread *threads;
    double seconds_of_ended_threads;
};

// Counts all of the calling thread's time, from its start. It must leave before it ends.
void meter_join(struct meter *meter, struct metered_thread *entry);
void meter_leave(struct meter *meter, struct metered_thread *entry);

double meter_seconds(struct meter *meter);
