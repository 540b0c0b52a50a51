/* What every module has and uses: its entry points, its instance, threads and the console. */
#pragma once

#include "types.h"

typedef const void *(*PPB_GetInterface)(const char *name);

#ifdef __cplusplus
extern "C" {
#endif

/* The module defines these three. The first returns PP_OK, and the second is never called. */
PP_EXPORT int32_t PPP_InitializeModule(PP_Module module, PPB_GetInterface get_browser_interface);
PP_EXPORT void PPP_ShutdownModule(void);
PP_EXPORT const void *PPP_GetInterface(const char *name);

/* Runs the module. The main of libppapi.a calls it, and a module with its own main must. */
int PpapiPluginMain(void);

#ifdef __cplusplus
}
#endif

/* The names and values are the attributes of the <embed> element. */
#define PPP_INSTANCE_INTERFACE_1_1 "PPP_Instance;1.1"
#define PPP_INSTANCE_INTERFACE PPP_INSTANCE_INTERFACE_1_1
typedef struct PPP_Instance_1_1 {
    PP_Bool (*DidCreate)(PP_Instance instance, uint32_t count, const char *names[],
                         const char *values[]);
    void (*DidDestroy)(PP_Instance instance);
    void (*DidChangeView)(PP_Instance instance, PP_Resource view);
    void (*DidChangeFocus)(PP_Instance instance, PP_Bool has_focus);
    PP_Bool (*HandleDocumentLoad)(PP_Instance instance, PP_Resource url_loader);
} PPP_Instance;

#define PPB_CORE_INTERFACE_1_0 "PPB_Core;1.0"
#define PPB_CORE_INTERFACE PPB_CORE_INTERFACE_1_0
typedef struct PPB_Core_1_0 {
    void (*AddRefResource)(PP_Resource resource);
    void (*ReleaseResource)(PP_Resource resource);
    PP_Time (*GetTime)(void);
    PP_TimeTicks (*GetTimeTicks)(void);
    void (*CallOnMainThread)(int32_t delay_in_milliseconds, struct PP_CompletionCallback callback,
                             int32_t result);
    PP_Bool (*IsMainThread)(void);
} PPB_Core;

#define PPB_MESSAGELOOP_INTERFACE_1_0 "PPB_MessageLoop;1.0"
#define PPB_MESSAGELOOP_INTERFACE PPB_MESSAGELOOP_INTERFACE_1_0
typedef struct PPB_MessageLoop_1_0 {
    PP_Resource (*Create)(PP_Instance instance);
    PP_Resource (*GetForMainThread)(void);
    PP_Resource (*GetCurrent)(void);
    int32_t (*AttachToCurrentThread)(PP_Resource loop);
    int32_t (*Run)(PP_Resource loop);
    int32_t (*PostWork)(PP_Resource loop, struct PP_CompletionCallback callback,
                        int64_t delay_in_milliseconds);
    int32_t (*PostQuit)(PP_Resource loop, PP_Bool should_destroy);
} PPB_MessageLoop;

typedef enum {
    PP_LOGLEVEL_TIP,
    PP_LOGLEVEL_LOG,
    PP_LOGLEVEL_WARNING,
    PP_LOGLEVEL_ERROR
} PP_LogLevel;

#define PPB_CONSOLE_INTERFACE_1_0 "PPB_Console;1.0"
#define PPB_CONSOLE_INTERFACE PPB_CONSOLE_INTERFACE_1_0
typedef struct PPB_Console_1_0 {
    void (*Log)(PP_Instance instance, PP_LogLevel level, struct PP_Var value);
    void (*LogWithSource)(PP_Instance instance, PP_LogLevel level, struct PP_Var source,
                          struct PP_Var value);
} PPB_Console;
