/* engine/waiting/late_values.h: takes the values of each Wait (program/rounds.h) to the rows that wait for them.
 *
 * A value is *sent* as its row joins the backlog, and *received* as the row that waits for it leaves. Where several
 * rows of a group wait for the same value, only the first gets it sent. The others copy it from the row before them as
 * they leave. So a group keeps the same few bytes however long its run. For bfill:
 *
 *     own value     _        _        _        7        8
 *     status        MISSING  FOLLOWS  FOLLOWS  KNOWN    KNOWN        7 is sent to the first row
 */
#pragma once

#include "engine/waiting/backlog.h"

/* What one side, the sender or the receiver, keeps from batch to batch. Starts zeroed but for `handover`. */
typedef struct {
    const Handover *handover;
    Buffer states; /* for each group, a state for each wait */
    size_t group_count;
    uint64_t first_row; /* how many rows the earlier batches had */
    Queue packed;       /* working memory */
} LateValues;

/* Sends the values that the rows of `held` have for earlier rows, and adds `held` to the backlog. */
MUST_CHECK bool late_values_send(LateValues *sender, HeldBatch *held, Backlog *backlog, Error *err);

/* At the end of the input: sends each row that still waits the values of its run's last row, or zeros. */
bool late_values_finish(LateValues *sender, Backlog *backlog, Error *err);

/* Puts the values that have come with `news` in the rows of `held`. Then moves `*known` past the rows from there on
 * that have all their values. */
MUST_CHECK bool late_values_receive(LateValues *receiver, const WaitingBatch *news, HeldBatch *held, size_t *known,
                                    Error *err);

void late_values_close(LateValues *side);
