#include "traces/export/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/array.h"
#include "core/text.h"
#include "traces/describe.h"
#include "traces/export/levels.h"
#include "traces/fates.h"
#include "traces/state.h"

/* Slices on one track must not overlap, so each move takes the first lane that is free. */
enum {
    TRACK_SENT,
    TRACK_LANDED,
    TRACK_CALLS,
    TRACK_MOVES = TRACK_CALLS + TRACE_CONTROLLERS,
    TRACK_COUNT = 100,
};

enum {
    RECENT_MESSAGES = 1 << 18
};

struct rank_tracks {
    bool is_wanted;
    bool is_named[TRACK_COUNT];
    ARRAY_OF(struct trace_event)
    open; /* by track: the call or move under way, unless its id is 0 */
};

struct departure {
    event_id id;
    picoseconds time;
    uint32_t rank; /* NO_RANK once its arrow has been drawn */
};

struct timeline {
    FILE *out;
    const struct trace_header *header;
    struct level_watcher watcher;
    struct levels *levels;
    bool has_written;
    bool is_out_of_memory;
    event_id latest_shown;
    picoseconds now;
    uint64_t departure_count;
    struct departure departures[RECENT_MESSAGES]; /* a ring */
    struct rank_tracks ranks[];
};

/* The text is printable ASCII. */
static void put_text(const struct timeline *timeline, const char *key, const char *text)
{
    fprintf(timeline->out, "\"%s\":\"", key);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') {
            fputc('\\', timeline->out);
        }
        fputc(*text, timeline->out);
    }
    fputc('"', timeline->out);
}

static void put_microseconds(const struct timeline *timeline, const char *key, uint64_t nanoseconds)
{
    fprintf(timeline->out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000,
            nanoseconds % 1000);
}

/* Leaves the object open. Perfetto reserves process 0, and all threads share one range of ids. */
static void begin_entry(struct timeline *timeline, char phase, const char *name, uint32_t rank,
                        picoseconds time)
{
    fprintf(timeline->out, "%s\n{\"ph\":\"%c\",", timeline->has_written ? "," : "", phase);
    timeline->has_written = true;
    put_text(timeline, "name", name);
    fprintf(timeline->out, ",\"pid\":%u", rank == NO_RANK ? 0 : rank + 1);
    put_microseconds(timeline, "ts", time / PS_PER_NS);
}

static void put_track(const struct timeline *timeline, uint32_t rank, uint32_t track)
{
    fprintf(timeline->out, ",\"tid\":%u", (rank + 1) * 100 * TRACK_COUNT + track);
}

static void name_track(struct timeline *timeline, uint32_t rank, uint32_t track)
{
    if (timeline->ranks[rank].is_named[track]) {
        return;
    }
    timeline->ranks[rank].is_named[track] = true;
    begin_entry(timeline, 'M', "thread_name", rank, 0);
    put_track(timeline, rank, track);
    fprintf(timeline->out, ",\"args\":{\"name\":\"");
    if (track >= TRACK_MOVES) {
        fprintf(timeline->out, "moves, lane %u\"}}", track - TRACK_MOVES);
    } else if (track >= TRACK_CALLS) {
        fprintf(timeline->out, "calls, controller %u\"}}", track - TRACK_CALLS);
    } else {
        fprintf(timeline->out, "messages %s\"}}", track == TRACK_SENT ? "sent" : "landed");
    }
}

/* Ends the entry. */
static void put_arguments(const struct timeline *timeline, const struct trace_event *event,
                          const char *ending)
{
    fprintf(timeline->out, ",\"cat\":\"%s\",\"args\":{\"event\":%" PRIu64 ",\"cycle\":%" PRIu64 ",",
            trace_schemas[event->kind].name, event->id,
            event->time / timeline->header->clock_period);
    put_text(timeline, "text", trace_describe(event).text);
    if (ending) {
        fputc(',', timeline->out);
        put_text(timeline, "ending", ending);
    }
    fprintf(timeline->out, "}}");
}

/* A slice stops a nanosecond early. Perfetto rounds times down, which could make two overlap. */
static void put_slice(struct timeline *timeline, uint32_t track, const char *name,
                      const struct trace_event *event, const char *ending)
{
    const uint64_t length = timeline->now / PS_PER_NS - event->time / PS_PER_NS;

    name_track(timeline, event->rank, track);
    begin_entry(timeline, 'X', name, event->rank, event->time);
    put_track(timeline, event->rank, track);
    put_microseconds(timeline, "dur", max64(length, 2) - 1);
    put_arguments(timeline, event, ending);
}

