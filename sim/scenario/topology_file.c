#include "sim/scenario/topology_file.h"

#include <string.h>

#include "sim/scenario/format.h"

enum link_key {
    LINK_ENDS,
    LINK_RATE,
    LINK_DELAY,
    LINK_KEY_COUNT,
};

static const char *const link_keys[] = {"ends", "rate", "delay", NULL};

/* Each is left as it is if it was not given. */
static bool read_rate_and_delay(struct field rate, struct field delay, uint32_t *megabits,
                                picoseconds *time)
{
    const char *rate_words = NULL;
    const char *delay_words = NULL;
    struct error cause;

    return field_text(rate, &rate_words) && field_text(delay, &delay_words) &&
           (!rate_words || rate_parse(rate_words, megabits, &cause) ||
            FAIL_FIELD(rate, "%s", cause.text)) &&
           (!delay_words || link_delay_parse(delay_words, time, &cause) ||
            FAIL_FIELD(delay, "%s", cause.text));
}

static bool read_ends(struct field ends, struct graph_link *link)
{
    if (ends.node->kind != NODE_LIST) {
        return field_refuse(ends, "two nodes in brackets, as in [r0, s0]");
    }
    if (field_count(ends) != 2) {
        return FAIL_FIELD(ends, "a link has two ends, not %zu", field_count(ends));
    }
    for (size_t index = 0; index < 2; index++) {
        const struct field end = {ends.document, "a link's end", field_item(ends, index).node};
        const char *name = NULL;
        struct error cause;

        if (!field_text(end, &name)) {
            return false;
        }
        if (!node_name_parse(name, &link->ends[index], &cause)) {
            return FAIL_FIELD(end, "%s", cause.text);
        }
    }
    return true;
}

/* The link comes with the rate and delay of the whole topology. */
static bool read_link(struct field field, struct graph_link *link)
{
    struct field fields[LINK_KEY_COUNT];

    link->line = field.node->line;
    if (field.node->kind != NODE_MAPPING) {
        return read_ends(field, link);
    }
    return field_mapping(field, link_keys, fields) &&
           (fields[LINK_ENDS].node ||
            FAIL_FIELD(field, "a link needs ends, as in ends: [r0, s0]")) &&
           read_ends(fields[LINK_ENDS], link) &&
           read_rate_and_delay(fields[LINK_RATE], fields[LINK_DELAY], &link->megabits_per_second,
                               &link->delay);
}

static bool read_graph(struct field links, struct given_topology *given)
{
    const size_t count = field_count(links);

    if (links.node->kind != NODE_LIST) {
        return field_refuse(links, "a list, each link after a dash");
    }
    if (count == 0 || count > MOST_LINKS) {
        return FAIL_FIELD(links, "a topology has from 1 to %s links, not %s",
                          grouped(MOST_LINKS).text, grouped(count).text);
    }
    given->graph = graph_create((uint32_t)count, links.document->path);
    if (!given->graph) {
        return FAIL_FIELD(links, "out of memory");
    }
    for (size_t index = 0; index < count; index++) {
        struct graph_link *const link = &given->graph->links[index];

        link->megabits_per_second = given->megabits_per_second;
        link->delay = given->delay;
        if (!read_link((struct field){links.document, "a link", field_item(links, index).node},
                       link)) {
            return false;
        }
    }
    given->config.graph = given->graph;
    given->megabits_per_second = USUAL_RATE;
    given->delay = USUAL_DELAY;
    return true;
}

static bool read_kind(struct field topology, struct field kind, struct field links,
                      struct topology_config *config)
{
    uint32_t choice = TOPOLOGY_GRAPH;

    if (!field_choice(kind, topology_names, &choice)) {
        return false;
    }
    config->kind = choice;
    if (choice != TOPOLOGY_GRAPH) {
        return !links.node ||
               FAIL_FIELD(links, "a %s makes its own links", topology_names[config->kind]);
    }
    return links.node ||
           FAIL_FIELD(topology, "a topology needs links, or the kind star, leaf-spine or fat-tree");
}

static bool read_numbers(const struct field *fields, struct topology_config *config)
{
    struct cluster_config cluster = {.fabric.topology = *config};

    for (enum shape_key key = 0; key < SHAPE_KIND; key++) {
        if (!field_setting(fields[key], shape_keys[key], &cluster)) {
            return false;
        }
    }
    *config = cluster.fabric.topology;
    return true;
}

bool topology_field_read(struct field field, struct given_topology *given)
{
    struct field fields[SHAPE_KEY_COUNT];

    *given = (struct given_topology){.megabits_per_second = USUAL_RATE, .delay = USUAL_DELAY};
    if (field.node->kind == NODE_SCALAR) {
        return (!strpbrk(field.node->text, "./") ||
                FAIL_FIELD(field, "a scenario names no other file; put the topology's keys here, "
                                  "or give its file to --topology")) &&
               read_kind(field, field, field_with(field, NULL), &given->config);
    }
    return field_mapping(field, shape_keys, fields) &&
           read_kind(field, fields[SHAPE_KIND], fields[SHAPE_LINKS], &given->config) &&
           read_numbers(fields, &given->config) &&
           read_rate_and_delay(fields[SHAPE_RATE], fields[SHAPE_DELAY], &given->megabits_per_second,
                               &given->delay) &&
           (!fields[SHAPE_LINKS].node || read_graph(fields[SHAPE_LINKS], given));
}

bool topology_file_read(const char *path, struct given_topology *given, struct error *error)
{
    struct document document;

    given->graph = NULL;
    bool ok = document_read(path, "topology", &document, error);
    const struct field top = {&document, "a topology", document.root};

    ok = ok && (top.node->kind == NODE_MAPPING || field_refuse(top, "keys, such as links")) &&
         topology_field_read(top, given);
    document_destroy(&document);
    return ok;
}

void given_topology_apply(const struct given_topology *given, struct fabric_config *fabric)
{
    fabric->topology = given->config;
    if (given->megabits_per_second != USUAL_RATE) {
        fabric->link_megabits_per_second = given->megabits_per_second;
    }
    if (given->delay != USUAL_DELAY) {
        fabric->cable_delay = given->delay;
    }
}

uint32_t given_topology_ranks(const struct given_topology *given, uint32_t usual)
{
    const uint32_t ranks = given->config.graph ? graph_ranks(given->config.graph) : 0;

    return ranks > 0 ? ranks : usual;
}
