#include "plan/fields.h"

#include "formats/columnar/field.h"
#include "plan/notes/time_notes.h"
#include "plan/planner.h"

/* A term of a definition, with all that it depended on. */
struct Loaded {
    FieldList indexes;
    FieldUse use;
    bool stop_neighbours; /* of the boundaries, when the term was built */
    BoundaryStep step;    /* of the boundaries, when the term was built */
    bool is_running;      /* the term restarts with each run, so it is good only for that `step` */
    Term term;
};

static size_t add_field(Planner *planner, Leaf leaf, FieldTraits traits)
{
    size_t field = planner->fields.count;
    *ARENA_PUSH(planner->arena, planner->fields.traits, planner->fields.count) = traits;
    *ARENA_PUSH(planner->arena, planner->fields.leaves, field) = leaf;
    return field - 1;
}

void plan_input_fields(Planner *planner)
{
    const Layout *input = &planner->reader->fields;
    const Request *request = planner->request;
    const InputRequest *files = request->input.member_count ? request->input.members : &request->input;
    planner->fields.input_count = input->leaf_count;
    planner->fields.last_kind = (uint64_t)1 << 63; /* above the kinds of the input's fields */
    for (const Leaf *leaf = input->leaves; leaf < input->leaves + input->leaf_count; leaf++) {
        size_t field = (size_t)(leaf - input->leaves);
        size_t file = reader_input_of(planner->reader, &field);
        const Reader *file_reader = reader_input(planner->reader, file);
        bool is_own_cell = file_reader->cells && files[file].format == request->output.format &&
                           request->output.format->verbatim == VERBATIM_UNTYPED;
        const Join *join = planner->reader->join;
        bool may_be_missing = file_reader->decodes_rows || (join && join->may_be_absent[planner->fields.count]);
        FieldTraits traits = {
            .kind = (((uint64_t)leaf->size * TYPE_COUNT + leaf->type) * UNIT_COUNT + leaf->unit) * 128 +
                    64 * is_own_cell + 32 * (leaf->stored != NULL) + 16 * may_be_missing + 8 * leaf->keeps_nuls +
                    4 * leaf->has_nat + 2 * leaf->big_endian + (file_reader->cells != NULL),
            .origin = planner->fields.count,
            .is_untyped = leaf_is_untyped(leaf),
            .is_cell = (file_reader->cells != NULL),
            .is_own_cell = is_own_cell};
        planner->fields.own_cell_count += is_own_cell;
        scope_add(planner->arena, &planner->names.scopes[SCOPE_INPUT], leaf->name, add_field(planner, *leaf, traits));
    }
}

void planner_check_readable(Planner *planner, size_t field)
{
    const Leaf *leaf = &planner->fields.leaves[field];
    if (leaf->stored && planner_ok(planner))
        column_check_supported(leaf->stored->type, leaf->name, planner->err);
}

static Value load_flags(Planner *planner, FieldList fields, const uint32_t *offsets, bool marks_times)
{
    Operand flags = {TYPE_BOOL, 1, false, offsets, fields.items, fields.count, marks_times, false};
    return program_load(planner->program, flags, (uint32_t)fields.count);
}

static Term load_input(Planner *planner, FieldList fields, FieldUse use)
{
    size_t count = fields.count;
    uint32_t *offsets = ARENA_NEW(planner->arena, uint32_t, 3 * count), *presences = offsets + count,
             *times = presences + count;
    Slot slot = {0};
    for (size_t i = 0; i < count; i++) {
        planner_check_readable(planner, fields.items[i]);
        slot = planner->reader->slot(planner->reader, fields.items[i], use);
        offsets[i] = slot.offset;
        presences[i] = slot.presence;
        times[i] = slot.is_time;
    }
    const Leaf *leaf = &planner->fields.leaves[fields.items[0]];
    Operand operand = {slot.type == TYPE_BOOL ? TYPE_U8 : slot.type,
                       slot.size,
                       slot.big_endian,
                       offsets,
                       fields.items,
                       count,
                       false,
                       leaf->keeps_nuls};
    Term term = term_of(program_load(planner->program, operand, (uint32_t)count));
    if (slot.type == TYPE_BOOL && use != USE_BITS)
        term.value = program_cast(planner->program, term.value, TYPE_BOOL);
    if (slot.presence != NO_FLAG)
        term.present = load_flags(planner, fields, presences, false);
    if (leaf->has_nat && use != USE_BITS)
        term.present = program_binary(planner->program, OP_DIFFERS, term.value,
                                      program_constant(planner->program, TYPE_I64, &(I64){NOT_A_TIME}));
    if (type_is_text(slot.type))
        term.text_size = leaf->type == TYPE_CHAR ? leaf->size : UNBOUNDED_TEXT;
    term.unit = use == USE_VERBATIM ? UNIT_NONE : leaf->unit;
    if (term.unit || (leaf_is_untyped(leaf) && use == USE_TIME))
        term.is_time = VALUE_TRUE;
    else if (leaf_is_untyped(leaf) && use == USE_NUMBER_OR_TIME)
        term.is_time = load_flags(planner, fields, times, true);
    if (term.unit)
        note_distant_times(planner, fields.items[0], term);
    return term;
}

