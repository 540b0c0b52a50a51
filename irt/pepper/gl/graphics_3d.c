// PPB_Graphics3D and PPP_Graphics_3D: making contexts, swapping them and losing them.
//
// A swap does not wait for the renderer. That sends a notice when it has drawn the frame, and a
// thread that listens for those then shows the frame and completes the swap. The same thread finds
// out when the renderer dies, and tells the module.
#include "gl/encoders.h"
#include "irt/pepper/display.h"
#include "irt/pepper/gl/stream.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/module.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"
#include "sandbox/native_thread.h"

enum attribute {
    ALPHA_SIZE = 0x3021,
    BLUE_SIZE,
    GREEN_SIZE,
    RED_SIZE,
    DEPTH_SIZE,
    STENCIL_SIZE,
    SAMPLES = 0x3031,
    SAMPLE_BUFFERS,
    END_OF_ATTRIBUTES = 0x3038,
    HEIGHT = 0x3056,
    WIDTH,
    SWAP_BEHAVIOR = 0x3093,
    BUFFER_PRESERVED,
    BUFFER_DESTROYED,
};

struct surface {
    struct pp_size size; // as the module gave it, so a side may be 0
    uint32_t buffers;    // enum gl_surface_buffer
};

struct graphics_3d {
    struct object object;
    struct gl_context context;
    struct surface surface;
    int32_t swap_behavior; // either way, the contents are preserved
    bool resize_failed;    // the next swap reports it

    // The swap that the renderer is doing.
    struct completion *swap;
    struct canvas drawn; // its pixels are null if nobody wants them

    struct canvas shown;
};

static _Atomic uint32_t swaps_awaited;

// The picture that is not being shown, and how much of each has been touched and charged.
static uint32_t spare_picture;
static uint32_t charged_for_picture[RENDERER_PICTURE_COUNT];

static struct graphics_3d *graphics_numbered(uint32_t number)
{
    const struct gl_context *context = number <= GL_CONTEXT_LIMIT ? gl_contexts[number] : NULL;
    return context ? object_find(context->resource, &graphics_3d_class) : NULL;
}

// A module may make a context with no size, and resize it when it learns the view's.
static struct pp_size size_in_renderer(struct pp_size size)
{
    return (struct pp_size){size.width ? size.width : 1, size.height ? size.height : 1};
}

static void destroy_graphics_3d(void *object)
{
    struct graphics_3d *graphics = object;
    struct gl_context *context = &graphics->context;
    gl_lock();
    gl_contexts[context->number] = NULL;
    if (context->number != 0 && context->connection == stream_connection()) {
        encode_destroy_context(context, context->number);
        stream_flush();
    }
    gl_forget_selection();
    gl_unlock();
    gl_drop_mapped_ranges(context);
    record_free(context->vertex_arrays);
}

const struct object_class graphics_3d_class = {.size = sizeof(struct graphics_3d),
                                               .destroy = destroy_graphics_3d};

// Returns what display_flush does.
static int32_t show_drawn_frame(struct graphics_3d *graphics, struct completion *completion)
{
    if (!graphics->drawn.pixels && display_wants_pixels(&graphics->object))
        return PP_OK; // it was bound only after the swap began
    graphics->shown = graphics->drawn;
    if (graphics->shown.pixels == stream_picture(spare_picture))
        spare_picture = (spare_picture + 1) % RENDERER_PICTURE_COUNT;
    return display_flush(&graphics->object, &graphics->shown, completion);
}

static void finish_swap(struct graphics_3d *graphics, int32_t result)
{
    struct completion *completion = graphics->swap;
    graphics->swap = NULL;
    swaps_awaited--;
    if (result == PP_OK)
        result = show_drawn_frame(graphics, completion);
    if (result != PP_PENDING)
        completion_finish(completion, result);
}

static void tell_module_of_loss(const struct task *task)
{
    (void)task;
    pp_function context_lost;
    if (module_interface("PPP_Graphics_3D;1.0", &context_lost, sizeof context_lost))
        CALL_UNLOCKED(context_lost, slot_i32(THE_INSTANCE));
}

