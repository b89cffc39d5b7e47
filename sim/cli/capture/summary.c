/* What a capture holds, in all and for each queue pair, in words. */
#include "sim/capture/words.h"
#include "sim/cli/capture/show.h"
#include "traces/describe.h"

/* Adds an item to a list with commas. */
static void add_item(struct description *line, uint64_t count, const char *noun, const char *rest)
{
    line_add(line, "%s", line->text[0] ? ", " : "");
    line_add_count(line, count, noun);
    line_add(line, "%s", rest);
}

static void add_if_any(struct description *line, uint64_t count, const char *noun, const char *rest)
{
    if (count > 0) {
        add_item(line, count, noun, rest);
    }
}

static void print_line(const struct description *line)
{
    if (line->text[0]) {
        printf("  %s\n", line->text);
    }
}

static const char *ending_words(const struct survey *survey)
{
    struct error note;
    const enum trace_ending ending = capture_file_ending(survey->file, &note);

    if (ending == TRACE_WHOLE || ending == TRACE_CUT_OFF) {
        return ending == TRACE_WHOLE ? "whole" : "cut off";
    }
    return "read only in part";
}

static void print_overview(const struct survey *survey)
{
    const uint64_t *const kinds = survey->kinds;
    struct description read = {""};
    struct description skipped = {""};

    printf("the capture is %s: %s frame%s of %s, over %s us\n", ending_words(survey),
           grouped(survey->frames).text, plural(survey->frames),
           capture_file_link_name(survey->file),
           span_in_microseconds(ns_between(survey->earliest_ns, survey->latest_ns)).text);
    add_item(&read, kinds[CAPTURED_ROCE], "RoCEv2 frame", "");
    add_if_any(&read, kinds[CAPTURED_PFC_PAUSE], "PFC pause", "");
    add_if_any(&read, kinds[CAPTURED_PLAIN_PAUSE], "pause", " of the whole link");
    add_if_any(&read, kinds[CAPTURED_RESUME], "end", " of a pause");
    print_line(&read);

    add_if_any(&skipped, kinds[CAPTURED_OTHER], "frame", " of other traffic");
    add_if_any(&skipped, kinds[CAPTURED_ROCE_V1], "RoCE v1 frame", "");
    add_if_any(&skipped, kinds[CAPTURED_FRAGMENT], "IP fragment", "");
    add_if_any(&skipped, kinds[CAPTURED_TOO_SHORT], "snapshot", " too short for the headers");
    if (kinds[CAPTURED_MALFORMED] > 0) {
        add_item(&skipped, kinds[CAPTURED_MALFORMED], "malformed RoCEv2 frame", "");
        line_add(&skipped, " (the first is frame %s)",
                 grouped(survey->first_of_kind[CAPTURED_MALFORMED]).text);
    }
    if (skipped.text[0]) {
        printf("  skipped: %s\n", skipped.text);
    }
}

static void print_pauser(const struct pauser *pauser)
{
    struct description line = {""};

    add_item(&line, pauser->pauses, "pause", "");
    add_item(&line, pauser->resumes, "end", "");
    line_add(&line, ", %s us from pause to end", span_in_microseconds(pauser->ended_ns).text);
    if (pauser->is_pausing) {
        line_add(&line, "; the pause at %s us has no end", in_microseconds(pauser->since_ns).text);
    }
    printf("port %s\n", mac_address_text(&pauser->address).text);
    print_line(&line);
}

static void print_requests(const uint64_t *count, bool starts_in_mid_message)
{
    struct description sent = {""};
    struct description order = {""};

    add_item(&sent, count[TALLY_PACKETS], "packet", "");
    add_item(&sent, count[TALLY_BYTES], "byte", "");
    add_item(&sent, count[TALLY_MESSAGES], "message",
             starts_in_mid_message ? " after the rest of an earlier one" : "");
    add_if_any(&sent, count[TALLY_UNKNOWN_OPCODES], "unknown opcode", "");
    print_line(&sent);

    add_item(&order, count[TALLY_GAPS], "gap", "");
    add_item(&order, count[TALLY_RESENDS], "resend", "");
    add_if_any(&order, count[TALLY_LATE], "late packet", "");
    add_if_any(&order, count[TALLY_MISSING], "packet", " never seen");
    add_if_any(&order, count[TALLY_RESTARTS], "fresh start", " of the numbers");
    print_line(&order);
}

