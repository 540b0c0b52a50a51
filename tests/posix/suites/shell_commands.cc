// libc++'s tests make and remove their folders with three shell commands. A guest has no shell.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ftw.h>
#include <string>
#include <sys/stat.h>
#include <unistd.h>

static const char *operand_of(const char *command, const char *start)
{
    return std::strncmp(command, start, std::strlen(start)) == 0 ? command + std::strlen(start)
                                                                 : nullptr;
}

static int make_folders(const std::string &path)
{
    for (size_t slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1))
        mkdir(path.substr(0, slash).c_str(), 0777);
    return mkdir(path.c_str(), 0777);
}

static int open_up(const char *path, const struct stat *, int type, FTW *)
{
    return type == FTW_SL ? 0 : chmod(path, 0777);
}

static int remove_one(const char *path, const struct stat *, int, FTW *)
{
    return std::remove(path);
}

extern "C" int system(const char *command)
{
    if (const char *path = operand_of(command, "mkdir -p "))
        return make_folders(path);
    if (const char *path = operand_of(command, "chmod -R 777 ")) {
        // A folder that could not be read at first has more to open up afterwards.
        for (int pass = 0; pass < 3; pass++)
            nftw(path, open_up, 64, FTW_PHYS);
        return nftw(path, open_up, 64, FTW_PHYS);
    }
    const char *path = operand_of(command, "rm -rf ");
    return path ? nftw(path, remove_one, 64, FTW_PHYS | FTW_DEPTH) : -1;
}
