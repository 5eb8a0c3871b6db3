#include "engine/waiting/late_values.h"

#include "base/cache_line.h"
#include "engine/group/kept_text.h"

/* What a record's byte at a wait's `status` says of its values. */
enum { KNOWN, MISSING, FOLLOWS };

/* A row that waits: its batch's number, times 2^32, plus 1 + its index there. 0 is no row. */
typedef U64 Ticket;

/* Starts each late value in a batch's list. */
typedef struct {
    U32 row, wait;
} Address;

typedef union {
    Queue tickets; /* for a distance above 1: the group's latest rows, which all wait */
    struct {
        Ticket ticket;   /* the row that waits, if any */
        uint64_t latest; /* for no distance: the number of the group's latest row */
        KeptText kept;   /* the values of that row, packed, once its batch has gone */
    };
} WaitState;

/* One wait, at work on one batch. */
typedef struct {
    LateValues *side;
    const Wait *wait;
    U32 index; /* of the wait */
    HeldBatch *held;
    Backlog *backlog; /* for the sender */
    U32 number;       /* for the sender: what the batch's number will be */
    uint64_t missing; /* for the sender: late values that are to come for the batch */
    Error *err;
} Visit;

static uint8_t *record_at(const Visit *visit, size_t row)
{
    return visit->held->records.data + row * visit->side->handover->stride;
}

static U32 group_of(const Handover *handover, const HeldBatch *held, size_t row)
{
    return handover->has_groups ? *(const U32 *)(held->records.data + row * handover->stride + handover->group) : 0;
}

static WaitState *state_of_group(const LateValues *side, size_t group, size_t wait)
{
    return (WaitState *)side->states.data + group * side->handover->wait_count + wait;
}

/* It prefetches for a loop over the rows. */
static inline WaitState *state_of_row(const Visit *visit, size_t row)
{
    const LateValues *side = visit->side;
    if (row + MISSES_AHEAD < visit->held->rows)
        __builtin_prefetch(
            state_of_group(side, group_of(side->handover, visit->held, row + MISSES_AHEAD), visit->index));
    return state_of_group(side, group_of(side->handover, visit->held, row), visit->index);
}

static bool add_groups(LateValues *side, size_t count, Error *err)
{
    if (count <= side->group_count)
        return true;
    size_t added = (count - side->group_count) * side->handover->wait_count * sizeof(WaitState);
    if (!buffer_reserve(&side->states, added, err))
        return false;
    memset(side->states.data + side->states.size, 0, added);
    side->states.size += added;
    side->group_count = count;
    return true;
}

/* Puts the values of the group's latest row in `record`. */
static bool recall(const Visit *visit, const WaitState *state, uint8_t *record)
{
    const Wait *wait = visit->wait;
    const uint8_t *kept = kept_text(&state->kept).bytes;
    if (state->latest < visit->side->first_row)
        return values_unpack(wait, &kept, record, &visit->held->text, visit->err);
    copy_short(record + wait->offset, record_at(visit, state->latest - visit->side->first_row) + wait->offset,
               wait->size);
    return true;
}

/* Keeps the values of each group's last row in the batch. */
static bool keep_latest(const Visit *visit)
{
    LateValues *side = visit->side;
    const HeldBatch *held = visit->held;
    for (size_t row = side->handover->has_groups ? 0 : held->rows - 1; row < held->rows; row++) {
        WaitState *state = state_of_row(visit, row);
        if (state->latest != side->first_row + row)
            continue;
        side->packed.end = 0;
        if (!values_pack(visit->wait, record_at(visit, row), held->text.data, &side->packed, visit->err) ||
            !kept_text_set(&state->kept, (STRING){side->packed.data, side->packed.end}, visit->err))
            return false;
    }
    return true;
}

/* Sends an earlier batch the values of `record`, or else the `packed` ones, or else zeros. */
static bool post(const Visit *visit, Ticket ticket, const uint8_t *record, STRING packed)
{
    WaitingBatch *batch = backlog_at(visit->backlog, (U32)(ticket >> 32));
    Queue *late = &batch->late;
    size_t size = late->end;
    if (!queue_append(late, &(Address){(U32)ticket - 1, visit->index}, sizeof(Address), visit->err) ||
        !(packed.length ? queue_append(late, packed.bytes, packed.length, visit->err)
                        : values_pack(visit->wait, record, record ? visit->held->text.data : NULL, late, visit->err))) {
        late->end = size;
        return false;
    }
    batch->missing--;
    visit->backlog->late_bytes += late->end - size;
    return true;
}

/* Gives the ticket's row the values of `record`, which is in the batch. */
static inline bool send(Visit *visit, Ticket ticket, const uint8_t *record)
{
    const Wait *wait = visit->wait;
    if (ticket >> 32 != visit->number)
        return post(visit, ticket, record, (STRING){0});
    uint8_t *waiting = record_at(visit, (U32)ticket - 1);
    copy_short(waiting + wait->offset, record + wait->offset, wait->size);
    waiting[wait->status] = KNOWN;
    visit->missing--;
    return true;
}

static Ticket start_waiting(Visit *visit, size_t row)
{
    record_at(visit, row)[visit->wait->status] = MISSING;
    visit->missing++;
    return (Ticket)visit->number << 32 | (row + 1);
}

