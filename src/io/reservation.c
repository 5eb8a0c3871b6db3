#include "io/reservation.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SMALL_FILE_BYTES = 4 << 20, /* not worth the system calls */
    LEAST_MAPPING_THREADS = 4,  /* a mapping's pages are cleared first, so fewer threads do better with `write` */
};

static long count_page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

/* Whether one fault maps all of a huge page that nothing has been written to. With a fault for each small page, a
 * mapping is slower than `write`. ext4 has had huge pages since Linux 6.16. */
static bool is_huge_page(volatile uint8_t *page)
{
    page[0] = 0;
    long faults = count_page_faults();
    page[HUGE_PAGE_BYTES - 1] = 0;
    return count_page_faults() == faults;
}

void reservation_extend(Reservation *reservation, int fd, uint64_t offset, size_t size, unsigned threads)
{
    if (reservation->has_stopped || offset + size <= MAX(reservation->end, SMALL_FILE_BYTES))
        return;
    uint64_t start = MAX(reservation->end, offset),
             end = roundup(offset + size + MIN(mapping_best_size(threads), MAX(offset, SMALL_FILE_BYTES)),
                           HUGE_PAGE_BYTES);
    bool may_map = reservation->end ? reservation->mapping != NULL : threads >= LEAST_MAPPING_THREADS;
    mapping_release(&reservation->mapping);
    reservation->has_stopped = !mapping_suits(fd);
    if (reservation->has_stopped)
        return;
    reservation->end = end; /* even a call that fails may lengthen the file */
    reservation->has_stopped = fallocate(fd, 0, (off_t)start, (off_t)(end - start)) != 0;
    if (reservation->has_stopped || !may_map)
        return;
    reservation->mapping = mapping_open(fd, offset, end - offset, true);
    uint8_t *last_page = mapping_find(reservation->mapping, end - HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
    if (!last_page || (start == offset && !is_huge_page(last_page)))
        mapping_release(&reservation->mapping);
}

bool reservation_trim(Reservation *reservation, int fd, uint64_t size)
{
    mapping_release(&reservation->mapping);
    return !reservation->end || TEMP_FAILURE_RETRY(ftruncate(fd, (off_t)size)) == 0;
}
