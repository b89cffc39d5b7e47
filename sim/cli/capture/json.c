/* A capture's frames and queue pairs as JSON. */
#include "sim/capture/words.h"
#include "sim/cli/capture/show.h"
#include "sim/cli/trace/event_json.h"
#include "traces/describe.h"

static const char *const tally_keys[TALLY_COUNT] = {
    [TALLY_PACKETS] = "packets",
    [TALLY_BYTES] = "bytes",
    [TALLY_MESSAGES] = "messages",
    [TALLY_GAPS] = "gaps",
    [TALLY_MISSING] = "missing",
    [TALLY_LATE] = "late",
    [TALLY_RESENDS] = "resends",
    [TALLY_RESTARTS] = "restarts",
    [TALLY_READ_RESPONSES] = "read_responses",
    [TALLY_READ_BYTES] = "read_bytes",
    [TALLY_ACKS] = "acks",
    [TALLY_NAKS] = "naks",
    [TALLY_SEQUENCE_NAKS] = "sequence_naks",
    [TALLY_RNR_NAKS] = "rnr_naks",
    [TALLY_INVALID_REQUEST_NAKS] = "invalid_request_naks",
    [TALLY_ACCESS_NAKS] = "access_naks",
    [TALLY_OPERATION_NAKS] = "operation_naks",
    [TALLY_OTHER_NAKS] = "other_naks",
    [TALLY_CNPS] = "cnps",
    [TALLY_MARKS] = "marks",
    [TALLY_BAD_ICRCS] = "bad_icrcs",
    [TALLY_COYOTE_ICRCS] = "coyote_icrcs",
    [TALLY_UNCHECKED_ICRCS] = "unchecked_icrcs",
    [TALLY_UNKNOWN_OPCODES] = "unknown_opcodes",
    [TALLY_COPIES] = "copies",
};

static const char *const kind_keys[CAPTURED_KIND_COUNT] = {
    [CAPTURED_ROCE] = "roce",
    [CAPTURED_PFC_PAUSE] = "pfc_pauses",
    [CAPTURED_PLAIN_PAUSE] = "plain_pauses",
    [CAPTURED_RESUME] = "resumes",
    [CAPTURED_FRAGMENT] = "fragments",
    [CAPTURED_ROCE_V1] = "roce_v1",
    [CAPTURED_OTHER] = "other",
    [CAPTURED_TOO_SHORT] = "too_short",
    [CAPTURED_MALFORMED] = "malformed",
};

static void json_header(yajl_gen json, const struct header *header)
{
    json_object(json, "cclo");
    json_string(json, "type", message_type_name(header->type));
    json_number(json, "count", header->count);
    json_number(json, "tag", header->tag);
    json_number(json, "source", header->source);
    json_number(json, "sequence", header->sequence);
    json_number(json, "stream", header->stream);
    json_number(json, "session", header->session);
    json_boolean(json, "host", header->host);
    json_field(json, "address", header->address);
    yajl_gen_map_close(json);
}

static void json_packet(yajl_gen json, const struct surveyed_frame *seen)
{
    static const char *const verdicts[] = {
        [ICRC_NOT_CHECKED] = "not checked",
        [ICRC_GOOD] = "good",
        [ICRC_BAD] = "bad",
        [ICRC_COYOTE] = "coyote",
    };
    static const char *const arrivals[] = {
        [ARRIVAL_UNNUMBERED] = "none",     [ARRIVAL_IN_ORDER] = "in order",
        [ARRIVAL_AFTER_GAP] = "after gap", [ARRIVAL_FILLS_GAP] = "fills gap",
        [ARRIVAL_AGAIN] = "resend",        [ARRIVAL_RESTART] = "restart",
    };
    const struct roce_packet *const packet = &seen->frame.roce;

    json_string(json, "source", address_text(&packet->source).text);
    json_string(json, "destination", address_text(&packet->destination).text);
    json_number(json, "qp", packet->qp);
    json_number(json, "psn", packet->psn);
    json_number(json, "opcode", packet->opcode);
    json_number(json, "bytes", packet->payload_bytes);
    json_boolean(json, "marked", packet->is_marked);
    json_string(json, "icrc", verdicts[packet->icrc]);
    json_string(json, "order", seen->sighting.is_copy ? "copy" : arrivals[seen->sighting.arrival]);
    if (seen->has_header) {
        json_header(json, &seen->header);
    }
}

void json_frame(yajl_gen json, const struct surveyed_frame *seen)
{
    json_object(json, NULL);
    json_number(json, "frame", seen->frame.number);
    json_signed(json, "time_ns", seen->frame.time_ns);
    json_string(json, "kind", frame_kind_name(&seen->frame));
    if (seen->frame.kind == CAPTURED_ROCE) {
        json_packet(json, seen);
    } else if (captured_is_flow_control(seen->frame.kind)) {
        json_string(json, "ethernet_source", mac_address_text(&seen->frame.sender).text);
    }
    json_string(json, "text", describe_frame(seen).text);
    yajl_gen_map_close(json);
}

