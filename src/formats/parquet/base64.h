/* formats/parquet/base64.h: base64 as in RFC 4648, in which a Parquet file keeps its Arrow schema. */
#pragma once

#include "base/arena.h"
#include "kernels/value/values.h"

STRING base64_encode(Arena *arena, STRING bytes);

/* False if `text` is not base64. */
MUST_CHECK bool base64_decode(Arena *arena, STRING text, STRING *bytes);
