/* formats/binary/header.h: the top of a binary file: its header, and whether the file is what it is taken for. */
#pragma once

#include "formats/binary/reader.h"

/* Opens the next file and moves past its NPY header or its --header-bytes. The first NPY file gives the reader its
 * fields. */
MUST_CHECK bool binary_start_file(BinaryReader *reader, Error *err);

/* Fails if the first `bytes` of a file are an NPY header, or a CSV header that names the reader's fields. */
MUST_CHECK bool binary_check_start(const BinaryReader *reader, size_t file, const uint8_t *bytes, size_t size,
                                   Error *err);

enum { TEXT_PROOF_BYTES = 256 };

/* Whether the first TEXT_PROOF_BYTES look like lines of text. Never true for a layout of char fields alone. */
bool binary_seems_text(const Layout *layout, const uint8_t *bytes, size_t size);
