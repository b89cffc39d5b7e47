#include <stdlib.h>
#include <string.h>

#include "net/graph.h"
#include "tests/support/test.h"

enum {
    RATE = 100000,
    DELAY = 25000,
};

static struct topology built(struct topology_config config, uint32_t ranks)
{
    struct topology topology;
    struct error error;

    if (!topology_build(&topology, &config, ranks, RATE, DELAY, &error)) {
        fail_msg("%s", error.text);
    }
    return topology;
}

static struct topology built_graph(const char *text)
{
    struct error error;
    struct graph *const graph = graph_parse(text, &error);

    assert_non_null(graph);
    const struct topology topology =
        built((struct topology_config){.kind = TOPOLOGY_GRAPH, .graph = graph}, graph_ranks(graph));

    free(graph);
    return topology;
}

static void assert_refused(struct topology_config config, uint32_t ranks, const char *cause)
{
    struct topology topology;
    struct error error;

    assert_false(topology_build(&topology, &config, ranks, RATE, DELAY, &error));
    assert_contains(error.text, cause);
    topology_destroy(&topology);
}

static void assert_graph_refused(const char *text, uint32_t ranks, const char *cause)
{
    struct error error;
    struct graph *const graph = graph_parse(text, &error);

    if (graph) {
        assert_refused((struct topology_config){.kind = TOPOLOGY_GRAPH, .graph = graph}, ranks,
                       cause);
    } else {
        assert_contains(error.text, cause);
    }
    free(graph);
}

/* Checks that the route leads from card to card without a gap. */
static uint32_t hops(const struct topology *topology, uint32_t source, uint32_t destination)
{
    uint32_t ports[MOST_HOPS];
    const uint32_t count = topology_route(topology, source, destination, ports);
    uint32_t node = source;

    assert_int_equal(ports[0], port_of_card(source));
    for (uint32_t hop = 0; hop < count; hop++) {
        assert_int_equal(port_sender(topology, ports[hop]), node);
        node = port_receiver(topology, ports[hop]);
    }
    assert_int_equal(node, destination);
    return count;
}

static const struct link *link_of(const struct topology *topology, const char *a, const char *b)
{
    struct error error;
    const uint32_t port = topology_find_port(topology, a, b, &error);

    assert_int_not_equal(port, NO_PORT);
    assert_string_equal(topology->names[port_sender(topology, port)].text, a);
    return &topology->links[port / 2];
}

static void a_star_has_one_switch(void **state)
{
    struct topology star = built((struct topology_config){0}, 5);
    struct error error;

    (void)state;
    assert_int_equal(star.node_count, 6);
    assert_int_equal(hops(&star, 0, 4), 2);
    assert_int_equal(hops(&star, 3, 3), 2);
    assert_int_equal(topology_find_port(&star, "s0", "2", &error), 5);
    assert_int_equal(topology_find_port(&star, "r0", "r1", &error), NO_PORT);
    assert_contains(error.text, "no link joins r0 and r1; r0 has one to s0");
    assert_int_equal(topology_find_port(&star, "r0", "s7", &error), NO_PORT);
    assert_contains(error.text, "no node s7; the nearest is s0");
    assert_int_equal(topology_find_port(&star, "r5", "s0", &error), NO_PORT);
    assert_contains(error.text, "no card r5 among 5 ranks");
    topology_destroy(&star);
}

static void a_fat_tree_has_routes_of_two_four_and_six_links(void **state)
{
    static const struct {
        uint32_t ranks, half, switches;
    } trees[] = {{3, 2, 8}, {16, 2, 20}, {17, 3, 21}, {54, 3, 45}, {8192, 16, 1280}};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(trees); index++) {
        const uint32_t ranks = trees[index].ranks;
        const uint32_t half = trees[index].half;
        struct topology tree = built((struct topology_config){.kind = TOPOLOGY_FAT_TREE}, ranks);

        assert_int_equal(tree.node_count - ranks, trees[index].switches);
        for (uint32_t rank = 0; rank < ranks; rank++) {
            const uint32_t expected = 2 + (rank < half ? 0U : 2U) + (rank < half * half ? 0U : 2U);

            assert_int_equal(hops(&tree, 0, rank), expected);
            assert_int_equal(hops(&tree, rank, 1), expected);
        }
        topology_destroy(&tree);
    }
}

