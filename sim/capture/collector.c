#include "sim/capture/collector.h"

#include <stdlib.h>

#include "core/text.h"

static bool take(struct message_sink *sink, const struct flow *flow,
                 const struct captured_message *captured)
{
    struct collector *const collector = CONTAINER_OF(sink, struct collector, sink);

    while (collector->by_flow.count <= flow->index) {
        if (!ARRAY_ADD(&collector->by_flow, (struct sent_messages){0})) {
            return false;
        }
    }
    return ARRAY_ADD(&collector->by_flow.items[flow->index].each,
                     sent_message_of(&captured->header, captured->frame));
}

static int compare_hosts(const void *a, const void *b)
{
    return address_compare(a, b);
}

static struct host *find_sorted(const struct hosts *hosts, const struct ip_address *address)
{
    return hosts->each.count == 0 ? NULL
                                  : bsearch(address, hosts->each.items, hosts->each.count,
                                            sizeof(struct host), compare_hosts);
}

/* Keeps them sorted. Returns NULL when out of memory. */
static struct host *host_at(struct hosts *hosts, const struct ip_address *address)
{
    struct host *const known = find_sorted(hosts, address);

    if (known || !ARRAY_ADD(&hosts->each, (struct host){0})) {
        return known;
    }
    struct host *place = &hosts->each.items[hosts->each.count - 1];

    for (; place > hosts->each.items && compare_hosts(place - 1, address) > 0; place--) {
        place[0] = place[-1];
    }
    *place = (struct host){.address = *address};
    return place;
}

static bool add_hosts(struct hosts *hosts, const struct flow *flow,
                      const struct flow_messages *messages)
{
    struct host *const sender =
        host_at(hosts, &flow->key.destination) ? host_at(hosts, &flow->key.source) : NULL;

    if (sender && messages->has_source) {
        sender->has_doubtful_source |= messages->has_many_sources ||
                                       (sender->has_source && sender->source != messages->source);
        sender->has_source = true;
        sender->source = messages->source;
    }
    return sender != NULL;
}

/* A flow with hidden headers may be the CCLO's, unless it has shown itself not to be. */
static bool has_hidden_messages(const struct survey *survey)
{
    for (size_t index = 0; index < survey->messages.count; index++) {
        const struct flow_messages *const messages = &survey->messages.items[index];

        if (messages->hidden_starts > 0 && messages->foreign_sends == 0) {
            return true;
        }
    }
    return false;
}

bool collector_read(struct collector *collector, struct survey *survey, struct traffic *traffic,
                    struct error *error)
{
    struct hosts *const hosts = &traffic->hosts;

    collector->sink.take = take;
    survey->sink = &collector->sink;
    survey_read_rest(survey);
    traffic->is_capture = true;
    traffic->is_complete = capture_file_ending(survey->file, error) == TRACE_WHOLE;
    for (size_t index = 0; index < survey->flows.each.count; index++) {
        const struct flow *const flow = survey->flows.each.items[index];
        const struct flow_messages *const messages = survey_cclo(survey, flow);

        survey->is_out_of_memory |= messages && !add_hosts(hosts, flow, messages);
        if (hosts->each.count > MAX_RANKS) {
            return FAIL(error, "%s has over %s hosts with a CCLO, and a cluster has no more ranks",
                        traffic->name, grouped(MAX_RANKS).text);
        }
    }
    if (survey->is_out_of_memory) {
        return FAIL(error, "out of memory for reading %s", traffic->name);
    }
    if (has_hidden_messages(survey)) {
        return FAIL(error,
                    "the snapshots of %s end before the CCLO's headers, so its messages are not "
                    "known: capture at least 128 bytes of each frame",
                    traffic->name);
    }
    if (hosts->each.count == 0) {
        return FAIL(error,
                    "%s holds no message of a CCLO in its %s frame%s, so there is nothing to "
                    "compare; `cclosim show` tells what it holds",
                    traffic->name, grouped(survey->frames).text, plural(survey->frames));
    }
    return true;
}

static struct traffic_counts counts_of(const struct flow *flow)
{
    const struct tallies *const requests = &flow->requests;

    return (struct traffic_counts){
        .packets = requests->of[TALLY_PACKETS],
        .resends = requests->of[TALLY_RESENDS],
        .naks = flow->partner ? flow->partner->answers.of[TALLY_NAKS] : 0,
        .missing = requests->of[TALLY_MISSING],
        .first_ns = requests->first_ns,
        .last_ns = requests->last_ns,
    };
}

static bool add_flow(const struct collector *collector, const struct flow *flow,
                     struct traffic *traffic)
{
    const struct rank_pair ranks = {find_sorted(&traffic->hosts, &flow->key.source)->rank,
                                    find_sorted(&traffic->hosts, &flow->key.destination)->rank};
    const struct traffic_counts counts = counts_of(flow);
    struct route *const route = traffic_route(traffic, ranks);

    if (!route) {
        return false;
    }
    route->is_heard = true;
    route->starts_in_mid_message |= flow->starts_in_mid_message;
    traffic_counts_add(&route->counts, &counts);
    if (flow->index >= collector->by_flow.count) {
        return true;
    }
    const struct sent_messages *const list = &collector->by_flow.items[flow->index];

    for (size_t index = 0; index < list->each.count; index++) {
        if (!route_add(route, &list->each.items[index])) {
            return false;
        }
    }
    return true;
}

bool collector_make_routes(const struct collector *collector, const struct survey *survey,
                           struct traffic *traffic)
{
    for (size_t index = 0; index < survey->flows.each.count; index++) {
        const struct flow *const flow = survey->flows.each.items[index];

        if (survey_cclo(survey, flow) && !add_flow(collector, flow, traffic)) {
            return false;
        }
    }
    return true;
}

void collector_free(struct collector *collector)
{
    for (size_t index = 0; index < collector->by_flow.count; index++) {
        free(collector->by_flow.items[index].each.items);
    }
    free(collector->by_flow.items);
}
