// musl takes any name for a locale, and gives it UTF-8. A program that names another character set
// would then classify and convert its text wrongly, so such a locale is refused.
#include <errno.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "locale_impl.h"
#include "lock.h"

const struct __locale_map *__get_true_locale(int category, const char *name);
locale_t __new_locale_of_any_name(int mask, const char *name, locale_t base);

// A name is language[_territory][.codeset][@modifier].
static bool names_another_codeset(const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot)
        return false;
    size_t length = strcspn(dot, "@");
    return (length != strlen(".utf8") || strncasecmp(dot, ".utf8", length) != 0) &&
           (length != strlen(".utf-8") || strncasecmp(dot, ".utf-8", length) != 0);
}

// setlocale calls this, with the lock held. The map has the name that "" stood for.
const struct __locale_map *__get_true_locale(int category, const char *name)
{
    const struct __locale_map *map = __get_locale(category, name);
    return map && names_another_codeset(map->name) ? LOC_MAP_FAILED : map;
}

locale_t newlocale(int mask, const char *name, locale_t base)
{
    bool exists = true;
    LOCK(__locale_lock);
    for (int category = 0; category < LC_ALL; category++)
        if (mask & (1 << category))
            exists &= __get_true_locale(category, name) != LOC_MAP_FAILED;
    UNLOCK(__locale_lock);
    if (exists)
        return __new_locale_of_any_name(mask, name, base);
    errno = ENOENT;
    return NULL;
}
