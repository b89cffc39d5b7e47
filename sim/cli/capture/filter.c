#include "sim/cli/capture/filter.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/ranges.h"

enum {
    LONGEST_ITEM = 64,
    MOST_QP = 0xFFFFFF,
};

enum frame_kind {
    KIND_SEND,
    KIND_WRITE,
    KIND_READ,
    KIND_ATOMIC,
    KIND_FLUSH,
    KIND_RESPONSE,
    KIND_ACK,
    KIND_NAK,
    KIND_CNP,
    KIND_UNKNOWN,
    KIND_PAUSE,
    KIND_MALFORMED,
    KIND_OTHER,

    KIND_MESSAGE,
    KIND_GAP,
    KIND_RESEND,
    KIND_MARK,
    KIND_BAD_ICRC,
    KIND_COPY,
    KIND_COUNT,
};

static const char *const kind_names[KIND_COUNT + 1] = {
    "send", "write",  "read",    "atomic",   "flush",     "response", "ack",
    "nak",  "cnp",    "unknown", "pause",    "malformed", "other",    "message",
    "gap",  "resend", "mark",    "bad-icrc", "copy",
};

void print_frame_kinds(void)
{
    printf("\nkinds of a capture's frames:\n  what it is     ");
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        printf("%s %s", kind == KIND_MESSAGE ? "\n  what is notable" : "", kind_names[kind]);
    }
    printf("\n");
}

static enum frame_kind kind_of(const struct captured_frame *frame)
{
    static const enum frame_kind of_action[] = {
        [ACTION_UNKNOWN] = KIND_UNKNOWN,
        [ACTION_SEND] = KIND_SEND,
        [ACTION_WRITE] = KIND_WRITE,
        [ACTION_READ] = KIND_READ,
        [ACTION_ATOMIC] = KIND_ATOMIC,
        [ACTION_FLUSH] = KIND_FLUSH,
        [ACTION_READ_RESPONSE] = KIND_RESPONSE,
        [ACTION_ACK] = KIND_ACK,
        [ACTION_NAK] = KIND_NAK,
        [ACTION_CNP] = KIND_CNP,
    };

    switch (frame->kind) {
    case CAPTURED_ROCE:
        return of_action[frame->roce.meaning.action];
    case CAPTURED_PFC_PAUSE:
    case CAPTURED_PLAIN_PAUSE:
    case CAPTURED_RESUME:
        return KIND_PAUSE;
    case CAPTURED_MALFORMED:
        return KIND_MALFORMED;
    default:
        return KIND_OTHER;
    }
}

const char *frame_kind_name(const struct captured_frame *frame)
{
    return kind_names[kind_of(frame)];
}

static uint32_t bit_if(bool condition, enum frame_kind kind)
{
    return condition ? 1U << kind : 0;
}

static uint32_t kinds_of(const struct surveyed_frame *seen)
{
    const struct sighting *const sighting = &seen->sighting;
    const enum arrival arrival = sighting->arrival;
    const bool is_roce = seen->frame.kind == CAPTURED_ROCE;

    return 1U << kind_of(&seen->frame) | bit_if(sighting->begins_message, KIND_MESSAGE) |
           bit_if(arrival == ARRIVAL_AFTER_GAP || arrival == ARRIVAL_FILLS_GAP, KIND_GAP) |
           bit_if(arrival == ARRIVAL_AGAIN, KIND_RESEND) |
           bit_if(is_roce && seen->frame.roce.is_marked, KIND_MARK) |
           bit_if(is_roce && seen->frame.roce.icrc == ICRC_BAD, KIND_BAD_ICRC) |
           bit_if(sighting->is_copy, KIND_COPY);
}

static bool add_kind(struct frame_filter *filter, const char *typed)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        const size_t length = strlen(kind_names[kind]);

        if (strncmp(typed, kind_names[kind], length) == 0 &&
            (typed[length] == '\0' || strcmp(typed + length, "s") == 0)) {
            filter->kinds |= 1U << kind;
            return true;
        }
    }
    cli_say("a capture has no kind '%s'; did you mean %s? --help lists them", typed,
            nearest_name(typed, kind_names));
    return false;
}

