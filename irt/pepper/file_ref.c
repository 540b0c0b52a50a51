// PPB_FileSystem and PPB_FileRef.
#include "irt/paths.h"
#include "irt/pepper/files.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

enum {
    MAKE_ANCESTORS = 1,
    MAKE_EXCLUSIVE = 2
};

struct file_system {
    struct object object;
    enum file_system_type type;
    bool open_was_called;
};

struct listing {
    struct directory_entry {
        uint32_t ref, type;
    } *entries;
    size_t count, capacity;
};

static const struct object_class file_system_class = {.size = sizeof(struct file_system)};

static bool has_root(void)
{
    return control_settings()->pepper.flags & PEPPER_HAS_ROOT;
}

struct object *file_system_for_message(void)
{
    if (!has_root())
        return NULL;
    struct file_system *system = object_new(&file_system_class);
    system->type = FILE_SYSTEM_PERSISTENT;
    system->open_was_called = true;
    return &system->object;
}

// (instance, type)
static union guest_slot create_system(const union guest_slot *arguments)
{
    HOLD_LOCK;
    uint32_t type = arguments[1].i32;
    if (arguments[0].i32 != THE_INSTANCE ||
        (type != FILE_SYSTEM_PERSISTENT && type != FILE_SYSTEM_TEMPORARY))
        return slot_i32(0);
    struct file_system *system = object_new(&file_system_class);
    system->type = type;
    return object_give(system);
}

// (system)
static union guest_slot is_system(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &file_system_class);
}

// (system, i64 expected size, *callback)
static int32_t open_system(void *resource, const union guest_slot *arguments)
{
    (void)arguments;
    struct file_system *system = resource;
    if (system->open_was_called)
        return PP_FAILED;
    system->open_was_called = true;
    if (has_root())
        return PP_OK;
    notice("the module asked for a file system; give it one with --dir FOLDER:/");
    return PP_NO_ACCESS;
}
ASYNCHRONOUS(open_system, file_system_class, 2)

// (system)
static union guest_slot get_system_type(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct file_system *system = object_find(arguments[0].i32, &file_system_class);
    return slot_i32(system ? system->type : FILE_SYSTEM_INVALID);
}

static bool is_good_path(const char *path)
{
    size_t length = strlen(path);
    return path[0] == '/' && is_utf8(path, length) && !strstr(path, "/../") &&
           !(length >= 3 && strcmp(path + length - 3, "/..") == 0);
}

// (system, *path)
static union guest_slot create_ref(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct file_system *system = object_find(arguments[0].i32, &file_system_class);
    char path[BROKER_PATH_SIZE];
    if (!system || guest_read_string(arguments[1].i32, path, sizeof path) || !is_good_path(path))
        return slot_i32(0);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = 0;
    return object_give(file_ref_new(system->type, path));
}

// (ref)
static union guest_slot is_ref(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &file_ref_class);
}

// (ref)
static union guest_slot get_ref_type(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct file_ref *ref = object_find(arguments[0].i32, &file_ref_class);
    return slot_i32(ref ? ref->type : FILE_SYSTEM_INVALID);
}

// (*result, ref)
static union guest_slot get_name(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct file_ref *ref = object_find(arguments[1].i32, &file_ref_class);
    if (!ref)
        return var_return(arguments[0].i32, UNDEFINED_VALUE);
    return var_return(arguments[0].i32, string_from(ref->path[1] ? basename(ref->path) : "/"));
}

static const struct file_ref *find_internal(uint32_t id)
{
    const struct file_ref *ref = object_find(id, &file_ref_class);
    return ref && ref->type != FILE_SYSTEM_EXTERNAL ? ref : NULL;
}

// (*result, ref)
static union guest_slot get_path(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct file_ref *ref = find_internal(arguments[1].i32);
    return var_return(arguments[0].i32, ref ? string_from(ref->path) : UNDEFINED_VALUE);
}

// (ref). The root is its own parent.
static union guest_slot get_parent(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct file_ref *ref = find_internal(arguments[0].i32);
    if (!ref)
        return slot_i32(0);
    struct file_ref *parent = file_ref_new(ref->type, ref->path);
    char *slash = strrchr(parent->path, '/');
    slash[slash == parent->path] = 0;
    return object_give(parent);
}

static int change_path(enum broker_operation kind, const char *path)
{
    struct broker_request request;
    set_request(&request, kind, path);
    request.mode = kind == BROKER_MKDIR ? 0777 : 0;
    return ask_broker(&request);
}

