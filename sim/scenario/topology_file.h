/* A topology in YAML: a file of its own, or part of a scenario. docs/topologies.md has the format.
 */
#ifndef SIM_SCENARIO_TOPOLOGY_FILE_H
#define SIM_SCENARIO_TOPOLOGY_FILE_H

#include "net/config.h"
#include "net/graph.h"
#include "sim/scenario/field.h"

struct given_topology {
    struct topology_config config;
    struct graph
        *graph; /* that of `config`, or NULL; free it whether or not the reading succeeds */

    /* Of all links. A graph has them in its own, and leaves these USUAL_RATE and USUAL_DELAY. */
    uint32_t megabits_per_second;
    picoseconds delay;
};

/* Whether it fits a cluster is for settings_check to say. */
bool topology_field_read(struct field field, struct given_topology *given);
bool topology_file_read(const char *path, struct given_topology *given, struct error *error);

void given_topology_apply(const struct given_topology *given, struct fabric_config *fabric);

/* How many cards it names, or `usual` if it names none. */
uint32_t given_topology_ranks(const struct given_topology *given, uint32_t usual);

#endif