static bool check_memory(bool has_memory)
{
    if (!has_memory) {
        cli_say("out of memory");
    }
    return has_memory;
}

static bool add_host(struct frame_filter *filter, const char *typed)
{
    struct ip_address address;

    if (!address_parse(typed, &address)) {
        cli_say("--host takes IP addresses with commas between them, not '%s'", typed);
        return false;
    }
    return check_memory(ARRAY_ADD(&filter->hosts, address));
}

static bool add_queue_pair(struct frame_filter *filter, const char *typed)
{
    char *end = NULL;
    const uint64_t number = strtoull(typed, &end, strncmp(typed, "0x", 2) == 0 ? 16 : 10);

    if (!isdigit((unsigned char)*typed) || *end != '\0' || number > MOST_QP) {
        cli_say("--qp takes numbers of 24 bits, such as 17 or 0x11, not '%s'", typed);
        return false;
    }
    return check_memory(ARRAY_ADD(&filter->queue_pairs, (uint32_t)number));
}

static bool add_items(struct frame_filter *filter, const struct word_list *lists,
                      bool (*add)(struct frame_filter *, const char *))
{
    for (size_t index = 0; index < lists->count; index++) {
        for (const char *next = lists->words[index]; next; next = strchr(next, ',')) {
            char item[LONGEST_ITEM];

            next += *next == ',';
            snprintf(item, sizeof item, "%.*s", (int)strcspn(next, ","), next);
            if (!add(filter, item)) {
                return false;
            }
        }
    }
    return true;
}

bool frame_filter_init(struct frame_filter *filter, const struct frame_filter_options *options)
{
    /* Unless it is asked for, other traffic is only counted. */
    *filter = (struct frame_filter){.kinds = options->kinds.count == 0 ? ~(1U << KIND_OTHER) : 0,
                                    .last = UINT64_MAX};
    if (options->frames && !parse_cycles(options->frames, &filter->first, &filter->last)) {
        cli_say("--frame takes a frame or a rising range, such as 50, 50..90, 50.. or ..90, "
                "not '%s'",
                options->frames);
        return false;
    }
    return add_items(filter, &options->kinds, add_kind) &&
           add_items(filter, &options->hosts, add_host) &&
           add_items(filter, &options->queue_pairs, add_queue_pair);
}

void frame_filter_free(struct frame_filter *filter)
{
    free(filter->hosts.items);
    free(filter->queue_pairs.items);
}

static bool has_either_host(const struct frame_filter *filter, const struct ip_address *one,
                            const struct ip_address *other)
{
    for (size_t index = 0; index < filter->hosts.count; index++) {
        const struct ip_address *const host = &filter->hosts.items[index];

        if (address_compare(host, one) == 0 || address_compare(host, other) == 0) {
            return true;
        }
    }
    return filter->hosts.count == 0;
}

static bool has_either_qp(const struct frame_filter *filter, uint32_t one, uint32_t other)
{
    for (size_t index = 0; index < filter->queue_pairs.count; index++) {
        if (filter->queue_pairs.items[index] == one || filter->queue_pairs.items[index] == other) {
            return true;
        }
    }
    return filter->queue_pairs.count == 0;
}

bool frame_filter_passes(const struct frame_filter *filter, const struct surveyed_frame *seen)
{
    const struct flow *const flow = seen->sighting.flow;

    if (seen->frame.number < filter->first || seen->frame.number > filter->last ||
        (kinds_of(seen) & filter->kinds) == 0) {
        return false;
    }
    if (!flow) {
        return filter->hosts.count + filter->queue_pairs.count == 0;
    }
    return has_either_host(filter, &flow->key.source, &flow->key.destination) &&
           has_either_qp(filter, flow->key.number,
                         flow->partner ? flow->partner->key.number : NO_QP);
}

bool frame_filter_passes_pair(const struct frame_filter *filter, const struct captured_pair *pair)
{
    return has_either_host(filter, &pair->source, &pair->destination) &&
           has_either_qp(filter, pair->source_qp, pair->destination_qp);
}
