#include "formats/parquet/levels.h"

Levels levels_of(const SchemaColumn *column)
{
    uint32_t values = (uint32_t)column->values_per_row;
    Levels levels = {.values_of = {1}, .element_values = {values}};
    for (size_t i = 0; i < column->depth; i++) {
        const ColumnType *node = column->path[i];
        uint8_t null = (uint8_t)(column->depth - i);
        levels.values_of[null] = values;
        levels.definition_of[null] = (uint8_t)levels.max_definition;
        if (node->is_nullable)
            levels.null_of[levels.max_definition++] = null;
        if (node->kind == COLUMN_FIXED_LIST) {
            values /= node->list_size;
            levels.null_of[levels.max_definition++] = NULL_EMPTY_LIST;
            levels.element_values[++levels.max_repetition] = values;
        }
    }
    levels.definition_of[0] = (uint8_t)levels.max_definition;
    return levels;
}
