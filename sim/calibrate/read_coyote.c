/*
 * The lines that ACCL's Coyote test (test/host/Coyote/test.cpp) adds to acclRANK.log. Each has one
 * rank's time for one call, by its card's counter. The root is 0, and elements have 4 bytes.
 */
#include <inttypes.h>

#include "sim/calibrate/sheet.h"

enum {
    FIELD_OP,
    FIELD_RANKS,
    FIELD_RANK,
    FIELD_BANKS, /* an option that the test logs, and does not use */
    FIELD_BYTES, /* of the count, so for each rank */
    FIELD_RX_BUFFER_BYTES,
    FIELD_SEGMENT_BYTES,
    FIELD_PACKET_BYTES, /* a constant that it does not use either */
    FIELD_MICROSECONDS,
    FIELD_THROUGHPUT,
    FIELD_MEMORY,
    FIELD_PROTOCOL,
    FIELD_STACK,
    FIELD_COUNT,
};

/* The driver takes a cycle for 4 ns, whatever the clock. */
static const struct quantity_unit DRIVER_US = {"", 250, .is_time = true, .is_cycles = true};

/* As ACCL's script for plots names the columns. */
static bool is_header(const struct fields *fields)
{
    return fields->filled == FIELD_COUNT && fields->margin + FIELD_COUNT <= MOST_COLUMNS &&
           is_among(fields->at[fields->margin + FIELD_BANKS], " numberofbanks ");
}

static bool is_line(const struct fields *fields)
{
    if (fields->width != fields->margin + FIELD_COUNT || fields->width > MOST_COLUMNS) {
        return false;
    }
    const struct span *const at = &fields->at[fields->margin];

    return is_among(at[FIELD_MEMORY], " host device ") &&
           is_among(at[FIELD_PROTOCOL], " eager rndzvs ");
}

/* A first line that is damaged must not pass for a title. */
bool sheet_starts_coyote(const struct fields *fields, const struct reading_options *options)
{
    (void)options;
    return is_header(fields) || is_line(fields) ||
           (span_is(fields->at[FIELD_PACKET_BYTES], "4096") && fields->width <= FIELD_COUNT);
}

static void take_fields(const struct span *at, char decimal_mark, struct record *record)
{
    static const struct {
        enum column column;
        size_t field;
    } places[] = {
        {COLUMN_OP, FIELD_OP},
        {COLUMN_RANKS, FIELD_RANKS},
        {COLUMN_RANK, FIELD_RANK},
        {COLUMN_BYTES, FIELD_BYTES},
        {COLUMN_RX_BUFFER_BYTES, FIELD_RX_BUFFER_BYTES},
        {COLUMN_MAX_SEGMENT_BYTES, FIELD_SEGMENT_BYTES},
        {COLUMN_TIME, FIELD_MICROSECONDS},
        {COLUMN_PLACEMENT, FIELD_MEMORY},
        {COLUMN_STACK, FIELD_STACK},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(places); index++) {
        const struct entry cell = {at[places[index].field], NULL, decimal_mark};

        record_take(record, places[index].column, cell, true);
    }
    record->entries[COLUMN_TIME].unit = &DRIVER_US;
}

static bool read_line(const struct sheet *sheet, const struct fields *fields, char decimal_mark,
                      struct error *error)
{
    const struct span *const at = &fields->at[fields->margin];
    const bool is_eager = is_among(at[FIELD_PROTOCOL], " eager ");
    struct record record = record_at(sheet->path, fields->line);
    struct short_text rx_buffers;
    struct error cause;
    uint64_t ranks = 0;

    record.is_from_accl = true;
    if (is_among(at[FIELD_OP], " sendrecv bcast scatter allreduce ")) {
        record_set(&record, COLUMN_TYPE, "int32");
    }
    sheet_apply_options(sheet, &record);
    take_fields(at, decimal_mark, &record);
    if (!record_whole(&record, COLUMN_RANKS, 2, MAX_RANKS, &ranks, &cause)) {
        return FAIL(error, "%s:%zu: %s", sheet->path, fields->line, cause.text);
    }

    /* So the test sets the driver up. It runs no call that is larger than its rx buffers' option.
     */
    snprintf(rx_buffers.text, sizeof rx_buffers.text, "%" PRIu64, is_eager ? ranks + 2 : ranks);
    record_set(&record, COLUMN_RX_BUFFERS, rx_buffers.text);
    record_set(&record, COLUMN_PROTOCOL, "auto");
    if (!is_eager) {
        record_set(&record, COLUMN_RX_BUFFER_BYTES, "64");
        record_set(&record, COLUMN_MAX_EAGER_BYTES, "64");
    }
    return record_add(&record, sheet->options->base, sheet->data, error);
}

bool sheet_read_coyote(struct sheet *sheet, struct error *error)
{
    struct rows first = sheet->rows;
    struct fields fields;
    char decimal_mark = 0;

    fields_next(&first, &fields);
    bool ok =
        sheet_decimal_mark(sheet, fields.margin + FIELD_MICROSECONDS, false, &decimal_mark, error);

    while (ok && fields_next(&sheet->rows, &fields)) {
        if (is_line(&fields)) {
            ok = fields_may_be_comment(&fields) ? sheet_refuse_comment(sheet, &fields, error)
                                                : read_line(sheet, &fields, decimal_mark, error);
        } else if (fields.filled == 1) {
            sheet->data->omitted[OMITTED_NO_TIME]++;
        } else if (!is_header(&fields)) {
            ok = FAIL(error,
                      "%s:%zu: a line of ACCL's Coyote test has %d fields, and ends as in "
                      "host,eager,rdma; this one does not",
                      sheet->path, fields.line, FIELD_COUNT);
        }
    }
    return ok;
}
