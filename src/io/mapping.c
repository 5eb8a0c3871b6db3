#include "io/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MAX_MAPPINGS = 64 };

struct Mapping {
    _Atomic(uint8_t *) start; /* NULL unless the range is mapped */
    atomic_size_t size;
    uint64_t offset;
    off_t file_size;
    int fd;
    atomic_uint users;
    atomic_bool is_taken, has_failed;
};

/* Global because the signal handler needs them. */
static Mapping mappings[MAX_MAPPINGS];
static struct sigaction earlier_action;

static bool replace_by_zeros(const void *address)
{
    for (Mapping *mapping = mappings; mapping < mappings + MAX_MAPPINGS; mapping++) {
        uint8_t *start = mapping->start;
        size_t size = mapping->size;
        if (start && (uintptr_t)address - (uintptr_t)start < size && start == mapping->start) {
            mapping->has_failed = true;
            return mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == start;
        }
    }
    return false;
}

static void handle_bus_error(int number, siginfo_t *cause, void *context)
{
    (void)context;
    int saved = errno;
    if (cause->si_code != BUS_ADRERR || !replace_by_zeros(cause->si_addr)) {
        sigaction(number, &earlier_action, NULL);
        raise(number);
    }
    errno = saved;
}

static void catch_bus_errors(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = handle_bus_error, .sa_flags = SA_SIGINFO}, &earlier_action);
}

bool mapping_suits(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 && (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
                                         system.f_type == OVERLAYFS_SUPER_MAGIC);
}

size_t mapping_best_size(unsigned threads)
{
    enum { BYTES_PER_THREAD = 2 << 20, LEAST_THREADS = 4, MOST_THREADS = 64 };
    return (size_t)MIN(MAX(threads, LEAST_THREADS), MOST_THREADS) * BYTES_PER_THREAD;
}

Mapping *mapping_open(int fd, uint64_t offset, size_t size, bool is_writable)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_bus_errors);
    Mapping *mapping = mappings;
    while (atomic_exchange(&mapping->is_taken, true))
        if (++mapping == mappings + MAX_MAPPINGS)
            return NULL;
    mapping->users = 1;
    mapping->has_failed = false;
    mapping->offset = offset - offset % HUGE_PAGE_BYTES;
    mapping->size = roundup(offset + size, HUGE_PAGE_BYTES) - mapping->offset;
    mapping->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    void *start = mapping->fd < 0 || fstat(fd, &status) != 0
                      ? MAP_FAILED
                      : mmap(NULL, mapping->size, PROT_READ | (is_writable ? PROT_WRITE : 0), MAP_SHARED, fd,
                             (off_t)mapping->offset);
    if (start == MAP_FAILED) {
        mapping_release(&mapping);
        return NULL;
    }
    if (is_writable)
        madvise(start, mapping->size, MADV_HUGEPAGE);
    mapping->file_size = status.st_size;
    mapping->start = start;
    return mapping;
}

uint8_t *mapping_find(const Mapping *mapping, uint64_t offset, size_t size)
{
    return mapping && offset >= mapping->offset &&
                   offset + size <= MIN(mapping->offset + mapping->size, (uint64_t)mapping->file_size)
               ? mapping->start + (offset - mapping->offset)
               : NULL;
}

bool mapping_has_failed(const Mapping *mapping)
{
    atomic_thread_fence(memory_order_seq_cst); /* the caller's loads and stores come first */
    return mapping->has_failed;
}

bool mapping_has_shrunk(const Mapping *mapping)
{
    struct stat status;
    return fstat(mapping->fd, &status) == 0 && status.st_size < mapping->file_size;
}

Mapping *mapping_share(Mapping *mapping)
{
    mapping->users++;
    return mapping;
}

void mapping_release(Mapping **mapping)
{
    Mapping *released = *mapping;
    *mapping = NULL;
    if (!released || --released->users)
        return;
    void *start = atomic_exchange(&released->start, NULL);
    if (start)
        munmap(start, released->size);
    if (released->fd >= 0)
        close(released->fd);
    released->is_taken = false;
}
