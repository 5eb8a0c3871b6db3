/* base/cores.h: how many cores to use. */
#pragma once

/* The CPU quota in cores, rounded up: the least of the process's control group and its ancestors, or UINT_MAX if there
 * is none. Outside tests, `membership` is /proc/self/cgroup and `mounts` is /sys/fs/cgroup. */
unsigned quota_cores(const char *membership, const char *mounts);

/* How many cores this process may use, by its affinity and its quota. Counted once, on the first call. */
unsigned machine_cores(void);
