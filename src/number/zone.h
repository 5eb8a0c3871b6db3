/* number/zone.h: the zones of the system's tz database. Wherever a function takes a zone, NULL stands for UTC. */
#pragma once

#include "base/arena.h"
#include "kernels/value/zone.h"

typedef struct Zone {
    const char *name;
    const ZoneTable *table;
    size_t table_bytes; /* that exist at `table` */
} Zone;

/* Loads a zone such as Europe/Berlin, or a fixed offset such as +05:30. An unknown name is ERROR_USAGE. This sets
 * TZ meanwhile, so call it before any thread starts. */
MUST_CHECK bool zone_load(Arena *arena, const char *name, const Zone **zone, Error *err);

static inline const ZoneTable *zone_table(const Zone *zone)
{
    return zone ? zone->table : NULL;
}

/* The seconds by which the zone's clocks are ahead of UTC at `instant`, which is in seconds since 1970. */
int zone_offset_at(const Zone *zone, I64 instant);
