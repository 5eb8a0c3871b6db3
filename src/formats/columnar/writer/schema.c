/* Chooses the schema of columnar output, and the source of each column. */
#include "formats/columnar/writer/sources.h"

#include "base/utf8.h"
#include "batch/format.h"

typedef struct {
    const WriterRequest *request;
    ColumnarOutput *output;
    const Leaf *leaves;
    ColumnarReader *reader; /* NULL unless its arrays can be taken */
    bool keeps_native;
    ColumnType root;
    ColumnSource *sources;
    size_t count;
} Chooser;

/* Another file may have nulls where the first has none, and a record keeps only the null of its own field. */
static bool keeps_required(const Chooser *chooser)
{
    return chooser->reader && chooser->reader->base.source.count == 1;
}

/* Mends the type of a column that goes through records. For local times they have the instants that --tz has made. They
 * keep a dictionary only if it is ordered, so the annotations of another, which may describe it, are dropped. */
static void mend_for_records(const Chooser *chooser, ColumnType *type)
{
    if (type->kind == COLUMN_TIMESTAMP && !type->zone && chooser->request->input->zone_name) {
        type->zone = chooser->request->input->zone_name;
        type->dictionary.is_ordered = false;
    }
    if (type->dictionary.is_used && !type->dictionary.is_ordered)
        type->annotation_count = 0;
}

static ColumnType copy_type(const Chooser *chooser, const ColumnType *type)
{
    ColumnType copy = *type;
    copy.is_nullable |= !keeps_required(chooser);
    copy.native = chooser->keeps_native ? type->native : NULL;
    if (!chooser->reader)
        mend_for_records(chooser, &copy);
    copy.children = ARENA_NEW(chooser->request->arena, ColumnType, type->child_count);
    for (size_t i = 0; i < type->child_count; i++)
        copy.children[i] = copy_type(chooser, &type->children[i]);
    return copy;
}

/* Whether the column is the input's, and may have been converted from another type in some of the files. */
static bool is_declared(const Chooser *chooser, size_t index)
{
    const StoredField *stored = chooser->leaves[index].stored;
    return stored && chooser->request->columns[index].input_field != COMPUTED_COLUMN && chooser->reader &&
           chooser->reader->cache->uses[stored->column].may_change_type;
}

/* The input's field that is written just as it is stored, or NULL. */
static const StoredField *passed_field(const Chooser *chooser, size_t index)
{
    bool is_computed = chooser->request->columns[index].input_field == COMPUTED_COLUMN;
    return is_computed || is_declared(chooser, index) ? NULL : chooser->leaves[index].stored;
}

/* How many columns from `first` on are all the fields of one of the input's outermost columns, as they were; or 0. */
static size_t whole_length(const Chooser *chooser, size_t first)
{
    const StoredField *start = passed_field(chooser, first);
    if (!start || start->place || start->top_fields > chooser->request->column_count - first)
        return 0;
    for (size_t i = 0; i < start->top_fields; i++)
        if (passed_field(chooser, first + i) != start + i ||
            strcmp(chooser->request->columns[first + i].name, start[i].name) != 0)
            return 0;
    return start->top_fields;
}

static ColumnSource *add_source(Chooser *chooser)
{
    return &chooser->sources[chooser->count++];
}

/* Asks for the slots that give a field of the input its form again. Its parents' nulls matter only if it `is_nested`.
 */
static FormSlots bind_form(const Chooser *chooser, size_t index, bool is_nested)
{
    Reader *reader = chooser->request->reader;
    const StoredField *stored = passed_field(chooser, index);
    size_t field = chooser->request->columns[index].input_field, own = field;
    ColumnarReader *input = columnar_reader_of(reader_input(reader, reader_input_of(reader, &own)));
    input->cache->uses[stored->column].keeps_type |= !input->cache->uses[stored->column].may_change_type;
    ColumnType type = *stored->type;
    mend_for_records(chooser, &type);
    return (FormSlots){is_nested ? reader->slot(reader, field, USE_NULL_LEVEL).offset : NO_FLAG,
                       type.dictionary.is_ordered ? reader->slot(reader, field, USE_CATEGORY).offset : NO_FLAG,
                       &input->categories[stored->column]};
}

/* Adds an outermost column of the input, whose fields are the `length` columns from `first` on. */
static void add_whole(Chooser *chooser, size_t first, size_t length)
{
    const WriterRequest *request = chooser->request;
    const StoredField *fields = passed_field(chooser, first);
    *ARENA_PUSH(request->arena, chooser->root.children, chooser->root.child_count) = copy_type(chooser, fields->top);
    size_t base = chooser->count, *counts = ARENA_NEW(request->arena, size_t, length);
    for (size_t i = 0; i < length; i++) {
        if (!fields[i].element)
            add_source(chooser)->column = fields[i].column;
        counts[fields[i].column - fields->column]++;
    }
    for (size_t i = 0; !chooser->reader && i < length; i++) {
        size_t own = fields[i].column - fields->column;
        ColumnSource *source = &chooser->sources[base + own];
        if (!source->values) {
            source->values = ARENA_NEW(request->arena, OutputColumn, counts[own]);
            source->forms = ARENA_NEW(request->arena, FormSlots, counts[own]);
        }
        ((FormSlots *)source->forms)[fields[i].element] = bind_form(chooser, first + i, fields[i].type != fields->top);
        ((OutputColumn *)source->values)[fields[i].element] = request->bind_column(request, first + i);
    }
}

