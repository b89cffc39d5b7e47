#include "sim/calibrate/record.h"

#include <math.h>
#include <string.h>

#define LONGEST_NS 1e12

static const char NO_TIME[] = "  na nan null none ";
static const char BUILT_IN[] = "  builtin default none accl ";
static const char SUCCESS[] = "  ok pass passed success true ";
static const char NONE_WRONG[] = "  na nan null none no n false f ok pass passed ";
static const char SOME_WRONG[] = " yes y true t x wrong fail failed ";

void record_set(struct record *record, enum column column, const char *text)
{
    record->entries[column] = (struct entry){.text = span_of(text), .decimal_mark = '.'};
}

void record_take(struct record *record, enum column column, struct entry cell, bool others_fill)
{
    if (cell.text.length > 0) {
        record->entries[column] = cell;
    } else {
        record->is_gap[column] = others_fill;
    }
}

struct record record_at(const char *path, size_t line)
{
    struct record record = {.path = path, .line = line};

    for (enum column column = 0; column < SINGLE_COLUMN_COUNT; column++) {
        record_set(&record, column, "");
    }
    return record;
}

struct span number_part(struct span text)
{
    while (text.length > 0 && !strchr("0123456789.,", text.start[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* The unit is the cell's own, or else the column's, or else NULL. */
static bool parse_quantity(const struct entry *entry, char decimal_mark, double *value,
                           const struct quantity_unit **unit)
{
    const struct span number = number_part(entry->text);
    const struct span suffix = {number.start + number.length, entry->text.length - number.length};
    struct cell cell;

    *unit = suffix.length > 0 ? unit_named(suffix) : entry->unit;
    if ((suffix.length > 0 && !*unit) || !cell_parse(number, decimal_mark, &cell)) {
        return false;
    }
    *value = cell.real * (*unit ? (*unit)->factor : 1);
    return true;
}

/* Elements and bytes have no decimals, so 1.000 of them is more likely a thousand than one. */
static bool has_doubtful_zeros(const struct entry *entry, const struct quantity_unit *unit)
{
    const struct span number = number_part(entry->text);
    struct cell own;
    struct cell rival;

    return (!unit || unit->factor == 1) && cell_parse(number, entry->decimal_mark, &own) &&
           own.decimals > 0 && cell_parse(number, entry->decimal_mark == '.' ? ',' : '.', &rival);
}

/* 64K may count anything, but 64KB and 64 bytes may not. */
static bool is_in_bytes(struct span text)
{
    return memchr(text.start, 'B', text.length) || memchr(text.start, 'b', text.length);
}

bool record_whole(const struct record *record, enum column column, uint64_t least, uint64_t most,
                  uint64_t *value, struct error *error)
{
    const struct entry *const entry = &record->entries[column];
    const struct quantity_unit *unit = NULL;
    double real = 0;

    if (!record_has(record, column)) {
        return true;
    }
    if (!parse_quantity(entry, entry->decimal_mark, &real, &unit) || (unit && unit->is_time) ||
        real != floor(real) || real < (double)least || real > (double)most) {
        return FAIL(error, "%s must be a whole number from %s to %s, not '%.*s'",
                    column_name(column), grouped(least).text, grouped(most).text,
                    SHOWN(entry->text));
    }
    if (!is_size_column(column) && is_in_bytes(entry->text)) {
        return FAIL(error, "its %s '%.*s' is in bytes; name the column bytes if it holds sizes",
                    column_name(column), SHOWN(entry->text));
    }
    if ((column == COLUMN_COUNT || column == COLUMN_BYTES) && has_doubtful_zeros(entry, unit)) {
        return FAIL(error, "the '%c' in %.*s may mark decimals or thousands; write it without",
                    entry->decimal_mark, SHOWN(entry->text));
    }
    *value = (uint64_t)real;
    return true;
}

static bool read_time(const struct record *record, picoseconds clock_period, struct dataset *data,
                      double *ns, struct error *error)
{
    const struct entry *const entry = &record->entries[COLUMN_TIME];
    const struct quantity_unit *unit = NULL;

    if (!parse_quantity(entry, entry->decimal_mark, ns, &unit) || (unit && !unit->is_time)) {
        return FAIL(error, "'%.*s' is no time", SHOWN(entry->text));
    }
    if (!unit) {
        return FAIL(error,
                    "the time '%.*s' has no unit: name the column as in time_us, or give "
                    "--time-unit",
                    SHOWN(entry->text));
    }
    if (unit->is_cycles) {
        *ns *= (double)clock_period / PS_PER_NS;
        data->counts_cycles = true;
    }
    return *ns == 0 || (*ns >= 1 && *ns <= LONGEST_NS) ||
           FAIL(error, "the time '%.*s' is not between 1 ns and 1,000 s", SHOWN(entry->text));
}

static bool read_rank(const struct record *record, const struct trial *trial, uint32_t *rank,
                      struct error *error)
{
    uint64_t value = WHOLE_CALL;

    if (!is_among(record->entries[COLUMN_RANK].text, " all ") &&
        !record_whole(record, COLUMN_RANK, 0, trial->ranks - 1, &value, error)) {
        return false;
    }
    *rank = (uint32_t)value;
    return true;
}

static bool takes_part(const struct trial *trial, uint32_t rank)
{
    const uint32_t receiver = trial->goes_to_rank_one ? 1 : trial->ranks - 1;

    return trial->call.operation != OP_SENDRECV || rank == WHOLE_CALL || rank == 0 ||
           rank == receiver;
}

static bool check_built_in(const struct record *record, enum column column, struct error *error)
{
    const struct span text = record->entries[column].text;

    return is_among(text, BUILT_IN) ||
           FAIL(error, "calibrate simulates only the built-in %s, not '%.*s'; take such rows out",
                column_name(column), SHOWN(text));
}

/* One profile cannot stand for two machines. */
static bool check_same(const struct record *record, enum column column, struct error *seen,
                       struct error *error)
{
    const struct span text = record->entries[column].text;
    struct error own;

    error_set(&own, "%.*s", (int)text.length, text.start);
    if (!seen->text[0]) {
        *seen = own;
    }
    return text.length == 0 || strcasecmp(own.text, seen->text) == 0 ||
           FAIL(error, "its %s is '%.*s', and that of earlier rows '%.*s': fit each on its own",
                column_name(column), SHOWN(text), SHOWN(span_of(seen->text)));
}

/* The column `wrong` holds a count, or a yes or no. */
static bool read_failure(const struct record *record, bool *has_failed, struct error *error)
{
    const struct entry *const wrong = &record->entries[COLUMN_WRONG];
    struct cell cell;

    *has_failed = !is_among(record->entries[COLUMN_STATUS].text, SUCCESS) ||
                  is_among(wrong->text, SOME_WRONG);
    if (*has_failed || is_among(wrong->text, NONE_WRONG)) {
        return true;
    }
    if (!cell_parse(wrong->text, wrong->decimal_mark, &cell) || cell.real < 0) {
        return FAIL(error, "wrong must be a count, yes, no or blank, not '%.*s'",
                    SHOWN(wrong->text));
    }
    *has_failed = cell.real > 0;
    return true;
}

static bool add(const struct record *record, const struct cluster_config *base,
                struct dataset *data, struct error *error)
{
    struct cluster_config config = *base;
    struct reading reading = {
        .trial.setup = text_set_add(&data->setups, record->setup.text),
        .point = {.is_from_table = !record->is_from_accl,
                  .path = record->path,
                  .line = record->line},
    };

    if (!reading.trial.setup) {
        return FAIL(error, "out of memory");
    }
    if (!record_check_gaps(record, data, error) ||
        !check_built_in(record, COLUMN_ALGORITHM, error) ||
        !check_built_in(record, COLUMN_FIRMWARE, error) ||
        !check_same(record, COLUMN_STACK, &data->stack, error) ||
        !check_same(record, COLUMN_PROFILE, &data->profile, error) ||
        !record_trial(record, &reading.trial, error) ||
        !trial_configure(&reading.trial, &config, error) ||
        !read_rank(record, &reading.trial, &reading.point.rank, error) ||
        !read_time(record, config.card.timing.clock_period, data, &reading.point.ns, error)) {
        return false;
    }
    if (reading.point.ns == 0) {
        data->omitted[OMITTED_NO_TIME]++;
        return true;
    }
    if (!takes_part(&reading.trial, reading.point.rank)) {
        return FAIL(error, "rank %u has a time, but takes no part in a sendrecv of %u ranks",
                    reading.point.rank, reading.trial.ranks);
    }
    return ARRAY_ADD(&data->readings, reading) || FAIL(error, "out of memory");
}

static bool add_or_omit(const struct record *record, const struct cluster_config *base,
                        struct dataset *data, struct error *error)
{
    const bool has_time = !is_among(record->entries[COLUMN_TIME].text, NO_TIME);
    bool has_failed = false;

    if (!read_failure(record, &has_failed, error) && has_time) {
        return false;
    }
    if (has_failed || !has_time) {
        data->omitted[has_failed ? OMITTED_FAILED : OMITTED_NO_TIME]++;
        return true;
    }
    return add(record, base, data, error);
}

bool record_add(const struct record *record, const struct cluster_config *base,
                struct dataset *data, struct error *error)
{
    struct error cause;

    return add_or_omit(record, base, data, &cause) ||
           FAIL(error, "%s:%zu: %s", record->path, record->line, cause.text);
}
