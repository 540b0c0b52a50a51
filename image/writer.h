// Adds units to an image, in memory that the caller provides.
//
// A unit goes in by three steps. It is *appended*, which copies it. It is *bound*, which points its
// fixups at their destinations. It is *published*, which makes calls of its routines reach it. In a
// running image they come in that order. Otherwise all units are published before any is bound, so
// that they call one another directly.
//
// The host does this with units that are hostile, so nothing here trusts the image or the unit.
#pragma once

#include "base/file.h"
#include "image/reader.h"

struct image_writer {
    struct image image;
    uint8_t *bytes;
};

// The memory begins with an image, and is zero after that.
bool image_writer_open(struct image_writer *writer, uint8_t *memory, size_t capacity,
                       struct error *error);

// The most that appending a unit can add to an image's size.
size_t image_room_for_unit(const struct checked_unit *unit);

// An image that cannot grow never needs the fixups again, so its copy leaves them out. The result
// is the copy, but with the original's fixups.
bool image_append_unit(struct image_writer *writer, const struct checked_unit *unit,
                       struct checked_unit *appended, struct error *error);
bool image_bind_unit(struct image_writer *writer, const struct checked_unit *unit,
                     struct error *error);

// Whether publishing the symbol would give its routine better code than the image has.
bool image_would_gain(const struct image *image, const struct checked_unit *unit,
                      struct image_symbol symbol);
void image_publish_symbol(struct image_writer *writer, const struct checked_unit *unit,
                          struct image_symbol symbol);

// Makes a compact image, for free(), of the best code in some that the JIT has grown from one pexe.
bool image_merge(const struct image *sources, size_t count, struct contents *merged,
                 struct error *error);
