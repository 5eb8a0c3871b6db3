/* io/temporary.h: nameless files, which vanish when they are closed or the process ends. */
#pragma once

/* TMPDIR, or else the system's folder for temporary files. */
const char *temporary_folder(void);

/* Opens an empty file in that folder for reading and writing. On failure, returns -1 and sets errno. */
int temporary_open(void);
