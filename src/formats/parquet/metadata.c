#include "formats/parquet/metadata.h"

/* Each table defines RECORD as its struct. What follows the member is the kind, and any details of that. */
#define REQUIRED(number, member, ...)                                                                                  \
    {                                                                                                                  \
        number, true, .offset = offsetof(RECORD, member), .kind = __VA_ARGS__                                          \
    }
#define OPTIONAL(number, member, ...)                                                                                  \
    {                                                                                                                  \
        number, false, .offset = offsetof(RECORD, member), .kind = __VA_ARGS__                                         \
    }
#define MARK(number)                                                                                                   \
    {                                                                                                                  \
        number, .kind = THRIFT_MARK                                                                                    \
    }
#define STRUCT_OF(table) THRIFT_STRUCT, .fields = table
#define LIST_OF(kind) THRIFT_LIST, .item = kind

static const ThriftField time_unit_fields[] = {MARK(TIME_MILLIS), MARK(TIME_MICROS), MARK(TIME_NANOS), {0}};
const ThriftField column_order_fields[] = {MARK(ORDER_OF_TYPE), MARK(ORDER_IEEE_754), {0}};

#define RECORD TimeType
static const ThriftField time_fields[] = {
    REQUIRED(1, is_adjusted_to_utc, THRIFT_BOOL),
    REQUIRED(2, unit, STRUCT_OF(time_unit_fields)),
    {0},
};
#undef RECORD

#define RECORD DecimalType
static const ThriftField decimal_fields[] = {REQUIRED(1, scale, THRIFT_I32), REQUIRED(2, precision, THRIFT_I32), {0}};
#undef RECORD

#define RECORD IntType
static const ThriftField int_fields[] = {REQUIRED(1, bit_width, THRIFT_I8), REQUIRED(2, is_signed, THRIFT_BOOL), {0}};
#undef RECORD

#define RECORD LogicalType
const ThriftField logical_type_fields[] = {
    MARK(LOGICAL_STRING),
    MARK(LOGICAL_MAP),
    MARK(LOGICAL_LIST),
    MARK(LOGICAL_ENUM),
    OPTIONAL(LOGICAL_DECIMAL, decimal, STRUCT_OF(decimal_fields)),
    MARK(LOGICAL_DATE),
    OPTIONAL(LOGICAL_TIME, time, STRUCT_OF(time_fields)),
    OPTIONAL(LOGICAL_TIMESTAMP, time, STRUCT_OF(time_fields)),
    OPTIONAL(LOGICAL_INTEGER, integer, STRUCT_OF(int_fields)),
    MARK(LOGICAL_NULL),
    MARK(LOGICAL_JSON),
    MARK(LOGICAL_BSON),
    MARK(LOGICAL_UUID),
    MARK(LOGICAL_FLOAT16),
    MARK(LOGICAL_VARIANT),
    {0},
};
#undef RECORD

#define RECORD SchemaElement
const ThriftField schema_element_fields[] = {
    OPTIONAL(ELEMENT_TYPE, type, THRIFT_I32),
    OPTIONAL(ELEMENT_TYPE_LENGTH, type_length, THRIFT_I32),
    OPTIONAL(ELEMENT_REPETITION, repetition_type, THRIFT_I32),
    REQUIRED(4, name, THRIFT_BINARY),
    OPTIONAL(ELEMENT_CHILDREN, num_children, THRIFT_I32),
    OPTIONAL(ELEMENT_CONVERTED, converted_type, THRIFT_I32),
    OPTIONAL(ELEMENT_SCALE, scale, THRIFT_I32),
    OPTIONAL(ELEMENT_PRECISION, precision, THRIFT_I32),
    OPTIONAL(ELEMENT_LOGICAL, logical_type, THRIFT_ENCODED),
    {0},
};
#undef RECORD

#define RECORD Statistics
static const ThriftField statistics_fields[] = {
    OPTIONAL(STATISTICS_NULL_COUNT, null_count, THRIFT_I64),
    OPTIONAL(STATISTICS_MAX, max_value, THRIFT_BINARY),
    OPTIONAL(STATISTICS_MIN, min_value, THRIFT_BINARY),
    OPTIONAL(STATISTICS_MAX_EXACT, is_max_value_exact, THRIFT_BOOL),
    OPTIONAL(STATISTICS_MIN_EXACT, is_min_value_exact, THRIFT_BOOL),
    OPTIONAL(STATISTICS_NAN_COUNT, nan_count, THRIFT_I64),
    {0},
};
#undef RECORD

#define RECORD PageEncodingStats
const ThriftField page_encoding_stats_fields[] = {
    REQUIRED(1, page_type, THRIFT_I32),
    REQUIRED(2, encoding, THRIFT_I32),
    REQUIRED(3, count, THRIFT_I32),
    {0},
};
#undef RECORD

