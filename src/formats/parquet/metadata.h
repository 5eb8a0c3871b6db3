/* formats/parquet/metadata.h: the parts of parquet.thrift that seam uses, under the names that they have there.
 *
 * A file is "PAR1", the chunks of each row group, a FileMetaData, its length in four bytes, and "PAR1". A chunk holds
 * one column of one row group: perhaps a dictionary page, and then data pages, each after a PageHeader.
 *
 * The enum before a struct gives the ids of its optional fields, for HAS_FIELD.
 */
#pragma once

#include "formats/columnar/type.h"
#include "formats/parquet/thrift.h"

#define PARQUET_MAGIC "PAR1"
#define ARROW_SCHEMA_KEY "ARROW:schema"

enum { MAGIC_BYTES = 4 };

typedef enum {
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96, /* a time: an i64 of nanoseconds within the day, and an i32 for the Julian day */
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTE_ARRAY,
    PHYSICAL_FIXED_BYTES,
    PHYSICAL_COUNT,
} PhysicalType;

enum { JULIAN_DAY_OF_1970 = 2440588 };
#define DAY_NANOSECONDS INT64_C(86400000000000)

enum { REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_REPEATED };

/* The older annotations, which a LogicalType overrides. */
enum {
    CONVERTED_UTF8,
    CONVERTED_MAP,
    CONVERTED_MAP_KEY_VALUE,
    CONVERTED_LIST,
    CONVERTED_ENUM,
    CONVERTED_DECIMAL,
    CONVERTED_DATE,
    CONVERTED_TIME_MILLIS,
    CONVERTED_TIME_MICROS,
    CONVERTED_TIMESTAMP_MILLIS,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_8, /* then 16, 32 and 64 bits */
    CONVERTED_INT_8 = 15,
    CONVERTED_JSON = 19,
    CONVERTED_BSON,
    CONVERTED_INTERVAL,
};

enum {
    ENCODING_PLAIN,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE,
    ENCODING_BIT_PACKED,
    ENCODING_DELTA_BINARY_PACKED,
    ENCODING_DELTA_LENGTH_BYTE_ARRAY,
    ENCODING_DELTA_BYTE_ARRAY,
    ENCODING_RLE_DICTIONARY,
    ENCODING_BYTE_STREAM_SPLIT,
};

enum {
    PARQUET_UNCOMPRESSED,
    PARQUET_SNAPPY,
    PARQUET_GZIP,
    PARQUET_LZO,
    PARQUET_BROTLI,
    PARQUET_LZ4,
    PARQUET_ZSTD,
    PARQUET_LZ4_RAW,
};

enum { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 };

/* A union whose members are all empty, so that only `present` tells them apart. */
typedef struct {
    uint32_t present;
} Choice;

enum { TIME_MILLIS = 1, TIME_MICROS, TIME_NANOS };
typedef struct {
    uint32_t present;
    bool is_adjusted_to_utc;
    Choice unit;
} TimeType;

typedef struct {
    uint32_t present;
    int32_t scale, precision;
} DecimalType;

typedef struct {
    uint32_t present;
    int8_t bit_width;
    bool is_signed;
} IntType;

enum {
    LOGICAL_STRING = 1,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTEGER = 10,
    LOGICAL_NULL,
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16,
    LOGICAL_VARIANT,
};
typedef struct {
    uint32_t present;
    DecimalType decimal;
    TimeType time; /* of a time of day, or a timestamp */
    IntType integer;
} LogicalType;

enum {
    ELEMENT_TYPE = 1,
    ELEMENT_TYPE_LENGTH,
    ELEMENT_REPETITION,
    ELEMENT_CHILDREN = 5,
    ELEMENT_CONVERTED,
    ELEMENT_SCALE,
    ELEMENT_PRECISION,
    ELEMENT_LOGICAL = 10,
};
/* A node of the schema. The nodes are listed depth first. */
typedef struct {
    uint32_t present;
    int32_t type, type_length, repetition_type;
    STRING name;
    int32_t num_children, converted_type, scale, precision;
    STRING logical_type; /* still encoded, so that one which seam does not know can be passed on */
} SchemaElement;

