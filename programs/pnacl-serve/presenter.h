// Passes a module's pictures, sound and requests on to its page.
#pragma once

#include "programs/pnacl-serve/screen.h"

struct presenter {
    struct outbox *outbox;
    pthread_t painter;
    _Atomic bool is_page_hidden;
    pthread_mutex_t lock; // for all that follows
    pthread_cond_t changed;
    pnacl_instance *waiting; // the instance, while its frame is yet to be taken
    pnacl_frame frame;
    struct screen screen;
    bool is_page_drawing, is_closed;
};

bool presenter_open(struct presenter *presenter, struct outbox *outbox);

// After this it no longer uses the instance, though the instance may still call it.
void presenter_close(struct presenter *presenter);

// The callbacks for an instance.
pnacl_player presenter_as_player(struct presenter *presenter);

// The page has a new canvas, and needs all of the picture.
void presenter_redraw(struct presenter *presenter);

// The page has drawn the last picture, and can take another.
void presenter_picture_drawn(struct presenter *presenter);
