// A program to step through. The comments mark lines for the tests.
#include <pthread.h>
#include <stdio.h>

struct item {
    const char *name;
    struct item *next;
    double weight;
    int counts[3];
};

struct item last = {"bolt", NULL, 0.5, {4, 5, 6}};
static struct item first = {"nut", &last, 1.25, {1, 2, 3}};
static int grand_total;
static _Thread_local int workers_number = 11;

static int sum_counts(struct item item, char factor)
{
    int sum = 0; // sum begins
    for (int index = 0; index < 3; index++)
        sum += item.counts[index] * factor; // sum adds
    return sum;
}

static int total(const struct item *list, int length)
{
    int sums[length];
    int place = 0;
    for (; list; list = list->next, place++) {
        sums[place] = sum_counts(*list, 2); // total calls
        grand_total += sums[place];         // total adds
    }
    return grand_total; // total returns
}

static void *work(void *number)
{
    workers_number = *(int *)number;
    printf("worker %d\n", workers_number); // work
    return NULL;
}

int main(int count, char **words)
{
    int result = total(&first, 2);                         // main begins
    printf("total %d for %s\n", result, words[count - 1]); // main prints
    void *(*job)(void *) = work;
    pthread_t worker;
    pthread_create(&worker, NULL, job, &result);
    pthread_join(worker, NULL); // main waits
    char answer[20];
    if (fgets(answer, sizeof answer, stdin))
        printf("read %s", answer);
    return 3;
}
