/* Sorts fields into sets that can be computed as one array. */
#include "plan/planner.h"

#include <stdlib.h>
#include <sys/param.h>

/* Fewer leaves than this are computed one by one, each in a GPU thread's own registers. */
enum { MIN_SET = 16 };

typedef struct {
    const Planner *planner;
    const FieldList *lists;
    size_t list_count;
} Sorting;

static int kind_order(const Sorting *sorting, size_t left, size_t right)
{
    for (const FieldList *list = sorting->lists; list < sorting->lists + sorting->list_count; list++) {
        uint64_t a = sorting->planner->traits[item_at(*list, left)].kind,
                 b = sorting->planner->traits[item_at(*list, right)].kind;
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

bool planner_are_alike(const Planner *planner, const FieldList *lists, size_t list_count, size_t left, size_t right)
{
    return !kind_order(&(Sorting){planner, lists, list_count}, left, right);
}

static int place_order(const void *left, const void *right, void *sorting)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = kind_order(sorting, a, b);
    return order ? order : (a > b) - (a < b);
}

AlikeSets planner_sort_alike(Planner *planner, const FieldList *lists, size_t list_count)
{
    Sorting sorting = {planner, lists, list_count};
    size_t count = !list_count;
    for (size_t i = 0; i < list_count; i++)
        count = MAX(count, lists[i].count);
    size_t *places = ARENA_NEW(planner->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, count, sizeof *places, place_order, &sorting);
    AlikeSets sets = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && !kind_order(&sorting, places[start], places[end]))
            end++;
        size_t size = end - start >= MIN_SET ? end - start : 1;
        for (size_t at = start; at < end; at += size)
            *ARENA_PUSH(planner->arena, sets.items, sets.count) = (FieldList){places + at, size};
    }
    return sets;
}

FieldList planner_pick(Planner *planner, FieldList list, FieldList places)
{
    if (list.count == 1)
        return list;
    FieldList picked = {ARENA_NEW(planner->arena, size_t, places.count), places.count};
    for (size_t i = 0; i < places.count; i++)
        picked.items[i] = list.items[places.items[i]];
    return picked;
}
