// The IRT's struct stat. musl converts it to the program's.
#pragma once

struct kstat {
    unsigned long long st_dev, st_ino;
    unsigned st_mode, st_nlink, st_uid, st_gid;
    unsigned long long st_rdev;
    long long st_size;
    int st_blksize, st_blocks;
    long long st_atime_sec, st_atime_nsec;
    long long st_mtime_sec, st_mtime_nsec;
    long long st_ctime_sec, st_ctime_nsec;
};
