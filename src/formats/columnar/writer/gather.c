/* Takes the arrays of the rows to write from the input's pages, or makes them from records and results. */
#include "formats/columnar/writer/sources.h"

#include "formats/columnar/writer/stretch.h"

#include <sys/param.h>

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

/* Says which parent is null, where a value of `array` is. */
static void restore_null_levels(const Array *array, const Rows *rows, uint32_t slot)
{
    for (size_t i = 0; slot != NO_FLAG && array->nulls && i < array->length; i++) {
        uint8_t level = *rows_at(rows, (Origin){TABLE_RECORDS, slot}, rows_kept_at(rows, i));
        array->memory->nulls.data[i] = MAX(array->nulls[i], level);
    }
}

static Category category_at(const FormSlots *form, const Rows *rows, size_t index)
{
    Category category;
    memcpy(&category, rows_at(rows, (Origin){TABLE_RECORDS, form->category}, rows_kept_at(rows, index)),
           sizeof category);
    return category;
}

/* Appends the values from `first` to `end` as indexes into the dictionary that they share. */
static bool add_categories(const FormSlots *form, const Rows *rows, const Array *values, size_t first, size_t end,
                           Buffer *arrays, Error *err)
{
    ArrayMemory *memory = array_memory_new(err);
    if (!memory || !buffer_reset(&memory->values, (end - first) * sizeof(uint32_t), err) ||
        (values->nulls && !buffer_append(&memory->nulls, values->nulls + first, end - first, err))) {
        array_memory_release(memory);
        return false;
    }
    memory->dictionary = categories_dictionary(form->categories, category_at(form, rows, first).dictionary);
    for (size_t i = first; i < end; i++)
        ((uint32_t *)memory->values.data)[i - first] = category_at(form, rows, i).index;
    return arrays_add(arrays, array_of(memory, end - first), err);
}

/* Appends `values` in pieces that have the dictionaries which they had in the input, and releases it. */
static bool restore_categories(const ColumnType *type, const FormSlots *form, const Rows *rows, Array values,
                               Buffer *arrays, Error *err)
{
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < values.length; first = end) {
        uint32_t dictionary = category_at(form, rows, first).dictionary;
        for (; end < values.length; end++) {
            uint32_t own = category_at(form, rows, end).dictionary;
            if (own != dictionary && (own || !array_is_null(&values, end)))
                break;
        }
        ok = dictionary ? add_categories(form, rows, &values, first, end, arrays, err)
                        : arrays_add(arrays, array_retain(array_slice(type, values, first, end - first)), err);
    }
    array_release(&values);
    return ok;
}

static bool gather_values(const SchemaColumn *column, const ColumnSource *source, const Rows *rows, size_t *count,
                          Buffer *arrays, Buffer *scratch, Error *err)
{
    Buffer elements = {0}, *made = column->values_per_row == 1 ? arrays : &elements;
    bool ok = true;
    for (size_t i = 0; i < column->values_per_row; i++) {
        Array array = {0};
        ok &= array_from_rows(column->type, &source->values[i], rows, count, &array, err);
        const FormSlots *form = source->forms ? &source->forms[i] : &(FormSlots){NO_FLAG, NO_FLAG, NULL};
        restore_null_levels(&array, rows, form->null_level);
        ok &= form->category == NO_FLAG ? arrays_add(made, array, err)
                                        : restore_categories(column->type, form, rows, array, made, err);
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
    return source->values ? gather_values(&sources->schema->columns[column], source, rows, count, arrays, scratch, err)
                          : gather_pages(sources, source, rows, count, arrays, scratch, err);
}
