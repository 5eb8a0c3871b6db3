/* formats/columnar/field.h: the columns of a file as the fields that commands see. */
#pragma once

#include "formats/columnar/type.h"
#include "schema/layout.h"

/* What a Leaf's `stored` points to. A column within fixed-size lists has a field for each of its values in a row. */
typedef struct StoredField {
    const char *name; /* "pos.x", "v[2]" */
    const ColumnType *type;
    size_t column;
    size_t element; /* below the column's `values_per_row` */

    const ColumnType *top; /* the child of the root that the field is in */
    size_t place;          /* among the fields of `top` */
    size_t top_fields;     /* how many fields `top` has */
} StoredField;

/* Lists the fields in the order in which a row has them. */
StoredField *stored_fields(Arena *arena, const ColumnSchema *schema, size_t *count);

/* The leaf that stands for a field. Decimals, durations and times of day are TYPE_NUMBER. */
Leaf stored_field_leaf(const StoredField *field);

/* The type that holds the values of a leaf that is no TYPE_NUMBER and has no `stored`. A timestamp is in `zone`. */
ColumnType column_type_of_leaf(const Leaf *leaf, const char *zone);

/* Whether arrays of one type can stand for those of the other. Names, nulls and Arrow's forms do not matter. */
bool column_types_agree(const ColumnType *a, const ColumnType *b);

typedef struct {
    char text[96];
} TypeTitle;

/* "decimal(9, 2)", "timestamp(us, Europe/Paris)" */
TypeTitle column_type_title(const ColumnType *type);

/* Fails with ERROR_USAGE if seam cannot read the type. */
bool column_check_supported(const ColumnType *type, const char *name, Error *err);
