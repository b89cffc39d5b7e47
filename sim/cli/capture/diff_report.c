/* A comparison with a capture, in words and as JSON. */
#include <inttypes.h>

#include "sim/capture/words.h"
#include "sim/cli/capture/diff.h"
#include "sim/cli/json.h"
#include "traces/describe.h"

enum {
    MOST_LISTED = 8,
    MOST_ROWS = 32,
};

static const char *const basis_names[] = {
    [BASIS_OPTION] = "given",
    [BASIS_HEADERS] = "headers",
    [BASIS_OTHER_FILE] = "other file",
    [BASIS_ASSUMED] = "assumed",
};

static const char *const side_keys[DIFF_SIDES] = {"a", "b"};

static uint64_t duration_ns(const struct traffic_counts *counts)
{
    return ns_between(counts->first_ns, counts->last_ns);
}

static void print_hosts(const struct traffic *capture)
{
    static const char *const reasons[] = {
        [BASIS_OPTION] = "as --host says",
        [BASIS_HEADERS] = "as its headers say",
        [BASIS_OTHER_FILE] = "as the other file has it",
        [BASIS_ASSUMED] = "assumed, since it sent no header; --host sets it",
    };
    const size_t count = capture->hosts.each.count;

    printf("the hosts of %s:\n", capture->name);
    for (size_t index = 0; index < min64(count, MOST_ROWS); index++) {
        const struct host *const host = &capture->hosts.each.items[index];

        printf("  %s is rank %u, %s\n", address_text(&host->address).text, host->rank,
               reasons[host->basis]);
    }
    if (count > MOST_ROWS) {
        printf("  and %s more, which --json lists\n", grouped(count - MOST_ROWS).text);
    }
}

static void print_unseen(const struct comparison *comparison)
{
    const size_t count = comparison->unseen.count;

    for (size_t side = 0; side < DIFF_SIDES; side++) {
        if (comparison->vantages[side].rank != NO_RANK) {
            printf("%s holds only rank %u's traffic, as a capture at that card does\n",
                   comparison->sides[side]->name, comparison->vantages[side].rank);
        }
    }
    printf("not compared, since a capture has no frame of them: %s pair%s of ranks (",
           grouped(count).text, plural(count));
    for (size_t index = 0; index < min64(count, MOST_LISTED); index++) {
        const struct rank_pair *const ranks = &comparison->unseen.items[index];

        printf("%s%u to %u", index > 0 ? ", " : "", ranks->source, ranks->destination);
    }
    printf("%s); --all-pairs demands them\n", count > MOST_LISTED ? ", ..." : "");
}

static void print_side(const struct traffic *side, const struct route *route,
                       const struct sent_message *message)
{
    const uint64_t missing = route->counts.missing;

    if (message) {
        printf("    %s, %s%" PRIu64 ": %s\n", side->name, side->is_capture ? "frame " : "event #",
               message->place, describe_message(message).text);
    } else {
        printf("    %s has no such message\n", side->name);
    }
    if (missing > 0) {
        printf("      it lacks %s packet%s of this pair, which the capture may have missed\n",
               grouped(missing).text, plural(missing));
    }
    if (route->starts_in_mid_message) {
        printf("      it starts in mid-message, so it has missed the start of the run\n");
    }
}

static void print_difference(const struct comparison *comparison, const struct compared_pair *pair)
{
    printf("  rank %u to %u, after %s %s message%s that agree%s:\n", pair->ranks.source,
           pair->ranks.destination, grouped(pair->agreeing).text,
           pair->strand == STRAND_ADDRESSES ? "address" : "data", plural(pair->agreeing),
           pair->agreeing == 1 ? "s" : "");
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        print_side(comparison->sides[side], pair->routes[side], pair->messages[side]);
    }
}

static void print_differences(const struct comparison *comparison)
{
    size_t listed = 1;

    printf("the messages differ for %s of %s pair%s of ranks\nthe first difference:\n",
           grouped(comparison->differing).text, grouped(comparison->pairs.count).text,
           plural(comparison->pairs.count));
    print_difference(comparison, comparison->first);
    if (comparison->differing > 1) {
        printf("and for other pairs%s:\n",
               comparison->differing > MOST_LISTED ? ", all of which --json lists" : "");
    }
    for (size_t index = 0; index < comparison->pairs.count && listed < MOST_LISTED; index++) {
        const struct compared_pair *const pair = &comparison->pairs.items[index];

        if (pair->differs && pair != comparison->first) {
            print_difference(comparison, pair);
            listed++;
        }
    }
}

static void print_row(const char *label, const struct traffic_counts *a,
                      const struct traffic_counts *b)
{
    printf("  %-12s", label);
    printf(" %7s / %-7s", grouped(a->messages).text, grouped(b->messages).text);
    printf(" %7s / %-7s", grouped(a->packets).text, grouped(b->packets).text);
    printf(" %5s / %-5s", grouped(a->resends).text, grouped(b->resends).text);
    printf(" %5s / %-5s", grouped(a->naks).text, grouped(b->naks).text);
    printf(" %10s / %s\n", span_in_microseconds(duration_ns(a)).text,
           span_in_microseconds(duration_ns(b)).text);
}

