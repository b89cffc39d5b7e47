#include "host/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/text_stream.h"

enum {
    RECORD_VERSION = 1
};

struct record {
    struct cclo *cclo;
    int file;
    bool has_failed;
    bool has_told_stuck;
    uint64_t calls;
    uint64_t call_in_slot[DEVICE_MAX_SLOTS];

    FILE *line; /* the one that is being made */
    char *text;
    size_t length;
};

static FILE *begin_line(struct record *record, const char *event)
{
    rewind(record->line);
    fprintf(record->line, "{\"event\":\"%s\",\"rank\":%u", event, record->cclo->device->rank);
    return record->line;
}

/* In one write, so that ranks can share a file, and a kill loses nothing. */
static void end_line(struct record *record)
{
    fputs("}\n", record->line);
    if (fflush(record->line) != 0 ||
        write(record->file, record->text, record->length) != (ssize_t)record->length) {
        record->has_failed = true;
    }
}

static uint32_t read_word(const struct record *record, uint64_t offset)
{
    return record->cclo->device->read_word(record->cclo->device, (uint32_t)offset);
}

static void add_sequences(const struct record *record, const char *key, uint32_t field)
{
    const struct cclo_comm *const world = record->cclo->world;

    fprintf(record->line, ",\"%s\":[", key);
    for (uint32_t rank = 0; rank < world->size; rank++) {
        fprintf(record->line, "%s%u", rank > 0 ? "," : "",
                read_word(record, rank_entry(world->offset, rank) + field));
    }
    fputc(']', record->line);
}

static void add_rx_buffers(const struct record *record)
{
    static const uint32_t fields[] = {RX_STATUS, RX_TAG, RX_LENGTH, RX_SOURCE, RX_SEQUENCE};

    fputs(",\"rx\":[", record->line);
    for (uint32_t index = 0; index < record->cclo->settings.rx_buffers; index++) {
        fputs(index > 0 ? "," : "", record->line);
        for (size_t field = 0; field < ARRAY_LENGTH(fields); field++) {
            fprintf(record->line, "%c%u", field > 0 ? ',' : '[',
                    read_word(record, rx_entry(index) + fields[field]));
        }
        fputc(']', record->line);
    }
    fputc(']', record->line);
}

/* A device that has been lost reads as zeros, which must not pass for the card's state. */
static void end_line_with_state(struct record *record)
{
    add_sequences(record, "inbound", RANK_INBOUND);
    add_sequences(record, "outbound", RANK_OUTBOUND);
    add_rx_buffers(record);
    if (record->cclo->device->failure == CCLO_OK) {
        end_line(record);
    }
}

static int open_for_rank(const char *pattern, uint32_t rank, struct error *error)
{
    const char *const mark = strstr(pattern, "%r");
    char *path = NULL;
    const int length = mark ? asprintf(&path, "%.*s%u%s", (int)(mark - pattern), pattern, rank,
                                       mark + strlen("%r"))
                            : asprintf(&path, "%s", pattern);

    if (length < 0) {
        error_set(error, "out of memory");
        return -1;
    }
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

    if (file < 0) {
        error_set(error, "CCLO_RECORD: cannot write %s: %s", path, strerror(errno));
    }
    free(path);
    return file;
}

static void write_opening(struct record *record, const char *device_name)
{
    const struct cclo_device *const device = record->cclo->device;
    const struct cclo_settings *const settings = &record->cclo->settings;
    FILE *const line = begin_line(record, "open");

    fprintf(line, ",\"cclo_record\":%d,\"ranks\":%u,\"time\":%lld", RECORD_VERSION, device->ranks,
            (long long)time(NULL));
    fprintf(line, ",\"device\":\"%s\",\"identity\":%u,\"in_flight\":%u", device_name,
            read_word(record, REG_IDENTITY), device->slots);
    fprintf(line, ",\"rx_buffers\":%u,\"rx_buffer_bytes\":%u", settings->rx_buffers,
            settings->rx_buffer_bytes);
    fprintf(line, ",\"max_eager_bytes\":%u,\"max_segment_bytes\":%u,\"spare_bytes\":%u",
            settings->max_eager_bytes, settings->max_segment_bytes, settings->spare_bytes);
    end_line(record);
}

