#include "programs/pnacl-run/missing.h"

#include "base/common.h"

#include <stdio.h>
#include <string.h>

#define MOST_NAMED 3

static const char sockets[] = "sockets", capture[] = "capture";

// The features that are left out on purpose, by a word in the names of their interfaces.
static const struct {
    const char *word, *feature;
} features[] = {
    {"VideoDecoder", "video decoding"},
    {"Encoder", "encoding"},
    {"MediaStream", capture},
    {"Capture", capture},
    {"AudioInput", capture},
    {"Socket", sockets},
    {"HostResolver", sockets},
    {"NetAddress", sockets},
};

static const char *feature_of(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(features); index++)
        if (strstr(name, features[index].word))
            return features[index].feature;
    return NULL;
}

static bool has_name_with(const char *const *names, const char *word)
{
    while (*names && !strstr(*names, word))
        names++;
    return *names != NULL;
}

// Google's ppapi_simple library asks for every kind of socket as it starts. And Chrome gave most
// modules no unfinished or private interface, so they manage without.
static bool is_routine(const char *const *names, const char *name)
{
    if (feature_of(name) == sockets)
        return has_name_with(names, "WebSocket") && has_name_with(names, "TCPSocket") &&
               has_name_with(names, "UDPSocket");
    return !feature_of(name) && (strstr(name, "(Dev)") || strstr(name, "_Private"));
}

// Whether an earlier name has the same feature, or is another version of the same interface.
static bool is_repeated(const char *const *names, size_t index)
{
    const char *feature = feature_of(names[index]);
    size_t length = strcspn(names[index], ";");
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (feature && feature_of(names[earlier]) == feature)
            return true;
        if (strcspn(names[earlier], ";") == length &&
            strncmp(names[earlier], names[index], length) == 0)
            return true;
    }
    return false;
}

static void name_one(struct missing *missing, const char *name)
{
    const char *feature = feature_of(name);
    size_t used = strlen(missing->text);
    const char *before = used ? ", " : "; it asked for missing Pepper interfaces: ";
    if (feature)
        snprintf(missing->text + used, sizeof missing->text - used, "%s%s (%.40s)", before, feature,
                 name);
    else
        snprintf(missing->text + used, sizeof missing->text - used, "%s%.40s", before, name);
}

// Counts either the routine names or the others, and names the first few.
static void name_those(struct missing *missing, const char *const *names, bool are_routine,
                       size_t *count)
{
    for (size_t index = 0; names && names[index]; index++) {
        if (is_routine(names, names[index]) != are_routine || is_repeated(names, index))
            continue;
        if (++*count <= MOST_NAMED)
            name_one(missing, names[index]);
    }
}

struct missing describe_missing(const char *const *names, bool went_well)
{
    struct missing missing = {""};
    size_t count = 0;
    name_those(&missing, names, false, &count);
    if (!went_well)
        name_those(&missing, names, true, &count);
    size_t used = strlen(missing.text);
    if (count > MOST_NAMED)
        snprintf(missing.text + used, sizeof missing.text - used,
                 " and %zu more, which --report lists", count - MOST_NAMED);
    return missing;
}
