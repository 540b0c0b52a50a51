// How much of the machine this process may use.
#pragma once

// The processors that it may run on, cut to its control group's CPU quota, rounded up.
unsigned processors_available(void);

// The smallest quota of a group and its ancestors, in processors rounded up; UINT_MAX if there is
// none. `membership` is the text of /proc/self/cgroup, and `root` is where the groups are mounted.
unsigned processors_in_quota(const char *root, const char *membership);