static Term load_computed(Planner *planner, Definition *definition, FieldList indexes, FieldUse use)
{
    if (!planner->fields.traits[definition->first_field + indexes.items[0]].is_untyped && use != USE_VERBATIM)
        use = USE_NUMBER;
    for (const Loaded *loaded = definition->loaded; loaded < definition->loaded + definition->loaded_count; loaded++) {
        if (loaded->use == use && (!loaded->is_running || loaded->step == planner->boundaries.step) &&
            loaded->stop_neighbours == planner->boundaries.stop_neighbours && loaded->indexes.count == indexes.count &&
            memcmp(loaded->indexes.items, indexes.items, indexes.count * sizeof *indexes.items) == 0) {
            planner->fields.running_calls += loaded->is_running;
            return loaded->term;
        }
    }
    size_t running_calls = planner->fields.running_calls;
    Loaded loaded = {indexes, use, planner->boundaries.stop_neighbours, planner->boundaries.step,
                     .term = definition->load(planner, definition, indexes, use)};
    loaded.is_running = planner->fields.running_calls != running_calls;
    *ARENA_PUSH(planner->arena, definition->loaded, definition->loaded_count) = loaded;
    return loaded.term;
}

Term planner_load(Planner *planner, FieldList fields, FieldUse use)
{
    Definition *definition = planner->fields.traits[fields.items[0]].definition;
    FieldList copy = {ARENA_NEW(planner->arena, size_t, fields.count), fields.count};
    for (size_t i = 0; i < fields.count; i++)
        copy.items[i] = fields.items[i] - (definition ? definition->first_field : 0);
    planner_is_within_limits(planner, &(BuildContext){.program = planner->program, .err = planner->err});
    return definition ? load_computed(planner, definition, copy, use) : load_input(planner, copy, use);
}

static void sample_first_values(Planner *planner, FieldList fields)
{
    bool *awaited = ARENA_NEW(planner->arena, bool, planner->fields.input_count);
    for (size_t i = 0; i < fields.count; i++)
        awaited[fields.items[i]] = true;
    const ColumnSample *samples = planner_sample(planner, awaited, &(Error){0});
    for (const size_t *field = fields.items; field < fields.items + fields.count; field++) {
        planner->fields.traits[*field].is_sampled = true;
        planner->fields.traits[*field].first_use = samples[*field].starts_with_number ? USE_NUMBER
                                                   : samples[*field].starts_with_time ? USE_TIME
                                                                                      : USE_NUMBER_OR_TIME;
    }
}

FieldUse planner_use_like_first_value(Planner *planner, FieldList fields)
{
    const FieldTraits *traits = planner->fields.traits;
    bool is_sampled = true;
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i] >= planner->fields.input_count || !traits[fields.items[i]].is_untyped)
            return USE_NUMBER_OR_TIME;
        is_sampled &= traits[fields.items[i]].is_sampled;
    }
    if (!is_sampled)
        sample_first_values(planner, fields);
    for (size_t i = 1; i < fields.count; i++)
        if (traits[fields.items[i]].first_use != traits[fields.items[0]].first_use)
            return USE_NUMBER_OR_TIME;
    return traits[fields.items[0]].first_use;
}

