#include "io/temporary.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

/* O_TMPFILE would save the unlink, but the scratch file systems of clusters often lack it. */
int temporary_open(void)
{
    char *path;
    if (asprintf(&path, "%s/seam-XXXXXX", temporary_folder()) < 0)
        return -1;
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}
