/* The C library reads the zone's file, and knows the rule for the years after the changes that the file lists. It is
 * asked for the offset at each listed change. The rule's changes are found by bisection. */
#include "number/zone.h"

#include "kernels/text/parse_time.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { PROBE_SECONDS = 7 * DAY_SECONDS }; /* less than any period of a rule */
enum { KINDS_OF_YEAR = 2 * 7 };           /* leap or not, by first weekday */
enum { LAST_YEAR = 2100 + ERA_YEARS };    /* it starts at ZONE_END */

/* The start of each of the two blocks of a TZif file (RFC 8536). Its numbers are big-endian. */
typedef struct {
    char magic[4], version, unused[15];
    uint32_t utc_flags, standard_flags, leap_seconds, changes, types, name_bytes;
} FileHeader;

typedef struct {
    ZoneChange *changes; /* has room for MAX_ZONE_CHANGES */
    size_t count;
} ChangeList;

static int latest_offset(const ChangeList *list)
{
    return list->changes[list->count - 1].offset;
}

static void add_change(ChangeList *list, I64 instant, int offset)
{
    int before = list->count ? latest_offset(list) : offset;
    list->changes[list->count++] = (ZoneChange){(U32)instant, (I32)(instant >> 32), before, offset};
}

/* Leaves room for the table's last change. */
static void add_if_new(ChangeList *list, I64 instant, int offset)
{
    if (offset != latest_offset(list) && list->count < MAX_ZONE_CHANGES - 1)
        add_change(list, instant, offset);
}

static int library_offset(I64 instant)
{
    struct tm parts;
    return localtime_r(&(time_t){instant}, &parts) ? (int)parts.tm_gmtoff : 0;
}

/* Adds the changes after `start`, up to and at `end`. */
static void search_changes(ChangeList *list, I64 start, I64 end)
{
    for (I64 late; start < end; start = late) {
        late = MIN(start + PROBE_SECONDS, end);
        if (library_offset(late) == latest_offset(list))
            continue;
        for (I64 early = start; late - early > 1;) {
            I64 middle = early + (late - early) / 2;
            *(library_offset(middle) == latest_offset(list) ? &early : &late) = middle;
        }
        add_if_new(list, late, library_offset(late));
    }
}

static I64 start_of_year(I64 year)
{
    return first_day_of_month(12 * (year - 1970)) * DAY_SECONDS;
}

/* Adds the changes after `listed`, the file's last. The library is slow there. But a rule gives the same dates in all
 * years of one kind, so only the first year of each kind is searched. */
static void add_changes_by_rule(ChangeList *list, I64 listed)
{
    struct {
        I64 start;
        size_t first, end; /* its changes; `end` is 0 until a year of the kind is met */
    } kinds[KINDS_OF_YEAR] = {0};
    U64 weekday;
    I64 year = date_of_days(divide_down(listed, DAY_SECONDS, &(U64){0})).year + 1;
    search_changes(list, listed, start_of_year(year));
    for (; year <= LAST_YEAR; year++) {
        I64 start = start_of_year(year), end = start_of_year(year + 1);
        divide_down(start / DAY_SECONDS, 7, &weekday);
        __typeof__(*kinds) *kind = &kinds[2 * weekday + (end - start > (I64)365 * DAY_SECONDS)];
        for (size_t i = kind->first; i < kind->end; i++)
            add_if_new(list, instant_of_change(&list->changes[i]) - kind->start + start, list->changes[i].offset);
        if (kind->end)
            continue;
        kind->start = start;
        kind->first = list->count;
        search_changes(list, start, end);
        kind->end = list->count;
    }
}

static bool read_header(FILE *file, FileHeader *header)
{
    return fread(header, sizeof *header, 1, file) && memcmp(header->magic, "TZif", sizeof header->magic) == 0;
}

/* Opens a zone's file at its 64-bit instants of change, and counts those. NULL if it is no such file. The library would
 * take that for UTC. */