static bool send_to_neighbours(Visit *visit)
{
    const size_t queued = visit->wait->distance * sizeof(Ticket);
    for (size_t row = 0; row < visit->held->rows; row++) {
        WaitState *state = state_of_row(visit, row);
        Ticket own = start_waiting(visit, row), earlier = 0;
        if (queued == sizeof own) {
            earlier = state->ticket;
            state->ticket = own;
        } else {
            if (queue_size(&state->tickets) == queued)
                earlier = *(const Ticket *)queue_last(&state->tickets, queued);
            if (!queue_slide(&state->tickets, &own, sizeof own, queued, visit->err))
                return false;
        }
        if (earlier && !send(visit, earlier, record_at(visit, row)))
            return false;
    }
    return true;
}

/* Ends the group's wait with the values of its latest row. */
static bool send_latest(Visit *visit, WaitState *state)
{
    Ticket ticket = state->ticket;
    uint64_t first_row = visit->side->first_row;
    state->ticket = 0;
    return state->latest < first_row ? post(visit, ticket, NULL, kept_text(&state->kept))
                                     : send(visit, ticket, record_at(visit, state->latest - first_row));
}

static bool send_within_runs(Visit *visit)
{
    const Wait wait = *visit->wait;
    for (size_t row = 0; row < visit->held->rows; row++) {
        WaitState *state = state_of_row(visit, row);
        uint8_t *record = record_at(visit, row);
        if (state->ticket && record[wait.restarts] && !send_latest(visit, state))
            return false;
        state->latest = visit->side->first_row + row;
        record[wait.status] = record[wait.is_source] ? KNOWN : FOLLOWS;
        if (record[wait.is_source] && state->ticket && !send_latest(visit, state))
            return false;
        if (!record[wait.is_source] && !state->ticket)
            state->ticket = start_waiting(visit, row);
    }
    return keep_latest(visit);
}

bool late_values_send(LateValues *sender, HeldBatch *held, Backlog *backlog, Error *err)
{
    const Handover *handover = sender->handover;
    Visit visit = {sender,    handover->waits, .held = held, backlog, backlog->front + (U32)backlog_count(backlog),
                   .err = err};
    if (!add_groups(sender, held->group_count, err))
        return false;
    for (; visit.index < handover->wait_count; visit.index++, visit.wait++)
        if (!(visit.wait->distance ? send_to_neighbours : send_within_runs)(&visit))
            return false;
    sender->first_row += held->rows;
    return backlog_add(backlog, held, visit.missing, err) && backlog_limit_late_values(backlog, err);
}

static bool finish_group(Visit *visit, WaitState *state)
{
    if (visit->wait->distance <= 1)
        return !state->ticket || post(visit, state->ticket, NULL, kept_text(&state->kept));
    for (size_t left = queue_size(&state->tickets); left; left -= sizeof(Ticket))
        if (!post(visit, *(const Ticket *)queue_last(&state->tickets, left), NULL, (STRING){0}) ||
            !backlog_limit_late_values(visit->backlog, visit->err))
            return false;
    return true;
}

bool late_values_finish(LateValues *sender, Backlog *backlog, Error *err)
{
    const Handover *handover = sender->handover;
    for (size_t group = 0; group < sender->group_count; group++)
        for (U32 index = 0; index < handover->wait_count; index++)
            if (!finish_group(&(Visit){sender, &handover->waits[index], index, .backlog = backlog, .err = err},
                              state_of_group(sender, group, index)) ||
                !backlog_limit_late_values(backlog, err))
                return false;
    return true;
}

/* Fills the rows from `first` to `end` that follow another. */
static bool fill_followers(const Visit *visit, size_t first, size_t end)
{
    for (size_t row = first; row < end; row++) {
        WaitState *state = state_of_row(visit, row);
        uint8_t *record = record_at(visit, row);
        if (record[visit->wait->status] == FOLLOWS && !recall(visit, state, record))
            return false;
        state->latest = visit->side->first_row + row;
    }
    return end < visit->held->rows || keep_latest(visit);
}

/* The first row from `row` on that lacks a value. */
static size_t first_missing(const Handover *handover, const HeldBatch *held, size_t row)
{
    for (; row < held->rows; row++)
        for (size_t i = 0; i < handover->wait_count; i++)
            if (held->records.data[row * handover->stride + handover->waits[i].status] == MISSING)
                return row;
    return row;
}

bool late_values_receive(LateValues *receiver, const WaitingBatch *news, HeldBatch *held, size_t *known, Error *err)
{
    const Handover *handover = receiver->handover;
    for (const uint8_t *next = news->late.data; next && next < news->late.data + news->late.end;) {
        Address address;
        memcpy(&address, next, sizeof address);
        next += sizeof address;
        uint8_t *record = held->records.data + address.row * handover->stride;
        record[handover->waits[address.wait].status] = KNOWN;
        if (!values_unpack(&handover->waits[address.wait], &next, record, &held->text, err))
            return false;
    }
    size_t end = news->missing ? first_missing(handover, held, *known) : held->rows;
    for (U32 index = 0; index < handover->wait_count; index++) {
        Visit visit = {receiver, &handover->waits[index], index, held, .err = err};
        if (!visit.wait->distance &&
            !(add_groups(receiver, held->group_count, err) && fill_followers(&visit, *known, end)))
            return false;
    }
    receiver->first_row += end == held->rows ? end : 0;
    *known = end;
    return true;
}

void late_values_close(LateValues *side)
{
    for (size_t group = 0; group < side->group_count; group++) {
        for (size_t index = 0; index < side->handover->wait_count; index++) {
            WaitState *state = state_of_group(side, group, index);
            if (side->handover->waits[index].distance > 1)
                queue_free(&state->tickets);
            else
                kept_text_free(state->kept);
        }
    }
    buffer_free(&side->states);
    queue_free(&side->packed);
}
