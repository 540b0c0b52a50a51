/* Pepper's basic types. Each of its usual headers, such as <ppapi/c/ppb_core.h>, includes the one
 * of these files that has its subject.
 *
 * A module asks for a PPB_ interface by name, and gets a table of the browser's functions. The
 * browser asks for the module's own PPP_ interfaces in the same way. Each table here is the newest
 * version; the names of older ones are defined where their tables begin in the same way. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PP_INLINE static __inline__
#define PP_EXPORT __attribute__((visibility("default")))

typedef int32_t PP_Module;
typedef int32_t PP_Instance;
typedef int32_t PP_Resource; /* counted; 0 is none */

typedef double PP_Time;      /* seconds since 1970 */
typedef double PP_TimeTicks; /* seconds on a clock that never goes back */
typedef double PP_TimeDelta;

typedef enum {
    PP_FALSE,
    PP_TRUE
} PP_Bool;

PP_INLINE PP_Bool PP_FromBool(int condition)
{
    return condition ? PP_TRUE : PP_FALSE;
}

PP_INLINE int PP_ToBool(PP_Bool value)
{
    return value != PP_FALSE;
}

enum {
    PP_OK = 0,
    PP_OK_COMPLETIONPENDING = -1, /* the callback will be given the result */
    PP_ERROR_FAILED = -2,
    PP_ERROR_ABORTED = -3,
    PP_ERROR_BADARGUMENT = -4,
    PP_ERROR_BADRESOURCE = -5,
    PP_ERROR_NOINTERFACE = -6,
    PP_ERROR_NOACCESS = -7,
    PP_ERROR_NOMEMORY = -8,
    PP_ERROR_NOSPACE = -9,
    PP_ERROR_NOQUOTA = -10,
    PP_ERROR_INPROGRESS = -11,
    PP_ERROR_NOTSUPPORTED = -12,
    PP_ERROR_BLOCKS_MAIN_THREAD = -13,
    PP_ERROR_MALFORMED_INPUT = -14,
    PP_ERROR_RESOURCE_FAILED = -15,
    PP_ERROR_FILENOTFOUND = -20,
    PP_ERROR_FILEEXISTS = -21,
    PP_ERROR_FILETOOBIG = -22,
    PP_ERROR_FILECHANGED = -23,
    PP_ERROR_NOTAFILE = -24,
    PP_ERROR_TIMEDOUT = -30,
    PP_ERROR_USERCANCEL = -40,
    PP_ERROR_NO_USER_GESTURE = -41,
    PP_ERROR_CONTEXT_LOST = -50,
    PP_ERROR_NO_MESSAGE_LOOP = -51,
    PP_ERROR_WRONG_THREAD = -52,
    PP_ERROR_WOULD_BLOCK_THREAD = -53
};

/* Geometry */

struct PP_Point {
    int32_t x, y;
};
struct PP_Size {
    int32_t width, height;
};
struct PP_Rect {
    struct PP_Point point;
    struct PP_Size size;
};
struct PP_FloatPoint {
    float x, y;
};
struct PP_FloatSize {
    float width, height;
};
struct PP_FloatRect {
    struct PP_FloatPoint point;
    struct PP_FloatSize size;
};

PP_INLINE struct PP_Point PP_MakePoint(int32_t x, int32_t y)
{
    struct PP_Point point = {x, y};
    return point;
}

PP_INLINE struct PP_Size PP_MakeSize(int32_t width, int32_t height)
{
    struct PP_Size size = {width, height};
    return size;
}

PP_INLINE struct PP_Rect PP_MakeRectFromXYWH(int32_t x, int32_t y, int32_t width, int32_t height)
{
    struct PP_Rect rect = {{x, y}, {width, height}};
    return rect;
}

PP_INLINE struct PP_FloatPoint PP_MakeFloatPoint(float x, float y)
{
    struct PP_FloatPoint point = {x, y};
    return point;
}

PP_INLINE struct PP_FloatSize PP_MakeFloatSize(float width, float height)
{
    struct PP_FloatSize size = {width, height};
    return size;
}

