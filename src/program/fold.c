#include "program/fold.h"

#include "base/arena.h"
#include "kernels/value/folds.h"

#define ENTRY(op, R, T, State, lift, combine, finish) {FOLD_##op, TYPE_##T, TYPE_##R, sizeof(State), #op "_" #T, NULL},

const Fold folds[] = {FOR_EACH_FOLD(ENTRY)};

const Fold *fold_find(FoldKind kind, ScalarType operand)
{
    bool takes_bits = fold_picks_row(kind) || kind == FOLD_XOR || kind == FOLD_SUM_WRAPPED;
    for (const Fold *fold = folds; fold < folds + COUNT_OF(folds); fold++)
        if (fold->kind == kind &&
            (takes_bits ? type_size(fold->operand) == type_size(operand) : fold->operand == operand))
            return fold;
    return NULL;
}