static void print_answers(const uint64_t *count)
{
    struct description line = {""};
    struct description naks = {""};

    for (enum tally kind = TALLY_SEQUENCE_NAKS; kind <= TALLY_OTHER_NAKS; kind++) {
        if (count[kind] > 0) {
            line_add(&naks, "%s%s %s", naks.text[0] ? ", " : " (", grouped(count[kind]).text,
                     nak_words(kind));
        }
    }
    line_add(&naks, "%s", naks.text[0] ? ")" : "");
    add_item(&line, count[TALLY_ACKS], "ACK", "");
    add_item(&line, count[TALLY_NAKS], "NAK", naks.text);
    if (count[TALLY_READ_RESPONSES] > 0) {
        add_item(&line, count[TALLY_READ_RESPONSES], "READ response", " of ");
        line_add_count(&line, count[TALLY_READ_BYTES], "byte");
    }
    add_item(&line, count[TALLY_CNPS], "CNP", "");
    add_item(&line, count[TALLY_MARKS], "mark", "");
    print_line(&line);
}

static void print_soundness(const uint64_t *count)
{
    struct description line = {""};

    add_item(&line, count[TALLY_BAD_ICRCS], "bad ICRC", "");
    add_if_any(&line, count[TALLY_COYOTE_ICRCS], "frame", " with Coyote's constant 0xdeadbeef");
    add_if_any(&line, count[TALLY_UNCHECKED_ICRCS], "ICRC", " not checked (beyond the snapshot)");
    add_if_any(&line, count[TALLY_COPIES], "frame", " seen at another tap");
    print_line(&line);
}

static void print_sequences(const struct sequences *sequences)
{
    struct description line = {""};

    line_add(&line, "sequence numbers %u to %u", sequences->first, sequences->last);
    add_if_any(&line, sequences->restarts, "new start", "");
    add_item(&line, sequences->hole_count, "hole", "");
    print_line(&line);
    for (size_t index = 0; index < min64(sequences->hole_count, MOST_LISTED_HOLES); index++) {
        const struct sequence_hole *const hole = &sequences->holes[index];

        if (hole->first == hole->last) {
            printf("    number %u is", hole->first);
        } else {
            printf("    numbers %u to %u are", hole->first, hole->last);
        }
        printf(" missing before frame %s\n", grouped(hole->frame).text);
    }
}

static void print_cclo(const struct flow_messages *messages)
{
    struct description line = {""};

    for (size_t type = 0; type < MESSAGE_TYPES; type++) {
        if (messages->counts[type] > 0) {
            line_add(&line, "%s %s %s", line.text[0] ? "," : "",
                     grouped(messages->counts[type]).text, message_type_name(type));
        }
    }
    if (!line.text[0]) {
        return;
    }
    printf("  CCLO messages");
    if (messages->has_source) {
        printf(" from rank %u%s", messages->source,
               messages->has_many_sources ? " and others" : "");
    }
    printf(":%s\n", line.text);
    if (messages->sequences.messages > 0) {
        print_sequences(&messages->sequences);
    }
}

static void print_end(const struct ip_address *address, uint32_t qp)
{
    printf("%s", address_text(address).text);
    if (qp != NO_QP) {
        printf(" QP 0x%x", qp);
    }
}

static void print_pair(const struct survey *survey, const struct captured_pair *pair)
{
    const struct flow *const requests = pair->requests;
    const struct flow_messages *const messages = survey_cclo(survey, requests);

    print_end(&pair->source, pair->source_qp);
    printf(" to ");
    print_end(&pair->destination, pair->destination_qp);
    if (pair->service != SERVICE_UNKNOWN) {
        printf(", %s", service_name(pair->service));
    }
    if (requests && requests->numbers.has_begun) {
        printf(", packet numbers %u to %u", psn_at(requests->first_position),
               psn_at(requests->numbers.seen.end - 1));
    }
    printf("%s\n", requests ? "" : ": only the answers are known");
    if (requests) {
        print_requests(pair->tallies.of, requests->starts_in_mid_message);
    }
    print_answers(pair->tallies.of);
    print_soundness(pair->tallies.of);
    if (messages) {
        print_cclo(messages);
    }
}

void print_capture_summary(const struct survey *survey, const struct frame_filter *filter)
{
    struct captured_pair pair;
    struct tallies total = {0};
    uint64_t pairs = 0;

    print_overview(survey);
    for (size_t index = 0; index < survey->pausers.each.count; index++) {
        print_pauser(survey->pausers.each.items[index]);
    }
    for (size_t cursor = 0; flows_next_pair(&survey->flows, &cursor, &pair);) {
        if (frame_filter_passes_pair(filter, &pair)) {
            print_pair(survey, &pair);
            tallies_add(&total, &pair.tallies);
            pairs++;
        }
    }
    if (pairs > 1) {
        printf("all %s queue pairs\n", grouped(pairs).text);
        print_requests(total.of, false);
        print_answers(total.of);
        print_soundness(total.of);
    }
}