static int32_t make_folder(const struct file_ref *ref, uint32_t flags)
{
    if (ref->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    struct broker_stat stat;
    if (stat_path(ref->path, &stat) == 0)
        return S_ISDIR(stat.mode) && !(flags & MAKE_EXCLUSIVE) ? PP_OK : PP_FILE_EXISTS;
    // An ancestor that cannot be made shows in the last step.
    for (char *slash = ref->path; flags & MAKE_ANCESTORS && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        change_path(BROKER_MKDIR, ref->path);
        *slash = '/';
    }
    return result_from_errno(change_path(BROKER_MKDIR, ref->path));
}

// (ref, whether to make ancestors, *callback)
static int32_t make_directory_1_0(void *ref, const union guest_slot *arguments)
{
    return make_folder(ref, arguments[1].i32 ? MAKE_ANCESTORS : 0);
}
ASYNCHRONOUS(make_directory_1_0, file_ref_class, 2)

// (ref, flags, *callback)
static int32_t make_directory(void *ref, const union guest_slot *arguments)
{
    return make_folder(ref, arguments[1].i32);
}
ASYNCHRONOUS(make_directory, file_ref_class, 2)

// (ref, double accessed, double modified, *callback)
static int32_t touch(void *ref, const union guest_slot *arguments)
{
    return touch_file(ref, arguments[1].f64, arguments[2].f64);
}
ASYNCHRONOUS(touch, file_ref_class, 3)

// (ref, *callback)
static int32_t delete_path(void *resource, const union guest_slot *arguments)
{
    (void)arguments;
    const struct file_ref *ref = resource;
    if (ref->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    int error = change_path(BROKER_UNLINK, ref->path);
    return result_from_errno(error == EISDIR ? change_path(BROKER_RMDIR, ref->path) : error);
}
ASYNCHRONOUS(delete_path, file_ref_class, 1)

// (ref, new ref, *callback)
static int32_t rename_path(void *resource, const union guest_slot *arguments)
{
    const struct file_ref *ref = resource;
    const struct file_ref *target = object_find(arguments[1].i32, &file_ref_class);
    if (!target)
        return PP_BAD_RESOURCE;
    if (ref->type == FILE_SYSTEM_EXTERNAL || target->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    struct broker_request request;
    set_request(&request, BROKER_RENAME, ref->path);
    snprintf(request.second_path, sizeof request.second_path, "%s", target->path);
    return result_from_errno(ask_broker(&request));
}
ASYNCHRONOUS(rename_path, file_ref_class, 2)

// (ref, *info, *callback)
static int32_t query(void *resource, const union guest_slot *arguments)
{
    const struct file_ref *ref = resource;
    if (!arguments[1].i32)
        return PP_BAD_ARGUMENT;
    struct broker_stat stat;
    int error = stat_path(ref->path, &stat);
    if (!error)
        give_file_info(arguments[1].i32, &stat, ref->type);
    return result_from_errno(error);
}
ASYNCHRONOUS(query, file_ref_class, 2)

// Leaves out what a FileRef could not name. Pepper knows no links, so they are followed.
static void add_entry(struct listing *listing, const struct file_ref *folder,
                      const struct dirent64 *record)
{
    char path[BROKER_PATH_SIZE];
    int length =
        snprintf(path, sizeof path, "%s/%s", folder->path[1] ? folder->path : "", record->d_name);
    if (length >= BROKER_PATH_SIZE || strcmp(record->d_name, ".") == 0 || !is_good_path(path))
        return;
    struct broker_stat stat = {.mode = DTTOIF((uint32_t)record->d_type)};
    if (record->d_type == DT_LNK || record->d_type == DT_UNKNOWN)
        stat_path(path, &stat);
    listing->entries = record_make_room(listing->entries, listing->count, &listing->capacity,
                                        sizeof *listing->entries);
    listing->entries[listing->count++] = (struct directory_entry){
        object_give(file_ref_new(folder->type, path)).i32, file_type_of(stat.mode)};
}

static int list_folder(const struct file_ref *folder, struct listing *listing)
{
    AUTO_CLOSE int descriptor = -1;
    struct broker_stat stat;
    int error = open_path(folder->path, BROKER_OPEN_DIRECTORY, &descriptor, &stat);
    if (error)
        return error;
    _Alignas(struct dirent64) char records[4 * KIB];
    ssize_t size;
    while ((size = getdents64(descriptor, records, sizeof records)) > 0) {
        for (ssize_t offset = 0; offset < size;) {
            const struct dirent64 *record = (const struct dirent64 *)(records + offset);
            add_entry(listing, folder, record);
            offset += record->d_reclen;
        }
    }
    return size < 0 ? errno : 0;
}

// (ref, *array output, *callback)
static int32_t read_entries(void *folder, const union guest_slot *arguments)
{
    struct listing listing = {0};
    int32_t result = result_from_errno(list_folder(folder, &listing));
    if (result == PP_OK)
        result = give_array(arguments[1].i32, listing.entries, (uint32_t)listing.count,
                            sizeof *listing.entries);
    for (size_t index = 0; result != PP_OK && index < listing.count; index++)
        object_release_for_guest(resource_find(listing.entries[index].ref));
    record_free(listing.entries);
    return result;
}
ASYNCHRONOUS(read_entries, file_ref_class, 2)

static irt_function *const file_system[] = {create_system, is_system, open_system_call,
                                            get_system_type};

#define FILE_REF_FUNCTIONS(make_directory)                                                         \
    create_ref, is_ref, get_ref_type, get_name, get_path, get_parent, make_directory, touch_call,  \
        delete_path_call, rename_path_call, query_call, read_entries_call
static irt_function *const file_ref_1_1[] = {FILE_REF_FUNCTIONS(make_directory_1_0_call)};
static irt_function *const file_ref[] = {FILE_REF_FUNCTIONS(make_directory_call)};

const struct irt_interface pepper_file_ref[] = {
    {"PPB_FileSystem;1.0", file_system, COUNT_OF(file_system)},
    {"PPB_FileRef;1.0", file_ref_1_1, 10},
    {"PPB_FileRef;1.1", file_ref_1_1, COUNT_OF(file_ref_1_1)},
    {"PPB_FileRef;1.2", file_ref, COUNT_OF(file_ref)},
    {0},
};
