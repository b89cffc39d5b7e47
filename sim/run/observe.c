/* Copies what a job asks to be shown of the cards into its outcome. */
#include <stdlib.h>

#include "sim/element.h"
#include "sim/run/trial.h"

/* The rank's latest call before that step, or NO_STEP. */
static uint32_t latest_call(const struct trial *trial, uint32_t step, uint32_t rank, bool with_data)
{
    while (step-- > 0) {
        const struct step *const earlier = &trial->job->steps[step];

        if (earlier->kind == STEP_CALL && part_of(trial, step, rank)->is_taken &&
            (!with_data || job_call_has_data(&earlier->call))) {
            return part_of(trial, step, rank)->has_ended ? step : NO_STEP;
        }
    }
    return NO_STEP;
}

static bool has_result(const struct trial *trial, uint32_t step, uint32_t rank)
{
    const struct player *const player = &trial->players[rank];

    return trial->has_payload && player->cclo && step >= player->opened_at &&
           part_of(trial, step, rank)->result;
}

static bool see_call(const struct trial *trial, uint32_t step,
                     const struct expected_value *expected, double *value)
{
    const uint32_t rank = expected->rank;
    const uint32_t call = latest_call(trial, step, rank, expected->quantity != QUANTITY_CYCLES);
    uint64_t element = 0;

    if (call == NO_STEP) {
        return false;
    }
    const struct part *const part = part_of(trial, call, rank);
    const enum cclo_type type = trial->job->steps[call].call.type;

    if (expected->quantity != QUANTITY_ELEMENT) {
        *value = expected->quantity == QUANTITY_WRONG ? (double)part->wrong : part->timing.cycles;
        return expected->quantity == QUANTITY_CYCLES || !part->has_failed;
    }
    if (!has_result(trial, call, rank) || expected->index >= shape_at(trial, call, rank).result) {
        return false;
    }
    peek(trial, call, rank, part->result, expected->index, 1, &element);
    *value = element_real(type, &element, 0);

    /* An expected 0.1 means the nearest that the type has. */
    if (!type_is_integer(type) && *value == type_round(type, expected->value)) {
        *value = expected->value;
    }
    return true;
}

static bool see_sequence(const struct trial *trial, const struct expected_value *expected,
                         double *value)
{
    struct cclo *const cclo = trial->players[expected->rank].cclo;
    uint32_t inbound = 0;
    uint32_t outbound = 0;

    if (!cclo || !cclo_world(cclo) ||
        cclo_comm_sequence(cclo_world(cclo), expected->index, &inbound, &outbound) != CCLO_OK) {
        return false;
    }
    *value = expected->quantity == QUANTITY_INBOUND ? inbound : outbound;
    return true;
}

static bool see_rx_buffer(const struct exchange *exchange, uint32_t buffer, uint32_t field,
                          double *value)
{
    *value = exchange_read(exchange, rx_entry(buffer) + field);
    return buffer < exchange_rx_buffer_count(exchange);
}

static bool see_count(uint64_t count, double *value)
{
    *value = (double)count;
    return true;
}

/* Returns whether there is such a value. */
static bool see(const struct trial *trial, uint32_t step, const struct expected_value *expected,
                double *value)
{
    const struct ports *const ports = &trial->testbed->cluster->cards[expected->rank]->ports;

    switch (expected->quantity) {
    case QUANTITY_INBOUND:
    case QUANTITY_OUTBOUND:
        return see_sequence(trial, expected, value);
    case QUANTITY_RX_STATUS:
        return see_rx_buffer(&ports->exchange, expected->index, RX_STATUS, value);
    case QUANTITY_RX_LENGTH:
        return see_rx_buffer(&ports->exchange, expected->index, RX_LENGTH, value);
    case QUANTITY_RX_TAG:
        return see_rx_buffer(&ports->exchange, expected->index, RX_TAG, value);
    case QUANTITY_RX_SEQUENCE:
        return see_rx_buffer(&ports->exchange, expected->index, RX_SEQUENCE, value);
    case QUANTITY_RX_SOURCE:
        return see_rx_buffer(&ports->exchange, expected->index, RX_SOURCE, value);
    case QUANTITY_HOST_READS:
        return see_count(ports->memories.host.transfers.reads, value);
    case QUANTITY_HOST_WRITES:
        return see_count(ports->memories.host.transfers.writes, value);
    case QUANTITY_CARD_READS:
        return see_count(ports->memories.card.transfers.reads, value);
    case QUANTITY_CARD_WRITES:
        return see_count(ports->memories.card.transfers.writes, value);
    default:
        return see_call(trial, step, expected, value);
    }
}

