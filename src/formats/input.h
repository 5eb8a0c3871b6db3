/* formats/input.h: opens the reader that a request asks for. */
#pragma once

#include "batch/input_request.h"

/* As a format's `open_reader`, but it opens the files too, and applies --zip, --every and --asof, in that order. */
MUST_CHECK bool input_open(Arena *arena, const InputRequest *request, NameList wanted, KeyNames keys, Reader **reader,
                           Error *err);
