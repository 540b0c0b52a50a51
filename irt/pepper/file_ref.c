// PPB_FileSystem, and PPB_FileRef: a path in a file system, which need not exist.
#include "irt/paths.h"
#include "irt/pepper/completion.h"
#include "irt/pepper/files.h"
#include "irt/pepper/output.h"
#include "irt/pepper/packets.h"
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
        pp_resource ref;
        uint32_t type;
    } *entries;
    size_t count, capacity;
};

const struct object_class file_system_class = {.size = sizeof(struct file_system)};

static bool has_root(void)
{
    return control_settings()->pepper.flags & (PEPPER_HAS_ROOT | PEPPER_PAGE);
}

// What comes before a path in that file system, to make it a path in the guest's folders.
static const char *prefix_of(enum file_system_type type)
{
    if (!has_page() || type == FILE_SYSTEM_EXTERNAL)
        return "";
    return type == FILE_SYSTEM_PERSISTENT ? PAGE_PERSISTENT_FOLDER : PAGE_TEMPORARY_FOLDER;
}

static char *path_in_system(const struct file_ref *ref)
{
    return ref->path + strlen(prefix_of(ref->type));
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

static PEPPER_FUNCTION(pp_resource, create_system, pp_instance instance, enum file_system_type type)
{
    if (instance != THE_INSTANCE)
        return 0;
    if (type != FILE_SYSTEM_PERSISTENT && type != FILE_SYSTEM_TEMPORARY)
        return 0;
    struct file_system *system = object_new(&file_system_class);
    system->type = type;
    return object_give(system);
}

static PEPPER_FUNCTION(bool, is_system, struct file_system *system)
{
    return system != NULL;
}

static PEPPER_OPERATION(open_system, struct file_system *system, int64_t expected_size)
{
    (void)expected_size;
    if (system->open_was_called)
        return PP_FAILED;
    system->open_was_called = true;
    if (has_root())
        return PP_OK;
    notice("the module asked for a file system; give it one with --dir FOLDER:/");
    return PP_NO_ACCESS;
}

static PEPPER_FUNCTION(enum file_system_type, get_system_type, struct file_system *system)
{
    return system ? system->type : FILE_SYSTEM_INVALID;
}

// Pepper's paths are absolute, in UTF-8, and never go up by "..".
static bool is_good_path(const char *path)
{
    size_t length = strlen(path);
    return path[0] == '/' && is_utf8(path, length) && !strstr(path, "/../") &&
           !(length >= 3 && strcmp(path + length - 3, "/..") == 0);
}

static PEPPER_FUNCTION(pp_resource, create_ref, struct file_system *system,
                       guest_address guest_path)
{
    if (!system)
        return 0;
    char whole[BROKER_PATH_SIZE];
    char *path = stpcpy(whole, prefix_of(system->type));
    size_t room = sizeof whole - (size_t)(path - whole);
    if (guest_read_string(guest_path, path, room) != 0 || !is_good_path(path))
        return 0;
    for (size_t last = strlen(path) - 1; last > 0 && path[last] == '/'; last--)
        path[last] = 0;
    return object_give(file_ref_new(system->type, whole));
}

static PEPPER_FUNCTION(bool, is_ref, struct file_ref *ref)
{
    return ref != NULL;
}

static PEPPER_FUNCTION(enum file_system_type, get_ref_type, struct file_ref *ref)
{
    return ref ? ref->type : FILE_SYSTEM_INVALID;
}

static bool is_root(const struct file_ref *ref)
{
    return strcmp(path_in_system(ref), "/") == 0;
}

static PEPPER_FUNCTION(struct value, get_name, struct file_ref *ref)
{
    if (!ref)
        return UNDEFINED_VALUE;
    return string_from(is_root(ref) ? "/" : basename(ref->path));
}

static PEPPER_FUNCTION(struct value, get_path, struct file_ref *ref)
{
    if (!ref || ref->type == FILE_SYSTEM_EXTERNAL)
        return UNDEFINED_VALUE;
    return string_from(path_in_system(ref));
}

// The root is its own parent.
static PEPPER_FUNCTION(pp_resource, get_parent, struct file_ref *ref)
{
    if (!ref || ref->type == FILE_SYSTEM_EXTERNAL)
        return 0;
    struct file_ref *parent = file_ref_new(ref->type, ref->path);
    char *slash = strrchr(parent->path, '/');
    char *end = slash == path_in_system(parent) ? slash + 1 : slash;
    *end = 0;
    return object_give(parent);
}

// A failure is ignored, since it shows when the folder itself is made.
static void make_ancestors(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        path_make_folder(path);
        *slash = '/';
    }
}

