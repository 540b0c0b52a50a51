/* Files in the browser's storage, and downloads. */
#pragma once

#include "types.h"

typedef enum {
    PP_FILETYPE_REGULAR,
    PP_FILETYPE_DIRECTORY,
    PP_FILETYPE_OTHER
} PP_FileType;

typedef enum {
    PP_FILESYSTEMTYPE_INVALID,
    PP_FILESYSTEMTYPE_EXTERNAL,
    PP_FILESYSTEMTYPE_LOCALPERSISTENT,
    PP_FILESYSTEMTYPE_LOCALTEMPORARY,
    PP_FILESYSTEMTYPE_ISOLATED
} PP_FileSystemType;

struct PP_FileInfo {
    int64_t size;
    PP_FileType type;
    PP_FileSystemType system_type;
    PP_Time creation_time, last_access_time, last_modified_time;
};

struct PP_DirectoryEntry {
    PP_Resource file_ref;
    PP_FileType file_type;
};

#define PPB_FILESYSTEM_INTERFACE_1_0 "PPB_FileSystem;1.0"
#define PPB_FILESYSTEM_INTERFACE PPB_FILESYSTEM_INTERFACE_1_0
typedef struct PPB_FileSystem_1_0 {
    PP_Resource (*Create)(PP_Instance instance, PP_FileSystemType type);
    PP_Bool (*IsFileSystem)(PP_Resource resource);
    int32_t (*Open)(PP_Resource file_system, int64_t expected_size,
                    struct PP_CompletionCallback callback);
    PP_FileSystemType (*GetType)(PP_Resource file_system);
} PPB_FileSystem;

typedef enum {
    PP_MAKEDIRECTORYFLAG_NONE = 0,
    PP_MAKEDIRECTORYFLAG_WITH_ANCESTORS = 1 << 0,
    PP_MAKEDIRECTORYFLAG_EXCLUSIVE = 1 << 1
} PP_MakeDirectoryFlags;

#define PPB_FILEREF_INTERFACE_1_2 "PPB_FileRef;1.2"
#define PPB_FILEREF_INTERFACE PPB_FILEREF_INTERFACE_1_2
typedef struct PPB_FileRef_1_2 {
    PP_Resource (*Create)(PP_Resource file_system, const char *path);
    PP_Bool (*IsFileRef)(PP_Resource resource);
    PP_FileSystemType (*GetFileSystemType)(PP_Resource file_ref);
    struct PP_Var (*GetName)(PP_Resource file_ref);
    struct PP_Var (*GetPath)(PP_Resource file_ref);
    PP_Resource (*GetParent)(PP_Resource file_ref);
    int32_t (*MakeDirectory)(PP_Resource file_ref, int32_t flags,
                             struct PP_CompletionCallback callback);
    int32_t (*Touch)(PP_Resource file_ref, PP_Time accessed, PP_Time modified,
                     struct PP_CompletionCallback callback);
    int32_t (*Delete)(PP_Resource file_ref, struct PP_CompletionCallback callback);
    int32_t (*Rename)(PP_Resource file_ref, PP_Resource new_file_ref,
                      struct PP_CompletionCallback callback);
    int32_t (*Query)(PP_Resource file_ref, struct PP_FileInfo *info,
                     struct PP_CompletionCallback callback);
    int32_t (*ReadDirectoryEntries)(PP_Resource file_ref, struct PP_ArrayOutput output,
                                    struct PP_CompletionCallback callback);
} PPB_FileRef;

typedef enum {
    PP_FILEOPENFLAG_READ = 1 << 0,
    PP_FILEOPENFLAG_WRITE = 1 << 1,
    PP_FILEOPENFLAG_CREATE = 1 << 2,
    PP_FILEOPENFLAG_TRUNCATE = 1 << 3,
    PP_FILEOPENFLAG_EXCLUSIVE = 1 << 4,
    PP_FILEOPENFLAG_APPEND = 1 << 5
} PP_FileOpenFlags;

#define PPB_FILEIO_INTERFACE_1_0 "PPB_FileIO;1.0"
#define PPB_FILEIO_INTERFACE_1_1 "PPB_FileIO;1.1"
#define PPB_FILEIO_INTERFACE PPB_FILEIO_INTERFACE_1_1
typedef struct PPB_FileIO_1_1 {
    PP_Resource (*Create)(PP_Instance instance);
    PP_Bool (*IsFileIO)(PP_Resource resource);
    int32_t (*Open)(PP_Resource file, PP_Resource file_ref, int32_t flags,
                    struct PP_CompletionCallback callback);
    int32_t (*Query)(PP_Resource file, struct PP_FileInfo *info,
                     struct PP_CompletionCallback callback);
    int32_t (*Touch)(PP_Resource file, PP_Time accessed, PP_Time modified,
                     struct PP_CompletionCallback callback);
    int32_t (*Read)(PP_Resource file, int64_t offset, char *buffer, int32_t size,
                    struct PP_CompletionCallback callback);
    int32_t (*Write)(PP_Resource file, int64_t offset, const char *buffer, int32_t size,
                     struct PP_CompletionCallback callback);
    int32_t (*SetLength)(PP_Resource file, int64_t length, struct PP_CompletionCallback callback);
    int32_t (*Flush)(PP_Resource file, struct PP_CompletionCallback callback);
    void (*Close)(PP_Resource file);
    int32_t (*ReadToArray)(PP_Resource file, int64_t offset, int32_t most,
                           struct PP_ArrayOutput *output, struct PP_CompletionCallback callback);
} PPB_FileIO;