struct record *record_open(const char *path, const char *device_name, struct cclo *cclo,
                           struct error *error)
{
    struct record *const record = calloc(1, sizeof *record);

    error_set(error, "out of memory");
    if (!record) {
        return NULL;
    }
    record->cclo = cclo;
    record->file = open_for_rank(path, cclo->device->rank, error);
    record->line = text_stream_open(&record->text, &record->length);
    if (record->file >= 0 && record->line) {
        write_opening(record, device_name);
        if (!record->has_failed) {
            return record;
        }
        error_set(error, "CCLO_RECORD: cannot write %s: %s", path, strerror(errno));
    }
    record_close(record, false);
    return NULL;
}

void record_thresholds(struct record *record, const struct cclo_thresholds *thresholds)
{
    if (!record) {
        return;
    }
    FILE *const line = begin_line(record, "thresholds");

    fprintf(line, ",\"bcast_flat_ranks\":%u,\"reduce_flat_ranks\":%u,\"reduce_flat_bytes\":%u",
            thresholds->bcast_flat_ranks, thresholds->reduce_flat_ranks,
            thresholds->reduce_flat_bytes);
    fprintf(line, ",\"gather_fan_in\":%u,\"gather_fan_in_bytes\":%u", thresholds->gather_fan_in,
            thresholds->gather_fan_in_bytes);
    end_line(record);
}

static void add_members(FILE *line, const struct cclo_comm *comm)
{
    fputs(",\"comm\":", line);
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        fprintf(line, "%c%u", rank > 0 ? ',' : '[', comm->world_ranks[rank]);
    }
    fputc(']', line);
}

void record_start(struct record *record, uint32_t slot, const struct checked_call *call)
{
    const struct call_words *const words = &call->words;

    if (!record) {
        return;
    }
    FILE *const line = begin_line(record, "call");

    record->has_told_stuck = false;
    record->call_in_slot[slot] = ++record->calls;
    fprintf(line, ",\"call\":%" PRIu64 ",\"operation\":\"%s\",\"count\":%u,\"root\":%u",
            record->calls, operation_name(words->operation), words->count, words->root);
    fprintf(line, ",\"function\":\"%s\",\"tag\":%u,\"type\":\"%s\"",
            words->function == CCLO_MAX ? "max" : "sum", words->tag, cclo_type_name(call->type));
    fprintf(line, ",\"compression\":%u,\"buffer_flags\":%u,\"buffered\":%s", words->compression,
            words->buffer_flags, call->is_buffered ? "true" : "false");
    if (call->comm && call->comm != record->cclo->world) {
        add_members(line, call->comm);
    }
    end_line(record);
}

void record_end(struct record *record, const struct device_completion *completion)
{
    if (record) {
        record->has_told_stuck = false;
        fprintf(begin_line(record, "end"), ",\"call\":%" PRIu64 ",\"return_code\":%u,\"cycles\":%u",
                record->call_in_slot[completion->slot], completion->return_code,
                completion->timing.cycles);
        end_line_with_state(record);
    }
}

void record_stuck(struct record *record)
{
    if (record && !record->has_told_stuck) {
        record->has_told_stuck = true;
        begin_line(record, "stuck");
        end_line_with_state(record);
    }
}

bool record_close(struct record *record, bool has_ended_calls)
{
    if (!record) {
        return true;
    }
    if (has_ended_calls) {
        begin_line(record, "close");
        end_line_with_state(record);
    }
    const bool is_whole = record->file >= 0 && close(record->file) == 0 && !record->has_failed;

    if (record->line) {
        fclose(record->line);
    }
    free(record->text);
    free(record);
    return is_whole;
}
