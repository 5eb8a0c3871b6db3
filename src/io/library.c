#include "io/library.h"

#include "io/descriptor.h"

#include <errno.h>
#include <pthread.h>

bool library_load(Library *library, Error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    errno = 0;
    if (!library->is_loaded)
        library->is_loaded = find_symbols(dlopen(library->file, RTLD_LAZY), library->symbols, library->symbol_count);
    bool is_loaded = library->is_loaded;
    pthread_mutex_unlock(&lock);
    if (is_loaded)
        return true;
    if (errno == ENOMEM)
        return fail_no_memory(err);
    return descriptor_check_free(library->file, err) &&
           fail(err, ERROR_SYSTEM, "%s; install the package %s", dlerror(), library->package);
}