static void lose_contexts(uint32_t connection, const char *reason)
{
    bool had_contexts = false;
    for (uint32_t number = 1; number <= GL_CONTEXT_LIMIT; number++) {
        struct graphics_3d *graphics = graphics_numbered(number);
        if (!graphics || graphics->context.connection != connection)
            continue;
        if (!had_contexts)
            loop_post(main_loop(), (struct task){.run = tell_module_of_loss}, 0);
        had_contexts = true;
        if (graphics->swap)
            finish_swap(graphics, PP_CONTEXT_LOST);
    }
    if (had_contexts)
        notice("the module has lost its 3D context: %s", reason);
}

static void *listen_to_renderer(void *record)
{
    const struct connection *connection = record;
    struct renderer_notice message;
    const char *fate;
    while (!(fate = stream_receive(connection->socket, &swaps_awaited, &message))) {
        HOLD_LOCK;
        struct graphics_3d *graphics = graphics_numbered(message.swapped_context);
        if (graphics && graphics->swap && graphics->context.connection == connection->number)
            finish_swap(graphics, PP_OK);
    }
    HOLD_LOCK;
    gl_lock();
    bool is_latest = stream_connection() == connection->number || stream_connection() == 0;
    const char *reason = is_latest ? stream_disconnect(fate) : fate;
    gl_unlock();
    lose_contexts(connection->number, reason);
    close(connection->socket);
    record_free(record);
    return NULL;
}

static bool start_renderer(struct error *error)
{
    struct connection *connection = record_new(sizeof *connection);
    if (stream_connect(connection, error)) {
        if (thread_start_helper(listen_to_renderer, connection))
            return true;
        error_set(error, "cannot start a thread");
        stream_disconnect("");
        close(connection->socket);
    }
    record_free(connection);
    return false;
}

// With the GL lock.
static bool create_in_renderer(struct graphics_3d *graphics, const struct graphics_3d *sharer,
                               struct error *error)
{
    struct gl_context *context = &graphics->context;
    struct pp_size size = size_in_renderer(graphics->surface.size);
    uint32_t number = 1;
    while (number <= GL_CONTEXT_LIMIT && gl_contexts[number])
        number++;
    if (number > GL_CONTEXT_LIMIT)
        return FAIL(error, "the module has %u already", GL_CONTEXT_LIMIT);
    if (!gl_is_surface_size(size.width, size.height))
        return FAIL(error, "%d by %d pixels is not a possible size", size.width, size.height);
    if (sharer && sharer->context.connection != stream_connection())
        return FAIL(error, "the one to share with is lost");
    if (stream_connection() == 0 && !start_renderer(error))
        return false;

    gl_forget_selection();
    if (!encode_create_context(context, number, sharer ? sharer->context.number : 0,
                               graphics->surface.buffers, size.width, size.height))
        return FAIL(error, "%s",
                    stream_connection() ? "the renderer has no room for it"
                                        : stream_disconnect(""));
    *context = (struct gl_context){
        .resource = graphics->object.id,
        .number = number,
        .connection = stream_connection(),
        .pack_alignment = 4,
        .unpack_alignment = 4,
    };
    gl_contexts[number] = context;
    return true;
}

struct setting {
    int32_t attribute, value;
};

// Reads the next pair of a list, whose last entry has no value.
static bool read_setting(guest_address *list, struct setting *setting)
{
    copy_from_guest(*list, &setting->attribute, sizeof setting->attribute);
    if (setting->attribute == END_OF_ATTRIBUTES)
        return false;
    *list += sizeof setting->attribute;
    copy_from_guest(*list, &setting->value, sizeof setting->value);
    *list += sizeof setting->value;
    return true;
}

