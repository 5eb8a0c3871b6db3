/* plan/planner.h: the state of planning, and the pieces that commands build their programs from.
 *
 * Lets and results are fields like the input's, numbered after them. Nothing of a field is in the program until it is
 * loaded, and an untyped one is loaded afresh for each use.
 */
#pragma once

#include "expression/term.h"
#include "plan/binder/parsed.h"
#include "plan/plan.h"

#define NO_FIELD SIZE_MAX

typedef struct Loaded Loaded;
typedef struct Binding Binding;

/* How some computed fields come about. */
typedef struct Definition Definition;
struct Definition {
    /* Those at `indexes`, which are alike. `use` matters only if they are untyped. */
    Term (*load)(Planner *planner, const Definition *self, FieldList indexes, FieldUse use);
    bool (*is_untyped)(const Planner *planner, const Definition *self, size_t index); /* NULL if none is */
    FieldList sources;   /* for each, the field that it is computed from; none for an expression */
    bool keeps_type;     /* of its source, whatever type the program holds it in */
    bool keeps_cell;     /* it is its source's cell of some record, typed or not */
    bool writes_ticks;   /* seconds are written as the bare count of their unit */
    int variant;         /* for `load` */
    const void *context; /* likewise */
    size_t first_field;
    Loaded *loaded;
    size_t loaded_count;
};

typedef struct {
    Definition *definition; /* NULL for a field of the input */
    uint64_t kind;          /* equal for fields that can be loaded as one array */
    bool is_untyped;        /* a cell that is what each use asks for */
    bool is_cell;           /* it has USE_VERBATIM */
    bool is_flag;
    bool has_initial_total; /* the program has what --before gives for it */
} FieldTraits;

/* Fields that can be found by name. */
typedef struct {
    Leaf *leaves;
    size_t *fields;
    size_t count;
    FieldIndex index; /* of the first `index.count` */
} Scope;

/* A later one hides the names of an earlier one. */
enum { SCOPE_INPUT, SCOPE_LETS, SCOPE_RESULTS, SCOPE_COUNT };

/* One column that a command adds. */
typedef struct {
    size_t field;
    size_t family;    /* results of one family come from one name in the command, like the elements of an array */
    bool is_optional; /* it is written only if --select names it */
} Result;

typedef struct {
    const Binding *binding; /* among the input's fields */
    const Error *error;     /* or else why it has none, while it waits for the results */
} Let;

struct Planner {
    Arena *arena;
    const Request *request;
    const Command *command;
    const ParsedExpressions *parsed;
    Reader *reader;
    Program *program;
    Error *err; /* keeps the first error; functions that return bool say whether there is none */

    Leaf *fields;
    FieldTraits *traits;
    size_t field_count, input_count;
    uint64_t kinds; /* handed out to computed fields */
    Scope scopes[SCOPE_COUNT];
    Let *lets;
    size_t depth;        /* of expressions within expressions */
    size_t leaves_named; /* by the whole command, counting each time */
    bool is_terse;       /* a name that is not found needs no account of those there are */

    FieldList by;
    Program *group_keys;   /* NULL without --by */
    FieldList keys;        /* those of --by come first */
    Value boundary;        /* true where a record is not in the run of the one before, if there is one */
    Term rules;            /* those of --when, together */
    bool within_runs;      /* prev and next stop at boundaries */
    Value run_start;       /* once the fields in scope are those of runs: what row() is; else VALUE_FALSE */
    Value is_counted;      /* false for the rows whose values go into no result that is written */
    const char **given[2]; /* for --before and --after: the text of each input field, or NULL */

    Result *results;
    size_t result_count;
    size_t key_results; /* the first results, which --only and --as leave alone */
    size_t row_field;   /* of --row-number */
    Value keep;
    Value shares_run; /* for plan/by_note.h; VALUE_FALSE if there is to be no such note */
    const char *note; /* for the plan */
};

/* scope.c */

void scope_add(Arena *arena, Scope *scope, const char *name, size_t field);

/* As `field_find` and `field_explain`, looking in the last of `scopes` first. */
FieldMatch scopes_find(Arena *arena, Scope *scopes, size_t count, const char *name, FieldList *found);
bool scopes_explain(Arena *arena, const Scope *scopes, size_t count, const char *name, FieldMatch match, Error *err);

/* The leaves that `names` stand for, in order. `families`, unless NULL, gets for each the place of its name. */
MUST_CHECK bool planner_find(Planner *planner, NameList names, FieldList *fields, FieldList *families);

/* alike.c */

/* Items that are computed as one array, or a single item. */
typedef struct {
    FieldList *items; /* each holds places in the lists that were sorted */
    size_t count;
} FieldSets;

/* Gathers the places where the fields of every list are alike, if there are many. It keeps programs short, however wide
 * the record. A list of one stands for itself at every place, here and below. */
