/* io/reservation.h: disk space for a large new file, taken ahead of its writes.
 *
 * Writes to space that is reserved are quicker. But a file takes one `write` at a time, so many threads need more:
 * they copy side by side into a mapping of the space. Where any of this fails, the caller writes as usual, and so meets
 * a full disk, a quota or a limit at the same byte as it would have.
 */
#pragma once

#include "io/mapping.h"

/* Starts zeroed. */
typedef struct {
    uint64_t end;     /* the file has been made this long; 0 if nothing was reserved */
    bool has_stopped; /* no more is to be reserved */
    Mapping *mapping; /* of the space that was reserved last; or NULL */
} Reservation;

/* Prepares for a write of `size` bytes at `offset`, which is the end of all earlier writes. */
void reservation_extend(Reservation *reservation, int fd, uint64_t offset, size_t size, unsigned threads);

/* Cuts the file to the `size` that was written. A failure sets errno. */
bool reservation_trim(Reservation *reservation, int fd, uint64_t size);
