#include "schema/field_index.h"

#include "base/nearest.h"
#include "base/order.h"
#include "base/utf8.h"
#include "kernels/text/cell_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

typedef struct {
    const char *text;
    size_t length;
} Trimmed;

static Trimmed trimmed(const char *name)
{
    STRING bare = without_blanks(text_between(name, name + strlen(name)));
    return (Trimmed){(const char *)bare.bytes, bare.length};
}

static void drop(Trimmed *name, size_t bytes)
{
    *name = (Trimmed){name->text + bytes, name->length - bytes};
}

/* Removes the first character of `name`, and returns it in lower case. A byte that is not UTF-8 equals only itself. */
static long take_letter(Trimmed *name)
{
    uint8_t first = (uint8_t)*name->text;
    uint32_t code;
    size_t length = utf8_read((const uint8_t *)name->text, name->length, &code);
    drop(name, length ? length : 1);
    if (length <= 1)
        return length ? tolower(first) : -first;
    locale_t locale = utf8_locale();
    return locale ? towlower_l(towupper_l(code, locale), locale) : code; /* Greek has two small sigmas */
}

/* Compares the beginning of `name` with `start`, ignoring case. If they agree, `name` is advanced past that
 * beginning. */
static int start_order(Trimmed *name, Trimmed start)
{
    while (start.length) {
        if (!name->length)
            return -1;
        size_t same = 0;
        while (same < name->length && same < start.length && name->text[same] == start.text[same] &&
               isascii(start.text[same]))
            same++;
        if (same) {
            drop(name, same);
            drop(&start, same);
            continue;
        }
        long a = take_letter(name), b = take_letter(&start);
        if (a != b)
            return ORDER_OF(a, b);
    }
    return 0;
}

static int loose_order(const char *left, const char *right)
{
    Trimmed rest = trimmed(left);
    int order = start_order(&rest, trimmed(right));
    return order ? order : rest.length > 0;
}

static int exact_order(const char *left, const char *right)
{
    int order = loose_order(left, right);
    return order ? order : strcmp(left, right);
}

static int prefix_order(const char *name, const char *prefix)
{
    Trimmed rest = trimmed(name);
    return start_order(&rest, trimmed(prefix));
}

static int leaf_order(const void *a, const void *b)
{
    return exact_order((*(const Leaf *const *)a)->name, (*(const Leaf *const *)b)->name);
}

/* `loose_order`, `exact_order` or `prefix_order`. Each agrees with the order of the index, so its matches are adjacent
 * there. */
typedef int NameOrder(const char *name, const char *wanted);

