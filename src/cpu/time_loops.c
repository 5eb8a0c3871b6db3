#include "cpu/time_loops.h"

#include "program/operation.h"

/* Instants from `first` to `last` that all have one multiple. */
typedef struct {
    I64 first, last;
    NUMBER multiple;
} SameMultiple;

/* floor or ceil to a constant step of whole seconds or months. Neighbouring rows mostly have the same result. So once
 * two in a row do, all the instants that share it are found, and later rows are only compared with those. */
static inline void find_multiples(NUMBER *out, const NUMBER *times, size_t count, const ZoneTable *table, StepUnit unit,
                                  NUMBER step, bool upward)
{
    SameMultiple known = {.first = 1};
    for (size_t i = 0; i < count; i++) {
        I64 instant;
        bool is_in_range = time_as_instant(times[i], upward, &instant);
        if (is_in_range && instant >= known.first && instant <= known.last) {
            out[i] = known.multiple;
            continue;
        }
        out[i] = time_multiple(table, times[i], unit, step, upward);
        if (!is_in_range || !i || out[i].bits != out[i - 1].bits)
            continue;
        I64 multiple = (I64)out[i].bits, size = (I64)step.bits;
        known = upward ? (SameMultiple){zone_floor(table, multiple - 1, unit, size) + 1, multiple, out[i]}
                       : (SameMultiple){multiple, zone_ceil(table, multiple + 1, unit, size) - 1, out[i]};
    }
}

/* As `time_part`, with a look-up only where a row leaves the period of the one before. */
static inline void find_parts(NUMBER *out, const NUMBER *times, size_t count, const ZoneTable *table, TimePart part)
{
    ZonePeriod period = {0};
    for (size_t i = 0; i < count; i++) {
        I64 instant;
        if (!time_as_instant(times[i], false, &instant)) {
            out[i] = time_part(table, times[i], part);
            continue;
        }
        if (instant < period.start || instant >= period.end)
            period = zone_period_at(table, instant);
        out[i] = clock_part(instant + period.offset, part);
    }
}

/* False, with nothing done, unless one of the loops above suits the operation. */
static inline bool try_quick_loop(Operator op, NUMBER *out, const LoopArguments *arguments, size_t count)
{
    const NUMBER *step = arguments->values[1];
    const STRING *zone = arguments->values[2];
    if (op >= OP_YEAR && op <= OP_WEEKDAY) {
        find_parts(out, arguments->values[0], count, zone_in_operand(*zone), (TimePart)(op - OP_YEAR));
        return true;
    }
    if (op > OP_CEIL_MONTHS || !arguments->is_constant[1] || !step_follows_clock(*step))
        return false;
    bool upward = op >= OP_CEIL_SECONDS;
    find_multiples(out, arguments->values[0], count, zone_in_operand(*zone),
                   (StepUnit)(op - (upward ? OP_CEIL_SECONDS : OP_FLOOR_SECONDS)), *step, upward);
    return true;
}

/* clang-format off */
#define TIME_LOOP(op, expression) \
    __attribute__((flatten)) void loop_##op##_OF_TIME(void *results, const LoopArguments *arguments, size_t count) \
    { \
        const NUMBER *a = arguments->values[0], *b = arguments->values[1]; \
        const STRING *zone = arguments->values[2]; \
        if (count && !try_quick_loop(OP_##op, results, arguments, count)) \
            for (size_t i = 0; i < count; i++) \
                ((NUMBER *)results)[i] = op##_OF_TIME(a[i], b[i], *zone); \
    }
/* clang-format on */

FOR_EACH_TIME_OPERATION(TIME_LOOP)
