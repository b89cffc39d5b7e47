/* Sets what went into an element against what the operation's definition wants. */
#include <inttypes.h>

#include "sim/origin/walk.h"
#include "traces/line.h"

#define EVERY_MEMBER UINT32_MAX

/* Whose input should give the element, and which element of it. */
struct wanted {
    uint32_t member;
    uint64_t element;
};

static struct wanted wanted_by(const struct trail_start *start)
{
    const struct share *const share = &start->part->share;
    const uint64_t count = share->call.count;
    const uint64_t own_block = share->member * count;
    const uint32_t block = (uint32_t)(start->element / count);
    const uint64_t within = start->element % count;

    switch (share->call.operation) {
    case OP_BCAST:
        return (struct wanted){share->call.root, within};
    case OP_SCATTER:
        return (struct wanted){share->call.root, own_block + within};
    case OP_GATHER:
    case OP_ALLGATHER:
        return (struct wanted){block, within};
    case OP_ALLTOALL:
        return (struct wanted){block, own_block + within};
    case OP_REDUCE:
    case OP_ALLREDUCE:
        return (struct wanted){EVERY_MEMBER, within};
    case OP_REDUCE_SCATTER:
        return (struct wanted){EVERY_MEMBER, own_block + within};
    default:
        return (struct wanted){0, within};
    }
}

struct input_element input_at(const struct call_part *part, struct location location)
{
    const struct shape shape = part_shape(part);
    const struct share *const share = &part->share;

    if (lies_in(location, share->source, shape.source, part->source_size)) {
        return (struct input_element){
            part, false, (location.address - share->source.address) / part->source_size};
    }
    if (lies_in(location, share->second, shape.second, part->second_size)) {
        return (struct input_element){
            part, true, (location.address - share->second.address) / part->second_size};
    }
    return (struct input_element){0};
}

void check_contribution(struct walk *walk, uint32_t reader, struct input_element input)
{
    const struct wanted wanted = wanted_by(walk->start);
    const uint32_t member = input.part->share.member;
    const bool combines = input.part->share.call.operation == OP_COMBINE;

    if (wanted.member != EVERY_MEMBER && wanted.member != member) {
        blame(walk, reader, STRENGTH_FAULT, "rank %u's input has no part in this element",
              input.part->rank);
    } else if (input.element != wanted.element) {
        blame(walk, reader, STRENGTH_FAULT,
              "element %" PRIu64 " of rank %u's input is taken, where element %" PRIu64
              " is wanted",
              input.element, input.part->rank, wanted.element);
    } else if (++walk->uses[member] > (combines ? 2 : 1)) {
        blame(walk, reader, STRENGTH_FAULT, "rank %u's input is counted once too often",
              input.part->rank);
    }
}

void check_all_contributed(struct walk *walk)
{
    const struct wanted wanted = wanted_by(walk->start);
    const struct share *const share = &walk->start->part->share;

    for (uint32_t member = 0; member < share->party.size; member++) {
        const struct call_part *const part = walk->start->party[member];

        if (wanted.member != EVERY_MEMBER && wanted.member != member) {
            continue;
        }
        if (!part) {
            blame(walk, NO_PARENT, STRENGTH_SYMPTOM,
                  "a rank whose input is wanted never made this call");
        } else if (walk->uses[member] < (share->call.operation == OP_COMBINE ? 2 : 1)) {
            blame(walk, NO_PARENT, STRENGTH_SYMPTOM, "rank %u's input never reaches this element",
                  part->rank);
        }
    }
}

/* With operands of mixed types, a call's words do not tell. */
static bool has_same_type(const struct call_part *a, const struct call_part *b)
{
    return !a->share.can_be_judged || !b->share.can_be_judged ||
           a->share.call.type == b->share.call.type;
}

static bool matches(const struct call_part *one, const struct call_part *other)
{
    const struct job_call *const a = &one->share.call;
    const struct job_call *const b = &other->share.call;

    return a->operation == b->operation && a->root == b->root && a->count == b->count &&
           a->function == b->function && a->compress == b->compress && has_same_type(one, other);
}

static struct description call_text(const struct call_part *part)
{
    const struct job_call *const call = &part->share.call;
    struct description line = {""};

    line_add(&line, "%s of %s %s", job_call_name(call), grouped(call->count).text,
             type_names[call->type]);
    if (has_reduction(call->operation)) {
        line_add(&line, " by %s", function_names[call->function]);
    }
    if (is_collective(call->operation) && has_root(call->operation)) {
        line_add(&line, " with root %u", call->root);
    }
    line_add(&line, "%s", call->compress ? ", compressed" : "");
    return line;
}

static struct description mismatch_text(const struct call_part *other, const struct call_part *own)
{
    struct description line = {""};

    line_add(&line, "the calls do not match: rank %u's is %s, and rank %u's is %s", other->rank,
             call_text(other).text, own->rank, call_text(own).text);
    return line;
}

void check_reduction(struct walk *walk, uint32_t lead, const struct call_part *part)
{
    const struct call_part *const own = walk->start->part;

    if (part->share.call.function != own->share.call.function || !has_same_type(part, own)) {
        blame(walk, lead, STRENGTH_MISMATCH, "%s", mismatch_text(part, own).text);
    }
}

void check_parts_match(struct walk *walk)
{
    const struct call_part *const own = walk->start->part;
    const struct trail *const trail = walk->trail;
    const struct error symptom = trail->why;

    if (walk->strength == STRENGTH_MISMATCH || !(trail->is_astray || walk->start->is_wrong)) {
        return;
    }
    for (uint32_t member = 0; member < own->share.party.size; member++) {
        const struct call_part *const other = walk->start->party[member];

        if (other && !matches(own, other)) {
            blame(walk, trail->bad_lead, STRENGTH_MISMATCH, "%s%s%s", symptom.text,
                  trail->is_astray ? "; " : "", mismatch_text(other, own).text);
            return;
        }
    }
}
