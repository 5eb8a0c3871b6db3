/* Takes the arrays of the rows to write from the input's pages, or makes them from records and results. */
#include "formats/columnar/writer/sources.h"

#include "formats/columnar/writer/stretch.h"

bool arrays_add(Buffer *arrays, Array array, Error *err)
{
    bool ok = !array.length || buffer_append(arrays, &array, sizeof array, err);
    if (!ok || !array.length)
        array_release(&array);
    return ok;
}

void arrays_clear(Buffer *arrays)
{
    for (size_t i = 0; i < array_count(arrays); i++)
        array_release(&arrays_in(arrays)[i]);
    arrays->size = 0;
}

/* Makes one array, row after row, of an array for each element. Each has at least `rows` values. */
static bool interleave(const ColumnType *type, const Buffer *elements, size_t rows, Array *array, Buffer *scratch,
                       Error *err)
{
    size_t width = array_count(elements);
    Array joined;
    if (!buffer_reset(scratch, rows * width * sizeof(uint32_t), err) ||
        !array_join(type, arrays_in(elements), width, &joined, err))
        return false;
    uint32_t *indexes = (uint32_t *)scratch->data;
    for (size_t element = 0, start = 0; element < width; start += arrays_in(elements)[element++].length)
        for (size_t row = 0; row < rows; row++)
            indexes[row * width + element] = (uint32_t)(start + row);
    bool ok = array_take(type, &joined, indexes, rows * width, array, err);
    array_release(&joined);
    return ok;
}

static bool gather_values(const SchemaColumn *column, const OutputColumn *values, const Rows *rows, size_t *count,
                          Buffer *arrays, Buffer *scratch, Error *err)
{
    Buffer elements = {0}, *made = column->values_per_row == 1 ? arrays : &elements;
    bool ok = true;
    for (size_t i = 0; i < column->values_per_row; i++) {
        Array array = {0};
        ok &= array_from_rows(column->type, &values[i], rows, count, &array, err);
        ok &= arrays_add(made, array, err);
    }
    Array whole;
    if (made == &elements && *count && (ok || err->kind == ERROR_DATA))
        ok &= interleave(column->type, &elements, *count, &whole, scratch, err) && arrays_add(arrays, whole, err);
    arrays_clear(&elements);
    buffer_free(&elements);
    return ok;
}

/* Copies the stretch's values that are written. */
static bool take_kept(const ColumnSource *source, const SchemaColumn *input, const Rows *rows, const Stretch *stretch,
                      Array *taken, Buffer *scratch, Error *err)
{
    size_t width = source->is_flattened ? 1 : input->values_per_row, count = stretch->kept_count * width;
    if (!buffer_reset(scratch, count * sizeof(uint32_t), err))
        return false;
    uint32_t *indexes = (uint32_t *)scratch->data;
    for (size_t i = 0; i < stretch->kept_count; i++) {
        size_t start =
            (rows_kept_at(rows, stretch->kept + i) - stretch->first) * input->values_per_row + source->element;
        for (size_t element = 0; element < width; element++)
            *indexes++ = (uint32_t)(start + element);
    }
    Array own;
    if (!array_take(input->type, &stretch->values, (const uint32_t *)scratch->data, count, &own, err))
        return false;
    for (size_t i = 0; source->is_flattened && own.nulls && i < count; i++)
        own.memory->nulls.data[i] = own.nulls[i] != 0;
    /* A few rows should not keep a large dictionary in memory until their row group is full. */
    if (!own.dictionary || input->type->dictionary.is_used || own.dictionary->length <= count) {
        *taken = own;
        return true;
    }
    bool ok = array_join(input->type, &own, 1, taken, err);
    array_release(&own);
    return ok;
}

static bool gather_pages(const ColumnSources *sources, const ColumnSource *source, const Rows *rows, size_t *count,
                         Buffer *arrays, Buffer *scratch, Error *err)
{
    const SchemaColumn *input = &sources->cache->schema->columns[source->column];
    Stretch stretch = {0};
    while (stretch_next(sources->cache, source->column, rows, *count, &stretch, err)) {
        if (!stretch.length)
            return true;
        Array taken = stretch.values;
        bool ok = true;
        if (stretch.kept_count < stretch.length || source->is_flattened) {
            ok = take_kept(source, input, rows, &stretch, &taken, scratch, err);
            array_release(&stretch.values);
        }
        if (!ok || !arrays_add(arrays, taken, err))
            return false;
    }
    *count = stretch.kept;
    return false;
}

bool sources_gather(const ColumnSources *sources, size_t column, const Rows *rows, size_t *count, Buffer *arrays,
                    Buffer *scratch, Error *err)
{
    const ColumnSource *source = &sources->items[column];
    return source->values
               ? gather_values(&sources->schema->columns[column], source->values, rows, count, arrays, scratch, err)
               : gather_pages(sources, source, rows, count, arrays, scratch, err);
}
