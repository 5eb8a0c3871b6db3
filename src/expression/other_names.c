#include "expression/other_names.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *ours;
    const char *theirs; /* names with blanks between them */
} Synonyms;

static const Synonyms functions[] = {
    {"abs", "fabs absolute"},
    {"acos", "arccos"},
    {"argmax", "arg_max idxmax max_by"},
    {"argmin", "arg_min idxmin min_by"},
    {"asin", "arcsin"},
    {"atan", "arctan"},
    {"atan2", "arctan2"},
    {"bfill", "backfill backward_fill"},
    {"ceil", "ceiling"},
    {"coalesce", "ifnull nvl fillna fill_null"},
    {"contains", "str.contains like instr"},
    {"count", "len length size"},
    {"delta", "diff difference"},
    {"ewma", "ewm ema ewm_mean"},
    {"f64", "float double float64 to_numeric"},
    {"ffill", "pad locf forward_fill"},
    {"first", "first_value"},
    {"floor", "date_trunc time_bucket"},
    {"i64", "int integer int64"},
    {"if", "iif ifelse where when case"},
    {"interp", "interpolate"},
    {"isnan", "is_nan"},
    {"isnull", "isna is_null"},
    {"last", "last_value"},
    {"log", "ln"},
    {"max", "greatest maximum"},
    {"mean", "avg average"},
    {"min", "least minimum"},
    {"next", "lead"},
    {"prev", "lag shift previous"},
    {"prod", "product"},
    {"quantile", "percentile percentile_cont quantile_cont"},
    {"row", "row_number"},
    {"startswith", "starts_with str.startswith str.starts_with"},
    {"std", "stddev stdev stddev_samp sd"},
    {"time", "strptime to_datetime to_timestamp"},
    {"var", "variance var_samp"},
    {"weekday", "dayofweek day_of_week dow isodow isoweekday"},
};

/* Where one prefix starts another, the longer comes first. */
static const Synonyms prefixes[] = {
    {"cum", "cumulative_ cum_ cum running_ expanding_"},
    {"rolling_", "rolling_ rolling roll_ moving_ move_"},
};

static const Synonyms operators[] = {
    {"x ** y", "pow power"},
    {"x % y", "mod"},
    {"x in (a, b)", "isin is_in"},
    {"a <= x <= b", "between is_between"},
    {"not isnull(x)", "notnull notna is_not_null"},
    {"x / prev(x) - 1", "pct_change"},
    {"pi", "pi"},
};

/* Looks for `*name`, or with `as_prefix` for its start. If that is found, moves `*name` past it and returns our word.
 */
static const char *take_synonym(const Synonyms *table, size_t count, const char **name, bool as_prefix)
{
    for (const Synonyms *row = table; row < table + count; row++) {
        for (const char *word = row->theirs; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if (strncasecmp(*name, word, length) == 0 && (as_prefix || !(*name)[length])) {
                *name += length;
                return row->ours;
            }
            word += length;
        }
    }
    return NULL;
}

const char *function_name_in_seam(Arena *arena, const char *name)
{
    const char *prefix = take_synonym(prefixes, COUNT_OF(prefixes), &name, true);
    const char *stem = take_synonym(functions, COUNT_OF(functions), &name, false);
    return arena_printf(arena, "%s%s", prefix ? prefix : "", stem ? stem : name);
}

const char *function_as_operator(const char *name)
{
    return take_synonym(operators, COUNT_OF(operators), &name, false);
}