/* The first position in `sorted` whose name is not below `wanted`. */
static size_t first_from(const FieldIndex *index, NameOrder *order, const char *wanted)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (order(index->sorted[middle]->name, wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

FieldIndex field_index_make(Arena *arena, const Leaf *leaves, size_t count)
{
    FieldIndex index = {leaves, count, ARENA_NEW(arena, const Leaf *, count)};
    for (size_t i = 0; i < count; i++)
        index.sorted[i] = &leaves[i];
    qsort(index.sorted, count, sizeof(const Leaf *), leaf_order);
    return index;
}

void field_index_extend(Arena *arena, FieldIndex *index, const Leaf *leaves, size_t count)
{
    if (leaves != index->leaves)
        *index = (FieldIndex){.leaves = leaves};
    FieldIndex unmoved = *index, added = field_index_make(arena, leaves + index->count, count - index->count);
    while (index->count < count)
        *ARENA_PUSH(arena, index->sorted, index->count) = NULL;
    while (added.count--) {
        size_t position = first_from(&unmoved, exact_order, added.sorted[added.count]->name);
        const Leaf **slot = index->sorted + position + added.count;
        memmove(slot + 1, index->sorted + position, (unmoved.count - position) * sizeof(const Leaf *));
        *slot = added.sorted[added.count];
        unmoved.count = position;
    }
}

static bool matches_at(const FieldIndex *index, size_t position, NameOrder *order, const char *wanted)
{
    return position < index->count && order(index->sorted[position]->name, wanted) == 0;
}

static FieldMatch find_leaf(const FieldIndex *index, const char *name, bool loosely, size_t *leaf)
{
    NameOrder *order = loosely ? loose_order : exact_order;
    size_t position = first_from(index, order, name);
    if (!matches_at(index, position, order, name))
        return FIELD_UNKNOWN;
    *leaf = (size_t)(index->sorted[position] - index->leaves);
    return matches_at(index, position + 1, order, name) ? FIELD_AMBIGUOUS : FIELD_FOUND;
}

FieldMatch field_find_leaf(const FieldIndex *index, const char *name, size_t *leaf)
{
    FieldMatch match = find_leaf(index, name, false, leaf);
    return match == FIELD_UNKNOWN ? find_leaf(index, name, true, leaf) : match;
}

/* The part of the name `leaf` that matches `parent`, if the leaf is a member of that array or record. Else `text` is
 * NULL. */
static Trimmed parent_in(const char *leaf, Trimmed parent, bool loosely)
{
    Trimmed rest = loosely ? trimmed(leaf) : (Trimmed){leaf, strlen(leaf)};
    const char *start = rest.text;
    if ((!loosely && strncmp(leaf, parent.text, parent.length) != 0) || start_order(&rest, parent))
        return (Trimmed){0};
    bool is_member = (rest.text[0] == '.' && rest.text[1] && !isblank((unsigned char)rest.text[1])) ||
                     (rest.text[0] == '[' && isdigit((unsigned char)rest.text[1]));
    return (Trimmed){is_member ? start : NULL, (size_t)(rest.text - start)};
}

static int index_order(const void *a, const void *b)
{
    return ORDER_OF(*(const size_t *)a, *(const size_t *)b);
}

static FieldMatch find_members(Arena *arena, const FieldIndex *index, const char *name, bool loosely, FieldList *found)
{
    Trimmed parent = loosely ? trimmed(name) : (Trimmed){name, strlen(name)}, matched = {0};
    size_t first = found->count;
    for (const char *mark = ".["; *mark && index->count; mark++) {
        const char *prefix = arena_printf(arena, "%.*s%c", (int)parent.length, parent.text, *mark);
        for (size_t at = first_from(index, prefix_order, prefix); matches_at(index, at, prefix_order, prefix); at++) {
            Trimmed own = parent_in(index->sorted[at]->name, parent, loosely);
            if (!own.text)
                continue;
            if (matched.text && (own.length != matched.length || memcmp(own.text, matched.text, own.length) != 0))
                return FIELD_AMBIGUOUS;
            matched = own;
            *ARENA_PUSH(arena, found->items, found->count) = (size_t)(index->sorted[at] - index->leaves);
        }
    }
    if (!matched.text)
        return FIELD_UNKNOWN;
    qsort(found->items + first, found->count - first, sizeof *found->items, index_order);
    return FIELD_FOUND;
}

FieldMatch field_find_matching(Arena *arena, const FieldIndex *index, const char *name, bool loosely, FieldList *found)
{
    size_t leaf;
    FieldMatch match = find_leaf(index, name, loosely, &leaf);
    if (match == FIELD_FOUND)
        *ARENA_PUSH(arena, found->items, found->count) = leaf;
    return match == FIELD_UNKNOWN ? find_members(arena, index, name, loosely, found) : match;
}

FieldMatch field_find(Arena *arena, const FieldIndex *index, const char *name, FieldList *found)
{
    FieldMatch match = field_find_matching(arena, index, name, false, found);
    return match == FIELD_UNKNOWN ? field_find_matching(arena, index, name, true, found) : match;
}

/* The name nearest to `name`, among the leaves and their outermost arrays and records. A leaf such as "Wind [MWh]" is
 * also near to what is near its first words. */
static Nearest nearest_field(const FieldIndex *index, const char *name)
{
    Nearest nearest = nearest_start(name);
    for (const Leaf *leaf = index->leaves; leaf < index->leaves + index->count; leaf++) {
        size_t length = strlen(leaf->name), stem = strcspn(leaf->name, ".[(");
        bool is_member = parent_in(leaf->name, (Trimmed){leaf->name, stem}, false).text;
        while (!is_member && stem && isblank((unsigned char)leaf->name[stem - 1]))
            stem--;
        nearest_offer(&nearest, leaf->name, length);
        nearest_offer(&nearest, leaf->name, stem);
        if (nearest.name == leaf->name && !is_member)
            nearest.length = length;
    }
    return nearest;
}

void field_name_failure(const char *name, FieldMatch match, Error *err)
{
    if (match == FIELD_AMBIGUOUS)
        error_set(err, ERROR_USAGE, "%s could mean more than one column", quoted(name).text);
    else
        error_set(err, ERROR_USAGE, "no column is named %s", quoted(name).text);
}

bool field_explain(const FieldIndex *index, const char *name, FieldMatch match, Error *err)
{
    Nearest nearest = nearest_field(index, name);
    field_name_failure(name, match, err);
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