static void add_single(Chooser *chooser, size_t index)
{
    const WriterRequest *request = chooser->request;
    const StoredField *passed = passed_field(chooser, index);
    Leaf leaf = chooser->leaves[index];
    ColumnSource *source = add_source(chooser);
    if (passed && chooser->reader) {
        *source = (ColumnSource){NULL, NULL, passed->column, passed->type != passed->top, passed->element};
    } else {
        OutputColumn *bound = ARENA_NEW(request->arena, OutputColumn, 1);
        *bound = request->bind_column(request, index);
        source->values = bound;
        if (passed)
            source->forms = memcpy(ARENA_NEW(request->arena, FormSlots, 1),
                                   (FormSlots[]){bind_form(chooser, index, false)}, sizeof(FormSlots));
        if (bound->type != TYPE_NUMBER && !type_is_text(bound->type)) {
            leaf.type = bound->type;
            leaf.unit = bound->unit;
        }
    }
    const char *zone = request->input->zone_name ? request->input->zone_name : "UTC";
    ColumnType type = leaf.stored ? *leaf.stored->type : column_type_of_leaf(&leaf, zone);
    if (request->input->zone && type.kind == COLUMN_TIMESTAMP && source->values && !(passed && type.zone))
        type.zone = zone;
    type.name = request->columns[index].name;
    type.is_nullable = true;
    type.native = NULL;
    type.dictionary.is_ordered &= passed != NULL;
    if (source->values)
        mend_for_records(chooser, &type);
    type.dictionary.is_used &= passed != NULL;
    type.annotation_count = is_declared(chooser, index) ? 0 : type.annotation_count;
    *ARENA_PUSH(request->arena, chooser->root.children, chooser->root.child_count) = type;
}

/* Tells the reader which arrays are wanted. */
static void claim_arrays(const Chooser *chooser, ColumnSources *sources)
{
    const WriterRequest *request = chooser->request;
    ColumnarReader *reader = chooser->reader;
    if (!reader)
        return;
    bool may_copy = chooser->keeps_native && request->keeps_every_row;
    for (size_t i = 0; i < chooser->count; i++) {
        const ColumnSource *source = &chooser->sources[i];
        if (source->values)
            continue;
        ColumnUse *use = &reader->cache->uses[source->column];
        use->may_be_copied = may_copy && !source->is_flattened && !use->writers;
        use->output_column = i;
        use->writers++;
        use->keeps_type = true;
        sources->cache = reader->cache;
    }
    for (size_t i = 0; sources->cache && i < reader->schema.column_count; i++)
        sources->copies_chunks |= reader->cache->uses[i].may_be_copied;
    if (!sources->cache)
        return;
    reader->cache->has_writer = true;
    reader->cache->output = chooser->output;
    reader->cache->writes_every_row = request->keeps_every_row;
}

static bool check_names(const WriterRequest *request, const ColumnType *root, Error *err)
{
    NameUse *uses = ARENA_NEW(request->arena, NameUse, root->child_count);
    for (size_t i = 0; i < root->child_count; i++) {
        uses[i] = (NameUse){root->children[i].name, i};
        if (!utf8_is_valid(uses[i].name))
            return fail(err, ERROR_DATA, "the name %s is not UTF-8, as this format needs; see --encoding",
                        quoted(uses[i].name).text);
    }
    const NameUse *repeat = first_repeated_name(uses, root->child_count);
    return !repeat || fail(err, ERROR_USAGE,
                           "two output columns are named %s, which other programs would refuse; leave them out with "
                           "--select, or see --skip and --no-header",
                           quoted(repeat->name).text);
}

/* A list's elements are put together by value, which would lose the order of their categories. */
static bool check_categories(const ColumnSources *sources, Error *err)
{
    for (size_t i = 0; i < sources->schema->column_count; i++) {
        const SchemaColumn *column = &sources->schema->columns[i];
        if (sources->items[i].values && column->values_per_row > 1 && column->type->dictionary.is_ordered)
            return fail(
                err, ERROR_USAGE,
                "%s is a list of ordered categories, which would lose their order in a join, or while rows wait "
                "for later ones; leave it out with --select",
                quoted(column->path[0]->name).text);
    }
    return true;
}

bool sources_choose(const WriterRequest *request, ColumnarOutput *output, ColumnSources *sources, Layout *layout,
                    Error *err)
{
    if (!request->type_columns(request, layout, err))
        return false;
    Chooser chooser = {request,
                       output,
                       layout->leaves,
                       request->follows_input ? columnar_reader_of(request->reader) : NULL,
                       .root.kind = COLUMN_STRUCT,
                       .sources = ARENA_NEW(request->arena, ColumnSource, request->column_count)};
    chooser.keeps_native = chooser.reader && chooser.reader->input == output->copies_from;
    for (size_t i = 0, length; i < request->column_count; i += length ? length : 1) {
        if ((length = whole_length(&chooser, i)))
            add_whole(&chooser, i, length);
        else
            add_single(&chooser, i);
    }
    *sources = (ColumnSources){&output->schema, .items = chooser.sources};
    claim_arrays(&chooser, sources);
    return check_names(request, &chooser.root, err) &&
           column_schema_make(request->arena, chooser.root, &output->schema, err) && check_categories(sources, err);
}
