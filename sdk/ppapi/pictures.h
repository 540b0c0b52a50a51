/* The view, and painting in it. Bind a Graphics2D or a Graphics3D, show a frame, and paint the next
 * when its callback runs. */
#pragma once

#include "types.h"

#define PPB_INSTANCE_INTERFACE_1_0 "PPB_Instance;1.0"
#define PPB_INSTANCE_INTERFACE PPB_INSTANCE_INTERFACE_1_0
typedef struct PPB_Instance_1_0 {
    PP_Bool (*BindGraphics)(PP_Instance instance, PP_Resource graphics);
    PP_Bool (*IsFullFrame)(PP_Instance instance);
} PPB_Instance;

#define PPB_VIEW_INTERFACE_1_0 "PPB_View;1.0"
#define PPB_VIEW_INTERFACE_1_1 "PPB_View;1.1"
#define PPB_VIEW_INTERFACE_1_2 "PPB_View;1.2"
#define PPB_VIEW_INTERFACE PPB_VIEW_INTERFACE_1_2
typedef struct PPB_View_1_2 {
    PP_Bool (*IsView)(PP_Resource resource);
    PP_Bool (*GetRect)(PP_Resource view, struct PP_Rect *rect);
    PP_Bool (*IsFullscreen)(PP_Resource view);
    PP_Bool (*IsVisible)(PP_Resource view);
    PP_Bool (*IsPageVisible)(PP_Resource view);
    PP_Bool (*GetClipRect)(PP_Resource view, struct PP_Rect *clip);
    float (*GetDeviceScale)(PP_Resource view);
    float (*GetCSSScale)(PP_Resource view);
    PP_Bool (*GetScrollOffset)(PP_Resource view, struct PP_Point *offset);
} PPB_View;

#define PPB_FULLSCREEN_INTERFACE_1_0 "PPB_Fullscreen;1.0"
#define PPB_FULLSCREEN_INTERFACE PPB_FULLSCREEN_INTERFACE_1_0
typedef struct PPB_Fullscreen_1_0 {
    PP_Bool (*IsFullscreen)(PP_Instance instance);
    PP_Bool (*SetFullscreen)(PP_Instance instance,
                             PP_Bool fullscreen); /* the next view shows the result */
    PP_Bool (*GetScreenSize)(PP_Instance instance, struct PP_Size *size);
} PPB_Fullscreen;

typedef enum {
    PP_IMAGEDATAFORMAT_BGRA_PREMUL,
    PP_IMAGEDATAFORMAT_RGBA_PREMUL
} PP_ImageDataFormat;

struct PP_ImageDataDesc {
    PP_ImageDataFormat format;
    struct PP_Size size;
    int32_t stride; /* in bytes */
};

#define PPB_IMAGEDATA_INTERFACE_1_0 "PPB_ImageData;1.0"
#define PPB_IMAGEDATA_INTERFACE PPB_IMAGEDATA_INTERFACE_1_0
typedef struct PPB_ImageData_1_0 {
    PP_ImageDataFormat (*GetNativeImageDataFormat)(void);
    PP_Bool (*IsImageDataFormatSupported)(PP_ImageDataFormat format);
    PP_Resource (*Create)(PP_Instance instance, PP_ImageDataFormat format,
                          const struct PP_Size *size, PP_Bool should_clear);
    PP_Bool (*IsImageData)(PP_Resource resource);
    PP_Bool (*Describe)(PP_Resource image, struct PP_ImageDataDesc *description);
    void *(*Map)(PP_Resource image);
    void (*Unmap)(PP_Resource image);
} PPB_ImageData;

