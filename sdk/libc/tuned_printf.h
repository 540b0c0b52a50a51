// Included before musl's vfprintf.c, to fit it to the translator.
#pragma once

#include <stdio_impl.h>

// The JIT compiles a function when it is first entered, so a program that prints no float should
// not pay for that code.
__attribute__((noinline)) static int fmt_fp(FILE *, long double, int, int, int, int);

// A conversion is written in pieces, most of them empty or a few bytes long. For those, a call of
// memcpy costs more than the copying.
static inline size_t write_piece(const unsigned char *bytes, size_t size, FILE *stream)
{
    enum {
        SHORT_PIECE = 8
    };
    if (size == 0)
        return 0;
    if (size > SHORT_PIECE || size > (size_t)(stream->wend - stream->wpos) || stream->lbf >= 0)
        return __fwritex(bytes, size, stream);
    // With moves that overlap, the size needs no loop.
    unsigned char *start = stream->wpos;
    stream->wpos += size;
    if (size >= 4) {
        __builtin_memcpy(start, bytes, 4);
        __builtin_memcpy(start + size - 4, bytes + size - 4, 4);
    } else {
        start[0] = bytes[0];
        start[size / 2] = bytes[size / 2];
        start[size - 1] = bytes[size - 1];
    }
    return size;
}

#define __fwritex write_piece
