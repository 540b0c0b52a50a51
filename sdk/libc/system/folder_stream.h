// A DIR. prepare-musl puts this in the place of musl's own, whose code uses the same fields.
#pragma once

struct __dirstream {
    off_t tell;
    int fd, buf_pos, buf_end;
    volatile int lock[1];
    off_t *marks; // the positions that telldir has given out, which do not fit its result
    unsigned long mark_count, mark_capacity;
    __attribute__((aligned(8))) char buf[32768]; // as large as glibc's, for as few calls
};