#define PPB_GRAPHICS_2D_INTERFACE_1_0 "PPB_Graphics2D;1.0"
#define PPB_GRAPHICS_2D_INTERFACE_1_1 "PPB_Graphics2D;1.1"
#define PPB_GRAPHICS_2D_INTERFACE_1_2 "PPB_Graphics2D;1.2"
#define PPB_GRAPHICS_2D_INTERFACE PPB_GRAPHICS_2D_INTERFACE_1_2
typedef struct PPB_Graphics2D_1_2 {
    PP_Resource (*Create)(PP_Instance instance, const struct PP_Size *size,
                          PP_Bool is_always_opaque);
    PP_Bool (*IsGraphics2D)(PP_Resource resource);
    PP_Bool (*Describe)(PP_Resource graphics, struct PP_Size *size, PP_Bool *is_always_opaque);
    void (*PaintImageData)(PP_Resource graphics, PP_Resource image, const struct PP_Point *top_left,
                           const struct PP_Rect *part_or_null);
    void (*Scroll)(PP_Resource graphics, const struct PP_Rect *area_or_null,
                   const struct PP_Point *amount);
    void (*ReplaceContents)(PP_Resource graphics, PP_Resource image);
    int32_t (*Flush)(PP_Resource graphics, struct PP_CompletionCallback callback);
    PP_Bool (*SetScale)(PP_Resource graphics, float scale);
    float (*GetScale)(PP_Resource graphics);
    PP_Bool (*SetLayerTransform)(PP_Resource graphics, float scale, const struct PP_Point *origin,
                                 const struct PP_Point *translation);
} PPB_Graphics2D;

typedef enum {
    PP_GRAPHICS3DATTRIB_ALPHA_SIZE = 0x3021,
    PP_GRAPHICS3DATTRIB_BLUE_SIZE,
    PP_GRAPHICS3DATTRIB_GREEN_SIZE,
    PP_GRAPHICS3DATTRIB_RED_SIZE,
    PP_GRAPHICS3DATTRIB_DEPTH_SIZE,
    PP_GRAPHICS3DATTRIB_STENCIL_SIZE,
    PP_GRAPHICS3DATTRIB_SAMPLES = 0x3031,
    PP_GRAPHICS3DATTRIB_SAMPLE_BUFFERS,
    PP_GRAPHICS3DATTRIB_NONE = 0x3038,
    PP_GRAPHICS3DATTRIB_HEIGHT = 0x3056,
    PP_GRAPHICS3DATTRIB_WIDTH,
    PP_GRAPHICS3DATTRIB_SWAP_BEHAVIOR = 0x3093,
    PP_GRAPHICS3DATTRIB_BUFFER_PRESERVED,
    PP_GRAPHICS3DATTRIB_BUFFER_DESTROYED,
    PP_GRAPHICS3DATTRIB_GPU_PREFERENCE = 0x11000,
    PP_GRAPHICS3DATTRIB_GPU_PREFERENCE_LOW_POWER,
    PP_GRAPHICS3DATTRIB_GPU_PREFERENCE_PERFORMANCE
} PP_Graphics3DAttrib;

/* Attributes are pairs of a name and a value, and then PP_GRAPHICS3DATTRIB_NONE. */
#define PPB_GRAPHICS_3D_INTERFACE_1_0 "PPB_Graphics3D;1.0"
#define PPB_GRAPHICS_3D_INTERFACE PPB_GRAPHICS_3D_INTERFACE_1_0
typedef struct PPB_Graphics3D_1_0 {
    int32_t (*GetAttribMaxValue)(PP_Resource instance, int32_t attribute, int32_t *value);
    PP_Resource (*Create)(PP_Instance instance, PP_Resource share_context,
                          const int32_t attributes[]);
    PP_Bool (*IsGraphics3D)(PP_Resource resource);
    int32_t (*GetAttribs)(PP_Resource context, int32_t attributes[]);
    int32_t (*SetAttribs)(PP_Resource context, const int32_t attributes[]);
    int32_t (*GetError)(PP_Resource context);
    int32_t (*ResizeBuffers)(PP_Resource context, int32_t width, int32_t height);
    int32_t (*SwapBuffers)(PP_Resource context, struct PP_CompletionCallback callback);
} PPB_Graphics3D;

#define PPP_GRAPHICS_3D_INTERFACE_1_0 "PPP_Graphics_3D;1.0"
#define PPP_GRAPHICS_3D_INTERFACE PPP_GRAPHICS_3D_INTERFACE_1_0
typedef struct PPP_Graphics3D_1_0 {
    void (*Graphics3DContextLost)(PP_Instance instance);
} PPP_Graphics3D;
