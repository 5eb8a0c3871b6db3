/* cpu/quota.h: the processor time that a container or service is allowed. */
#pragma once

/* In cores, rounded up: the least limit of the process's control group and those above it, or UINT_MAX if there is
 * none. `membership` is /proc/self/cgroup, and `mounts` /sys/fs/cgroup. */
unsigned quota_cores(const char *membership, const char *mounts);