// As in Chrome, a size only says whether a buffer is wanted, depth and stencil come together, and
// other attributes are ignored.
static void apply_setting(struct graphics_3d *graphics, struct setting setting)
{
    uint32_t buffer = 0;
    switch (setting.attribute) {
    case WIDTH: graphics->surface.size.width = setting.value; break;
    case HEIGHT: graphics->surface.size.height = setting.value; break;
    case SWAP_BEHAVIOR: graphics->swap_behavior = setting.value; break;
    case ALPHA_SIZE: buffer = GL_SURFACE_ALPHA; break;
    case DEPTH_SIZE:
    case STENCIL_SIZE: buffer = GL_SURFACE_DEPTH_AND_STENCIL; break;
    case SAMPLES: buffer = GL_SURFACE_MULTISAMPLED; break;
    default: break;
    }
    if (setting.value > 0)
        graphics->surface.buffers |= buffer;
}

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance, pp_resource sharer_or_zero,
                       guest_address list)
{
    const struct graphics_3d *sharer = object_find(sharer_or_zero, &graphics_3d_class);
    if (instance != THE_INSTANCE || (sharer_or_zero && !sharer))
        return 0;
    struct graphics_3d *graphics = object_new(&graphics_3d_class);
    graphics->swap_behavior = BUFFER_PRESERVED;
    for (struct setting setting; list && read_setting(&list, &setting);)
        apply_setting(graphics, setting);

    struct error error;
    gl_lock();
    bool is_created = create_in_renderer(graphics, sharer, &error);
    // A GPU's driver may not work confined. The host gives every renderer but the first llvmpipe.
    if (!is_created && stream_connection() == 0)
        is_created = create_in_renderer(graphics, sharer, &error);
    gl_unlock();
    if (is_created)
        return object_give(graphics);
    notice("cannot make a 3D context: %s", error.message);
    object_release(graphics);
    return 0;
}

static PEPPER_FUNCTION(bool, is_graphics_3d, struct graphics_3d *graphics)
{
    return graphics != NULL;
}

// Negative for an attribute that a surface does not have.
static int32_t attribute_of(struct surface surface, int32_t attribute)
{
    bool has_depth = surface.buffers & GL_SURFACE_DEPTH_AND_STENCIL;
    bool is_multisampled = surface.buffers & GL_SURFACE_MULTISAMPLED;
    switch (attribute) {
    case RED_SIZE:
    case GREEN_SIZE:
    case BLUE_SIZE: return 8;
    case ALPHA_SIZE: return surface.buffers & GL_SURFACE_ALPHA ? 8 : 0;
    case DEPTH_SIZE: return has_depth ? 24 : 0;
    case STENCIL_SIZE: return has_depth ? 8 : 0;
    case SAMPLES: return is_multisampled ? GL_SURFACE_SAMPLES : 0;
    case SAMPLE_BUFFERS: return is_multisampled ? 1 : 0;
    case WIDTH: return surface.size.width;
    case HEIGHT: return surface.size.height;
    default: return -1;
    }
}

static PEPPER_FUNCTION(int32_t, get_attribute_limit, pp_instance instance, int32_t attribute,
                       guest_address result)
{
    const struct surface largest = {{GL_SIDE_LIMIT, GL_SIDE_LIMIT}, UINT32_MAX};
    int32_t limit = attribute_of(largest, attribute);
    if (instance != THE_INSTANCE)
        return PP_BAD_RESOURCE;
    if (limit < 0 || !result)
        return PP_BAD_ARGUMENT;
    copy_to_guest(result, &limit, sizeof limit);
    return PP_OK;
}

static PEPPER_FUNCTION(int32_t, get_attributes, struct graphics_3d *graphics, guest_address list)
{
    if (!graphics)
        return PP_BAD_RESOURCE;
    if (!list)
        return PP_BAD_ARGUMENT;
    for (struct setting setting; read_setting(&list, &setting);) {
        int32_t value = setting.attribute == SWAP_BEHAVIOR
                            ? graphics->swap_behavior
                            : attribute_of(graphics->surface, setting.attribute);
        if (value < 0)
            return PP_BAD_ARGUMENT;
        copy_to_guest(list - (uint32_t)sizeof value, &value, sizeof value);
    }
    return PP_OK;
}