static const char *move_name(const struct trace_move *move)
{
    if (move->op0 != TRACE_NOWHERE && move->op1 != TRACE_NOWHERE) {
        return "reduce";
    }
    if (move->result >= TRACE_PEER) {
        return move->result == TRACE_PEER ? "send" : "write";
    }
    return move->op1 == TRACE_PEER ? "receive" : "copy";
}

/* `end` is NULL for a call or move that never ended. */
static void close_slice(struct timeline *timeline, struct rank_tracks *rank, uint32_t track,
                        const struct trace_event *end)
{
    struct trace_event *const event = track < rank->open.count ? &rank->open.items[track] : NULL;
    struct level_name name;

    if (!event || event->id == 0) {
        return;
    }
    if (event->id <= timeline->latest_shown) {
        snprintf(name.text, sizeof name.text, "%s%s",
                 event->kind == TRACE_CALL ? operation_name(clip(event->call.operation, UINT32_MAX))
                                           : move_name(&event->move),
                 end ? "" : " (never ended)");
        put_slice(timeline, track, name.text, event, end ? trace_describe(end).text : NULL);
    }
    event->id = 0;
}

static void close_from(struct timeline *timeline, struct rank_tracks *rank, uint32_t first)
{
    for (uint32_t track = first; track < rank->open.count; track++) {
        close_slice(timeline, rank, track, NULL);
    }
}

static void open_slice(struct timeline *timeline, struct rank_tracks *rank, uint32_t track,
                       const struct trace_event *event)
{
    while (rank->open.count <= track) {
        if (!ARRAY_ADD(&rank->open, (struct trace_event){0})) {
            timeline->is_out_of_memory = true;
            return;
        }
    }
    close_slice(timeline, rank, track, NULL);
    rank->open.items[track] = *event;
}

/* The lane that holds this move, or a free one for 0. Failing that, a new one, or the last. */
static uint32_t lane_of(const struct rank_tracks *rank, event_id move)
{
    uint32_t track = TRACK_MOVES;

    while (track < min64(rank->open.count, TRACK_COUNT - 1) && rank->open.items[track].id != move) {
        track++;
    }
    return track;
}

static uint32_t call_track(uint64_t controller)
{
    return TRACK_CALLS + (uint32_t)(controller % TRACE_CONTROLLERS);
}

static void follow_slices(struct timeline *timeline, struct rank_tracks *rank,
                          const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_CALL:
        open_slice(timeline, rank, call_track(event->call.controller), event);
        break;
    case TRACE_CALL_END:
        close_slice(timeline, rank, call_track(event->call_end.controller), event);
        break;
    case TRACE_MOVE:
        open_slice(timeline, rank, lane_of(rank, 0), event);
        break;
    case TRACE_MOVE_END:
        close_slice(timeline, rank, lane_of(rank, event->cause), event);
        break;
    case TRACE_RESET:
    case TRACE_REPROGRAM:
        close_from(timeline, rank, event->kind == TRACE_RESET ? TRACK_MOVES : TRACK_CALLS);
        break;
    default:
        break;
    }
}

static struct departure *find_departure(struct timeline *timeline, event_id message)
{
    uint64_t low = timeline->departure_count - min64(timeline->departure_count, RECENT_MESSAGES);
    uint64_t high = timeline->departure_count;

    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        struct departure *const departure = &timeline->departures[middle % RECENT_MESSAGES];

