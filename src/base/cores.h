/* base/cores.h: how many cores to use. */
#pragma once

/* In cores, rounded up: the least limit of the process's control group and those above it, or UINT_MAX if there is
 * none. `membership` is /proc/self/cgroup, and `mounts` /sys/fs/cgroup. */
unsigned quota_cores(const char *membership, const char *mounts);

/* The cores that this process may use, as they were when first asked for. */
unsigned machine_cores(void);
