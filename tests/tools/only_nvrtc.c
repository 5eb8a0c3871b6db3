/* For LD_PRELOAD: hides every NVRTC outside the folder ONLY_NVRTC, so that a test decides which versions exist. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void *dlopen(const char *path, int flags)
{
    const char *folder = getenv("ONLY_NVRTC");
    bool is_hidden = folder && path && strstr(path, "libnvrtc.so") && strncmp(path, folder, strlen(folder)) != 0;
    return is_hidden ? NULL : ((__typeof__(&dlopen))dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}
