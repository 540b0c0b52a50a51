/* Messages, and the vars that they are made of. A var that a function returns is yours to release.
 */
#pragma once

#include "types.h"

#define PPP_MESSAGING_INTERFACE_1_0 "PPP_Messaging;1.0"
#define PPP_MESSAGING_INTERFACE PPP_MESSAGING_INTERFACE_1_0
typedef struct PPP_Messaging_1_0 {
    void (*HandleMessage)(PP_Instance instance,
                          struct PP_Var message); /* it must release the message */
} PPP_Messaging;

/* Takes the messages in place of PPP_Messaging, on a loop of your choice. It only borrows them. */
typedef struct PPP_MessageHandler_0_2 {
    void (*HandleMessage)(PP_Instance instance, void *user_data, const struct PP_Var *message);
    void (*HandleBlockingMessage)(PP_Instance instance, void *user_data,
                                  const struct PP_Var *message, struct PP_Var *response);
    void (*Destroy)(PP_Instance instance, void *user_data);
} PPP_MessageHandler;

#define PPB_MESSAGING_INTERFACE_1_0 "PPB_Messaging;1.0"
#define PPB_MESSAGING_INTERFACE_1_2 "PPB_Messaging;1.2"
#define PPB_MESSAGING_INTERFACE PPB_MESSAGING_INTERFACE_1_2
typedef struct PPB_Messaging_1_2 {
    void (*PostMessage)(PP_Instance instance, struct PP_Var message);
    int32_t (*RegisterMessageHandler)(PP_Instance instance, void *user_data,
                                      const struct PPP_MessageHandler_0_2 *handler,
                                      PP_Resource loop);
    void (*UnregisterMessageHandler)(PP_Instance instance);
} PPB_Messaging;

#define PPB_VAR_INTERFACE_1_1 "PPB_Var;1.1"
#define PPB_VAR_INTERFACE_1_2 "PPB_Var;1.2"
#define PPB_VAR_INTERFACE PPB_VAR_INTERFACE_1_2
typedef struct PPB_Var_1_2 {
    void (*AddRef)(struct PP_Var var);
    void (*Release)(struct PP_Var var);
    struct PP_Var (*VarFromUtf8)(const char *text, uint32_t size);
    const char *(*VarToUtf8)(struct PP_Var var, uint32_t *size);
    PP_Resource (*VarToResource)(struct PP_Var var);
    struct PP_Var (*VarFromResource)(PP_Resource resource);
} PPB_Var;

#define PPB_VAR_ARRAY_INTERFACE_1_0 "PPB_VarArray;1.0"
#define PPB_VAR_ARRAY_INTERFACE PPB_VAR_ARRAY_INTERFACE_1_0
typedef struct PPB_VarArray_1_0 {
    struct PP_Var (*Create)(void);
    struct PP_Var (*Get)(struct PP_Var array, uint32_t index);
    PP_Bool (*Set)(struct PP_Var array, uint32_t index, struct PP_Var value);
    uint32_t (*GetLength)(struct PP_Var array);
    PP_Bool (*SetLength)(struct PP_Var array, uint32_t length);
} PPB_VarArray;

#define PPB_VAR_ARRAY_BUFFER_INTERFACE_1_0 "PPB_VarArrayBuffer;1.0"
#define PPB_VAR_ARRAY_BUFFER_INTERFACE PPB_VAR_ARRAY_BUFFER_INTERFACE_1_0
typedef struct PPB_VarArrayBuffer_1_0 {
    struct PP_Var (*Create)(uint32_t size);
    PP_Bool (*ByteLength)(struct PP_Var buffer, uint32_t *size);
    void *(*Map)(struct PP_Var buffer);
    void (*Unmap)(struct PP_Var buffer);
} PPB_VarArrayBuffer;

#define PPB_VAR_DICTIONARY_INTERFACE_1_0 "PPB_VarDictionary;1.0"
#define PPB_VAR_DICTIONARY_INTERFACE PPB_VAR_DICTIONARY_INTERFACE_1_0
typedef struct PPB_VarDictionary_1_0 {
    struct PP_Var (*Create)(void);
    struct PP_Var (*Get)(struct PP_Var dictionary, struct PP_Var key);
    PP_Bool (*Set)(struct PP_Var dictionary, struct PP_Var key, struct PP_Var value);
    void (*Delete)(struct PP_Var dictionary, struct PP_Var key);
    PP_Bool (*HasKey)(struct PP_Var dictionary, struct PP_Var key);
    struct PP_Var (*GetKeys)(struct PP_Var dictionary);
} PPB_VarDictionary;
