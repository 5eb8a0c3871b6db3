#include "formats/binary/output.h"

#include "formats/binary/writer.h"
#include "schema/field_index.h"

/* Gives the leaves their offsets in `schema`, if it has exactly these leaves. */
static bool adopt_schema(const WriterRequest *request, const Layout *schema, Layout *layout)
{
    if (!schema || schema->leaf_count != layout->leaf_count)
        return false;
    FieldIndex index = field_index_make(request->arena, schema->leaves, schema->leaf_count);
    Leaf *placed = ARENA_NEW(request->arena, Leaf, layout->leaf_count);
    bool *taken = ARENA_NEW(request->arena, bool, layout->leaf_count);
    for (size_t i = 0, found; i < layout->leaf_count; i++) {
        const Leaf *leaf = &layout->leaves[i];
        if (field_find_leaf(&index, leaf->name, &found) != FIELD_FOUND || taken[found] ||
            schema->leaves[found].type != leaf->type || schema->leaves[found].size != leaf->size ||
            (schema->leaves[found].unit != leaf->unit && !request->replaces))
            return false;
        taken[found] = true;
        placed[i] = schema->leaves[found];
    }
    layout->leaves = placed;
    layout->stride = schema->stride;
    return true;
}

/* Sets `columns` to a leaf for each column, in their order, and `record` to the layout that they make together. */
static bool lay_out_record(const WriterRequest *request, const BinaryReader *binary_input, Layout *columns,
                           Layout *record, Error *err)
{
    const Layout *input = &request->reader->fields;
    if (request->patches_records) {
        *columns = *input;
        columns->leaves = ARENA_NEW(request->arena, Leaf, request->column_count);
        for (size_t i = 0; i < request->column_count; i++) {
            columns->leaves[i] = input->leaves[i];
            columns->leaves[i].name = request->columns[i].name; /* --as may have changed it */
        }
        columns->tree = layout_equals(columns, input) ? input->tree : NULL;
        *record = *columns;
        return true;
    }
    if (!request->type_columns(request, columns, err))
        return false;
    if (adopt_schema(request, request->input->schema, columns))
        *record = *request->input->schema;
    else if (binary_input && binary_input->is_npy && !request->has_select && adopt_schema(request, input, columns))
        *record = *input;
    else if (arrange_output_record(columns, err))
        *record = *columns;
    else
        return false;
    return true;
}

/* Records that are laid out as the input's keep its dtype word for word, and its whole header if they all stay. */
static bool choose_npy_header(const WriterRequest *request, const BinaryReader *input, const Layout *record,
                              BinaryOutput *output, Error *err)
{
    bool keeps_type =
        input && input->is_npy && layout_equals(record, output->patched ? &input->base.fields : &input->npy.layout);
    if (keeps_type && output->patched && request->keeps_every_row && input->base.source.count == 1) {
        output->header = (STRING){input->files->header.data, input->files->header.size};
        return true;
    }
    NpyType *type = ARENA_NEW(request->arena, NpyType, 1);
    if (keeps_type) {
        *type = input->npy.type;
    } else if (!npy_type_of(request->arena, record, type, err)) {
        error_prepend(err, "NPY output: ");
        return false;
    }
    output->npy = type;
    output->header = npy_header_make(request->arena, *type, 0);
    return true;
}

/* Lists the fields to write. In a record that is patched, the input's own are there already. */
static bool bind_fields(const WriterRequest *request, const Layout *columns, bool is_npy, BinaryOutput *output,
                        Error *err)
{
    BinaryField *fields = ARENA_NEW(request->arena, BinaryField, request->column_count);
    output->fields = fields;
    for (size_t i = 0; i < request->column_count; i++) {
        Leaf leaf = columns->leaves[i];
        if (leaf.type == TYPE_STRING)
            return fail(
                err, ERROR_USAGE,
                "column %s comes from text or times, which need a type in binary output: declare the input's column "
                "char[N] or timestamp(UNIT) with -t, or leave it out with --select; for numbers such as 1,5, see "
                "--decimal-comma",
                quoted(leaf.name).text);
        leaf.has_nat = leaf.unit && is_npy;
        if (!request->patches_records || request->columns[i].input_field == COMPUTED_COLUMN)
            fields[output->count++] = (BinaryField){request->bind_column(request, i), leaf};
    }
    return true;
}

/* Has the input's headers copied, and says so in the layout of the output. */
static bool keep_headers(const WriterRequest *request, BinaryReader *input, Layout *record, Error *err)
{
    const HeaderKeys *keys = record->header_keys = input->base.fields.header_keys;
    record->header_bytes = input->base.fields.header_bytes;
    input->keeps_headers = record->header_bytes || keys;
    if (request->wants_layout && input->keeps_headers && input->base.source.count > 1)
        return fail(err, ERROR_USAGE,
                    "--schema-out cannot describe output in which --replace repeats the header of each file; to write "
                    "no header, use --select");
    if (!keys || request->keeps_every_row)
        return true;
    input->is_recounted = keys->records.count || keys->trailer_offset;
    return !keys->fixed_records ||
           fail(err, ERROR_USAGE,
                "--replace cannot drop rows from a file whose layout fixes their count; to write only the records, use "
                "--select");
}

bool binary_output_make(const WriterRequest *request, bool is_npy, Writer **writer, Error *err)
{
    BinaryReader *input = binary_reader_of(request->reader);
    Layout columns, record;
    if (!lay_out_record(request, input, &columns, &record, err))
        return false;
    BinaryOutput output = {.stride = columns.stride, .fill = request->fill, .zone = request->input->zone};
    output.patched = request->patches_records ? input : NULL;
    output.keeps_rest = output.patched && input->is_npy == is_npy;
    if (!bind_fields(request, &columns, is_npy, &output, err) ||
        (is_npy && !choose_npy_header(request, input, &record, &output, err)))
        return false;
    record.format = is_npy ? "npy" : "bin";
    record.header_bytes = output.header.length;
    record.header_keys = NULL;
    if (output.keeps_rest && !is_npy && !keep_headers(request, input, &record, err))
        return false;
    if (!binary_writer_new(request->arena, output, writer, err))
        return false;
    (*writer)->layout = record;
    for (const BinaryField *field = output.fields; field < output.fields + output.count; field++)
        (*writer)->can_refuse_rows |= field->column.type == TYPE_NUMBER || field->column.presence.table != TABLE_NONE;
    return true;
}
