#include "program/checks.h"

/* One check, or a union. A node comes after the nodes that it unites. */
typedef struct {
    const CheckMessage *message; /* NULL for a union */
    Value value;                 /* where the check fails, or the union's guard */
    Checks first, second;
    bool is_of_array;
    Checks same_hash; /* the next node in the hash table's chain */
    uint32_t mark;    /* whether the node is listed, or its copy, while a set is taken apart or put together; else 0 */
} CheckNode;

enum { HASH_BITS = 12 };

struct CheckGraph {
    CheckNode *nodes; /* node 0 stands for NO_CHECKS */
    size_t count;
    Checks chains[1 << HASH_BITS];
};

static CheckNode *node_of(const Program *program, Checks checks)
{
    return &program->pending->nodes[checks];
}

static bool is_array(const Program *program, Value value)
{
    return program->instructions[value].width > 1;
}

/* Adds the node unless it is there. So a check that is moved to the same neighbour by two routes stays one check. */
static Checks add_node(Program *program, CheckNode node)
{
    if (!program->pending) {
        program->pending = ARENA_NEW(program->arena, struct CheckGraph, 1);
        *ARENA_PUSH(program->arena, program->pending->nodes, program->pending->count) = (CheckNode){0};
    }
    struct CheckGraph *graph = program->pending;
    const uint32_t golden = 0x9E3779B1;
    Checks *chain =
        &graph->chains[((node.value * golden + node.first + (uint32_t)(uintptr_t)node.message) * golden + node.second) *
                           golden >>
                       (32 - HASH_BITS)];
    for (Checks each = *chain; each; each = graph->nodes[each].same_hash) {
        const CheckNode *known = &graph->nodes[each];
        if (known->message == node.message && known->value == node.value && known->first == node.first &&
            known->second == node.second)
            return each;
    }
    node.is_of_array =
        is_array(program, node.value) || graph->nodes[node.first].is_of_array || graph->nodes[node.second].is_of_array;
    node.same_hash = *chain;
    *chain = (Checks)graph->count;
    *ARENA_PUSH(program->arena, graph->nodes, graph->count) = node;
    return *chain;
}

Checks checks_of(Program *program, Value failed, CheckMessage message)
{
    CheckMessage *kept = ARENA_NEW(program->arena, CheckMessage, 1);
    *kept = message;
    return add_node(program, (CheckNode){.message = kept, .value = failed});
}

Checks checks_union(Program *program, Checks first, Checks second, Value guard)
{
    if (!second || guard == VALUE_FALSE || first == second)
        return first;
    if (!first && guard == VALUE_TRUE)
        return second;
    return add_node(program, (CheckNode){.value = guard, .first = first, .second = second});
}

/* Whether both are single checks that fail on one condition. */
static bool is_same_condition(const Program *program, Checks a, Checks b)
{
    const CheckNode *left = node_of(program, a), *right = node_of(program, b);
    return left->message && right->message && left->value == right->value;
}

/* Only the checks that were united last are compared by their conditions. The earlier ones must be shared. */
bool checks_are_alike(Program *program, Checks a, Checks b)
{
    while (a != b) {
        if (!a || !b)
            return false;
        const CheckNode *left = node_of(program, a), *right = node_of(program, b);
        if (left->value != right->value || !left->message != !right->message)
            return false;
        if (left->second != right->second && !is_same_condition(program, left->second, right->second))
            return false;
        a = left->first;
        b = right->first;
    }
    return true;
}

/* Lists the set's nodes, each after those that it unites, and the checks in their order. The graph may be too deep for
 * recursion. */
