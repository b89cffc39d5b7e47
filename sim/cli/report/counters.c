#include "sim/cli/report/counters.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/counters/ranking.h"

enum {
    MOST_ROWS = 20,
    MOST_COLUMNS = 10,
};

enum link_measure {
    BY_USE,
    BY_QUEUE,
    BY_PAUSE,
    BY_MARKS,
    BY_DROPS,
    LINK_MEASURES,
};

enum pair_measure {
    BY_GIVING_UP,
    BY_PACKETS,
    BY_RESENDS,
    BY_LOSSES,
    BY_TIMEOUTS,
    BY_CNPS,
    PAIR_MEASURES,
};

struct row {
    char name[2 * NODE_NAME_BYTES];
    struct short_text cells[MOST_COLUMNS];
    const char *remark; /* or NULL */
};

/* The first row is the heading. */
struct counter_table {
    size_t row_count;
    struct row rows[1 + MOST_ROWS];
};

void print_packet_counts(const struct packet_counts *packets)
{
    const struct {
        uint64_t count;
        const char *name;
    } others[] = {
        {packets->dropped, "dropped"}, {packets->resent, "resent"}, {packets->paused, "pause"},
        {packets->marked, "marked"},   {packets->cnp, "CNP"},
    };

    printf("  packets  %s data, %s ack", grouped(packets->data).text, grouped(packets->ack).text);
    for (size_t index = 0; index < ARRAY_LENGTH(others); index++) {
        if (others[index].count > 0) {
            printf(", %s %s", grouped(others[index].count).text, others[index].name);
        }
    }
    putchar('\n');
}

static void print_table(const struct counter_table *table)
{
    const struct row *const end = table->rows + table->row_count;
    size_t name_width = 0;
    size_t widths[MOST_COLUMNS] = {0};

    for (const struct row *row = table->rows; row < end; row++) {
        name_width = max64(name_width, strlen(row->name));
        for (size_t column = 0; column < MOST_COLUMNS; column++) {
            widths[column] = max64(widths[column], strlen(row->cells[column].text));
        }
    }
    for (const struct row *row = table->rows; row < end; row++) {
        printf("    %-*s", (int)name_width, row->name);
        for (size_t column = 0; column < MOST_COLUMNS && widths[column] > 0; column++) {
            printf("  %*s", (int)widths[column], row->cells[column].text);
        }
        printf("%s%s\n", row->remark ? "  " : "", row->remark ? row->remark : "");
    }
}

static int compare_places(const void *first, const void *second)
{
    const size_t a = *(const size_t *)first;
    const size_t b = *(const size_t *)second;

    return (a > b) - (a < b);
}

/* Prints the most notable rows, in their own order. Returns how many. */
static size_t print_picked(const struct contest *contest, struct row heading,
                           struct row (*row_of)(const struct tally *tally, size_t index))
{
    struct counter_table table = {.row_count = 1, .rows = {heading}};
    size_t picked[MOST_ROWS];
    const size_t count = ranking_pick(contest, picked, MOST_ROWS);

    qsort(picked, count, sizeof *picked, compare_places);
    for (size_t index = 0; index < count; index++) {
        table.rows[table.row_count++] = row_of(contest->subject, picked[index]);
    }
    if (count > 0) {
        print_table(&table);
    }
    return count;
}

static void print_left_out(size_t count)
{
    if (count > 0) {
        printf("    and %s more, which --json lists\n", grouped(count).text);
    }
}

static struct short_text with_decimal(double value, const char *unit)
{
    struct short_text text;

    snprintf(text.text, sizeof text.text, "%.1f%s", value, unit);
    return text;
}

static uint64_t score_link(const void *subject, size_t index, uint32_t measure)
{
    const struct tally *const tally = subject;
    const struct port_counters *const counters = &tally->links.items[index].counters;
    const uint64_t scores[LINK_MEASURES] = {
        [BY_USE] = counters->busy,     [BY_QUEUE] = counters->queue_peak_bytes,
        [BY_PAUSE] = counters->paused, [BY_MARKS] = counters->marks,
        [BY_DROPS] = counters->drops,
    };

    return scores[measure];
}

