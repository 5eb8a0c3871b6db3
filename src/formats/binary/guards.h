/* formats/binary/guards.h: refuses files that are plainly not the bare records that they are taken for. */
#pragma once

#include "formats/binary/reader.h"

/* Fails if the file that has just been opened is a WAV file. */
MUST_CHECK bool binary_refuse_wav(BinaryReader *reader, Error *err);

/* Fails if the first `bytes` of a file are an NPY header, or a CSV header that names the reader's fields. */
MUST_CHECK bool binary_check_start(const BinaryReader *reader, size_t file, const uint8_t *bytes, size_t size,
                                   Error *err);

/* Fails if `reader->partial`, which reaches to the count of records, is the start of an STL file in its text form. */
MUST_CHECK bool binary_refuse_ascii_stl(const BinaryReader *reader, Error *err);

enum { TEXT_PROOF_BYTES = 256 };

/* Whether the first TEXT_PROOF_BYTES look like lines of text. Never true for a layout of char fields alone. */
bool binary_seems_text(const Layout *layout, const uint8_t *bytes, size_t size);