CheckParts checks_take_apart(Program *program, Checks checks, Arena *scratch)
{
    CheckParts parts = {0};
    Checks *path = NULL;
    size_t depth = 0, most = 0;
    for (Checks next = checks; next || depth;) {
        if (next) {
            if (depth == most)
                *ARENA_PUSH(scratch, path, most) = next;
            path[depth++] = next;
        }
        CheckNode *node = node_of(program, path[depth - 1]);
        next = node->first && !node_of(program, node->first)->mark     ? node->first
               : node->second && !node_of(program, node->second)->mark ? node->second
                                                                       : NO_CHECKS;
        if (!next) {
            *ARENA_PUSH(scratch, parts.nodes, parts.count) = path[--depth];
            node->mark = true;
        }
    }
    parts.values = ARENA_NEW(scratch, Value, parts.count);
    for (size_t i = 0; i < parts.count; i++) {
        parts.values[i] = node_of(program, parts.nodes[i])->value;
        node_of(program, parts.nodes[i])->mark = 0;
    }
    return parts;
}

Checks checks_put_together(Program *program, CheckParts parts)
{
    Checks copy = NO_CHECKS;
    for (size_t i = 0; i < parts.count; i++) {
        CheckNode node = *node_of(program, parts.nodes[i]);
        copy = add_node(program, (CheckNode){.message = node.message,
                                             .value = parts.values[i],
                                             .first = node_of(program, node.first)->mark,
                                             .second = node_of(program, node.second)->mark});
        node_of(program, parts.nodes[i])->mark = copy;
    }
    for (size_t i = 0; i < parts.count; i++)
        node_of(program, parts.nodes[i])->mark = 0;
    return copy;
}

/* The rows on which a node's checks count. Conditions from before and after the folds are kept apart, since by run
 * they speak of different rows. */
typedef struct {
    Value where[2]; /* indexed by `after_fold` */
} Relevance;

/* Makes `checks` count on `rows` too. */
static void count_on(Program *program, Relevance *relevance, Checks checks, Value rows)
{
    if (!checks)
        return;
    if (!node_of(program, checks)->is_of_array) /* a single value may serve arrays of different lengths */
        rows = program_any(program, rows);
    Value *where = &relevance[checks].where[program->instructions[rows].after_fold];
    *where = program_binary(program, OP_OR, *where, rows);
}

CheckList checks_list(Program *program, Checks checks)
{
    CheckList list = {0};
    if (!checks)
        return list;
    Arena scratch = {.exhausted = program->arena->exhausted};
    CheckParts parts = checks_take_apart(program, checks, &scratch);
    Relevance *relevance = ARENA_NEW(&scratch, Relevance, program->pending->count);
    count_on(program, relevance, checks, VALUE_TRUE);
    for (size_t i = parts.count; i--;) {
        CheckNode node = *node_of(program, parts.nodes[i]);
        Value *where = relevance[parts.nodes[i]].where;
        if (where[false] == VALUE_TRUE)
            where[true] = VALUE_FALSE;
        for (Value *rows = where; rows < where + 2; rows++) {
            count_on(program, relevance, node.first, *rows);
            *rows = program_binary(program, OP_AND, *rows, node.value);
            count_on(program, relevance, node.second, *rows);
        }
    }
    for (size_t i = 0; i < parts.count; i++) {
        const CheckMessage *message = node_of(program, parts.nodes[i])->message;
        for (size_t after_fold = 0; message && after_fold < 2; after_fold++) {
            Value failed = relevance[parts.nodes[i]].where[after_fold];
            size_t count = list.count;
            if (failed == VALUE_FALSE)
                continue;
            *ARENA_PUSH(program->arena, list.messages, count) = *message;
            *ARENA_PUSH(program->arena, list.failures, list.count) = failed;
        }
    }
    arena_free(&scratch);
    return list;
}

void checks_apply(Program *program, Checks checks, Program *to)
{
    CheckList list = checks_list(program, checks);
    Value **failures = ARENA_NEW(program->arena, Value *, list.count);
    for (size_t i = 0; i < list.count; i++)
        failures[i] = &list.failures[i];
    if (to != program)
        program_copy(program, to, failures, list.count, 0);
    for (size_t i = 0; i < list.count; i++)
        program_check(to, list.failures[i], list.messages[i]);
}
