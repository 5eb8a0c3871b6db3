#include "record/field_index.h"

#include "base/nearest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *text;
    size_t length;
} Trimmed;

static Trimmed trimmed(const char *name)
{
    Trimmed result = {name + strspn(name, " \t"), 0};
    result.length = strlen(result.text);
    while (result.length && isblank((unsigned char)result.text[result.length - 1]))
        result.length--;
    return result;
}

static int loose_order(const char *left, const char *right)
{
    Trimmed a = trimmed(left), b = trimmed(right);
    int order = strncasecmp(a.text, b.text, a.length < b.length ? a.length : b.length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int leaf_order(const void *a, const void *b)
{
    return loose_order((*(const Leaf *const *)a)->name, (*(const Leaf *const *)b)->name);
}

FieldIndex field_index_make(Arena *arena, const Leaf *leaves, size_t count)
{
    FieldIndex index = {leaves, count, ARENA_NEW(arena, const Leaf *, count)};
    for (size_t i = 0; i < count; i++)
        index.sorted[i] = &leaves[i];
    qsort(index.sorted, count, sizeof(const Leaf *), leaf_order);
    return index;
}

static FieldMatch find_leaf(const FieldIndex *index, const char *name, bool loosely, size_t *leaf)
{
    size_t low = 0, high = index->count, matches = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (loose_order(index->sorted[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < index->count && matches < 2 && loose_order(index->sorted[low]->name, name) == 0; low++) {
        if (loosely || strcmp(index->sorted[low]->name, name) == 0) {
            *leaf = (size_t)(index->sorted[low] - index->leaves);
            matches++;
        }
    }
    return matches == 1 ? FIELD_FOUND : matches ? FIELD_AMBIGUOUS : FIELD_UNKNOWN;
}

FieldMatch field_find_leaf(const FieldIndex *index, const char *name, size_t *leaf)
{
    FieldMatch match = find_leaf(index, name, false, leaf);
    return match == FIELD_UNKNOWN ? find_leaf(index, name, true, leaf) : match;
}

static FieldMatch find_members(Arena *arena, const FieldIndex *index, const char *name, bool loosely, FieldList *found)
{
    Trimmed parent = loosely ? trimmed(name) : (Trimmed){name, strlen(name)};
    const char *spelling = NULL;
    for (size_t i = 0; i < index->count; i++) {
        const char *leaf = loosely ? trimmed(index->leaves[i].name).text : index->leaves[i].name;
        if ((loosely ? strncasecmp : strncmp)(leaf, parent.text, parent.length) != 0)
            continue;
        const char *rest = leaf + parent.length;
        if (!(rest[0] == '.' && rest[1] && !isblank((unsigned char)rest[1])) &&
            !(rest[0] == '[' && isdigit((unsigned char)rest[1])))
            continue;
        if (spelling && strncmp(spelling, leaf, parent.length) != 0)
            return FIELD_AMBIGUOUS;
        spelling = leaf;
        *ARENA_PUSH(arena, found->items, found->count) = i;
    }
    return spelling ? FIELD_FOUND : FIELD_UNKNOWN;
}

FieldMatch field_find_spelt(Arena *arena, const FieldIndex *index, const char *name, bool loosely, FieldList *found)
{
    size_t leaf;
    FieldMatch match = find_leaf(index, name, loosely, &leaf);
    if (match == FIELD_FOUND)
        *ARENA_PUSH(arena, found->items, found->count) = leaf;
    return match == FIELD_UNKNOWN ? find_members(arena, index, name, loosely, found) : match;
}

FieldMatch field_find(Arena *arena, const FieldIndex *index, const char *name, FieldList *found)
{
    FieldMatch match = field_find_spelt(arena, index, name, false, found);
    return match == FIELD_UNKNOWN ? field_find_spelt(arena, index, name, true, found) : match;
}

/* Arrays and records have names too. */
static Nearest nearest_field(const FieldIndex *index, const char *name)
{
    Nearest nearest = nearest_start(name);
    for (const Leaf *leaf = index->leaves; leaf < index->leaves + index->count; leaf++) {
        nearest_offer(&nearest, leaf->name, strlen(leaf->name));
        nearest_offer(&nearest, leaf->name, strcspn(leaf->name, ".["));
    }
    return nearest;
}

bool field_explain(const FieldIndex *index, const char *name, FieldMatch match, Error *err)
{
    Nearest nearest = nearest_field(index, name);
    if (match == FIELD_AMBIGUOUS)
        error_set(err, ERROR_USAGE, "%s could mean more than one column", quoted(name).text);
    else
        error_set(err, ERROR_USAGE, "no column is named %s", quoted(name).text);
    if (match == FIELD_UNKNOWN && nearest.name)
        error_append(err, " (did you mean %s?)", excerpt(nearest.name, nearest.length).text);
    error_append(err, "; the columns are ");
    size_t listed = 0;
    for (; listed < index->count && strlen(err->message) < sizeof err->message / 2; listed++)
        error_append(err, "%s%s", listed ? ", " : "", quoted(index->leaves[listed].name).text);
    if (listed < index->count)
        error_append(err, " and %zu more", index->count - listed);
    return nearest.name;
}

const char *field_name_with_suffix(Arena *arena, const char *name, const char *suffix)
{
    Trimmed bare = trimmed(name);
    name = arena_copy(arena, bare.text, bare.length);
    const char *subscript = field_subscript(name);
    return arena_printf(arena, "%.*s%s%s", (int)(subscript - name), name, suffix, subscript);
}

const char *field_subscript(const char *name)
{
    const char *open = strrchr(name, '[');
    size_t digits = open ? strspn(open + 1, "0123456789") : 0;
    return digits && strcmp(open + 1 + digits, "]") == 0 ? open : name + strlen(name);
}
