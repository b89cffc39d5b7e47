/*
 * The files of ACCL's benchmark (test/host/xrt/src/bench.cpp). Each rank writes profile_RANK.csv,
 * with rows such as "benchmark_allreduce/3,7,24512": the test, the logarithm of its count of
 * float32, and that rank's time by its card's counter. Buffers are on the card and the root is 0.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/calibrate/sheet.h"

enum {
    LARGEST_PARAM = 28,
    NS_PER_COUNT = 4, /* what ACCL's driver multiplies the counter by, whatever the clock */
};

static const struct quantity_unit CYCLES = {"", 1, .is_time = true, .is_cycles = true};
static const struct quantity_unit DRIVER_NS = {"", 1.0 / NS_PER_COUNT, .is_time = true,
                                               .is_cycles = true};

struct bench {
    size_t test; /* the places of the columns */
    size_t param;
    size_t time;
    struct layout layout;
    size_t added[OPTION_COLUMN_COUNT]; /* the places of columns that a user has added, plus 1 */
    char decimal_mark;
    const struct quantity_unit *unit;
    struct short_text buffer_bytes;
    struct short_text rank;
};

static size_t place_of(const struct fields *fields, const char *name)
{
    size_t place = 0;

    while (place < MOST_COLUMNS && !is_among(fields->at[place], name)) {
        place++;
    }
    return place;
}

bool sheet_starts_bench(const struct fields *fields, const struct reading_options *options)
{
    (void)options;
    return place_of(fields, " test ") < MOST_COLUMNS &&
           place_of(fields, " param ") < MOST_COLUMNS &&
           place_of(fields, " cycles ") < MOST_COLUMNS;
}

static bool read_param(const struct bench *bench, const struct fields *fields, int64_t *param)
{
    struct cell cell;
    const bool ok = cell_parse(fields->at[bench->param], bench->decimal_mark, &cell) &&
                    cell.is_integer && cell.integer >= 0 && cell.integer <= LARGEST_PARAM;

    *param = ok ? cell.integer : 0;
    return ok;
}

/*
 * The benchmark makes its rx buffers as large as its largest call. And its column "Cycles" holds
 * the driver's nanoseconds, so a file with a time that is no multiple of 4 is not as it wrote it.
 */
static bool survey(const struct sheet *sheet, struct bench *bench)
{
    const struct quantity_unit *const given = sheet->options->time_unit;
    struct rows rows = sheet->rows;
    struct fields fields;
    uint64_t largest = CCLO_MIN_BUFFER_BYTES;
    bool is_as_written = true;

    while (fields_next(&rows, &fields)) {
        struct cell time;
        int64_t param = 0;

        if (read_param(bench, &fields, &param) &&
            cell_parse(fields.at[bench->time], bench->decimal_mark, &time)) {
            largest = max64(largest, sizeof(float) << param);
            is_as_written &= time.is_integer && time.integer % NS_PER_COUNT == 0;
        }
    }
    snprintf(bench->buffer_bytes.text, sizeof bench->buffer_bytes.text, "%" PRIu64, largest);
    bench->unit = is_as_written ? &DRIVER_NS : &CYCLES;
    if (given) {
        bench->unit = given;
        return true;
    }
    return dataset_note(sheet->data,
                        is_as_written
                            ? "Cycles is read as 4 for each cycle, since ACCL's benchmark writes "
                              "nanoseconds there; if it does count cycles, give --time-unit cycles"
                            : "Cycles is read as cycles, since it has times that are no multiple "
                              "of 4; ACCL's own benchmark writes nanoseconds there, and for those "
                              "give --time-unit ns");
}

/* Stays empty unless the file is named as the benchmark names it. */
static struct short_text rank_in_name(const char *path)
{
    static const char PREFIX[] = "profile_";
    const char *const slash = strrchr(path, '/');
    const char *const name = slash ? slash + 1 : path;
    struct short_text rank = {""};

    if (strncasecmp(name, PREFIX, strlen(PREFIX)) == 0) {
        const char *const digits = name + strlen(PREFIX);
        const size_t length = strspn(digits, "0123456789");

        if (digits[length] == '.') {
            snprintf(rank.text, sizeof rank.text, "%.*s", (int)length, digits);
        }
    }
    return rank;
}

/* "benchmark_bcast/3" gives "bcast". */
static struct span operation_of(struct span test)
{
    const struct span prefix = span_of("benchmark_");
    const char *start = test.start;

    for (size_t place = 0; start == test.start && place + prefix.length <= test.length; place++) {
        if (span_is((struct span){test.start + place, prefix.length}, prefix.start)) {
            start += place + prefix.length;
        }
    }
    const size_t length = test.length - (size_t)(start - test.start);
    const char *const slash = memchr(start, '/', length);