typedef enum {
    PP_URLREQUESTPROPERTY_URL,
    PP_URLREQUESTPROPERTY_METHOD,
    PP_URLREQUESTPROPERTY_HEADERS,
    PP_URLREQUESTPROPERTY_STREAMTOFILE,
    PP_URLREQUESTPROPERTY_FOLLOWREDIRECTS,
    PP_URLREQUESTPROPERTY_RECORDDOWNLOADPROGRESS,
    PP_URLREQUESTPROPERTY_RECORDUPLOADPROGRESS,
    PP_URLREQUESTPROPERTY_CUSTOMREFERRERURL,
    PP_URLREQUESTPROPERTY_ALLOWCROSSORIGINREQUESTS,
    PP_URLREQUESTPROPERTY_ALLOWCREDENTIALS,
    PP_URLREQUESTPROPERTY_CUSTOMCONTENTTRANSFERENCODING,
    PP_URLREQUESTPROPERTY_PREFETCHBUFFERUPPERTHRESHOLD,
    PP_URLREQUESTPROPERTY_PREFETCHBUFFERLOWERTHRESHOLD,
    PP_URLREQUESTPROPERTY_CUSTOMUSERAGENT
} PP_URLRequestProperty;

#define PPB_URLREQUESTINFO_INTERFACE_1_0 "PPB_URLRequestInfo;1.0"
#define PPB_URLREQUESTINFO_INTERFACE PPB_URLREQUESTINFO_INTERFACE_1_0
typedef struct PPB_URLRequestInfo_1_0 {
    PP_Resource (*Create)(PP_Instance instance);
    PP_Bool (*IsURLRequestInfo)(PP_Resource resource);
    PP_Bool (*SetProperty)(PP_Resource request, PP_URLRequestProperty property,
                           struct PP_Var value);
    PP_Bool (*AppendDataToBody)(PP_Resource request, const void *data, uint32_t size);
    PP_Bool (*AppendFileToBody)(PP_Resource request, PP_Resource file_ref, int64_t offset,
                                int64_t size, PP_Time expected_modified);
} PPB_URLRequestInfo;

typedef enum {
    PP_URLRESPONSEPROPERTY_URL,
    PP_URLRESPONSEPROPERTY_REDIRECTURL,
    PP_URLRESPONSEPROPERTY_REDIRECTMETHOD,
    PP_URLRESPONSEPROPERTY_STATUSCODE,
    PP_URLRESPONSEPROPERTY_STATUSLINE,
    PP_URLRESPONSEPROPERTY_HEADERS
} PP_URLResponseProperty;

#define PPB_URLRESPONSEINFO_INTERFACE_1_0 "PPB_URLResponseInfo;1.0"
#define PPB_URLRESPONSEINFO_INTERFACE PPB_URLRESPONSEINFO_INTERFACE_1_0
typedef struct PPB_URLResponseInfo_1_0 {
    PP_Bool (*IsURLResponseInfo)(PP_Resource resource);
    struct PP_Var (*GetProperty)(PP_Resource response, PP_URLResponseProperty property);
    PP_Resource (*GetBodyAsFileRef)(PP_Resource response);
} PPB_URLResponseInfo;

#define PPB_URLLOADER_INTERFACE_1_0 "PPB_URLLoader;1.0"
#define PPB_URLLOADER_INTERFACE PPB_URLLOADER_INTERFACE_1_0
typedef struct PPB_URLLoader_1_0 {
    PP_Resource (*Create)(PP_Instance instance);
    PP_Bool (*IsURLLoader)(PP_Resource resource);
    int32_t (*Open)(PP_Resource loader, PP_Resource request, struct PP_CompletionCallback callback);
    int32_t (*FollowRedirect)(PP_Resource loader, struct PP_CompletionCallback callback);
    PP_Bool (*GetUploadProgress)(PP_Resource loader, int64_t *sent, int64_t *total);
    PP_Bool (*GetDownloadProgress)(PP_Resource loader, int64_t *received, int64_t *total);
    PP_Resource (*GetResponseInfo)(PP_Resource loader);
    int32_t (*ReadResponseBody)(PP_Resource loader, void *buffer, int32_t size,
                                struct PP_CompletionCallback callback);
    int32_t (*FinishStreamingToFile)(PP_Resource loader, struct PP_CompletionCallback callback);
    void (*Close)(PP_Resource loader);
} PPB_URLLoader;