static PEPPER_FUNCTION(int32_t, set_attributes, struct graphics_3d *graphics, guest_address list)
{
    if (!graphics)
        return PP_BAD_RESOURCE;
    if (!list)
        return PP_BAD_ARGUMENT;
    for (struct setting setting; read_setting(&list, &setting);) {
        if (setting.attribute != SWAP_BEHAVIOR ||
            (setting.value != BUFFER_PRESERVED && setting.value != BUFFER_DESTROYED))
            return PP_BAD_ARGUMENT;
        apply_setting(graphics, setting);
    }
    return PP_OK;
}

static PEPPER_FUNCTION(int32_t, get_error, struct graphics_3d *graphics)
{
    if (!graphics)
        return PP_BAD_RESOURCE;
    gl_lock();
    bool is_alive = gl_select(&graphics->context) && stream_drain();
    gl_unlock();
    if (!is_alive)
        return PP_CONTEXT_LOST;
    return graphics->resize_failed ? PP_NO_MEMORY : PP_OK;
}

static PEPPER_FUNCTION(int32_t, resize_buffers, struct graphics_3d *graphics, int32_t width,
                       int32_t height)
{
    struct pp_size size = {width, height}, real = size_in_renderer(size);
    if (!graphics)
        return PP_BAD_RESOURCE;
    if (width < 0 || height < 0)
        return PP_BAD_ARGUMENT;
    gl_lock();
    bool is_resized = sizes_are_equal(size, graphics->surface.size);
    // The size says how much of a picture the sandbox will read, so the renderer's word for it is
    // not enough.
    if (!is_resized && gl_is_surface_size(real.width, real.height) && gl_select(&graphics->context))
        is_resized = encode_resize_surface(&graphics->context, real.width, real.height);
    gl_unlock();
    graphics->resize_failed = !is_resized;
    if (is_resized)
        graphics->surface.size = size;
    return PP_OK;
}

// Says where the frame will be. False if there is no room for it.
static bool prepare_canvas(struct graphics_3d *graphics)
{
    // Many modules leave an alpha of 0 under their colours, which Chrome added to the page's. A PNG
    // cannot hold that, so it gets the frame as it looked on black.
    bool is_opaque = !(graphics->surface.buffers & GL_SURFACE_ALPHA) ||
                     control_settings()->pepper.flags & PEPPER_SAVE_FRAMES;
    graphics->drawn =
        (struct canvas){.size = size_in_renderer(graphics->surface.size), .opaque = is_opaque};
    if (!display_wants_pixels(&graphics->object))
        return true;
    uint32_t size = image_bytes(graphics->drawn.size);
    uint32_t *charged = &charged_for_picture[spare_picture];
    if (size > *charged && !charge_memory(size - *charged))
        return false;
    *charged = size > *charged ? size : *charged;
    graphics->drawn.pixels = stream_picture(spare_picture);
    return true;
}

// Under virtual time it does wait, or else what the module did meanwhile would vary between runs.
static PEPPER_OPERATION(swap_buffers, struct graphics_3d *graphics)
{
    if (graphics->object.pending > 0)
        return PP_IN_PROGRESS;
    bool has_room = !graphics->resize_failed && prepare_canvas(graphics);
    bool waits = guest_clock_is_virtual();
    graphics->resize_failed = false;
    gl_lock();
    if (gl_select(&graphics->context) && has_room) {
        encode_swap(&graphics->context,
                    graphics->drawn.pixels ? spare_picture : RENDERER_NO_PICTURE, !waits);
        stream_flush();
        if (waits)
            stream_drain();
    }
    bool is_lost = graphics->context.connection != stream_connection();
    gl_unlock();
    if (is_lost)
        return PP_CONTEXT_LOST;
    if (!has_room)
        return PP_NO_MEMORY;
    if (waits)
        return show_drawn_frame(graphics, completion);
    completion_defer(completion);
    graphics->swap = completion;
    swaps_awaited++;
    return PP_PENDING;
}

static irt_function *const functions[] = {
    get_attribute_limit, create,    is_graphics_3d, get_attributes,
    set_attributes,      get_error, resize_buffers, swap_buffers,
};

const struct irt_interface pepper_graphics_3d[] = {
    {"PPB_Graphics3D;1.0", functions, COUNT_OF(functions)},
    {0},
};