static bool is_idle(const struct tally *tally, size_t link)
{
    for (uint32_t measure = 0; measure < LINK_MEASURES; measure++) {
        if (score_link(tally, link, measure) > 0) {
            return false;
        }
    }
    return true;
}

static struct row link_row(const struct tally *tally, size_t index)
{
    const struct link_tally *const link = &tally->links.items[index];
    const struct port_counters *const counters = &link->counters;
    struct row row = {.cells = {
                          with_decimal(100 * tally_use(tally, link), "%"),
                          grouped(counters->packets),
                          grouped(counters->queue_peak_bytes),
                          grouped(counters->pauses),
                          grouped(counters->paused / PS_PER_NS),
                          grouped(counters->marks),
                          grouped(counters->drops),
                          grouped(counters->resends),
                      }};

    snprintf(row.name, sizeof row.name, "%s:%s", link->name.sender.text, link->name.receiver.text);
    return row;
}

static void print_links(const struct tally *tally)
{
    const struct contest contest = {tally, tally->links.count, LINK_MEASURES, score_link};
    const struct row heading = {
        .name = "from:to",
        .cells = {{"use"},
                  {"packets"},
                  {"queue peak"},
                  {"pauses"},
                  {"paused ns"},
                  {"marks"},
                  {"drops"},
                  {"resends"}},
    };
    size_t used = 0;

    for (size_t link = 0; link < tally->links.count; link++) {
        used += !is_idle(tally, link);
    }
    printf("  links    %s of %s directions in use, over %s ns\n", grouped(used).text,
           grouped(tally->links.count).text, grouped(tally->span / PS_PER_NS).text);
    print_left_out(used - print_picked(&contest, heading, link_row));
}

static uint64_t score_pair(const void *subject, size_t index, uint32_t measure)
{
    const struct tally *const tally = subject;
    const struct queue_pair_counters *const pair = &tally->pairs.items[index];
    const uint64_t scores[PAIR_MEASURES] = {
        [BY_GIVING_UP] = pair->has_given_up, [BY_PACKETS] = pair->packets,
        [BY_RESENDS] = pair->resends,        [BY_TIMEOUTS] = pair->timeouts,
        [BY_LOSSES] = pair->drops,           [BY_CNPS] = pair->cnps,
    };

    return scores[measure];
}

static struct row pair_row(const struct tally *tally, size_t index)
{
    const struct queue_pair_counters *const pair = &tally->pairs.items[index];
    struct row row = {
        .cells =
            {
                grouped(pair->packets),
                grouped(pair->delivered_bytes),
                grouped(pair->resends),
                grouped(pair->drops),
                grouped(pair->naks),
                grouped(pair->rnr_naks),
                grouped(pair->timeouts),
                grouped(pair->marks),
                grouped(pair->cnps),
                with_decimal(pair->megabits_per_second / 1000.0, ""),
            },
        .remark = pair->has_given_up ? "gave up" : NULL,
    };

    snprintf(row.name, sizeof row.name, "%u to %u", pair->source, pair->destination);
    return row;
}

static void print_pairs(const struct tally *tally)
{
    const size_t count = tally->pairs.count;
    const struct contest contest = {tally, count, PAIR_MEASURES, score_pair};
    const struct row heading = {
        .name = "ranks",
        .cells = {{"packets"},
                  {"bytes"},
                  {"resends"},
                  {"drops"},
                  {"NAKs"},
                  {"RNR"},
                  {"timeouts"},
                  {"marks"},
                  {"CNPs"},
                  {"limit Gb/s"}},
    };

    printf("  pairs    %s queue pair%s in use\n", grouped(count).text, plural(count));
    print_left_out(count - print_picked(&contest, heading, pair_row));
}

void print_counters(const struct tally *tally)
{
    print_links(tally);
    print_pairs(tally);
}