    return (struct span){start, slash ? (size_t)(slash - start) : length};
}

static bool is_given(const struct sheet *sheet, const struct bench *bench, enum column column)
{
    return sheet->options->columns[column] || bench->added[column];
}

static bool read_row(const struct sheet *sheet, const struct bench *bench,
                     const struct fields *fields, struct error *error)
{
    struct record record = record_at(sheet->path, fields->line);
    struct short_text count;
    int64_t param = 0;

    if (!read_param(bench, fields, &param) && fields->at[bench->time].length > 0) {
        return FAIL(error, "%s:%zu: Param is the logarithm of a count, from 0 to %d, not '%.*s'",
                    sheet->path, fields->line, LARGEST_PARAM, SHOWN(fields->at[bench->param]));
    }
    snprintf(count.text, sizeof count.text, "%" PRIu64, UINT64_C(1) << param);
    record.is_from_accl = true;
    record_set(&record, COLUMN_RANK, bench->rank.text);
    if (!is_given(sheet, bench, COLUMN_MAX_EAGER_BYTES)) {
        record_set(&record, COLUMN_RX_BUFFER_BYTES, bench->buffer_bytes.text);
    }
    sheet_apply_options(sheet, &record);
    for (enum column column = 0; column < OPTION_COLUMN_COUNT; column++) {
        if (bench->added[column]) {
            const size_t place = bench->added[column] - 1;
            const struct entry cell = {fields->at[place], NULL, bench->decimal_mark};

            record_take(&record, column, cell, bench->layout.is_filled[place]);
        }
    }
    record_set(&record, COLUMN_COUNT, count.text);
    record.entries[COLUMN_OP].text = operation_of(fields->at[bench->test]);
    record.is_gap[COLUMN_OP] = fields->at[bench->test].length == 0;
    record.entries[COLUMN_TIME] =
        (struct entry){fields->at[bench->time], bench->unit, bench->decimal_mark};
    return record_add(&record, sheet->options->base, sheet->data, error);
}

static bool find_added(const struct sheet *sheet, const struct fields *names, struct bench *bench,
                       struct error *error)
{
    for (size_t place = 0; place < min64(names->width, MOST_COLUMNS); place++) {
        const struct heading heading = heading_of(names->at[place]);

        if (place == bench->test || place == bench->param || place == bench->time) {
            continue;
        }
        if (heading.column == COLUMN_UNKNOWN) {
            if (!sheet_note_unknown(sheet, names->at[place])) {
                return FAIL(error, "out of memory");
            }
        } else if (heading.column > COLUMN_OP && heading.column < OPTION_COLUMN_COUNT &&
                   !heading.unit) {
            if (bench->added[heading.column]) {
                return FAIL(error, "%s:%zu: two columns give the %s; rename one", sheet->path,
                            names->line, column_name(heading.column));
            }
            bench->added[heading.column] = place + 1;
        } else {
            return FAIL(error, "%s:%zu: the column '%.*s' does not go with Test, Param and Cycles",
                        sheet->path, names->line, SHOWN(names->at[place]));
        }
    }
    return true;
}

static bool check_options(const struct sheet *sheet, const struct bench *bench, struct error *error)
{
    if (!is_given(sheet, bench, COLUMN_RANKS)) {
        return FAIL(error,
                    "%s: ACCL's benchmark does not record how many ranks ran it; give --ranks N, "
                    "or --ranks FOLDER=N for each run",
                    sheet->path);
    }
    return bench->rank.text[0] || is_given(sheet, bench, COLUMN_RANK) ||
           FAIL(error,
                "%s: it is not named profile_RANK.csv, so give --rank R to say whose times it "
                "has, or --rank all if they are those of whole calls",
                sheet->path);
}

bool sheet_read_bench(struct sheet *sheet, struct error *error)
{
    struct fields fields;

    fields_next(&sheet->rows, &fields);
    struct bench bench = {
        .test = place_of(&fields, " test "),
        .param = place_of(&fields, " param "),
        .time = place_of(&fields, " cycles "),
        .rank = rank_in_name(sheet->path),
    };
    bool ok = find_added(sheet, &fields, &bench, error) && check_options(sheet, &bench, error) &&
              sheet_check_layout(sheet, &fields, bench.time, false, &bench.layout, error) &&
              sheet_decimal_mark(sheet, bench.time, true, &bench.decimal_mark, error) &&
              (survey(sheet, &bench) || FAIL(error, "out of memory"));

    while (ok && fields_next(&sheet->rows, &fields)) {
        ok = !sheet_starts_bench(&fields, sheet->options)
                 ? read_row(sheet, &bench, &fields, error)
                 : FAIL(error, "%s:%zu: here another file begins; give each rank's file on its own",
                        sheet->path, fields.line);
    }
    return ok;
}
