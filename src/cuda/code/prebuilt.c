#include "cuda/code/prebuilt.h"

#include "base/arena.h"
#include "base/embed.h"

#include <string.h>

#define FIXED_KERNELS(X) X(csv) X(quantile)

#define EMBED(name)                                                                                                    \
    EMBED_FILE(source_of_##name, "kernels/fixed/" #name ".cu");                                                        \
    EMBED_FILE(code_of_##name, FATBIN_FOLDER "/" #name ".fatbin");
#define ENTRY(name) {source_of_##name, code_of_##name},

#ifndef FATBIN_FOLDER
#define FATBIN_FOLDER "build/kernels/fixed"
#endif

FIXED_KERNELS(EMBED)

static const struct {
    const char *source; /* after one line of comment */
    const char *code;   /* empty if nvcc did not run */
} kernels[] = {FIXED_KERNELS(ENTRY)};

const void *prebuilt_code(const char *source)
{
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        if (*kernels[i].code && strcmp(strchr(kernels[i].source, '\n') + 1, source) == 0)
            return kernels[i].code;
    return NULL;
}