        if (departure->id == message) {
            return departure->rank != NO_RANK ? departure : NULL;
        }
        if (departure->id < message) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

/* An end of an arrow binds to the slice that encloses it. */
static void put_arrow_end(struct timeline *timeline, uint32_t track, struct departure end)
{
    begin_entry(timeline, track == TRACK_SENT ? 's' : 'f', "message", end.rank, end.time);
    put_track(timeline, end.rank, track);
    fprintf(timeline->out, ",\"cat\":\"message\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", end.id);
}

static void put_departure(struct timeline *timeline, const struct trace_event *event)
{
    put_slice(timeline, TRACK_SENT, message_type_name(event->message.type), event, NULL);
    timeline->departures[timeline->departure_count++ % RECENT_MESSAGES] =
        (struct departure){event->id, event->time, event->rank};
}

/* Both ends are written now, so that a message that is lost or not shown leaves no half arrow. */
static void put_landing(struct timeline *timeline, const struct trace_event *event)
{
    struct departure *const departure = find_departure(timeline, event->cause);

    if (departure || event->kind != TRACE_STREAM_OUT) {
        put_slice(timeline, TRACK_LANDED, trace_schemas[event->kind].name, event, NULL);
    }
    if (departure) {
        put_arrow_end(timeline, TRACK_SENT, *departure);
        put_arrow_end(timeline, TRACK_LANDED,
                      (struct departure){departure->id, event->time, event->rank});
        departure->rank = NO_RANK;
    }
}

static void put_instant(struct timeline *timeline, const struct trace_event *event)
{
    struct description name = {""};

    if (event->kind == TRACE_PROGRAM) {
        line_add(&name, "run %" PRIu64, event->program.run);
    } else if (event->kind == TRACE_VERDICT && trace_is_served(timeline->header)) {
        line_add(&name, "the server stops");
    } else if (event->kind == TRACE_VERDICT) {
        line_add(&name, "verdict: %s", trace_status_name(event->verdict.status));
    } else if (event->kind == TRACE_FINDING && event->finding.monitor < MONITOR_COUNT) {
        line_add(&name, "%s", monitor_names[event->finding.monitor]);
    } else if (event->kind == TRACE_ERRATUM) {
        line_add_text(&name, event->data, event->data_bytes);
    } else {
        line_add(&name, "%s", trace_schemas[event->kind].name);
    }
    begin_entry(timeline, 'i', name.text, event->rank, event->time);
    fprintf(timeline->out, ",\"s\":\"%c\"", event->rank == NO_RANK ? 'g' : 'p');
    put_arguments(timeline, event, NULL);
}

static void put_event(struct timeline *timeline, const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_MESSAGE:
        put_departure(timeline, event);
        break;
    case TRACE_RX_FILL:
    case TRACE_NOTIFICATION:
    case TRACE_STREAM_OUT:
        put_landing(timeline, event);
        break;
    case TRACE_PROGRAM:
    case TRACE_RESET:
    case TRACE_REPROGRAM:
    case TRACE_KILL:
    case TRACE_STALL:
    case TRACE_WRONG:
    case TRACE_VERDICT:
    case TRACE_FINDING:
    case TRACE_ERRATUM:
    case TRACE_FABRIC:
        put_instant(timeline, event);
        break;
    default:
        break;
    }
}

/* Perfetto names a counter by the entry's name and the key. */
static void put_counter(struct level_watcher *watcher, const struct level *level, picoseconds time,
                        uint32_t before)
{
    struct timeline *const timeline = CONTAINER_OF(watcher, struct timeline, watcher);

    (void)before;
    begin_entry(timeline, 'C', level_name(level).text, level->rank, time);
    fprintf(timeline->out, ",\"args\":{\"%s\":%u}}",
            level->kind == LEVEL_OCCUPANCY ? "in use" : "sequence number", level->value);
}

struct timeline *timeline_begin(FILE *out, const struct trace_header *header, const bool *is_wanted)
{
    struct timeline *const timeline =
        calloc(1, sizeof *timeline + header->ranks * sizeof timeline->ranks[0]);

    if (!timeline) {
        return NULL;
    }
    timeline->out = out;
    timeline->header = header;
    timeline->watcher.changed = put_counter;
    timeline->levels = levels_create(header->ranks, is_wanted, &timeline->watcher);
    if (!timeline->levels) {
        free(timeline);
        return NULL;
    }
    fprintf(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (uint32_t rank = 0; rank < header->ranks; rank++) {
        timeline->ranks[rank].is_wanted = is_wanted[rank];
        if (is_wanted[rank]) {
            begin_entry(timeline, 'M', "process_name", rank, 0);
            fprintf(out, ",\"args\":{\"name\":\"rank %u\"}}", rank);
        }
    }
    return timeline;
}

void timeline_take(struct timeline *timeline, const struct trace_event *event, bool is_shown)
{
    timeline->now = event->time;
    if (is_shown) {
        timeline->latest_shown = event->id;
        put_event(timeline, event);
    }
    levels_take(timeline->levels, event, is_shown);
    if (event->rank != NO_RANK && timeline->ranks[event->rank].is_wanted) {
        follow_slices(timeline, &timeline->ranks[event->rank], event);
    }
}

bool timeline_end(struct timeline *timeline, struct description *note)
{
    const bool had_memory = !timeline->is_out_of_memory;

    for (uint32_t rank = 0; rank < timeline->header->ranks; rank++) {
        close_from(timeline, &timeline->ranks[rank], TRACK_CALLS);
        free(timeline->ranks[rank].open.items);
    }
    fprintf(timeline->out, "\n]}\n");
    if (levels_are_partial(timeline->levels)) {
        line_add(note, "only the first %s sequence numbers have counters; choose ranks with --rank",
                 grouped(MOST_SEQUENCE_LEVELS).text);
    }
    levels_destroy(timeline->levels);
    free(timeline);
    return had_memory;
}