static int32_t make_folder(const struct file_ref *ref, uint32_t flags)
{
    if (ref->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    struct broker_stat stat;
    if (path_stat(ref->path, &stat) == 0)
        return S_ISDIR(stat.mode) && !(flags & MAKE_EXCLUSIVE) ? PP_OK : PP_FILE_EXISTS;
    if (flags & MAKE_ANCESTORS)
        make_ancestors(ref->path);
    return result_from_errno(path_make_folder(ref->path));
}

static PEPPER_OPERATION(make_directory_1_0, struct file_ref *ref, bool with_ancestors)
{
    return make_folder(ref, with_ancestors ? MAKE_ANCESTORS : 0);
}

static PEPPER_OPERATION(make_directory, struct file_ref *ref, uint32_t flags)
{
    return make_folder(ref, flags);
}

static PEPPER_OPERATION(touch, struct file_ref *ref, double accessed, double modified)
{
    return touch_file(ref, accessed, modified);
}

static PEPPER_OPERATION(delete_path, struct file_ref *ref)
{
    if (ref->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    return result_from_errno(path_remove(ref->path));
}

static PEPPER_OPERATION(rename_path, struct file_ref *ref, struct file_ref *target)
{
    if (!target)
        return PP_BAD_RESOURCE;
    if (ref->type == FILE_SYSTEM_EXTERNAL || target->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    return result_from_errno(path_rename(ref->path, target->path));
}

static PEPPER_OPERATION(query, struct file_ref *ref, guest_address info)
{
    if (!info)
        return PP_BAD_ARGUMENT;
    struct broker_stat stat;
    int error = path_stat(ref->path, &stat);
    if (!error)
        give_file_info(info, &stat, ref->type);
    return result_from_errno(error);
}

// Leaves out what a FileRef could not name. Pepper knows no links, so they are followed.
static void add_entry(struct listing *listing, const struct file_ref *folder,
                      const struct dirent64 *record)
{
    char path[BROKER_PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s%s%s", folder->path, is_root(folder) ? "" : "/",
                          record->d_name);
    if (length >= BROKER_PATH_SIZE || strcmp(record->d_name, ".") == 0 || !is_good_path(path))
        return;
    struct broker_stat stat = {.mode = DTTOIF((uint32_t)record->d_type)};
    if (record->d_type == DT_LNK || record->d_type == DT_UNKNOWN)
        path_stat(path, &stat);
    listing->entries = record_make_room(listing->entries, listing->count, &listing->capacity,
                                        sizeof *listing->entries);
    listing->entries[listing->count++] = (struct directory_entry){
        object_give(file_ref_new(folder->type, path)), file_type_of(stat.mode)};
}

static int list_folder(const struct file_ref *folder, struct listing *listing)
{
    AUTO_CLOSE int descriptor = -1;
    struct broker_stat stat;
    int error = open_for_pepper(folder->path, BROKER_OPEN_DIRECTORY, &descriptor, &stat);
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

static PEPPER_OPERATION(read_entries, struct file_ref *folder, struct pp_array_output output)
{
    struct listing listing = {0};
    int32_t result = result_from_errno(list_folder(folder, &listing));
    if (result == PP_OK)
        result =
            give_array(output, listing.entries, (uint32_t)listing.count, sizeof *listing.entries);
    if (result != PP_OK) // the module never learns of the references that it was given
        for (size_t index = 0; index < listing.count; index++)
            object_release_for_guest(resource_find(listing.entries[index].ref));
    record_free(listing.entries);
    return result;
}

static irt_function *const file_system[] = {create_system, is_system, open_system, get_system_type};

#define FILE_REF_FUNCTIONS(make_directory)                                                         \
    create_ref, is_ref, get_ref_type, get_name, get_path, get_parent, make_directory, touch,       \
        delete_path, rename_path, query, read_entries
static irt_function *const file_ref_1_1[] = {FILE_REF_FUNCTIONS(make_directory_1_0)};
static irt_function *const file_ref[] = {FILE_REF_FUNCTIONS(make_directory)};

const struct irt_interface pepper_file_ref[] = {
    {"PPB_FileSystem;1.0", file_system, COUNT_OF(file_system)},
    {"PPB_FileRef;1.0", file_ref_1_1, 10},
    {"PPB_FileRef;1.1", file_ref_1_1, COUNT_OF(file_ref_1_1)},
    {"PPB_FileRef;1.2", file_ref, COUNT_OF(file_ref)},
    {0},
};
