/* The C library reads the zone's file and knows its rules. It is asked for the offset at short intervals, and each
 * change between two of those is found by bisection. */
#include "number/zone.h"

#include "kernels/text/parse_time.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

/* The shortest period in the database lasts four days. From ZONE_CYCLE on, periods last months. */
enum { PROBE_SECONDS = 3 * DAY_SECONDS, CYCLE_PROBE_SECONDS = 60 * DAY_SECONDS };

static int library_offset(I64 instant)
{
    struct tm parts;
    return localtime_r(&(time_t){instant}, &parts) ? (int)parts.tm_gmtoff : 0;
}

static ZoneChange change_at(I64 instant, int offset_before, int offset)
{
    return (ZoneChange){(U32)instant, (I32)(instant >> 32), offset_before, offset};
}

/* The first instant after `early`, and up to `late`, that has another offset than `offset`. Most changes come 52 or 53
 * weeks after the last but one, `year_before`; the library is slow for years that its file does not list. */
static I64 find_change(I64 early, I64 late, int offset, I64 year_before)
{
    for (I64 weeks = 52; weeks <= 53; weeks++) {
        I64 guess = year_before + weeks * WEEK_SECONDS;
        if (guess > early && guess <= late && library_offset(guess) != offset && library_offset(guess - 1) == offset)
            return guess;
    }
    while (late - early > 1) {
        I64 middle = early + (late - early) / 2;
        *(library_offset(middle) == offset ? &early : &late) = middle;
    }
    return late;
}

/* Lists the changes of the zone that TZ names, up to the first after ZONE_END, and returns their number. */
static size_t list_changes(ZoneChange *changes)
{
    int offset = library_offset(ZONE_START);
    size_t count = 0;
    changes[count++] = change_at(-ZONE_FOREVER, offset, offset);
    for (I64 early = ZONE_START; early < ZONE_END + (I64)366 * DAY_SECONDS && count < MAX_ZONE_CHANGES - 1;) {
        I64 late = early + (early < ZONE_CYCLE ? PROBE_SECONDS : CYCLE_PROBE_SECONDS);
        if (library_offset(late) != offset) {
            late = find_change(early, late, offset, instant_of_change(&changes[count - MIN(count, 2)]));
            changes[count] = change_at(late, offset, library_offset(late));
            offset = changes[count++].offset;
        }
        early = late;
    }
    return count;
}

static size_t list_changes_in_file(Arena *arena, const char *path, ZoneChange *changes)
{
    const char *preset = getenv("TZ");
    preset = preset ? arena_printf(arena, "%s", preset) : NULL;
    if (setenv("TZ", arena_printf(arena, ":%s", path), true) != 0)
        arena->exhausted();
    tzset();
    size_t count = list_changes(changes);
    if (preset ? setenv("TZ", preset, true) : unsetenv("TZ"))
        arena->exhausted();
    return count;
}

/* The C library takes UTC for a zone that it cannot find, so the file is checked first. */
static bool is_zone_file(const char *path)
{
    char magic[4];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool is_zone = fread(magic, sizeof magic, 1, file) && memcmp(magic, "TZif", sizeof magic) == 0;
    fclose(file);
    return is_zone;
}

static bool find_zone_file(Arena *arena, const char *name, const char **path, Error *err)
{
    const char *folder = getenv("TZDIR");
    folder = folder && *folder == '/' ? folder : "/usr/share/zoneinfo";
    *path = arena_printf(arena, "%s/%s", folder, name);
    if (strncmp(name, "right/", strlen("right/")) == 0)
        return fail(err, ERROR_USAGE, "%s counts leap seconds, and seam does not; leave out right/", quoted(name).text);
    if (*name != '/' && !strstr(name, "..") && is_zone_file(*path))
        return true;
    if (!is_zone_file(arena_printf(arena, "%s/UTC", folder)))
        return fail(err, ERROR_SYSTEM, "%s has no time zones; install the package tzdata", folder);
    return fail(err, ERROR_USAGE, "no time zone is named %s; names such as Europe/Berlin are the files under %s",
                quoted(name).text, folder);
}

static bool read_fixed_offset(const char *name, int *offset)
{
    TimeCursor cursor = {name, name + strlen(name)};
    return (*name == '+' || *name == '-') && take_zone(&cursor, offset) && cursor.at == cursor.end;
}

bool zone_load(Arena *arena, const char *name, const Zone **loaded, Error *err)
{
    ZoneTable *table = ARENA_NEW(arena, ZoneTable, 1);
    const char *path;
    size_t count = 1;
    int offset = 0;
    if (read_fixed_offset(name, &offset))
        table->changes[0] = change_at(-ZONE_FOREVER, offset, offset);
    else if (find_zone_file(arena, name, &path, err))
        count = list_changes_in_file(arena, path, table->changes);
    else
        return false;
    offset = table->changes[count - 1].offset;
    table->changes[count++] = change_at(ZONE_FOREVER, offset, offset);
    for (I64 bucket = 0, latest = 0; bucket < ZONE_BUCKETS; bucket++) {
        while (instant_of_change(&table->changes[latest + 1]) <= ZONE_START + (bucket << ZONE_BUCKET_BITS))
            latest++;
        table->latest_change[bucket] = (U16)latest;
    }
    Zone *zone = ARENA_NEW(arena, Zone, 1);
    *zone = (Zone){name, table, offsetof(ZoneTable, changes) + count * sizeof(ZoneChange)};
    *loaded = zone;
    return true;
}

int zone_offset_at(const Zone *zone, I64 instant)
{
    return zone_period_at(zone_table(zone), MAX(-ZONE_FOREVER / 2, MIN(instant, ZONE_FOREVER / 2))).offset;
}
