// qsort as a merge sort. It makes half the comparisons of musl's smoothsort, and is stable like
// glibc's, on which programs come to depend.
#include <stdint.h>
#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))

typedef int comparison(const void *left, const void *right, void *context);

struct sort {
    size_t width;
    int (*compare)(const void *left, const void *right); // or else the one with a context
    comparison *compare_in_context;
    void *context;
    char *scratch; // room for half of the elements
};

INLINE int compare(const struct sort *sort, const void *left, const void *right)
{
    return sort->compare ? sort->compare(left, right)
                         : sort->compare_in_context(left, right, sort->context);
}

INLINE void copy_element(char *to, const char *from, size_t width)
{
    if (width % 4 || width > 32) {
        __builtin_memcpy(to, from, width);
        return;
    }
    for (size_t i = 0; i < width; i += 4)
        __builtin_memcpy(to + i, from + i, 4);
}

// Free of branches but for the loop's, since the outcome of a comparison cannot be predicted.
INLINE void merge(const struct sort *sort, char *to, const char *right, const char *end,
                  size_t width)
{
    const char *left = sort->scratch, *left_end = left + (right - to);
    __builtin_memcpy(sort->scratch, to, (size_t)(right - to));
    for (; left < left_end && right < end; to += width) {
        size_t right_step = compare(sort, left, right) > 0 ? width : 0;
        copy_element(to, right_step ? right : left, width);
        right += right_step;
        left += width - right_step;
    }
    __builtin_memcpy(to, left, (size_t)(left_end - left));
}

static void merge_sort(const struct sort *sort, char *elements, size_t count)
{
    size_t width = sort->width, left_count = count / 2;
    char *right = elements + left_count * width, *end = elements + count * width;
    if (left_count > 1)
        merge_sort(sort, elements, left_count);
    if (count - left_count > 1)
        merge_sort(sort, right, count - left_count);
    if (width == 4)
        merge(sort, elements, right, end, 4);
    else if (width == 8)
        merge(sort, elements, right, end, 8);
    else
        merge(sort, elements, right, end, width);
}

static int compare_for_smoothsort(const void *left, const void *right, void *sort)
{
    return compare(sort, left, right);
}

static void run(struct sort *sort, void *elements, size_t count)
{
    if (count < 2)
        return;
    _Alignas(16) char small[1024];
    size_t size = count / 2 * sort->width;
    sort->scratch = size <= sizeof small ? small : malloc(size);
    if (sort->scratch)
        merge_sort(sort, elements, count);
    else
        __qsort_r(elements, count, sort->width, compare_for_smoothsort, sort);
    if (size > sizeof small)
        free(sort->scratch);
    sort->scratch = NULL;
}

void qsort(void *elements, size_t count, size_t width, int (*function)(const void *, const void *))
{
    run(&(struct sort){.width = width, .compare = function}, elements, count);
}

void qsort_r(void *elements, size_t count, size_t width, comparison *function, void *context)
{
    run(&(struct sort){.width = width, .compare_in_context = function, .context = context},
        elements, count);
}