static void json_sequences(yajl_gen json, const struct sequences *sequences)
{
    json_object(json, "sequence_numbers");
    json_number(json, "first", sequences->first);
    json_number(json, "last", sequences->last);
    json_number(json, "restarts", sequences->restarts);
    json_number(json, "hole_count", sequences->hole_count);
    json_array(json, "holes");
    for (size_t index = 0; index < min64(sequences->hole_count, MOST_LISTED_HOLES); index++) {
        json_object(json, NULL);
        json_number(json, "first", sequences->holes[index].first);
        json_number(json, "last", sequences->holes[index].last);
        json_number(json, "before_frame", sequences->holes[index].frame);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void json_if(yajl_gen json, const char *key, bool is_known, uint64_t value)
{
    if (is_known) {
        json_number(json, key, value);
    } else {
        json_null(json, key);
    }
}

static void json_cclo(yajl_gen json, const struct flow_messages *messages)
{
    json_object(json, "cclo");
    json_if(json, "source", messages->has_source, messages->source);
    for (size_t type = 0; type < MESSAGE_TYPES; type++) {
        json_number(json, message_type_name(type), messages->counts[type]);
    }
    if (messages->sequences.messages > 0) {
        json_sequences(json, &messages->sequences);
    }
    yajl_gen_map_close(json);
}

static void json_tallies(yajl_gen json, const struct tallies *tallies)
{
    for (size_t tally = 0; tally < TALLY_COUNT; tally++) {
        json_number(json, tally_keys[tally], tallies->of[tally]);
    }
    json_number(json, "duration_ns", ns_between(tallies->first_ns, tallies->last_ns));
}

static void json_pair(yajl_gen json, const struct survey *survey, const struct captured_pair *pair)
{
    const struct flow *const requests = pair->requests;
    const struct flow_messages *const messages = survey_cclo(survey, requests);
    const bool is_numbered = requests && requests->numbers.has_begun;

    json_object(json, NULL);
    json_string(json, "source", address_text(&pair->source).text);
    json_string(json, "destination", address_text(&pair->destination).text);
    json_if(json, "source_qp", pair->source_qp != NO_QP, pair->source_qp);
    json_if(json, "destination_qp", pair->destination_qp != NO_QP, pair->destination_qp);
    json_string(json, "service", service_name(pair->service));
    json_if(json, "first_psn", is_numbered, is_numbered ? psn_at(requests->first_position) : 0);
    json_if(json, "last_psn", is_numbered,
            is_numbered ? psn_at(requests->numbers.seen.end - 1) : 0);
    json_boolean(json, "starts_in_mid_message", is_numbered && requests->starts_in_mid_message);
    json_tallies(json, &pair->tallies);
    if (messages) {
        json_cclo(json, messages);
    }
    yajl_gen_map_close(json);
}

static void json_pausers(yajl_gen json, const struct pausers *pausers)
{
    json_array(json, "pausing_ports");
    for (size_t index = 0; index < pausers->each.count; index++) {
        const struct pauser *const pauser = pausers->each.items[index];

        json_object(json, NULL);
        json_string(json, "ethernet_source", mac_address_text(&pauser->address).text);
        json_number(json, "pauses", pauser->pauses);
        json_number(json, "resumes", pauser->resumes);
        json_number(json, "ended_ns", pauser->ended_ns);
        json_boolean(json, "last_is_open", pauser->is_pausing);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void json_capture_summary(yajl_gen json, const struct survey *survey,
                          const struct frame_filter *filter)
{
    struct captured_pair pair;
    struct tallies total = {0};
    struct error note;

    json_boolean(json, "complete", capture_file_ending(survey->file, &note) == TRACE_WHOLE);
    json_string(json, "link_type", capture_file_link_name(survey->file));
    json_number(json, "frame_count", survey->frames);
    json_number(json, "duration_ns", ns_between(survey->earliest_ns, survey->latest_ns));
    json_object(json, "counts");
    for (size_t kind = 0; kind < CAPTURED_KIND_COUNT; kind++) {
        json_number(json, kind_keys[kind], survey->kinds[kind]);
    }
    yajl_gen_map_close(json);
    json_pausers(json, &survey->pausers);
    json_array(json, "queue_pairs");
    for (size_t cursor = 0; flows_next_pair(&survey->flows, &cursor, &pair);) {
        if (frame_filter_passes_pair(filter, &pair)) {
            json_pair(json, survey, &pair);
            tallies_add(&total, &pair.tallies);
        }
    }
    yajl_gen_array_close(json);
    json_object(json, "total");
    json_tallies(json, &total);
    yajl_gen_map_close(json);
}