static void oversubscription_holds_whatever_the_counts(void **state)
{
    static const struct topology_config configs[] = {
        {.leaf_ranks = 8, .oversubscription = 4},
        {.leaf_ranks = 8, .spines = 3, .oversubscription = 2},
        {.leaf_ranks = 5, .oversubscription = 2},
        {.leaf_ranks = 6, .spines = 1, .oversubscription = 1},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(configs); index++) {
        struct topology_config config = configs[index];
        uint64_t up = 0;

        config.kind = TOPOLOGY_LEAF_SPINE;
        struct topology fabric = built(config, 16);

        for (uint32_t link = 16; link < fabric.link_count; link++) {
            up += fabric.links[link].ends[0] == 16 ? fabric.links[link].megabits_per_second : 0;
        }
        assert_int_equal(up * config.oversubscription, config.leaf_ranks * RATE);
        assert_int_equal(link_of(&fabric, "r1", "leaf0")->megabits_per_second, RATE);
        assert_int_equal(link_of(&fabric, "spine0", "leaf1")->delay, DELAY);
        assert_int_equal(hops(&fabric, 0, config.leaf_ranks - 1), 2);
        assert_int_equal(hops(&fabric, 0, config.leaf_ranks), 4);
        topology_destroy(&fabric);
    }
}

/* If the second level repeated the choice of the first, only 4 of the 16 cores would be used. */
static void flows_spread_over_all_cores_and_move_with_the_salt(void **state)
{
    struct topology tree = built((struct topology_config){.kind = TOPOLOGY_FAT_TREE}, 128);
    struct topology salted =
        built((struct topology_config){.kind = TOPOLOGY_FAT_TREE, .ecmp_salt = 1}, 128);
    uint32_t flows[16] = {0};
    uint32_t moved = 0;

    (void)state;
    for (uint32_t pair = 0; pair < 64 * 64; pair++) {
        uint32_t ports[MOST_HOPS];
        uint32_t salted_ports[MOST_HOPS];

        topology_route(&tree, pair / 64, 64 + pair % 64, ports);
        topology_route(&salted, pair / 64, 64 + pair % 64, salted_ports);
        flows[port_receiver(&tree, ports[2]) - (tree.node_count - 16)]++;
        moved += ports[2] != salted_ports[2];
    }
    for (uint32_t core = 0; core < 16; core++) {
        assert_in_range(flows[core], 256 - 64, 256 + 64);
    }
    assert_in_range(moved, 3840 - 64, 3840 + 64);
    topology_destroy(&tree);
    topology_destroy(&salted);
}

static void a_graph_keeps_its_rates_and_takes_the_shortest_way(void **state)
{
    struct topology ring = built_graph("a:b/25G,b:c//1us,c:d,d:e,e:a,a:2,r0:c/400G/5ns,e:r1");

    (void)state;
    assert_int_equal(hops(&ring, 2, 1), 3);
    assert_int_equal(hops(&ring, 2, 0), 4);
    assert_int_equal(link_of(&ring, "b", "a")->megabits_per_second, 25000);
    assert_int_equal(link_of(&ring, "b", "a")->delay, DELAY);
    assert_int_equal(link_of(&ring, "b", "c")->megabits_per_second, RATE);
    assert_int_equal(link_of(&ring, "b", "c")->delay, PS_PER_US);
    assert_int_equal(ring.links[0].megabits_per_second, 400000);
    topology_destroy(&ring);
}

static void parallel_links_share_the_flows(void **state)
{
    struct topology pair = built_graph("0:a,1:a,2:a,3:a,4:b,5:b,6:b,7:b,a:b,b:a");
    uint32_t on_first = 0;

    (void)state;
    for (uint32_t flow = 0; flow < 16; flow++) {
        uint32_t ports[MOST_HOPS];

        assert_int_equal(topology_route(&pair, flow / 4, 4 + flow % 4, ports), 3);
        on_first += ports[1] / 2 == 8;
    }
    assert_in_range(on_first, 3, 13);
    topology_destroy(&pair);
}

static void two_cards_may_be_back_to_back(void **state)
{
    struct topology cable = built_graph("r1:r0");
    struct error error;

    (void)state;
    assert_true(topology_is_back_to_back(&cable));
    assert_int_equal(hops(&cable, 0, 1), 1);
    assert_int_equal(hops(&cable, 1, 0), 1);
    assert_int_equal(hops(&cable, 1, 1), 2);
    assert_int_equal(topology_find_port(&cable, "r1", "r0", &error), port_of_card(1));
    assert_int_equal(port_back(&cable, port_of_card(0)), port_of_card(1));
    topology_destroy(&cable);
}

static void a_graph_reads_back_from_its_text(void **state)
{
    static const char text[] = "r0:s.0,r1:s.0/25G,s.0:S_1/1600M/1us,r2:S_1//0.005ns,r3:S_1//0ns";
    char written[sizeof text + 1] = "";
    struct error error;
    struct graph *const graph = graph_parse(text, &error);
    FILE *const out = fmemopen(written, sizeof written, "w");

    (void)state;
    graph_write(graph, out);
    fclose(out);
    assert_string_equal(written, text);
    free(graph);
}

static void rates_take_the_usual_units(void **state)
{
    static const struct {
        const char *text;
        uint32_t megabits;
    } rates[] = {
        {"100G", 100000}, {"25Gb/s", 25000}, {"400 Gbps", 400000},   {"100M", 100},
        {"2.5g", 2500},   {"1.6T", 1600000}, {"10Tbit/s", 10000000}, {"100GbE", 100000},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(rates); index++) {
        struct error error;
        uint32_t megabits = 0;

        assert_true(rate_parse(rates[index].text, &megabits, &error));
        assert_int_equal(megabits, rates[index].megabits);
    }
}

