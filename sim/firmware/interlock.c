#include "sim/firmware/interlock.h"

enum {
    MOVES_COMPARED = 8
};

/* Age 0 is the oldest open move. Earlier ones follow below that, modulo 2^32. */
static const struct footprint *move_of_age(const struct interlock *interlock, uint32_t age)
{
    return &interlock->moves[(interlock->oldest + age) % MOST_OPEN_MOVES];
}

static bool loads_register(const struct move *move, const struct operand *operand)
{
    return is_in_memory(operand) && !(operand == &move->result && move->remote);
}

/* The memory that an operand covers, and with it the next value of its register. */
static struct span span_of(struct address_register previous, const struct move *move,
                           const struct operand *operand, const struct exchange *exchange)
{
    const uint32_t size = operand->compressed ? ARITH_COMPRESSED_BYTES : ARITH_ELEMENT_BYTES;

    if (!loads_register(move, operand)) {
        return (struct span){0};
    }
    address_register_load(&previous, operand, move->count,
                          exchange_read(exchange, (uint64_t)move->arith + size));
    return (struct span){previous, operand->host};
}

static bool overlap(const struct span *a, const struct span *b)
{
    return a->host == b->host && bytes_overlap(a->at.start, a->at.bytes, b->at.start, b->at.bytes);
}

bool interlock_admits(const struct interlock *interlock, const struct move *move,
                      struct ports *ports, const struct unit *unit, cycle now)
{
    const struct span op0 = span_of(interlock->registers[0], move, &move->op0, &ports->exchange);
    const struct span op1 = span_of(interlock->registers[1], move, &move->op1, &ports->exchange);

    for (uint32_t age = 0; age < interlock->open_moves; age++) {
        const struct span *const write = &move_of_age(interlock, age)->spans[2];

        /* A status that has no room in the queue cannot be waited for. */
        if ((overlap(write, &op0) || overlap(write, &op1)) &&
            !fifo_has_shown(&ports->statuses, min32(age, ports->statuses.depth - 1), unit, now)) {
            return false;
        }
    }
    return true;
}

void interlock_note_move(struct interlock *interlock, const struct move *move, uint64_t call,
                         const struct exchange *exchange)
{
    const struct operand *const operands[] = {&move->op0, &move->op1, &move->result};
    struct footprint noted = {.call = call};

    for (size_t index = 0; index < ARRAY_LENGTH(operands); index++) {
        noted.spans[index] = span_of(interlock->registers[index], move, operands[index], exchange);
        if (loads_register(move, operands[index])) {
            interlock->registers[index] = noted.spans[index].at;
        }
    }
    interlock->moves[(interlock->oldest + interlock->open_moves++) % MOST_OPEN_MOVES] = noted;
}

void interlock_note_status(struct interlock *interlock)
{
    if (interlock->open_moves > 0) {
        interlock->oldest = (interlock->oldest + 1) % MOST_OPEN_MOVES;
        interlock->open_moves--;
    }
}

static bool are_alike(const struct footprint *a, const struct footprint *b)
{
    for (size_t index = 0; index < ARRAY_LENGTH(a->spans); index++) {
        if (a->spans[index].at.start != b->spans[index].at.start ||
            a->spans[index].at.bytes != b->spans[index].at.bytes) {
            return false;
        }
    }
    return true;
}

bool interlock_sees_repeat(const struct interlock *interlock)
{
    const uint32_t latest = interlock->open_moves - 1;

    for (uint32_t back = 1; back <= MOVES_COMPARED; back++) {
        if (are_alike(move_of_age(interlock, latest), move_of_age(interlock, latest - back))) {
            return true;
        }
    }
    return false;
}

bool interlock_has_in_use(const struct interlock *interlock, uint64_t call, const struct span *span,
                          const struct fifo *statuses, cycle now)
{
    for (uint32_t age = 0; age < interlock->open_moves; age++) {
        const struct footprint *const move = move_of_age(interlock, age);

        if (move->call == call && !fifo_shows(statuses, age, now) &&
            (overlap(&move->spans[0], span) || overlap(&move->spans[1], span) ||
             overlap(&move->spans[2], span))) {
            return true;
        }
    }
    return false;
}
