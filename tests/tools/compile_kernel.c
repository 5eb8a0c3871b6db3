/* compile_kernel ARCHITECTURE FILE...: compiles the output of --dump-kernel as the CUDA back end would, with no GPU. */
#include "cuda/code/compiler.h"
#include "cuda/source/generator.h"

#include <stdio.h>
#include <stdlib.h>

static bool compile_each(Arena *arena, char *sources, const char *architecture, Error *err)
{
    STRING cubin;
    for (char *end; (end = strstr(sources, KERNEL_SEPARATOR)); sources = end + strlen(KERNEL_SEPARATOR)) {
        *end = '\0';
        if (!compile_kernel(arena, sources, architecture, &cubin, err))
            return false;
    }
    return compile_kernel(arena, sources, architecture, &cubin, err);
}

static bool compile_file(const char *path, const char *architecture, Error *err)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return fail(err, ERROR_USAGE, "cannot open it");
    Arena arena = {.exhausted = abort};
    char *source = NULL;
    size_t capacity = 0;
    bool ok = getdelim(&source, &capacity, '\0', file) > 0 ? compile_each(&arena, source, architecture, err)
                                                           : fail(err, ERROR_USAGE, "it is empty");
    arena_free(&arena);
    free(source);
    fclose(file);
    return ok;
}

int main(int argc, char **argv)
{
    int failures = argc < 3;
    for (int i = 2; i < argc; i++) {
        Error err;
        if (!compile_file(argv[i], argv[1], &err)) {
            fprintf(stderr, "%s: %s\n", argv[i], err.message);
            failures++;
        }
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
