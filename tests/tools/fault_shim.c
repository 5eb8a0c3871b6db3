/* For LD_PRELOAD: makes the C library misbehave. FAULT_IN says how; fault_count.h says when.
 *
 *     memory    an allocation fails, or a thread cannot start
 *     files     a call that reads, writes or names a file fails; FAULT_CALL may narrow it to one function
 *     signal    FAULT_SIGNAL arrives just after such a call
 *     shrink    FAULT_FILE is cut to FAULT_SIZE just after a read, or after a file is mapped
 *     mapping   the pages of a mapped file raise SIGBUS, as on a disk that is failing
 *     stutter   every other read or write is interrupted, and the rest move FAULT_SIZE bytes at most
 *
 * With NO_TMPFILE, file systems lack O_TMPFILE.
 */
#undef _FORTIFY_SOURCE
#include "fault_count.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static bool fails_with(int cause, bool fails)
{
    if (fails)
        errno = cause;
    return fails;
}

#ifndef KEEP_ALLOCATOR /* a sanitizer has its own */
// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names. Looking them up would itself allocate.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

#define ALLOCATE(call) (fails_with(ENOMEM, fault_strikes("memory")) ? NULL : (call))

void *malloc(size_t size)
{
    return ALLOCATE(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return ALLOCATE(__libc_calloc(count, size));
}

void *realloc(void *memory, size_t size)
{
    return ALLOCATE(__libc_realloc(memory, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return ALLOCATE(__libc_memalign(alignment, size));
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context)
{
    return fault_strikes("memory") ? EAGAIN : REAL(pthread_create)(thread, attributes, run, context);
}
#endif

static bool call_fails(const char *function)
{
    return fails_with(EIO, (!getenv("FAULT_CALL") || is_set_to("FAULT_CALL", function)) && fault_strikes("files"));
}

static ssize_t after_call(ssize_t result)
{
    if (fault_strikes("signal"))
        kill(getpid(), (int)number_in("FAULT_SIGNAL"));
    return result;
}

#define FILE_CALL(function, ...) (call_fails(#function) ? -1 : after_call(REAL(function)(__VA_ARGS__)))

static bool stutters(size_t *size)
{
    static _Thread_local unsigned calls;
    if (!is_set_to("FAULT_IN", "stutter"))
        return false;
    size_t most = (size_t)number_in("FAULT_SIZE");
    *size = *size < most ? *size : most;
    return fails_with(EINTR, ++calls % 2);
}

static ssize_t after_read(ssize_t result)
{
    const char *file = getenv("FAULT_FILE");
    if (file && fault_strikes("shrink") && truncate(file, number_in("FAULT_SIZE")) != 0)
        abort();
    return result;
}

ssize_t read(int fd, void *bytes, size_t size)
{
    return stutters(&size) ? -1 : after_read(FILE_CALL(read, fd, bytes, size));
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    return stutters(&size) ? -1 : after_read(FILE_CALL(pread, fd, bytes, size, offset));
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return stutters(&size) ? -1 : FILE_CALL(write, fd, bytes, size);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return stutters(&size) ? -1 : FILE_CALL(pwrite, fd, bytes, size, offset);
}

int open(const char *path, int flags, ...)
{
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = is_nameless || flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return fails_with(EOPNOTSUPP, is_nameless && number_in("NO_TMPFILE")) ? -1
                                                                          : (int)FILE_CALL(open, path, flags, mode);
}

/* A close that fails has closed all the same. */
int close(int fd)
{
    ssize_t result = after_call(REAL(close)(fd));
    return call_fails("close") ? -1 : (int)result;
}

/* An empty file takes the place of the real one. */
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (fd >= 0 && fault_strikes("mapping"))
        fd = memfd_create("empty", MFD_CLOEXEC);
    void *start = fd >= 0 && call_fails("mmap") ? MAP_FAILED : REAL(mmap)(address, size, protection, flags, fd, offset);
    if (fd >= 0)
        after_read(0);
    return start;
}

/* A call that fails has taken some of the space all the same. */
int fallocate(int fd, int mode, off_t offset, off_t size)
{
    bool fails = call_fails("fallocate");
    int result = REAL(fallocate)(fd, mode, offset, fails ? size / 2 : size);
    return fails_with(ENOSPC, fails) ? -1 : result;
}

int ftruncate(int fd, off_t size)
{
    return (int)FILE_CALL(ftruncate, fd, size);
}

int fsync(int fd)
{
    return (int)FILE_CALL(fsync, fd);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return (int)FILE_CALL(linkat, from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to)
{
    return (int)FILE_CALL(rename, from, to);
}
