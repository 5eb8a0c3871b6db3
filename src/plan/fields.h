/* plan/fields.h: the fields of a plan, and how they get into its program.
 *
 * The input's fields are numbered first. Lets and results are fields too, numbered after them. Nothing of a field is in
 * the program until the field is loaded, and an untyped field is loaded afresh for each use.
 */
#pragma once

#include "batch/reader.h"
#include "expression/term.h"
#include "plan/command.h"
#include "schema/field_index.h"

#define NO_FIELD SIZE_MAX

typedef struct Loaded Loaded;

/* How a list of computed fields is computed. An index below counts within that list. */
typedef struct Definition Definition;
struct Definition {
    /* Builds the fields at `indexes` as one term. They are of one kind. `use` matters only if they are untyped. */
    Term (*load)(Planner *planner, const Definition *self, FieldList indexes, FieldUse use);

    /* Whether the field at `index` is an untyped cell. NULL if no field is. */
    bool (*is_untyped)(const Planner *planner, const Definition *self, size_t index);

    FieldList sources;   /* for each field, the field that it is computed from; empty for an expression */
    bool keeps_type;     /* a field is written in its source's type, whatever type the program holds it in */
    bool keeps_cell;     /* a field is its source's cell, unchanged, from some record */
    bool writes_ticks;   /* a duration is written as a bare count of its unit */
    int variant;         /* a number for the callbacks */
    const void *context; /* data for the callbacks */

    size_t first_field; /* the number of the field at index 0; set by `planner_define` */
    Loaded *loaded;     /* the terms built so far, kept so that none is built twice */
    size_t loaded_count;
};

/* What the planner knows of a field beyond its Leaf. */
typedef struct {
    Definition *definition; /* NULL for a field of the input */
    uint64_t kind;          /* equal for fields that can be loaded as one array */
    size_t origin; /* for advice: the input's field whose values, or their differences, this one has; or NO_FIELD */
    const char *given_name; /* of a let: its name before any subscript was added; else NULL */
    bool is_sampled;        /* `first_use` is set */
    FieldUse first_use; /* of an untyped column: how its first value reads; USE_NUMBER_OR_TIME if that is not known */
    bool is_beside_duration; /* `note_fine_counts` has seen the field */
    bool is_untyped;         /* the field is a cell that is read as a number, a time or text, as each use asks */
    bool is_cell;            /* the field can be loaded with USE_VERBATIM */
    bool is_own_cell;        /* the field is a cell of JSON Lines input, and the output is JSON Lines too */
    bool has_reading;        /* number(), seconds() or time() reads the field, so a sample says nothing of its values */
    bool is_flag;            /* the field is a bool that the command computed, not one from the input */
    bool has_step;           /* see notes/step_note.h */
    bool covers_runs;        /* the field is a let that is computed from the whole-run form of an aggregate */
    bool is_named;           /* an option or an expression has named the field */
    bool has_initial_total;  /* the value that --before gives the field is a constant of the program */
} FieldTraits;

typedef struct {
    Leaf *leaves;        /* each field's name and type */
    FieldTraits *traits; /* one for each leaf */
    size_t count;
    size_t input_count;    /* how many of the fields are the input's */
    size_t own_cell_count; /* how many of those have the trait `is_own_cell` */
    uint64_t last_kind;    /* the latest kind given to a computed field */
    size_t running_calls;  /* goes up whenever a term is built or reused that depends on where runs restart */
} Fields;

/* Adds the reader's fields, and brings them into scope. */
void plan_input_fields(Planner *planner);

/* Sets the planner's error, unless it has one, if the field is a column of a type that seam cannot read. */
void planner_check_readable(Planner *planner, size_t field);

/* Loads `fields`, which are of one kind, as one term. With USE_BITS, a bool is loaded as its byte. */
Term planner_load(Planner *planner, FieldList fields, FieldUse use);

/* USE_NUMBER or USE_TIME, if `fields` are untyped columns of the input whose first values are all that. Else
 * USE_NUMBER_OR_TIME. */
FieldUse planner_use_like_first_value(Planner *planner, FieldList fields);

/* Adds a nameless field for each index of `lists`, which hold the fields that the definition loads. With no lists, adds
 * one field. Returns the new fields. */
FieldList planner_define(Planner *planner, Definition definition, const FieldList *lists, size_t list_count);

/* Adds a field that is just `value`, and returns its number. */
size_t planner_define_value(Planner *planner, const char *name, Value value);

/* The sources of the definition's fields at `indexes`. */
FieldList planner_sources(Planner *planner, const Definition *definition, FieldList indexes);

/* An `is_untyped` callback for a definition whose fields are untyped where their sources are. */
bool planner_source_is_untyped(const Planner *planner, const Definition *definition, size_t index);
