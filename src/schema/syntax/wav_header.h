/* schema/syntax/wav_header.h: recognises a WAV file by its first bytes, and tells the options that read its samples. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* How many of a file's first bytes `wav_refuse` should have, judging by the first `size`. Ask again after reading them,
 * until the answer is no more than `size` or the file has ended. */
size_t wav_bytes_wanted(const uint8_t *bytes, size_t size);

/* Fails if the bytes are the start of a WAV file, which the message calls `name`. */
MUST_CHECK bool wav_refuse(const char *name, const uint8_t *bytes, size_t size, Error *err);
