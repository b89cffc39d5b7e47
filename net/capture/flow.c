#include "net/capture/flow.h"

#include <stdlib.h>

#include "net/frame.h"

enum {
    LEAST_MTU_BYTES = 256,
    TRUSTED_DISTANCE = 64, /* of a damaged packet's number from the expected one */
};

enum tally nak_tally(uint32_t syndrome)
{
    static const enum tally causes[] = {TALLY_SEQUENCE_NAKS, TALLY_INVALID_REQUEST_NAKS,
                                        TALLY_ACCESS_NAKS, TALLY_OPERATION_NAKS};
    const uint32_t kind = syndrome & SYNDROME_KIND_MASK;
    const uint32_t cause = syndrome & SYNDROME_DETAIL_MASK;

    if (kind == SYNDROME_RNR_NAK) {
        return TALLY_RNR_NAKS;
    }
    return kind == SYNDROME_NAK && cause < ARRAY_LENGTH(causes) ? causes[cause] : TALLY_OTHER_NAKS;
}

static void add_times(struct tallies *tallies, uint64_t frames, int64_t first_ns, int64_t last_ns)
{
    if (frames == 0) {
        return;
    }
    if (tallies->frames == 0 || first_ns < tallies->first_ns) {
        tallies->first_ns = first_ns;
    }
    if (tallies->frames == 0 || last_ns > tallies->last_ns) {
        tallies->last_ns = last_ns;
    }
    tallies->frames += frames;
}

void tallies_add(struct tallies *sum, const struct tallies *more)
{
    for (size_t tally = 0; tally < TALLY_COUNT; tally++) {
        sum->of[tally] += more->of[tally];
    }
    add_times(sum, more->frames, more->first_ns, more->last_ns);
}

/* Every packet of a message but the last is full. */
static void learn_mtu(struct flow *flow, const struct roce_packet *packet)
{
    const uint32_t bytes = packet->payload_bytes;

    if (!packet->meaning.is_last && packet->meaning.action != ACTION_UNKNOWN &&
        bytes >= LEAST_MTU_BYTES && bytes <= MOST_MTU_BYTES && (bytes & (bytes - 1)) == 0) {
        flow->mtu = bytes;
    }
}

static uint32_t known_mtu(const struct flow *flow)
{
    return flow->mtu == 0 && flow->partner ? flow->partner->mtu : flow->mtu;
}

/* A READ uses up a number for each packet of its response. */
static int64_t read_span(uint32_t bytes, uint32_t mtu)
{
    return (int64_t)max64(divide_up(bytes, mtu), 1);
}

/* Until the MTU is known, the request after a READ may have the number that any MTU would give. */
static void close_read(struct flow *flow, uint32_t next_psn)
{
    const int64_t span = (next_psn - psn_at(flow->read_position)) & PSN_MASK;
    const bool is_later = psn_lead(next_psn, psn_at(flow->numbers.seen.end)) >= 0;
    int64_t *const end = &flow->numbers.seen.end;

    if (flow->knows_read_bytes && known_mtu(flow) != 0) {
        *end = flow->read_position + read_span(flow->read_bytes, known_mtu(flow));
        flow->has_open_read = false;
    } else if (is_later) {
        for (uint32_t mtu = LEAST_MTU_BYTES; mtu <= MOST_MTU_BYTES; mtu *= 2) {
            if (!flow->knows_read_bytes || span == read_span(flow->read_bytes, mtu)) {
                *end = flow->read_position + span;
            }
        }
        flow->has_open_read = false;
    }
}

static bool number_request(struct flow *flow, const struct roce_packet *packet,
                           struct sighting *sighting)
{
    const bool is_read = packet->meaning.action == ACTION_READ;
    const uint32_t mtu = known_mtu(flow) != 0 ? known_mtu(flow) : MOST_MTU_BYTES;

    if (flow->has_open_read) {
        close_read(flow, packet->psn);
    }
    const int64_t expected = flow->numbers.seen.end;
    const int64_t position = numbers_position(&flow->numbers, packet->psn);
    const int64_t end = position + (is_read ? read_span(packet->target_bytes, mtu) : 1);

    if (!flow->numbers.has_begun || position < flow->first_position) {
        flow->first_position = position;
        flow->starts_in_mid_message = !packet->meaning.is_first;
    }
    if (!numbers_add(&flow->numbers, (struct number_range){position, end}, &sighting->arrival)) {
        return false;
    }
    if (is_read && position >= expected) {
        flow->has_open_read = true;
        flow->knows_read_bytes = packet->has_target;
        flow->read_position = position;
        flow->read_bytes = packet->target_bytes;
    }
    sighting->position = position;
    sighting->skipped =
        sighting->arrival == ARRIVAL_AFTER_GAP ? (uint64_t)(position - expected) : 0;
    flow->requests.of[TALLY_MISSING] = flow->numbers.missing;
    return true;
}

/*
 * What fills a gap has either been overtaken, or been lost before the tap and sent again. It was
 * sent again if it lies in one unbroken run with packets that the tap has seen before.
 */
