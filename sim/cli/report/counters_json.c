/* The fabric's counters as JSON. */
#include "net/capture/address.h"
#include "sim/cli/report/counters.h"

void json_packet_counts(yajl_gen json, const struct packet_counts *packets)
{
    json_object(json, "packets");
    json_number(json, "data", packets->data);
    json_number(json, "ack", packets->ack);
    json_number(json, "dropped", packets->dropped);
    json_number(json, "resent", packets->resent);
    json_number(json, "paused", packets->paused);
    json_number(json, "marked", packets->marked);
    json_number(json, "cnp", packets->cnp);
    yajl_gen_map_close(json);
}

static void write_link(yajl_gen json, const struct tally *tally, const struct link_tally *link)
{
    const struct port_counters *const counters = &link->counters;

    json_object(json, NULL);
    json_string(json, "from", link->name.sender.text);
    json_string(json, "to", link->name.receiver.text);
    json_string(json, "ethernet_source", mac_address_text(&link->address).text);
    json_number(json, "megabits_per_second", link->megabits_per_second);
    json_real(json, "use", tally_use(tally, link));
    json_number(json, "busy_ns", counters->busy / PS_PER_NS);
    json_number(json, "packets", counters->packets);
    json_number(json, "bytes", counters->bytes);
    json_number(json, "queue_peak_bytes", counters->queue_peak_bytes);
    json_number(json, "pauses", counters->pauses);
    json_number(json, "paused_ns", counters->paused / PS_PER_NS);
    json_number(json, "marks", counters->marks);
    json_number(json, "drops", counters->drops);
    json_number(json, "resends", counters->resends);
    yajl_gen_map_close(json);
}

static void write_pair(yajl_gen json, const struct queue_pair_counters *pair)
{
    json_object(json, NULL);
    json_number(json, "from", pair->source);
    json_number(json, "to", pair->destination);
    json_number(json, "packets", pair->packets);
    json_number(json, "delivered_bytes", pair->delivered_bytes);
    json_number(json, "resends", pair->resends);
    json_number(json, "drops", pair->drops);
    json_number(json, "duplicates", pair->duplicates);
    json_number(json, "bad_icrcs", pair->bad_icrcs);
    json_number(json, "naks", pair->naks);
    json_number(json, "rnr_naks", pair->rnr_naks);
    json_number(json, "timeouts", pair->timeouts);
    json_number(json, "marks", pair->marks);
    json_number(json, "cnps", pair->cnps);
    json_number(json, "megabits_per_second", pair->megabits_per_second);
    json_boolean(json, "gave_up", pair->has_given_up);
    yajl_gen_map_close(json);
}

void json_counters(yajl_gen json, const struct tally *tally)
{
    json_number(json, "counted_ns", tally->span / PS_PER_NS);
    json_array(json, "links");
    for (size_t index = 0; index < tally->links.count; index++) {
        write_link(json, tally, &tally->links.items[index]);
    }
    yajl_gen_array_close(json);
    json_array(json, "queue_pairs");
    for (size_t index = 0; index < tally->pairs.count; index++) {
        write_pair(json, &tally->pairs.items[index]);
    }
    yajl_gen_array_close(json);
}
