// What happens when a module shows a frame, whatever it painted with. An `owner` is the resource
// that a canvas is part of: a Graphics2D or a Graphics3D.
#pragma once

#include "irt/pepper/completion.h"
#include "irt/pepper/image.h"

// Makes the view show this resource, or nothing if it is null. False if it does so already.
bool display_bind(struct object *owner);

// Whether anyone would see the pixels of a frame of this owner's.
bool display_wants_pixels(const struct object *owner);

// Counts the frame, has it saved and shown, and ends the run if it is the last one that the user
// asked for. It does nothing unless the owner is bound. The canvas must stay as it is until the
// next frame, or until display_forget.
//
// Returns PP_OK, or PP_PENDING if it will finish the completion when the next frame is due. It
// defers the completion then, unless the caller has. The completion may be null.
int32_t display_flush(struct object *owner, const struct canvas *canvas,
                      struct completion *completion);

// The owner's canvas is about to be freed or resized.
void display_forget(const struct object *owner);

// The player is done with the frame that it was sent.
void display_frame_done(void);

// Holds back the completion of this frame and of later ones, until it is called again.
#define DISPLAY_NEVER UINT64_MAX
void display_pause_at(uint64_t frame);

// On the guest's CLOCK_MONOTONIC.
int64_t display_last_frame_time(void);
