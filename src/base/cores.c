#include "base/cores.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* The number at `index` in a file of one line; 0 if there is none, as in "max 100000". */
static long long number_in(const char *folder, const char *name, int index)
{
    char path[2 * PATH_MAX], line[64] = "", *rest = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    bool is_read = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    while (is_read && index-- >= 0)
        number = strtoll(rest, &rest, 10);
    return number;
}

/* The least quota of `group` and its ancestors. Missing folders are skipped, since a container sees its own group at
 * the top of the mount, whatever the group's path. */
static unsigned least_along(const char *mounts, const char *group, bool is_unified)
{
    char folder[PATH_MAX];
    size_t top = strlen(mounts) + (is_unified ? 0 : strlen("/cpu"));
    snprintf(folder, sizeof folder, "%s%s%s/", mounts, is_unified ? "" : "/cpu", group);
    long long least = UINT_MAX;
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + top;) {
        *slash = '\0';
        long long quota = number_in(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
        long long period = quota > 0 ? number_in(folder, is_unified ? "cpu.max" : "cpu.cfs_period_us", is_unified) : 0;
        least = period > 0 ? MIN(least, (quota - 1) / period + 1) : least;
    }
    return (unsigned)least;
}

static bool names_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

unsigned quota_cores(const char *membership, const char *mounts)
{
    unsigned least = UINT_MAX;
    FILE *file = fopen(membership, "re");
    for (char line[PATH_MAX / 2]; file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        bool is_unified = group && !*controllers;
        unsigned own =
            is_unified || (group && names_cpu(controllers)) ? least_along(mounts, group, is_unified) : UINT_MAX;
        least = MIN(least, own);
    }
    if (file)
        fclose(file);
    return least;
}

static unsigned cores;

static void count_cores(void)
{
    cpu_set_t allowed;
    long online =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    unsigned quota = quota_cores("/proc/self/cgroup", "/sys/fs/cgroup");
    cores = MIN((unsigned)online, quota);
}

unsigned machine_cores(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    return cores;
}