static void count_order(struct flow *flow, const struct sighting *sighting)
{
    uint64_t *const count = flow->requests.of;
    const bool continues = sighting->position == flow->following;
    const uint64_t late_run = continues ? flow->late_run : 0;
    const bool is_resend =
        sighting->arrival == ARRIVAL_AGAIN ||
        (sighting->arrival == ARRIVAL_FILLS_GAP && continues && flow->is_going_back);

    flow->late_run = 0;
    if (is_resend) {
        count[TALLY_RESENDS] += 1 + late_run;
        count[TALLY_LATE] -= late_run;
    } else if (sighting->arrival == ARRIVAL_FILLS_GAP) {
        count[TALLY_LATE]++;
        flow->late_run = late_run + 1;
    }
    count[TALLY_GAPS] += sighting->arrival == ARRIVAL_AFTER_GAP;
    count[TALLY_RESTARTS] += sighting->arrival == ARRIVAL_RESTART;
    flow->is_going_back = is_resend;
    flow->following = sighting->position + 1;
}

/* If a flow's ICRCs are all bad, they say nothing of its headers. */
static bool has_wild_number(const struct flow *flow, const struct roce_packet *packet)
{
    return packet->icrc == ICRC_BAD && flow->has_good_icrc &&
           llabs(numbers_position(&flow->numbers, packet->psn) - flow->following) >
               TRUSTED_DISTANCE;
}

static bool see_request(struct flow *flow, const struct roce_packet *packet,
                        struct sighting *sighting)
{
    uint64_t *const count = flow->requests.of;

    count[TALLY_PACKETS]++;
    if (packet->meaning.action == ACTION_UNKNOWN) {
        count[TALLY_UNKNOWN_OPCODES]++;
        return true;
    }
    if (has_wild_number(flow, packet)) {
        return true;
    }
    /* A datagram queue pair spreads its numbers over all its peers. */
    if (packet->meaning.service != SERVICE_UD) {
        if (!number_request(flow, packet, sighting)) {
            return false;
        }
        count_order(flow, sighting);
    }
    if (sighting->arrival != ARRIVAL_AGAIN) {
        sighting->begins_message = packet->meaning.is_first;
        count[TALLY_MESSAGES] += sighting->begins_message;
        count[TALLY_BYTES] += packet->payload_bytes;
    }
    return true;
}

static void see_answer(struct flow *flow, const struct roce_packet *packet)
{
    uint64_t *const count = flow->answers.of;

    switch (packet->meaning.action) {
    case ACTION_CNP:
        count[TALLY_CNPS]++;
        return;
    case ACTION_READ_RESPONSE:
        count[TALLY_READ_RESPONSES]++;
        count[TALLY_READ_BYTES] += packet->payload_bytes;
        break;
    case ACTION_NAK:
        count[TALLY_NAKS]++;
        count[nak_tally(packet->syndrome)]++;
        break;
    default:
        count[TALLY_ACKS]++;
        break;
    }
    flow->has_answered_psn = true;
    flow->answered_psn = packet->psn;
}

/* One tap may have missed what another shows. */
static bool is_lacking(const struct flow *flow, const struct roce_packet *packet)
{
    return !action_is_answer(packet->meaning.action) &&
           numbers_lack(&flow->numbers, numbers_position(&flow->numbers, packet->psn));
}

bool flow_see(struct flow *flow, const struct captured_frame *frame, struct sighting *sighting)
{
    const struct roce_packet *const packet = &frame->roce;
    const bool is_answer = action_is_answer(packet->meaning.action);
    struct tallies *const tallies = is_answer ? &flow->answers : &flow->requests;
    struct novelty novelty;

    if (!taps_see(&flow->taps, frame, &novelty)) {
        return false;
    }
    *sighting =
        (struct sighting){.flow = flow, .is_copy = novelty.is_copy && !is_lacking(flow, packet)};
    add_times(tallies, 1, frame->time_ns, frame->time_ns);
    tallies->of[TALLY_MARKS] += novelty.has_new_mark;
    tallies->of[TALLY_BAD_ICRCS] += novelty.has_new_damage;
    if (sighting->is_copy) {
        tallies->of[TALLY_COPIES]++;
        return true;
    }
    tallies->of[TALLY_COYOTE_ICRCS] += packet->icrc == ICRC_COYOTE;
    tallies->of[TALLY_UNCHECKED_ICRCS] += packet->icrc == ICRC_NOT_CHECKED;
    flow->has_good_icrc |= packet->icrc == ICRC_GOOD;
    if (flow->service == SERVICE_UNKNOWN) {
        flow->service = packet->meaning.service;
        flow->source_port = packet->source_port;
    }
    learn_mtu(flow, packet);
    if (is_answer) {
        see_answer(flow, packet);
        return true;
    }
    return see_request(flow, packet, sighting);
}

void flow_free(struct flow *flow)
{
    taps_free(&flow->taps);
    free(flow->numbers.gaps.items);
    free(flow);
}

int flow_key_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct flow_key));
}
