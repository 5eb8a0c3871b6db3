/* formats/binary/header.h: what comes before and after the records of a binary file. */
#pragma once

#include "formats/binary/reader.h"

/* Opens the next file and moves past its header. The first NPY file gives the reader its fields. */
MUST_CHECK bool binary_start_file(BinaryReader *reader, Error *err);

/* Gives the reader the record size that the first header states, and sets `is_file_unstarted`. */
MUST_CHECK bool binary_find_record_size(BinaryReader *reader, Error *err);

/* Moves past whatever follows the counted records of the current file, which is not NPY. */
MUST_CHECK bool binary_pass_trailer(BinaryReader *reader, Error *err);

/* Sets the error for a file that ends after `rows` records, though more were counted, and returns false. */
bool binary_fail_too_few(const BinaryReader *reader, uint64_t rows, Error *err);