static void a_bad_graph_is_refused_with_its_cause(void **state)
{
    (void)state;
    assert_graph_refused("0:a,1:a,2:b,3:a,4:b,5:b", 6, "r0-r1, r3 cannot reach r2, r4-r5");
    assert_graph_refused("0:1,2:a", 3, "disconnected: r0-r1 cannot reach r2");
    assert_graph_refused("0:a,1:a,b:c", 2, "no card can reach the switch b");
    assert_graph_refused("0:1,b:c", 2, "no card can reach the switch b");
    assert_graph_refused("0:a,2:a", 3, "r1 has no link");
    assert_graph_refused("0:a,1:a,b:1,a:b", 2, "r1 has one port, and already has a link to a");
    assert_graph_refused("0:a,1:a,2:a", 2, "r2 is beyond a cluster of 2 ranks");
    assert_graph_refused("0:a,a:a", 1, "joins a to itself");
    assert_graph_refused("0:r0", 1, "joins r0 to itself");
    assert_graph_refused("0:a,r8192:a", 1, "no rank 8192");
    assert_graph_refused("0:a b", 1, "'a b' cannot name a node");
    assert_graph_refused("-1:a", 1, "'-1' cannot name a node");
    assert_graph_refused("0:a234567890123456789012345678901x", 1, "1 to 31 letters");
    assert_graph_refused("0", 1, "two ends");
    assert_graph_refused("0:a/0G", 1, "above zero");
    assert_graph_refused("0:a/-5G", 1, "above zero");
    assert_graph_refused("0:a/100", 1, "no unit");
    assert_graph_refused("0:a/100GBps", 1, "unknown unit");
    assert_graph_refused("0:a/fast", 1, "is no rate");
    assert_graph_refused("0:a/99M", 1, "from 100Mb/s to 10Tb/s");
    assert_graph_refused("0:a/11T", 1, "from 100Mb/s to 10Tb/s");
    assert_graph_refused("0:a//2ms", 1, "up to 1ms");
}

static void a_route_may_have_64_links(void **state)
{
    char text[1000] = "0:s0";
    char longer[sizeof text + 20];

    (void)state;
    for (uint32_t index = 0; index < MOST_HOPS - 2; index++) {
        snprintf(text + strlen(text), sizeof text - strlen(text), ",s%u:s%u", index, index + 1);
    }
    snprintf(longer, sizeof longer, "%s,s62:x,1:x", text);
    assert_graph_refused(longer, 2, "on s0 and on x crosses 65 links");
    snprintf(longer, sizeof longer, "%s,1:s62", text);
    struct topology chain = built_graph(longer);

    assert_int_equal(hops(&chain, 0, 1), MOST_HOPS);
    topology_destroy(&chain);
}

static void a_bad_shape_is_refused_with_its_cause(void **state)
{
    const enum topology_kind tree = TOPOLOGY_FAT_TREE;
    const enum topology_kind leaves = TOPOLOGY_LEAF_SPINE;

    (void)state;
    assert_refused((struct topology_config){.kind = tree, .radix = 5}, 4, "even number from 4");
    assert_refused((struct topology_config){.kind = tree, .radix = 2}, 2, "even number from 4");
    assert_refused((struct topology_config){.kind = tree, .radix = 4}, 17, "need a radix of 6");
    assert_refused((struct topology_config){.kind = leaves, .spines = 8, .oversubscription = 1000},
                   4, "impossible rate 25Mb/s");
    assert_refused(
        (struct topology_config){
            .kind = leaves, .leaf_ranks = 128, .spines = 1, .oversubscription = 1},
        256, "impossible rate 12800Gb/s");
    assert_refused((struct topology_config){.kind = leaves, .leaf_ranks = 1}, 8192,
                   "8,193 switches");
    assert_refused((struct topology_config){.kind = TOPOLOGY_GRAPH}, 2, "has no links");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_star_has_one_switch),
        cmocka_unit_test(a_fat_tree_has_routes_of_two_four_and_six_links),
        cmocka_unit_test(oversubscription_holds_whatever_the_counts),
        cmocka_unit_test(flows_spread_over_all_cores_and_move_with_the_salt),
        cmocka_unit_test(a_graph_keeps_its_rates_and_takes_the_shortest_way),
        cmocka_unit_test(parallel_links_share_the_flows),
        cmocka_unit_test(two_cards_may_be_back_to_back),
        cmocka_unit_test(a_graph_reads_back_from_its_text),
        cmocka_unit_test(rates_take_the_usual_units),
        cmocka_unit_test(a_bad_graph_is_refused_with_its_cause),
        cmocka_unit_test(a_route_may_have_64_links),
        cmocka_unit_test(a_bad_shape_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
