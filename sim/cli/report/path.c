#include "sim/cli/report/path.h"

#include "core/text.h"

enum {
    NAME_WIDTH = 26
};

static struct short_text nanoseconds(picoseconds time)
{
    struct short_text text;

    snprintf(text.text, sizeof text.text, "%.26s.%u", grouped((time + 50) / PS_PER_NS).text,
             (unsigned)((time + 50) % PS_PER_NS / 100));
    return text;
}

static double percent(const struct critical_path *path, picoseconds part)
{
    return 100 * (double)part / (double)path->time;
}

static void print_part(const struct critical_path *path, int indent, const char *name,
                       picoseconds time)
{
    printf("    %*s%-*s %13s %5.1f%%", indent, "", NAME_WIDTH - indent, name,
           nanoseconds(time).text, percent(path, time));
}

static void print_categories(const struct critical_path *path)
{
    printf("    %-*s %13s\n", NAME_WIDTH, "WHAT THE PATH DOES", "ns");
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        if (category >= CATEGORY_RESENDS && path->by_category[category] == 0) {
            continue;
        }
        print_part(path, 0, category_terms[category].words, path->by_category[category]);
        putchar('\n');
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
            const struct activity_traits *const traits = &activity_traits[activity];

            if (traits->category == category && traits->term.words && path->by_activity[activity]) {
                print_part(path, 2, traits->term.words, path->by_activity[activity]);
                putchar('\n');
            }
        }
    }
}

/* One that costs time is shown as none. */
static picoseconds gain_of(const struct number_share *share)
{
    return share->gain > 0 ? (picoseconds)share->gain : 0;
}

static bool is_listed(const struct number_share *share)
{
    return share->time > 0 || gain_of(share) > 0;
}

static void print_numbers(const struct critical_path *path)
{
    printf("    %-*s %13s %6s %13s\n", NAME_WIDTH, "THE NUMBERS BEHIND IT", "ns", "",
           "halving gains");
    for (const struct number_share *share = path->numbers; share < path->numbers + CAUSE_COUNT;
         share++) {
        if (!is_listed(share)) {
            continue;
        }
        print_part(path, 0, cause_traits[share->cause].term.words, share->time);
        if (share->has_gain) {
            printf(" %13s", nanoseconds(gain_of(share)).text);
        }
        if (share->caveat != CAVEAT_NONE) {
            putchar('?');
        }
        if (share->assignment[0]) {
            printf("%s --set %s", share->caveat == CAVEAT_NONE ? " " : "", share->assignment);
        }
        putchar('\n');
    }
}

static bool is_left_out(const struct rank_route *route, uint64_t position)
{
    return position >= ROUTE_END_RANKS && position + ROUTE_END_RANKS < route->length;
}

static void print_route(const struct rank_route *route)
{
    printf("  route    rank ");
    for (uint64_t position = 0; position < route->length; position++) {
        if (is_left_out(route, position)) {
            position = route->length - ROUTE_END_RANKS;
            printf(" > (%s more)", grouped(position - ROUTE_END_RANKS).text);
        }
        printf("%s%u", position > 0 ? " > " : "", route_rank(route, position));
    }
    putchar('\n');
}

static void print_bottleneck(const struct critical_path *path)
{
    const struct number_share *const share = &path->numbers[path->bottleneck];

    printf("  bottleneck: %s", cause_traits[share->cause].term.words);
    if (!share->has_gain) {
        printf(", which no setting halves\n");
        return;
    }
    printf("; %s%s %s gain %s ns (%.1f%%)\n", share->assignment[0] ? "--set " : "halving them",
           share->assignment, share->caveat == CAVEAT_NONE ? "would" : "might",
           nanoseconds(gain_of(share)).text, percent(path, gain_of(share)));
}

/* A run has one kind at most. */
static void print_caveat(const struct critical_path *path)
{
    for (const struct number_share *share = path->numbers; share < path->numbers + CAUSE_COUNT;
         share++) {
        if (share->caveat != CAVEAT_NONE && is_listed(share)) {
            printf("  caveat   check a gain marked ? with a second run: %s\n",
                   caveat_terms[share->caveat].words);
            return;
        }
    }
}

void print_critical_path(const struct critical_path *path)
{
    if (path->why_none) {
        printf("  path     none: %s\n", path->why_none);
        return;
    }
    printf("  path     %s ns, from the first start to the last end\n",
           nanoseconds(path->time).text);
    print_categories(path);
    print_numbers(path);
    print_route(&path->route);
    if (path->bound.is_known) {
        printf("  bound    %s ns (%.1f%% of the path): %s\n", nanoseconds(path->bound.time).text,
               percent(path, path->bound.time), path->bound.why.text);
    } else {
        printf("  bound    none for a run that fails or is killed, as it may leave work undone\n");
    }
    print_bottleneck(path);
    print_caveat(path);
}

static void write_share(yajl_gen json, const char *key, const struct number_share *share)
{
    json_object(json, key);
    json_string(json, "name", cause_traits[share->cause].term.key);
    json_number(json, "time_ps", share->time);
    if (share->has_gain) {
        json_signed(json, "gain_ps", share->gain);
    } else {
        json_null(json, "gain_ps");
    }
    if (share->assignment[0]) {
        json_string(json, "set", share->assignment);
    } else {
        json_null(json, "set");
    }
    if (share->caveat != CAVEAT_NONE) {
        json_string(json, "caveat", caveat_terms[share->caveat].key);
    } else {
        json_null(json, "caveat");
    }
    yajl_gen_map_close(json);
}

static void write_splits(yajl_gen json, const struct critical_path *path)
{
    json_object(json, "split_ps");
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        json_number(json, category_terms[category].key, path->by_category[category]);
    }
    yajl_gen_map_close(json);
    json_object(json, "waits_ps");
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        if (activity_traits[activity].term.key) {
            json_number(json, activity_traits[activity].term.key, path->by_activity[activity]);
        }
    }
    yajl_gen_map_close(json);
    json_array(json, "numbers");
    for (uint32_t index = 0; index < CAUSE_COUNT; index++) {
        write_share(json, NULL, &path->numbers[index]);
    }
    yajl_gen_array_close(json);
}

static void write_route(yajl_gen json, const struct rank_route *route)
{
    json_object(json, "route");
    json_number(json, "length", route->length);
    json_array(json, "ranks");
    for (uint64_t position = 0; position < route->length; position++) {
        if (is_left_out(route, position)) {
            position = route->length - ROUTE_END_RANKS;
        }
        json_number(json, NULL, route_rank(route, position));
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void write_bound(yajl_gen json, const struct lower_bound *bound)
{
    if (!bound->is_known) {
        json_null(json, "lower_bound");
        return;
    }
    json_object(json, "lower_bound");
    json_number(json, "time_ps", bound->time);
    json_string(json, "resource", bound->resource);
    json_string(json, "why", bound->why.text);
    yajl_gen_map_close(json);
}

void json_critical_path(yajl_gen json, const struct critical_path *path)
{
    json_object(json, "critical_path");
    if (path->why_none) {
        json_string(json, "none", path->why_none);
    } else {
        json_number(json, "time_ps", path->time);
        write_splits(json, path);
        write_share(json, "bottleneck", &path->numbers[path->bottleneck]);
        write_route(json, &path->route);
        write_bound(json, &path->bound);
    }
    yajl_gen_map_close(json);
}