#define RECORD ColumnMetaData
static const ThriftField column_fields[] = {
    REQUIRED(1, type, THRIFT_I32),
    REQUIRED(2, encodings, LIST_OF(THRIFT_I32)),
    OPTIONAL(COLUMN_PATH, path_in_schema, LIST_OF(THRIFT_BINARY)),
    REQUIRED(4, codec, THRIFT_I32),
    REQUIRED(5, num_values, THRIFT_I64),
    REQUIRED(6, total_uncompressed_size, THRIFT_I64),
    REQUIRED(7, total_compressed_size, THRIFT_I64),
    REQUIRED(9, data_page_offset, THRIFT_I64),
    OPTIONAL(COLUMN_DICTIONARY_OFFSET, dictionary_page_offset, THRIFT_I64),
    OPTIONAL(COLUMN_STATISTICS, statistics, STRUCT_OF(statistics_fields)),
    OPTIONAL(COLUMN_ENCODING_STATS, encoding_stats, LIST_OF(THRIFT_STRUCT)),
    {0},
};
#undef RECORD

#define RECORD ColumnChunk
const ThriftField column_chunk_fields[] = {
    OPTIONAL(CHUNK_FILE_PATH, file_path, THRIFT_BINARY),
    OPTIONAL(CHUNK_FILE_OFFSET, file_offset, THRIFT_I64),
    OPTIONAL(CHUNK_META_DATA, meta_data, STRUCT_OF(column_fields)),
    MARK(CHUNK_CRYPTO),
    {0},
};
#undef RECORD

#define RECORD RowGroupMetaData
const ThriftField row_group_fields[] = {
    REQUIRED(1, columns, LIST_OF(THRIFT_STRUCT)),
    REQUIRED(2, total_byte_size, THRIFT_I64),
    REQUIRED(3, num_rows, THRIFT_I64),
    OPTIONAL(GROUP_FILE_OFFSET, file_offset, THRIFT_I64),
    OPTIONAL(GROUP_COMPRESSED_SIZE, total_compressed_size, THRIFT_I64),
    {0},
};
#undef RECORD

#define RECORD KeyValue
const ThriftField key_value_fields[] = {
    REQUIRED(1, key, THRIFT_BINARY),
    OPTIONAL(KEY_VALUE_VALUE, value, THRIFT_BINARY),
    {0},
};
#undef RECORD

#define RECORD FileMetaData
const ThriftField file_fields[] = {
    REQUIRED(1, version, THRIFT_I32),
    REQUIRED(2, schema, LIST_OF(THRIFT_STRUCT)),
    REQUIRED(3, num_rows, THRIFT_I64),
    REQUIRED(4, row_groups, LIST_OF(THRIFT_STRUCT)),
    OPTIONAL(FILE_KEY_VALUES, key_value_metadata, LIST_OF(THRIFT_STRUCT)),
    OPTIONAL(FILE_CREATED_BY, created_by, THRIFT_BINARY),
    OPTIONAL(FILE_COLUMN_ORDERS, column_orders, LIST_OF(THRIFT_STRUCT)),
    {0},
};
#undef RECORD

#define RECORD PageContents
static const ThriftField data_page_fields[] = {
    REQUIRED(1, num_values, THRIFT_I32),
    REQUIRED(2, encoding, THRIFT_I32),
    REQUIRED(3, definition_level_encoding, THRIFT_I32),
    REQUIRED(4, repetition_level_encoding, THRIFT_I32),
    {0},
};
static const ThriftField dictionary_page_fields[] = {
    REQUIRED(1, num_values, THRIFT_I32),
    REQUIRED(2, encoding, THRIFT_I32),
    {0},
};
static const ThriftField data_page_v2_fields[] = {
    REQUIRED(1, num_values, THRIFT_I32),
    REQUIRED(2, num_nulls, THRIFT_I32),
    REQUIRED(3, num_rows, THRIFT_I32),
    REQUIRED(4, encoding, THRIFT_I32),
    REQUIRED(5, definition_levels_byte_length, THRIFT_I32),
    REQUIRED(6, repetition_levels_byte_length, THRIFT_I32),
    OPTIONAL(V2_IS_COMPRESSED, is_compressed, THRIFT_BOOL),
    {0},
};
#undef RECORD

#define RECORD PageHeader
const ThriftField page_header_fields[] = {
    REQUIRED(1, type, THRIFT_I32),
    REQUIRED(2, uncompressed_page_size, THRIFT_I32),
    REQUIRED(3, compressed_page_size, THRIFT_I32),
    OPTIONAL(HEADER_CRC, crc, THRIFT_I32),
    OPTIONAL(HEADER_DATA, contents, STRUCT_OF(data_page_fields)),
    OPTIONAL(HEADER_DICTIONARY, contents, STRUCT_OF(dictionary_page_fields)),
    OPTIONAL(HEADER_DATA_V2, contents, STRUCT_OF(data_page_v2_fields)),
    {0},
};
#undef RECORD

size_t physical_size(const SchemaElement *element)
{
    static const uint8_t sizes[PHYSICAL_COUNT] = {[PHYSICAL_BOOLEAN] = 1, [PHYSICAL_INT32] = 4, [PHYSICAL_INT64] = 8,
                                                  [PHYSICAL_INT96] = 12,  [PHYSICAL_FLOAT] = 4, [PHYSICAL_DOUBLE] = 8};
    return element->type == PHYSICAL_FIXED_BYTES ? (size_t)element->type_length : sizes[element->type];
}