bool observe(struct trial *trial, uint32_t step)
{
    for (uint32_t index = 0; index < trial->job->steps[step].expected_count; index++) {
        const struct expected_value *const expected = &trial->job->steps[step].expected[index];
        struct observation observation = {.expected = expected};

        if (!trial->has_payload && expected->quantity <= QUANTITY_ELEMENT) {
            continue;
        }
        observation.exists =
            expected->rank < trial->ranks && see(trial, step, expected, &observation.value);
        if (!ARRAY_ADD(&trial->outcome->observations, observation)) {
            return false;
        }
    }
    return true;
}

bool observe_results(struct trial *trial, uint32_t step)
{
    const size_t each = cclo_type_bytes(trial->job->steps[step].call.type);

    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const struct part *const part = part_of(trial, step, rank);
        struct rank_outcome *const kept = &trial->outcome->each[rank];

        if (!part->has_ended || !has_result(trial, step, rank)) {
            continue;
        }
        kept->result_count = shape_at(trial, step, rank).result;
        kept->result = calloc(kept->result_count + 1, each);
        if (!kept->result) {
            return false;
        }
        peek(trial, step, rank, part->result, 0, kept->result_count, kept->result);
    }
    return true;
}

/* Orders a log by destination, and keeps the order of sending within each. */
static bool sort_by_destination(struct sent_log *log, uint32_t ranks)
{
    size_t *const starts = calloc((size_t)ranks + 1, sizeof *starts);
    struct sent_message *const sorted = calloc(log->count + 1, sizeof *sorted);

    if (!starts || !sorted) {
        free(starts);
        free(sorted);
        return false;
    }
    for (size_t index = 0; index < log->count; index++) {
        starts[log->messages[index].destination + 1]++;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        starts[rank + 1] += starts[rank];
    }
    for (size_t index = 0; index < log->count; index++) {
        sorted[starts[log->messages[index].destination]++] = log->messages[index];
    }
    free(starts);
    free(log->messages);
    *log = (struct sent_log){sorted, log->count, log->count};
    return true;
}

bool observe_traffic(struct trial *trial)
{
    struct traffic *const traffic = &trial->outcome->traffic;
    const size_t ranks = trial->ranks;

    traffic->sent = calloc(ranks, sizeof *traffic->sent);
    traffic->inbound = calloc(ranks * ranks, sizeof *traffic->inbound);
    traffic->outbound = calloc(ranks * ranks, sizeof *traffic->outbound);
    if (!traffic->sent || !traffic->inbound || !traffic->outbound) {
        return false;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const struct cclo_comm *const world =
            trial->players[rank].cclo ? cclo_world(trial->players[rank].cclo) : NULL;

        traffic->sent[rank] = trial->testbed->sent[rank];
        trial->testbed->sent[rank] = (struct sent_log){0};
        if (!sort_by_destination(&traffic->sent[rank], trial->ranks)) {
            return false;
        }
        for (uint32_t peer = 0; world && peer < ranks; peer++) {
            cclo_comm_sequence(world, peer, &traffic->inbound[rank * ranks + peer],
                               &traffic->outbound[rank * ranks + peer]);
        }
    }
    return true;
}
