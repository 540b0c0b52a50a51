// PPB_MouseLock and PPB_MouseCursor.
#include "irt/pepper/pointer.h"

#include "irt/pepper/completion.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/module.h"
#include "irt/pepper/player.h"

static bool is_locked;
static struct completion *locking; // of the request that the player has yet to answer

static void tell_lock_lost(const struct task *task)
{
    (void)task;
    pp_function lock_lost = 0;
    module_interface("PPP_MouseLock;1.0", &lock_lost, sizeof lock_lost);
    if (lock_lost)
        CALL_UNLOCKED(lock_lost, slot_i32(THE_INSTANCE));
}

void pointer_set_locked(bool is_now_locked)
{
    if (is_locked && !is_now_locked)
        loop_post(main_loop(), (struct task){.run = tell_lock_lost}, 0);
    is_locked = is_now_locked;
    if (locking)
        completion_finish(locking, is_locked ? PP_OK : PP_FAILED);
    locking = NULL;
}

static int32_t begin_locking(struct completion *completion)
{
    if (locking)
        return PP_IN_PROGRESS;
    if (is_locked || !player_request(PNACL_REQUEST_POINTER_LOCK, true)) {
        is_locked = true;
        return PP_OK;
    }
    completion_defer(completion);
    locking = completion;
    return PP_PENDING;
}

// This operation has no resource of its own, so the main loop stands in for one.
static PEPPER_FUNCTION(int32_t, lock_mouse, pp_instance instance, guest_address callback)
{
    struct completion *completion = completion_new(main_loop(), callback);
    int32_t result = completion_check(completion);
    if (result == PP_OK)
        result = instance == THE_INSTANCE ? begin_locking(completion) : PP_BAD_ARGUMENT;
    return completion_return(completion, result);
}

static PEPPER_FUNCTION(void, unlock_mouse, pp_instance instance)
{
    if (instance != THE_INSTANCE || !(is_locked || locking))
        return;
    if (!player_request(PNACL_REQUEST_POINTER_LOCK, false))
        pointer_set_locked(false);
}

static bool set_cursor_image(const struct image *image, guest_address hot_spot)
{
    struct pp_point hot;
    copy_from_guest(hot_spot, &hot, sizeof hot);
    struct player_message message = {
        PLAYER_REQUEST,
        .request = {PNACL_REQUEST_CURSOR, PLAYER_CURSOR_IMAGE, (uint32_t)image->size.width,
                    (uint32_t)image->size.height, (uint32_t)hot.x, (uint32_t)hot.y},
    };
    struct player_request *cursor = &message.request;
    if (image->format != FORMAT_BGRA || !is_cursor_shape(cursor))
        return false;
    copy_from_guest(image->address, cursor->pixels, image_bytes(image->size));
    if (player_has(PLAYER_TAKES_REQUESTS))
        player_send(&message);
    return true;
}

static PEPPER_FUNCTION(bool, set_cursor, pp_instance instance, int32_t type, pp_resource image_id,
                       guest_address hot_spot_or_null)
{
    if (instance != THE_INSTANCE)
        return false;
    if (type == PLAYER_CURSOR_IMAGE) {
        const struct image *image = object_find(image_id, &image_class);
        return image && hot_spot_or_null ? set_cursor_image(image, hot_spot_or_null) : false;
    }
    if (type < 0 || type >= PLAYER_CURSOR_COUNT || image_id)
        return false;
    player_request(PNACL_REQUEST_CURSOR, type);
    return true;
}

const struct irt_interface pepper_pointer[] = {
    {"PPB_MouseLock;1.0", (irt_function *const[]){lock_mouse, unlock_mouse}, 2},
    {"PPB_MouseCursor;1.0", (irt_function *const[]){set_cursor}, 1},
    {0},
};
