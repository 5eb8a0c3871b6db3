/* formats/binary/header_facts.h: reads and checks the numbers that a schema's header keys point to. */
#pragma once

#include "formats/binary/reader.h"

typedef struct {
    uint64_t header_bytes;
    uint32_t stride;
    uint64_t rows; /* or ROWS_UNTIL_END */
} HeaderFacts;

/* Looks at the start of the current file, which is not empty, and leaves what it has read in `reader->partial`. */
MUST_CHECK bool binary_read_facts(BinaryReader *reader, HeaderFacts *facts, Error *err);

/* Whether a header of `size` bytes has the number, which is one of "records" or the "trailer_offset". */
bool binary_header_has(const HeaderNumber *number, const uint8_t *header, uint64_t size);
