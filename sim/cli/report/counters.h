/* The tables of `--counters`. docs/counters.md lists their columns and keys. */
#ifndef SIM_CLI_REPORT_COUNTERS_H
#define SIM_CLI_REPORT_COUNTERS_H

#include "sim/cli/json.h"
#include "sim/counters/tally.h"

/* The line of a report. Counts of trouble show only when they are not 0. */
void print_packet_counts(const struct packet_counts *packets);

/* Long tables keep to the busiest rows and those with trouble. */
void print_counters(const struct tally *tally);

/* counters_json.c */
void json_packet_counts(yajl_gen json, const struct packet_counts *packets);
void json_counters(yajl_gen json, const struct tally *tally);

#endif
