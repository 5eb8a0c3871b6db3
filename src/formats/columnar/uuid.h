/* formats/columnar/uuid.h: a UUID's 16 bytes, and its text, such as 123e4567-e89b-12d3-a456-426614174000. */
#pragma once

#include "formats/columnar/type.h"

enum { UUID_BYTES = 16, UUID_TEXT = 36 };

#define UUID_EXTENSION "arrow.uuid"

static inline bool column_is_uuid(const ColumnType *type)
{
    return type->kind == COLUMN_FIXED_BYTES && type->size == UUID_BYTES && column_is_extension(type, UUID_EXTENSION);
}

/* Writes UUID_TEXT bytes, and returns their end. */
char *uuid_print(const uint8_t *bytes, char *out);

/* The reverse, for text that `uuid_print` has made. */
void uuid_parse(const uint8_t *text, uint8_t *bytes);