FieldSets field_sets_make(Planner *planner, const FieldList *lists, size_t list_count);

bool fields_share_kinds(const Planner *planner, const FieldList *lists, size_t list_count, size_t left, size_t right);

static inline size_t item_at(FieldList list, size_t index)
{
    return list.items[list.count == 1 ? 0 : index];
}

/* The items of `list` at `indexes`. */
FieldList fields_pick(Planner *planner, FieldList list, FieldList indexes);

/* planner.c */

Planner planner_make(Arena *arena, const Request *request, const ParsedExpressions *parsed, const Job *job, Error *err);

/* Each refuses a command that has grown too large, and is false after any error. */
bool planner_count_leaves(Planner *planner, size_t named);
bool planner_is_within_limits(const Planner *planner, const BuildContext *context);

/* As `reader_sample`. The run will meet bad data again, but perhaps not a failure of the system, which ends the plan.
 */
ColumnSample *planner_sample(Planner *planner, const bool *awaited, Error *problem);

/* Loads `fields`, which are alike. With USE_BITS, a bool is its byte. */
Term planner_load(Planner *planner, FieldList fields, FieldUse use);

/* Adds a nameless field for each place in `lists`, which are what the definition loads. */
FieldList planner_define(Planner *planner, Definition definition, const FieldList *lists, size_t list_count);

/* Makes a result of each of the definition's sources, named with `suffix`, or as the source if that is NULL. Without
 * `families`, each is its own. */
void planner_add_results(Planner *planner, Definition definition, const char *suffix, const FieldList *families);

/* A field, or a result, that is just `value`. */
size_t planner_define_value(Planner *planner, const char *name, Value value);
void planner_add_result(Planner *planner, const char *name, Value value);

/* For terms that are computed from `fields`, if any. */
BuildContext planner_context(Planner *planner, FieldList fields);

/* Stops the run where one of the term's hazards comes true, and so does `guard`. */
void planner_check(Planner *planner, Term term, Value guard);

/* The fields that a definition's results at `indexes` are computed from. */
static inline FieldList planner_sources(Planner *planner, const Definition *definition, FieldList indexes)
{
    return fields_pick(planner, definition->sources, indexes);
}

/* For a definition whose results are untyped where their sources are. */
bool planner_source_is_untyped(const Planner *planner, const Definition *definition, size_t index);

static inline Value planner_and(Planner *planner, Value a, Value b)
{
    return program_binary(planner->program, OP_AND, a, b);
}

static inline Value planner_or(Planner *planner, Value a, Value b)
{
    return program_binary(planner->program, OP_OR, a, b);
}

static inline Value planner_not(Planner *planner, Value a)
{
    return program_unary(planner->program, OP_NOT, a);
}

static inline bool planner_ok(const Planner *planner)
{
    return !planner->err->kind;
}

/* lets.c */

/* Defines the lets that can be. Others wait for the second function, once the results are in scope. */
MUST_CHECK bool plan_lets(Planner *planner);
MUST_CHECK bool plan_lets_of_results(Planner *planner);

/* A bool that is never missing: whether any of `flags` is true. */
Term plan_any_true(Planner *planner, FieldList flags);

/* The same, of an expression. */
Term plan_condition(Planner *planner, const Expression *expression);

/* Makes the truth of an expression a result called `name`, or one for each element if it has arrays. */
MUST_CHECK bool plan_condition_results(Planner *planner, const Expression *expression, const char *name);

/* Narrows `holds` to the rows where all the conditions are true. */
void plan_conditions(Planner *planner, Expressions conditions, Value *holds);

/* boundaries.c */

/* Sets `keys` and `boundary`. If the command gives no rule, `by_record` makes every field a key. */
MUST_CHECK bool plan_boundaries(Planner *planner, bool by_record);

/* True where the record `shift` rows on is absent or in another run; and the opposite. */
Value plan_other_run(Planner *planner, int64_t shift);
Value plan_same_run(Planner *planner, int64_t shift);

Value plan_is_first_row(Planner *planner);

/* groups.c */

/* Sets `by` and `group_keys`. */
MUST_CHECK bool plan_group_keys(Planner *planner);

/* Once the program is finished: replaces it by one that works within groups. */
MUST_CHECK bool plan_grouping(Planner *planner, Job *job);

/* part.c: keeps the program to the rows or runs of the job's portion. */
void plan_part_range(Planner *planner, Job *job);

/* given.c */

typedef enum { SIDE_BEFORE, SIDE_AFTER } EdgeSide;

MUST_CHECK bool plan_edge_values(Planner *planner, EdgeSide side);

/* Once the program is finished. */
MUST_CHECK bool plan_edge_record(Planner *planner, EdgeSide side, Job *job);
