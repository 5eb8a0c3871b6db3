/* formats/columnar/reader/reader.h: the Reader that all columnar formats share. */
#pragma once

#include "formats/columnar/field.h"
#include "formats/columnar/reader/categories.h"
#include "formats/columnar/reader/group_cache.h"
#include "formats/text/cell_reading.h"

typedef enum { SLOT_VALUE, SLOT_CELL /* the value's text */, SLOT_NULL_LEVEL, SLOT_CATEGORY, SLOT_KINDS } SlotKind;

/* A slot, and how it is filled from its field's column. */
typedef struct {
    size_t field;
    Slot slot;
    SlotKind kind;
    const Zone *zone; /* --tz */
    uint32_t mark;    /* as in LocalTimeSlot; 0 unless the slot may hold local times */
    size_t next;      /* 1 + the index of the next slot of the same column, or 0 */
} FieldSlot;

/* A slot that number(), seconds() or time() fills from the text in others. */
typedef struct {
    ReadCells cells;
    Slot slot;
} ReadingSlot;

/* Rows that are in the cache, and in no batch yet. */
typedef struct {
    SourcePosition start;
    uint64_t rows;
    uint64_t stored_bytes;
} RowSpan;

typedef struct {
    uint64_t *items;
    size_t count;
} RowNumbers;

typedef struct {
    Reader base;
    Arena *arena;
    const ColumnarInput *input;
    const Zone *zone;          /* --tz */
    ColumnSchema schema;       /* of the first file */
    const StoredField *stored; /* for each field; a leaf whose type -t has changed has no `stored` of its own */
    GroupCache *cache;
    Categories *categories; /* for each column */
    bool serves_writer;     /* it is a copy of the reader, whose slots a writer fills (writer/late_records.h) */

    FieldSlot *slots;
    size_t slot_count;
    size_t *first_slots;           /* for each column, 1 + the index of its first slot, or 0 */
    size_t (*slot_of)[SLOT_KINDS]; /* for each field and kind, 1 + the index of that slot, or 0 */
    ReadingSlot *readings;
    size_t reading_count;

    OpenFile *file;       /* the current one; NULL after its last row group */
    uint64_t next_group;  /* in that file */
    uint64_t file_rows;   /* of its earlier row groups */
    uint64_t rows_cached; /* the number of the next row to be put in the cache */
    uint64_t *row_zeros;  /* for each file, the number that its first row has or would have */
    RowSpan ahead[MAX_GROUPS_AHEAD];
    size_t ahead_count;
    Error later_error; /* met in opening a row group early */
    bool has_ended;    /* no more row groups are to be opened */

    char note[sizeof(Error)]; /* for the first file that has one */

    SourcePosition first, end; /* the rows to read: all, unless --part says */
    RowNumbers *group_ends;    /* for --part: in each file, the row after each row group */
} ColumnarReader;

/* NULL if `reader` is of another kind, as one that wraps a columnar reader is. */
ColumnarReader *columnar_reader_of(Reader *reader);

/* slots.c */
void columnar_clear_slots(ColumnarReader *reader);
Slot columnar_slot(Reader *self, size_t field, FieldUse use);
Slot columnar_reading_slot(Reader *self, CellReading asked);
bool columnar_set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err);
MUST_CHECK bool columnar_put_parsed(const Leaf *leaf, const FieldSlot *used, STRING cell, uint8_t *record, Buffer *text,
                                    Error *err);

/* Records to be filled from the array of one column. Their bytes start as zeros. */
typedef struct {
    const ColumnType *type; /* in the array's own file */
    const Array *array;
    size_t rows; /* lowered to the first row that fails */
    uint8_t *records;
    Buffer *text;
    /* If not NULL, only these rows are filled. They are listed as `rows_before` more than their numbers. */
    const uint32_t *only;
    size_t only_count, rows_before;
} FillRequest;

/* fill.c */
MUST_CHECK bool columnar_fill(const ColumnarReader *reader, size_t column, FillRequest *request, Error *err);
bool columnar_decode(const Reader *self, Batch *batch, Error *err);

/* files.c: makes `file` of the source the current one. */
MUST_CHECK bool columnar_open_file(ColumnarReader *reader, size_t file, Error *err);

/* files.c: fails unless the current file has the first file's columns, and types that serve for those that are used. */
MUST_CHECK bool columnar_match_columns(ColumnarReader *reader, bool uses_all, Error *err);

/* files.c: starts the message with the name of the current file. */
void columnar_name_file(const ColumnarReader *reader, Error *err);

/* seek.c */
extern const RowSeeker columnar_seeker;
