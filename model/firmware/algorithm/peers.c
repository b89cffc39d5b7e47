/*
 * Address and done messages. For each slice, a card offers each of its senders every region that
 * their messages land in, in the order of the regions. A done message has its channel as its tag.
 */
#include "model/firmware/algorithm/execution.h"
#include "model/firmware/processor.h"

static uint32_t regions_of(const struct execution *execution, const struct pair *pair)
{
    return pair->regions && lands_only_in_inbox(execution) ? 1U << REGION_INBOX : pair->regions;
}

void peers_offer(struct execution *execution)
{
    const struct gpu_mapping *const gpu = execution->gpu_mapping;

    for (uint32_t index = 0; index < gpu->inbound_pair_count; index++) {
        const struct pair *const pair = &gpu->inbound_pairs[index];

        for (enum region region = 0; region < REGION_COUNT; region++) {
            if (regions_of(execution, pair) & 1U << region) {
                fw_offer(execution->call, region_start(execution, region), pair->sender,
                         region_span(execution, region));
            }
        }
    }
}

static uint32_t regions_to_come(const struct execution *execution, const struct pair *pair)
{
    return regions_of(execution, pair) & ~execution->grants[pair->outbound].regions;
}

static bool is_from_member(const struct call *call, const struct header *header)
{
    return header->source < call->size &&
           header->session == rank_word(call, header->source, RANK_SESSION);
}

/* NULL if the offer is for another call or slice. Only a barrier's have a count of 0. */
static const struct pair *pair_awaiting(const struct execution *execution,
                                        const struct header *offer)
{
    const struct pair *const pair =
        mapping_pair(execution->mapping, execution->call->self, offer->source);
    const bool is_awaited = pair && regions_to_come(execution, pair) && offer->tag == TAG_ANY &&
                            offer->count > 0 && is_from_member(execution->call, offer);

    return is_awaited ? pair : NULL;
}

static bool lands_in(const struct execution *execution, enum region region,
                     const struct header *done)
{
    const struct endpoint start = region_start(execution, region);

    return done->host == start.host &&
           done->address - start.address <
               (uint64_t)region_span(execution, region) * start.element_bytes;
}

/* NULL if the write is for another call, or if no step will receive it. */
static const struct connection *connection_awaiting(const struct execution *execution,
                                                    const struct header *done)
{
    const struct connection *const connection =
        mapping_connection(execution->mapping, done->source, execution->call->self, done->tag);

    if (!connection || !is_from_member(execution->call, done) ||
        execution->inflows[connection->inbound].arrived_elements >=
            connection->received_chunks * execution->slice_count) {
        return NULL;
    }
    for (enum region region = 0; region < REGION_COUNT; region++) {
        if (regions_of(execution, connection->pair) & 1U << region &&
            lands_in(execution, region, done)) {
            return connection;
        }
    }
    return NULL;
}

static bool is_awaited(const struct execution *execution, const struct header *header)
{
    return header->type == MESSAGE_ADDRESS ? pair_awaiting(execution, header) != NULL
                                           : connection_awaiting(execution, header) != NULL;
}

static const struct notification *first_awaited(const struct execution *execution,
                                                const struct inbox *inbox)
{
    for (uint32_t position = 0; position < inbox->count; position++) {
        if (is_awaited(execution, &inbox->items[position].header)) {
            return &inbox->items[position];
        }
    }
    return NULL;
}

static const struct notification *oldest_news(const struct execution *execution)
{
    const struct processor *const processor = execution->call->processor;
    const struct notification *const offer = first_awaited(execution, &processor->offers);
    const struct notification *const done = first_awaited(execution, &processor->dones);

    return offer && (!done || offer->serial < done->serial) ? offer : done;
}

bool peers_have_news(const struct execution *execution)
{
    return oldest_news(execution) != NULL;
}

static void note_offer(struct execution *execution, const struct header *offer)
{
    const struct pair *const pair = pair_awaiting(execution, offer);
    struct grant *const grant = &execution->grants[pair->outbound];
    const int region = __builtin_ctz(regions_to_come(execution, pair));

    grant->starts[region] = offered_memory(execution->call, *offer);
    grant->regions |= 1U << region;
    sleep_end(execution, &grant->sleepers);
}

static void note_arrival(struct execution *execution, const struct header *done)
{
    struct inflow *const inflow =
        &execution->inflows[connection_awaiting(execution, done)->inbound];

    inflow->arrived_elements += done->count / execution->call->wire_bytes;
    sleep_end(execution, &inflow->sleepers);
}

bool peers_take_news(struct execution *execution)
{
    const struct notification *const news = oldest_news(execution);

    if (!news) {
        return false;
    }
    const struct header *const header = &news->header;

    if (header->type == MESSAGE_ADDRESS) {
        note_offer(execution, header);
    } else {
        note_arrival(execution, header);
    }
    rendezvous_take(execution->call, news);
    return true;
}

bool peers_have_delivered(const struct execution *execution, uint32_t block)
{
    const struct connection *const connection = execution->gpu_mapping->blocks[block].inbound;
    const struct inflow *const inflow = &execution->inflows[connection->inbound];
    const uint64_t chunks = inflow->taken_chunks + current_step(execution, block)->count;

    return inflow->arrived_elements >= chunks * execution->slice_count;
}

bool peers_have_offered(const struct execution *execution, uint32_t block)
{
    return regions_to_come(execution, execution->gpu_mapping->blocks[block].outbound->pair) == 0;
}

void peers_claim_slots(struct execution *execution, uint32_t block)
{
    const struct block_mapping *const ends = &execution->gpu_mapping->blocks[block];
    const struct block_step *const step = current_step(execution, block);
    struct block_state *const state = &execution->blocks[block];

    if (action_traits[step->action].receives) {
        uint64_t *const taken = &execution->inflows[ends->inbound->inbound].taken_chunks;

        state->own_slot = ends->inbound->first_slot + *taken;
        *taken += step->count;
    }
    if (action_traits[step->action].sends) {
        uint64_t *const sent = &execution->sent_chunks[ends->outbound->outbound];

        state->peers_slot = ends->outbound->first_slot + *sent;
        *sent += step->count;
    }
}
