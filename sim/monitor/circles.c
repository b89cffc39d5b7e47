/*
 * Works out which tables on different cards are one communicator, and which calls one collective.
 * Nothing on a card says so: tables are matched by the cards that they list, and calls by order.
 */
#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "sim/monitor/state.h"

uint32_t comm_card(const struct monitors *monitors, uint32_t card, uint32_t offset, uint32_t rank)
{
    if (rank == word_of(monitors, card, (uint64_t)offset + COMM_LOCAL_RANK)) {
        return card;
    }
    return word_of(monitors, card, rank_entry(offset, rank) + RANK_SESSION);
}

static uint64_t hash_members(const struct monitors *monitors, uint32_t card, uint32_t offset,
                             uint32_t size)
{
    uint64_t hash = size;

    for (uint32_t rank = 0; rank < size; rank++) {
        hash += random_at(comm_card(monitors, card, offset, rank), rank);
    }
    return hash;
}

/* A circle that has lost a member is an earlier program's, unless it is newer than our reset. */
static struct circle *find_circle(const struct monitors *monitors, uint32_t card, uint64_t members,
                                  uint32_t size, uint32_t self)
{
    const struct watched_card *const watched = &monitors->cards[card];

    for (size_t index = 0; index < watched->comms.count; index++) {
        struct circle *const circle = watched->comms.items[index].circle;

        if (circle->members == members && circle->size == size) {
            return circle;
        }
    }
    for (struct circle *circle = monitors->circles; circle; circle = circle->next) {
        if (circle->members == members && circle->size == size && !circle->has_joined[self] &&
            (!circle->has_lost_member || circle->founded > watched->reset_at)) {
            return circle;
        }
    }
    return NULL;
}

static struct circle *found_circle(struct monitors *monitors, uint64_t members, uint32_t size)
{
    struct circle *const circle = calloc(1, sizeof *circle + size * sizeof(bool));

    if (circle) {
        circle->next = monitors->circles;
        circle->members = members;
        circle->size = size;
        circle->founded = ++monitors->moments;
        monitors->circles = circle;
    }
    return circle;
}

static void drop_oldest_meeting(struct circle *circle)
{
    free(circle->meetings.items[0].host_flags);
    circle->past_meetings++;
    circle->meetings.count--;
    memmove(circle->meetings.items, circle->meetings.items + 1,
            circle->meetings.count * sizeof(struct meeting));
}

static void release_circle(struct monitors *monitors, struct circle *circle)
{
    struct circle **link = &monitors->circles;

    if (--circle->users > 0) {
        return;
    }
    while (*link != circle) {
        link = &(*link)->next;
    }
    *link = circle->next;
    while (circle->meetings.count > 0) {
        drop_oldest_meeting(circle);
    }
    free(circle->meetings.items);
    free(circle->unpaired.items);
    free(circle);
}

static struct used_comm *add_comm(struct monitors *monitors, uint32_t card, uint32_t offset,
                                  uint32_t size, uint32_t self)
{
    struct watched_card *const watched = &monitors->cards[card];
    const uint64_t members = hash_members(monitors, card, offset, size);
    struct circle *circle = find_circle(monitors, card, members, size, self);

    circle = circle ? circle : found_circle(monitors, members, size);
    if (circle) {
        circle->users++;
        circle->has_joined[self] = true;
        if (ARRAY_ADD(&watched->comms, (struct used_comm){offset, self, circle, 0})) {
            return &watched->comms.items[watched->comms.count - 1];
        }
        release_circle(monitors, circle);
    }
    monitors->cluster->runtime.out_of_memory = true;
    return NULL;
}

struct used_comm *circles_use(struct monitors *monitors, uint32_t card, uint32_t offset)
{
    struct watched_card *const watched = &monitors->cards[card];
    const uint32_t size = word_of(monitors, card, (uint64_t)offset + COMM_SIZE);
    const uint32_t self = word_of(monitors, card, (uint64_t)offset + COMM_LOCAL_RANK);

    if (self >= size || size > MAX_RANKS ||
        !exchange_contains(&ports_of(monitors, card)->exchange, offset, rank_entry(0, size))) {
        return NULL;
    }
    if (watched->has_left) {
        circles_forget(monitors, card);
    }
    for (size_t index = 0; index < watched->comms.count; index++) {
        struct used_comm *const comm = &watched->comms.items[index];

        /* A table that its host has rewritten is left unwatched until the next reset. */
        if (comm->offset == offset) {
            return comm->circle->size == size && comm->self == self ? comm : NULL;
        }
    }
    return add_comm(monitors, card, offset, size, self);
}

void circles_leave(struct monitors *monitors, uint32_t card)
{
    struct watched_card *const watched = &monitors->cards[card];

    for (size_t index = 0; index < watched->comms.count; index++) {
        watched->comms.items[index].circle->has_lost_member = true;
    }
    watched->has_left = true;
    watched->reset_at = ++monitors->moments;
}

void circles_forget(struct monitors *monitors, uint32_t card)
{
    struct watched_card *const watched = &monitors->cards[card];

    while (watched->comms.count > 0) {
        release_circle(monitors, watched->comms.items[--watched->comms.count].circle);
    }
    watched->has_left = false;
}

static bool open_meeting(struct circle *circle)
{
    const struct meeting meeting = {.host_flags = calloc(circle->size, sizeof(uint16_t))};

    if (circle->meetings.count == MOST_OPEN_CALLS) {
        drop_oldest_meeting(circle);
    }
    if (meeting.host_flags && ARRAY_ADD(&circle->meetings, meeting)) {
        return true;
    }
    free(meeting.host_flags);
    return false;
}

struct meeting *circles_meet(struct monitors *monitors, uint32_t card, struct circle *circle)
{
    struct used_comm *first = monitors->cards[card].comms.items;

    while (first->circle != circle) {
        first++;
    }
    const uint64_t number = first->collectives++;

    if (number < circle->past_meetings) {
        return NULL;
    }
    if (number - circle->past_meetings >= circle->meetings.count && !open_meeting(circle)) {
        monitors->cluster->runtime.out_of_memory = true;
        return NULL;
    }
    return &circle->meetings.items[number - circle->past_meetings];
}

void circles_adjourn(struct circle *circle)
{
    while (circle->meetings.count > 0 && circle->meetings.items[0].arrived >= circle->size) {
        drop_oldest_meeting(circle);
    }
}
