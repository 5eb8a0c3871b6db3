/* formats/input.h: opens the reader that a request asks for. */
#pragma once

#include "batch/input_request.h"

/* As a format's `open_reader`, but it opens the files too, and those of --zip side by side. */
MUST_CHECK bool input_open(Arena *arena, const InputRequest *request, NameList wanted, Reader **reader, Error *err);