/* The type that the user sees for `term`. */
static Leaf leaf_for(const Planner *planner, Term term)
{
    ScalarType type = term.unit && !term.is_time ? TYPE_NUMBER : program_type(planner->program, term.value);
    if (type != TYPE_STRING)
        return (Leaf){.type = type, .size = (uint32_t)type_size(type), .unit = term.is_time ? term.unit : UNIT_NONE};
    return term.text_size == UNBOUNDED_TEXT ? (Leaf){.type = TYPE_STRING}
                                            : (Leaf){.type = TYPE_CHAR, .size = term.text_size};
}

/* Sets the type and traits of the definition's fields at `indexes`. Loading them now finds their type, and any mistake
 * in them. They are loaded as text, which suits every untyped cell. */
static void describe_set(Planner *planner, Definition *definition, FieldList indexes, uint64_t kind)
{
    size_t source = definition->sources.count ? item_at(definition->sources, indexes.items[0]) : NO_FIELD;
    FieldTraits traits = {
        .definition = definition,
        .kind = kind,
        .origin =
            source != NO_FIELD && planner->command->takes_fields ? planner->fields.traits[source].origin : NO_FIELD,
        .is_untyped = definition->is_untyped && definition->is_untyped(planner, definition, indexes.items[0])};
    traits.is_cell = traits.is_untyped || (definition->keeps_cell && planner->fields.traits[source].is_cell);
    planner->fields.traits[definition->first_field + indexes.items[0]] = traits;
    Leaf leaf = {.type = TYPE_NUMBER};
    if (source == NO_FIELD || !traits.is_untyped) {
        Term term = load_computed(planner, definition, indexes, USE_TEXT);
        leaf = traits.is_untyped ? leaf : leaf_for(planner, term);
    }
    if (definition->keeps_type && planner->fields.leaves[source].type != TYPE_NUMBER) {
        leaf.type = planner->fields.leaves[source].type;
        leaf.size = planner->fields.leaves[source].size;
        leaf.keeps_nuls = planner->fields.leaves[source].keeps_nuls;
    }
    traits.is_flag = leaf.type == TYPE_BOOL && (source == NO_FIELD || planner->fields.traits[source].is_flag);
    for (size_t i = 0; i < indexes.count; i++) {
        planner->fields.leaves[definition->first_field + indexes.items[i]] = leaf;
        planner->fields.traits[definition->first_field + indexes.items[i]] = traits;
    }
}

FieldList planner_define(Planner *planner, Definition definition, const FieldList *lists, size_t list_count)
{
    Definition *kept = ARENA_NEW(planner->arena, Definition, 1);
    *kept = definition;
    kept->first_field = planner->fields.count;
    FieldSets sets = field_sets_make(planner, lists, list_count);
    FieldList defined = {0};
    for (size_t i = 0; i < sets.count; i++)
        for (size_t added = 0; added < sets.items[i].count; added++)
            *ARENA_PUSH(planner->arena, defined.items, defined.count) =
                add_field(planner, (Leaf){0}, (FieldTraits){.definition = kept});
    for (size_t i = 0; i < sets.count; i++) {
        planner->fields.last_kind +=
            !i || !fields_share_kinds(planner, lists, list_count, sets.items[i - 1].items[0], sets.items[i].items[0]);
        describe_set(planner, kept, sets.items[i], planner->fields.last_kind);
    }
    return defined;
}

FieldList planner_sources(Planner *planner, const Definition *definition, FieldList indexes)
{
    return fields_pick(planner, definition->sources, indexes);
}

bool planner_source_is_untyped(const Planner *planner, const Definition *definition, size_t index)
{
    return planner->fields.traits[definition->sources.items[index]].is_untyped;
}

static Term load_value(Planner *planner, const Definition *self, FieldList indexes, FieldUse use)
{
    (void)planner, (void)indexes, (void)use;
    return term_of((Value)self->variant);
}

size_t planner_define_value(Planner *planner, const char *name, Value value)
{
    size_t field = planner->fields.count;
    planner_define(planner, (Definition){.load = load_value, .variant = (int)value}, NULL, 0);
    planner->fields.leaves[field].name = name;
    return field;
}