PP_INLINE struct PP_FloatRect PP_MakeFloatRectFromXYWH(float x, float y, float width, float height)
{
    struct PP_FloatRect rect = {{x, y}, {width, height}};
    return rect;
}

/* Callbacks. One runs on the thread that began the operation, from that thread's message loop. */

typedef void (*PP_CompletionCallback_Func)(void *user_data, int32_t result);

typedef enum {
    PP_COMPLETIONCALLBACK_FLAG_NONE,
    PP_COMPLETIONCALLBACK_FLAG_OPTIONAL /* the call may return its result instead */
} PP_CompletionCallback_Flag;

struct PP_CompletionCallback {
    PP_CompletionCallback_Func func;
    void *user_data;
    int32_t flags;
};

PP_INLINE struct PP_CompletionCallback
PP_MakeCompletionCallback(PP_CompletionCallback_Func function, void *user_data)
{
    struct PP_CompletionCallback callback = {function, user_data, PP_COMPLETIONCALLBACK_FLAG_NONE};
    return callback;
}

PP_INLINE struct PP_CompletionCallback
PP_MakeOptionalCompletionCallback(PP_CompletionCallback_Func function, void *user_data)
{
    struct PP_CompletionCallback callback = {function, user_data,
                                             PP_COMPLETIONCALLBACK_FLAG_OPTIONAL};
    return callback;
}

/* Makes the call wait for its result. The main thread may not. */
PP_INLINE struct PP_CompletionCallback PP_BlockUntilComplete(void)
{
    return PP_MakeCompletionCallback(NULL, NULL);
}

PP_INLINE void PP_RunCompletionCallback(struct PP_CompletionCallback *callback, int32_t result)
{
    callback->func(callback->user_data, result);
}

PP_INLINE void PP_RunAndClearCompletionCallback(struct PP_CompletionCallback *callback,
                                                int32_t result)
{
    struct PP_CompletionCallback taken = *callback;
    *callback = PP_BlockUntilComplete();
    PP_RunCompletionCallback(&taken, result);
}

/* How a function that gives an array asks the module for the memory. */
typedef void *(*PP_ArrayOutput_GetDataBuffer)(void *user_data, uint32_t count, uint32_t item_size);

struct PP_ArrayOutput {
    PP_ArrayOutput_GetDataBuffer GetDataBuffer;
    void *user_data;
};

/* Vars, which are JavaScript's values. Strings, and the types after them, are counted. */

typedef enum {
    PP_VARTYPE_UNDEFINED,
    PP_VARTYPE_NULL,
    PP_VARTYPE_BOOL,
    PP_VARTYPE_INT32,
    PP_VARTYPE_DOUBLE,
    PP_VARTYPE_STRING,
    PP_VARTYPE_OBJECT,
    PP_VARTYPE_ARRAY,
    PP_VARTYPE_DICTIONARY,
    PP_VARTYPE_ARRAY_BUFFER,
    PP_VARTYPE_RESOURCE
} PP_VarType;

union PP_VarValue {
    PP_Bool as_bool;
    int32_t as_int;
    double as_double;
    int64_t as_id;
};

struct PP_Var {
    PP_VarType type;
    int32_t padding;
    union PP_VarValue value;
};

PP_INLINE struct PP_Var PP_MakeUndefined(void)
{
    struct PP_Var var = {PP_VARTYPE_UNDEFINED, 0, {PP_FALSE}};
    return var;
}

PP_INLINE struct PP_Var PP_MakeNull(void)
{
    struct PP_Var var = {PP_VARTYPE_NULL, 0, {PP_FALSE}};
    return var;
}

PP_INLINE struct PP_Var PP_MakeBool(PP_Bool value)
{
    struct PP_Var var = {PP_VARTYPE_BOOL, 0, {value}};
    return var;
}

PP_INLINE struct PP_Var PP_MakeInt32(int32_t value)
{
    struct PP_Var var = {PP_VARTYPE_INT32, 0, {PP_FALSE}};
    var.value.as_int = value;
    return var;
}

PP_INLINE struct PP_Var PP_MakeDouble(double value)
{
    struct PP_Var var = {PP_VARTYPE_DOUBLE, 0, {PP_FALSE}};
    var.value.as_double = value;
    return var;
}