enum {
    STATISTICS_NULL_COUNT = 3,
    STATISTICS_MAX = 5,
    STATISTICS_MIN,
    STATISTICS_MAX_EXACT,
    STATISTICS_MIN_EXACT,
    STATISTICS_NAN_COUNT,
};
#define STATISTICS_BOUNDS                                                                                              \
    (FIELD(STATISTICS_MAX) | FIELD(STATISTICS_MIN) | FIELD(STATISTICS_MAX_EXACT) | FIELD(STATISTICS_MIN_EXACT))
typedef struct {
    uint32_t present;
    int64_t null_count, nan_count;
    STRING max_value, min_value;
    bool is_max_value_exact, is_min_value_exact;
} Statistics;

typedef struct {
    uint32_t present;
    int32_t page_type, encoding, count;
} PageEncodingStats;

enum { COLUMN_PATH = 3, COLUMN_DICTIONARY_OFFSET = 11, COLUMN_STATISTICS, COLUMN_ENCODING_STATS };
typedef struct {
    uint32_t present;
    int32_t type, codec;
    ThriftList encodings, path_in_schema, encoding_stats;
    int64_t num_values, total_uncompressed_size, total_compressed_size, data_page_offset, dictionary_page_offset;
    Statistics statistics;
} ColumnMetaData;

enum { CHUNK_FILE_PATH = 1, CHUNK_FILE_OFFSET, CHUNK_META_DATA, CHUNK_CRYPTO = 8 };
typedef struct {
    uint32_t present;
    STRING file_path;
    int64_t file_offset;
    ColumnMetaData meta_data;
} ColumnChunk;

enum { GROUP_FILE_OFFSET = 5, GROUP_COMPRESSED_SIZE };
typedef struct {
    uint32_t present;
    ThriftList columns;
    int64_t total_byte_size, num_rows, file_offset, total_compressed_size;
} RowGroupMetaData;

enum { KEY_VALUE_VALUE = 2 };
typedef struct {
    uint32_t present;
    STRING key, value;
} KeyValue;

enum { ORDER_OF_TYPE = 1, ORDER_IEEE_754 }; /* the Choice of how a column's statistics are ordered */

enum { FILE_KEY_VALUES = 5, FILE_CREATED_BY, FILE_COLUMN_ORDERS };
typedef struct {
    uint32_t present;
    int32_t version;
    int64_t num_rows;
    ThriftList schema, row_groups, key_value_metadata, column_orders;
    STRING created_by;
} FileMetaData;

enum { V2_IS_COMPRESSED = 7 };
/* A DataPageHeader, a DataPageHeaderV2 or a DictionaryPageHeader. */
typedef struct {
    uint32_t present;
    int32_t num_values, encoding;
    int32_t definition_level_encoding, repetition_level_encoding; /* version 1 */
    int32_t num_nulls, num_rows;                                  /* version 2, as are the rest */
    int32_t definition_levels_byte_length, repetition_levels_byte_length;
    bool is_compressed;
} PageContents;

enum { HEADER_CRC = 4, HEADER_DATA, HEADER_DICTIONARY = 7, HEADER_DATA_V2 };
typedef struct {
    uint32_t present;
    int32_t type, uncompressed_page_size, compressed_page_size, crc;
    PageContents contents;
} PageHeader;

extern const ThriftField logical_type_fields[], schema_element_fields[], page_encoding_stats_fields[],
    column_chunk_fields[], row_group_fields[], key_value_fields[], column_order_fields[], file_fields[],
    page_header_fields[];

/* The bytes of a value as it is decoded: 1 for a boolean, and 0 for a byte array. */
size_t physical_size(const SchemaElement *element);
