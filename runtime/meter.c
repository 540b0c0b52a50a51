#include "runtime/meter.h"

#include "runtime/clock.h"

void meter_join(struct meter *meter, struct metered_thread *entry)
{
    pthread_getcpuclockid(pthread_self(), &entry->clock);
    pthread_mutex_lock(&meter->lock);
    entry->next = meter->threads;
    meter->threads = entry;
    pthread_mutex_unlock(&meter->lock);
}

void meter_leave(struct meter *meter, struct metered_thread *entry)
{
    pthread_mutex_lock(&meter->lock);
    struct metered_thread **link = &meter->threads;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    meter->seconds_of_ended_threads += clock_read(entry->clock);
    pthread_mutex_unlock(&meter->lock);
}

double meter_seconds(struct meter *meter)
{
    pthread_mutex_lock(&meter->lock);
    double seconds = meter->seconds_of_ended_threads;
    for (const struct metered_thread *thread = meter->threads; thread; thread = thread->next)
        seconds += clock_read(thread->clock);
    pthread_mutex_unlock(&meter->lock);
    return seconds;
}
