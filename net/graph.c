#include "net/graph.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/registers.h"

#define DIGITS "0123456789"

struct graph *graph_create(uint32_t link_count, const char *source)
{
    const size_t source_bytes = source ? strlen(source) + 1 : 0;
    struct graph *const graph =
        calloc(1, sizeof *graph + link_count * sizeof graph->links[0] + source_bytes);

    if (graph) {
        graph->link_count = link_count;
        graph->source = source ? memcpy(&graph->links[link_count], source, source_bytes) : NULL;
    }
    return graph;
}

uint32_t graph_ranks(const struct graph *graph)
{
    uint32_t ranks = 0;

    for (uint32_t end = 0; end < 2 * graph->link_count; end++) {
        const uint32_t rank = node_name_rank(&graph->links[end / 2].ends[end % 2]);

        if (rank != NO_NODE) {
            ranks = max32(ranks, rank + 1);
        }
    }
    return ranks;
}

static bool is_number(const char *text)
{
    return *text != '\0' && text[strspn(text, DIGITS)] == '\0';
}

static bool is_name(const char *text)
{
    for (const char *next = text; *next; next++) {
        if (!isalnum((unsigned char)*next) && !strchr(next == text ? "_" : "_.-", *next)) {
            return false;
        }
    }
    return *text != '\0';
}

bool node_name_parse(const char *text, struct node_name *name, struct error *error)
{
    const char *const digits = text + (*text == 'r');

    *name = (struct node_name){{0}};
    if (is_number(digits)) {
        const uint64_t rank = strtoull(digits, NULL, 10);

        if (rank >= MAX_RANKS) {
            return FAIL(error, "there can be no rank %.40s: a cluster has at most %s", digits,
                        grouped(MAX_RANKS).text);
        }
        snprintf(name->text, sizeof name->text, "r%" PRIu64, rank);
        return true;
    }
    if (!is_name(text) || strlen(text) >= NODE_NAME_BYTES) {
        return FAIL(error,
                    "'%.40s' cannot name a node: a name has 1 to %d letters, digits, '_', '.' or "
                    "'-', and starts with neither of the last two",
                    text, NODE_NAME_BYTES - 1);
    }
    snprintf(name->text, sizeof name->text, "%s", text);
    return true;
}

uint32_t node_name_rank(const struct node_name *name)
{
    if (name->text[0] != 'r' || !is_number(name->text + 1)) {
        return NO_NODE;
    }
    return clip(strtoull(name->text + 1, NULL, 10), MAX_RANKS);
}

/* In Mb/s, or 0 if there is no such unit. A capital B would mean bytes. */
static double rate_unit(const char *unit)
{
    static const char prefixes[] = "KMGT";
    static const double megabits[] = {1e-3, 1, 1e3, 1e6};
    static const char *const endings[] = {"", "b", "b/s", "bps", "bit", "bit/s", "bE"};
    const char *const prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;

    for (size_t index = 0; prefix && index < ARRAY_LENGTH(endings); index++) {
        if (unit[1] != 'B' && strcasecmp(unit + 1, endings[index]) == 0) {
            return megabits[prefix - prefixes];
        }
    }
    return 0;
}

bool rate_parse(const char *text, uint32_t *megabits_per_second, struct error *error)
{
    static const char examples[] = "as in 100G, 25Gb/s, 400Gbps or 100M";
    char *end = NULL;
    const double amount = strtod(text, &end);
    const char *const unit = end + strspn(end, " ");
    const double megabits = amount * rate_unit(unit);

    if (end == text || !isfinite(amount)) {
        return FAIL(error, "'%.40s' is no rate; give a number and a unit, %s", text, examples);
    }
    if (amount <= 0) {
        return FAIL(error, "the rate '%.40s' is impossible: it must be above zero", text);
    }
    if (*unit == '\0') {
        return FAIL(error, "the rate '%.40s' has no unit; give one, %s", text, examples);
    }
    if (rate_unit(unit) == 0) {
        return FAIL(error, "the rate '%.40s' has an unknown unit; give bits per second, %s", text,
                    examples);
    }
    if (megabits < LEAST_MEGABITS || megabits > MOST_MEGABITS) {
        return FAIL(error, "the rate '%.40s' is impossible: " POSSIBLE_RATES, text);
    }
    *megabits_per_second = (uint32_t)lround(megabits);
    return true;
}

struct short_text rate_text(uint64_t megabits_per_second)
{
    static const char units[] = "MGT";
    struct short_text result;
    uint64_t amount = megabits_per_second;
    size_t unit = 0;

    for (; amount > 0 && amount % 1000 == 0 && units[unit + 1]; unit++) {
        amount /= 1000;
    }
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%c", amount, units[unit]);
    return result;
}

bool link_delay_parse(const char *text, picoseconds *delay, struct error *error)
{
    return (parse_time(text, 0, delay) && *delay <= LONGEST_LINK_DELAY) ||
           FAIL(error,
                "a link's delay is a time of up to %s with its unit, as in 25ns, not '%.40s'",
                time_text(LONGEST_LINK_DELAY).text, text);
}

void graph_write(const struct graph *graph, FILE *out)
{
    for (uint32_t index = 0; index < graph->link_count; index++) {
        const struct graph_link *const link = &graph->links[index];
        const bool has_rate = link->megabits_per_second != USUAL_RATE;
        const bool has_delay = link->delay != USUAL_DELAY;

        fprintf(out, "%s%s:%s", index > 0 ? "," : "", link->ends[0].text, link->ends[1].text);
        if (has_rate || has_delay) {
            fprintf(out, "/%s", has_rate ? rate_text(link->megabits_per_second).text : "");
        }
        if (has_delay) {
            fprintf(out, "/%s", time_text(link->delay).text);
        }
    }
}

/* Cuts the text up. */
static bool parse_link(char *text, struct graph_link *link, struct error *error)
{
    const char *const first = strsep(&text, ":");
    const char *const second = strsep(&text, "/");
    const char *const rate = strsep(&text, "/");
    const char *const delay = text;

    *link = (struct graph_link){.megabits_per_second = USUAL_RATE, .delay = USUAL_DELAY};
    if (!second) {
        return FAIL(error, "the link '%.40s' does not have two ends", first);
    }
    return node_name_parse(first, &link->ends[0], error) &&
           node_name_parse(second, &link->ends[1], error) &&
           (!rate || *rate == '\0' || rate_parse(rate, &link->megabits_per_second, error)) &&
           (!delay || link_delay_parse(delay, &link->delay, error));
}

struct graph *graph_parse(const char *text, struct error *error)
{
    size_t count = 1;

    for (const char *next = text; *next; next++) {
        count += *next == ',';
    }
    if (count > MOST_LINKS) {
        error_set(error, "a topology may have at most %s links", grouped(MOST_LINKS).text);
        return NULL;
    }
    struct graph *const graph = graph_create((uint32_t)count, NULL);
    char *const copy = strdup(text);
    char *rest = copy;
    bool ok = (graph && copy) || FAIL(error, "out of memory");

    for (size_t index = 0; ok && rest; index++) {
        ok = parse_link(strsep(&rest, ","), &graph->links[index], error);
    }
    free(copy);
    if (!ok) {
        free(graph);
        return NULL;
    }
    return graph;
}
