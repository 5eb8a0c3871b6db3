#include "plan/field_sets.h"

#include "base/order.h"
#include "plan/planner.h"

#include <stdlib.h>
#include <sys/param.h>

/* Fewer fields than this are computed one by one, each in a GPU thread's own registers. */
enum { MIN_SET = 16 };

typedef struct {
    const Planner *planner;
    const FieldList *lists;
    size_t list_count;
} Sorting;

static int kind_order(const Sorting *sorting, size_t left, size_t right)
{
    for (const FieldList *list = sorting->lists; list < sorting->lists + sorting->list_count; list++) {
        uint64_t a = sorting->planner->fields.traits[item_at(*list, left)].kind,
                 b = sorting->planner->fields.traits[item_at(*list, right)].kind;
        if (a != b)
            return ORDER_OF(a, b);
    }
    return 0;
}

bool fields_share_kinds(const Planner *planner, const FieldList *lists, size_t list_count, size_t left, size_t right)
{
    return !kind_order(&(Sorting){planner, lists, list_count}, left, right);
}

static int index_order(const void *left, const void *right, void *sorting)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = kind_order(sorting, a, b);
    return order ? order : ORDER_OF(a, b);
}

FieldSets field_sets_make(Planner *planner, const FieldList *lists, size_t list_count)
{
    Sorting sorting = {planner, lists, list_count};
    size_t count = !list_count;
    for (size_t i = 0; i < list_count; i++)
        count = MAX(count, lists[i].count);
    size_t *indexes = ARENA_NEW(planner->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        indexes[i] = i;
    qsort_r(indexes, count, sizeof *indexes, index_order, &sorting);
    FieldSets sets = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && !kind_order(&sorting, indexes[start], indexes[end]))
            end++;
        size_t size = end - start >= MIN_SET ? end - start : 1;
        for (size_t at = start; at < end; at += size)
            *ARENA_PUSH(planner->arena, sets.items, sets.count) = (FieldList){indexes + at, size};
    }
    return sets;
}

FieldList fields_pick(Planner *planner, FieldList list, FieldList indexes)
{
    if (list.count == 1)
        return list;
    FieldList picked = {ARENA_NEW(planner->arena, size_t, indexes.count), indexes.count};
    for (size_t i = 0; i < indexes.count; i++)
        picked.items[i] = list.items[indexes.items[i]];
    return picked;
}