static void print_counts(const struct comparison *comparison)
{
    printf("side by side, where they need not agree:\n");
    printf("  %-12s %12s %17s %15s %11s %21s\n", "ranks", "messages", "packets", "resends", "NAKs",
           "time in us");
    for (size_t index = 0; index < min64(comparison->pairs.count, MOST_ROWS); index++) {
        const struct compared_pair *const pair = &comparison->pairs.items[index];
        struct short_text label;

        snprintf(label.text, sizeof label.text, "%u to %u", pair->ranks.source,
                 pair->ranks.destination);
        print_row(label.text, &pair->routes[0]->counts, &pair->routes[1]->counts);
    }
    if (comparison->pairs.count > MOST_ROWS) {
        printf("  ...\n");
    }
    print_row("all", &comparison->totals[0], &comparison->totals[1]);
}

static bool is_complete(const struct comparison *comparison)
{
    return comparison->sides[0]->is_complete && comparison->sides[1]->is_complete;
}

void print_comparison(const struct comparison *comparison)
{
    printf("%s against %s\n", comparison->sides[0]->name, comparison->sides[1]->name);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        if (comparison->sides[side]->is_capture) {
            print_hosts(comparison->sides[side]);
        }
    }
    if (comparison->unseen.count > 0) {
        print_unseen(comparison);
    }
    if (comparison->first) {
        print_differences(comparison);
    } else {
        printf("the messages agree for %s pair%s of ranks%s\n",
               grouped(comparison->pairs.count).text, plural(comparison->pairs.count),
               is_complete(comparison) ? "" : ", as far as both files go");
    }
    print_counts(comparison);
}

static void json_ranks(yajl_gen json, struct rank_pair ranks)
{
    json_number(json, "source", ranks.source);
    json_number(json, "destination", ranks.destination);
}

static void json_counts(yajl_gen json, const char *key, const struct traffic_counts *counts)
{
    json_object(json, key);
    json_number(json, "messages", counts->messages);
    json_number(json, "packets", counts->packets);
    json_number(json, "resends", counts->resends);
    json_number(json, "naks", counts->naks);
    json_number(json, "missing", counts->missing);
    json_number(json, "duration_ns", duration_ns(counts));
    yajl_gen_map_close(json);
}

static void json_message(yajl_gen json, const char *key, const struct traffic *side,
                         const struct sent_message *message)
{
    if (!message) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_number(json, side->is_capture ? "frame" : "event", message->place);
    json_string(json, "type", message_type_name(message->type));
    json_number(json, "count", message->count);
    json_number(json, "tag", message->tag);
    json_number(json, "sequence", message->sequence);
    json_number(json, "stream", message->stream);
    json_string(json, "text", describe_message(message).text);
    yajl_gen_map_close(json);
}

static void json_difference(yajl_gen json, const char *key, const struct comparison *comparison,
                            const struct compared_pair *pair)
{
    if (!pair || !pair->differs) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_ranks(json, pair->ranks);
    json_number(json, "agreeing", pair->agreeing);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        json_message(json, side_keys[side], comparison->sides[side], pair->messages[side]);
    }
    yajl_gen_map_close(json);
}

static void json_side(yajl_gen json, const struct comparison *comparison, size_t side)
{
    const struct traffic *const traffic = comparison->sides[side];

    json_object(json, side_keys[side]);
    json_string(json, "kind", traffic->is_capture ? "capture" : "trace");
    if (comparison->vantages[side].rank != NO_RANK) {
        json_number(json, "only_rank", comparison->vantages[side].rank);
    }
    json_array(json, "hosts");
    for (size_t index = 0; traffic->is_capture && index < traffic->hosts.each.count; index++) {
        const struct host *const host = &traffic->hosts.each.items[index];

        json_object(json, NULL);
        json_string(json, "address", address_text(&host->address).text);
        json_number(json, "rank", host->rank);
        json_string(json, "basis", basis_names[host->basis]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_counts(json, "total", &comparison->totals[side]);
    yajl_gen_map_close(json);
}

void print_comparison_json(const struct comparison *comparison)
{
    yajl_gen json = json_begin();

    json_boolean(json, "matters", comparison->first != NULL);
    json_boolean(json, "complete", is_complete(comparison));
    json_difference(json, "first", comparison, comparison->first);
    json_side(json, comparison, 0);
    json_side(json, comparison, 1);
    json_array(json, "pairs");
    for (size_t index = 0; index < comparison->pairs.count; index++) {
        const struct compared_pair *const pair = &comparison->pairs.items[index];

        json_object(json, NULL);
        json_ranks(json, pair->ranks);
        json_counts(json, side_keys[0], &pair->routes[0]->counts);
        json_counts(json, side_keys[1], &pair->routes[1]->counts);
        json_difference(json, "difference", comparison, pair);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_array(json, "not_compared");
    for (size_t index = 0; index < comparison->unseen.count; index++) {
        json_object(json, NULL);
        json_ranks(json, comparison->unseen.items[index]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_end(json);
}