static FILE *open_zone_file(const char *path, size_t *count)
{
    enum {
        CHANGE_BYTES = 5,
        TYPE_BYTES = 6,
        LEAP_SECOND_BYTES = 8
    }; /* in the first block, which has 32-bit instants */
    FileHeader header;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    if (read_header(file, &header) &&
        fseek(file,
              (long)be32toh(header.changes) * CHANGE_BYTES + (long)be32toh(header.types) * TYPE_BYTES +
                  (long)be32toh(header.leap_seconds) * LEAP_SECOND_BYTES + be32toh(header.name_bytes) +
                  be32toh(header.utc_flags) + be32toh(header.standard_flags),
              SEEK_CUR) == 0 &&
        read_header(file, &header)) {
        *count = be32toh(header.changes);
        return file;
    }
    fclose(file);
    return NULL;
}

/* Lists the changes of the zone that TZ names. `file` is that zone's, as `open_zone_file` leaves it. */
static bool list_changes(FILE *file, size_t count, ChangeList *list)
{
    I64 listed = ZONE_START;
    add_change(list, -ZONE_FOREVER, library_offset(listed));
    for (U64 stored; count--;) {
        if (!fread(&stored, sizeof stored, 1, file))
            return false;
        I64 instant = (I64)be64toh(stored);
        if (instant > listed && instant < ZONE_CYCLE)
            add_if_new(list, listed = instant, library_offset(instant));
    }
    add_changes_by_rule(list, listed);
    return true;
}

static void set_tz(Arena *arena, const char *value)
{
    if (value ? setenv("TZ", value, true) : unsetenv("TZ"))
        arena->exhausted();
    tzset();
}

static bool refuse_name(Arena *arena, const char *name, const char *folder, Error *err)
{
    if (access(arena_printf(arena, "%s/UTC", folder), R_OK) != 0)
        return fail(err, ERROR_SYSTEM, "%s has no time zones; install the package tzdata", folder);
    return fail(err, ERROR_USAGE, "no time zone is named %s; names such as Europe/Berlin are the files under %s",
                quoted(name).text, folder);
}

static bool read_named_zone(Arena *arena, const char *name, ChangeList *list, Error *err)
{
    const char *folder = getenv("TZDIR"), *preset = getenv("TZ");
    folder = folder && *folder == '/' ? folder : "/usr/share/zoneinfo";
    preset = preset ? arena_printf(arena, "%s", preset) : NULL;
    if (strncmp(name, "right/", strlen("right/")) == 0)
        return fail(err, ERROR_USAGE, "%s counts leap seconds, and seam does not; leave out right/", quoted(name).text);
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    size_t count;
    FILE *file = *name != '/' && !strstr(name, "..") ? open_zone_file(path, &count) : NULL;
    if (!file)
        return refuse_name(arena, name, folder, err);
    set_tz(arena, path);
    bool is_whole = list_changes(file, count, list);
    set_tz(arena, preset);
    fclose(file);
    return is_whole || fail(err, ERROR_SYSTEM, "%s is cut short; install the package tzdata again", path);
}

static bool read_fixed_offset(const char *name, int *offset)
{
    TimeCursor cursor = {name, name + strlen(name)};
    return (*name == '+' || *name == '-') && take_zone(&cursor, offset) && cursor.at == cursor.end;
}

bool zone_load(Arena *arena, const char *name, const Zone **loaded, Error *err)
{
    ZoneTable *table = ARENA_NEW(arena, ZoneTable, 1);
    ChangeList list = {table->changes, 0};
    int offset = 0;
    if (read_fixed_offset(name, &offset))
        add_change(&list, -ZONE_FOREVER, offset);
    else if (!read_named_zone(arena, name, &list, err))
        return false;
    add_change(&list, ZONE_FOREVER, latest_offset(&list));
    for (I64 bucket = 0, latest = 0; bucket < ZONE_BUCKETS; bucket++) {
        while (instant_of_change(&table->changes[latest + 1]) <= ZONE_START + (bucket << ZONE_BUCKET_BITS))
            latest++;
        table->latest_change[bucket] = (U16)latest;
    }
    Zone *zone = ARENA_NEW(arena, Zone, 1);
    *zone = (Zone){name, table, offsetof(ZoneTable, changes) + list.count * sizeof(ZoneChange)};
    *loaded = zone;
    return true;
}

int zone_offset_at(const Zone *zone, I64 instant)
{
    return zone_period_at(zone_table(zone), MAX(-ZONE_FOREVER / 2, MIN(instant, ZONE_FOREVER / 2))).offset;
}
