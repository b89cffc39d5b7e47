#include "sim/counters/chart.h"

#include <math.h>

#include "core/text.h"
#include "sim/counters/ranking.h"

#define SHORTEST_CUT (20 * PS_PER_US)

enum {
    /* Bytes are delivered a packet at a time, so goodput is a mean over so many steps each way. */
    GOODPUT_REACH = 5
};

enum port_measure {
    BY_QUEUE,
    BY_USE,
    BY_PAUSE,
    BY_DROPS,
    PORT_MEASURES,
};

enum pair_measure {
    BY_BYTES,
    BY_RESENDS,
    PAIR_MEASURES,
};

static const char *const trouble_series[] = {"marks", "drops", "resends"};

static picoseconds length_of(const struct chart *chart, uint32_t step)
{
    return chart->sampler->samples[step + 1].time - chart->sampler->samples[step].time;
}

/* A cut is drawn narrow, and narrower still among many. */
static void lay_out_axis(struct chart *chart)
{
    const struct sample *const samples = chart->sampler->samples;
    picoseconds active = 0;
    picoseconds drawn = 0;
    uint32_t cuts = 0;

    for (uint32_t step = 0; step < chart->step_count; step++) {
        active += samples[step + 1].is_quiet ? 0 : length_of(chart, step);
    }
    for (uint32_t step = 0; step < chart->step_count; step++) {
        const picoseconds length = length_of(chart, step);
        const bool is_cut = samples[step + 1].is_quiet && length > max64(active / 2, SHORTEST_CUT);

        chart->steps[step].is_cut = is_cut;
        cuts += is_cut;
        drawn += is_cut ? 0 : length;
    }
    const picoseconds cut_width = drawn / max32(25, 3 * cuts);

    for (uint32_t step = 0; step < chart->step_count; step++) {
        const picoseconds width = chart->steps[step].is_cut ? cut_width : length_of(chart, step);

        chart->steps[step + 1].position = chart->steps[step].position + (double)width / PS_PER_US;
    }
}

static uint64_t score_port(const void *fabric, size_t port, uint32_t measure)
{
    const struct port_counters counters = fabric_port_counters(fabric, (uint32_t)port);
    const uint64_t scores[PORT_MEASURES] = {
        [BY_QUEUE] = counters.queue_peak_bytes,
        [BY_USE] = counters.busy,
        [BY_PAUSE] = counters.paused,
        [BY_DROPS] = counters.drops,
    };

    return scores[measure];
}

static uint64_t score_pair(const void *fabric, size_t index, uint32_t measure)
{
    const struct queue_pair_counters counters = fabric_queue_pair_counters(fabric, index);

    return measure == BY_BYTES ? counters.delivered_bytes : counters.resends;
}

void chart_init(struct chart *chart, const struct sampler *sampler)
{
    const size_t pair_count = sampler->samples[sampler->count - 1].pair_count;
    const struct contest ports = {sampler->fabric, sampler->port_count, PORT_MEASURES, score_port};
    const struct contest pairs = {sampler->fabric, pair_count, PAIR_MEASURES, score_pair};

    *chart = (struct chart){.sampler = sampler, .step_count = sampler->count - 1};
    lay_out_axis(chart);
    chart->ports.count = ranking_pick(&ports, chart->ports.each, CHART_MOST_SERIES);
    chart->pairs.count = ranking_pick(&pairs, chart->pairs.each, CHART_MOST_SERIES);
}

size_t chart_series_count(const struct chart *chart, enum panel panel)
{
    if (panel == PANEL_TROUBLE) {
        return ARRAY_LENGTH(trouble_series);
    }
    return panel < PANEL_TROUBLE ? chart->ports.count : chart->pairs.count;
}

struct description chart_series_name(const struct chart *chart, enum panel panel, size_t series)
{
    const struct fabric *const fabric = chart->sampler->fabric;
    const struct topology *const topology = fabric_topology(fabric);
    struct description name = {""};

    if (panel == PANEL_TROUBLE) {
        line_add(&name, "%s", trouble_series[series]);
    } else if (panel < PANEL_TROUBLE) {
        const uint32_t port = (uint32_t)chart->ports.each[series];

        line_add(&name, "%s:%s", topology->names[port_sender(topology, port)].text,
                 topology->names[port_receiver(topology, port)].text);
    } else {
        const struct queue_pair_counters pair =
            fabric_queue_pair_counters(fabric, chart->pairs.each[series]);

        line_add(&name, "rank %u to %u", pair.source, pair.destination);
    }
    return name;
}

static double port_value(const struct chart *chart, enum panel panel, size_t port, uint32_t step)
{
    const struct port_sample *const start = &chart->sampler->samples[step].ports[port];
    const struct port_sample *const end = &chart->sampler->samples[step + 1].ports[port];

    if (panel == PANEL_QUEUE) {
        return (double)end->queue_peak_bytes / KIB;
    }
    const picoseconds part =
        panel == PANEL_USE ? end->busy - start->busy : end->paused - start->paused;

    /* The time of a packet that a fault has duplicated shows late, with the next one. */
    return fmin(100, 100 * (double)part / (double)length_of(chart, step));
}

static uint64_t delivered_by(const struct sample *sample, size_t pair)
{
    return pair < sample->pair_count ? sample->pairs[pair].delivered_bytes : 0;
}

static double goodput(const struct chart *chart, size_t pair, uint32_t step)
{
    const struct sample *const samples = chart->sampler->samples;
    const uint32_t reach = chart->steps[step].is_cut ? 0 : GOODPUT_REACH;
    uint32_t first = step;
    uint32_t last = step;

    while (step - first < reach && first > 0 && !chart->steps[first - 1].is_cut) {
        first--;
    }
    while (last - step < reach && last + 1 < chart->step_count && !chart->steps[last + 1].is_cut) {
        last++;
    }
    const uint64_t bytes =
        delivered_by(&samples[last + 1], pair) - delivered_by(&samples[first], pair);

    return 8 * (double)bytes * PS_PER_NS / (double)(samples[last + 1].time - samples[first].time);
}

double chart_value(const struct chart *chart, enum panel panel, size_t series, uint32_t step)
{
    const struct sample *const end = &chart->sampler->samples[step + 1];

    if (panel < PANEL_TROUBLE) {
        return port_value(chart, panel, chart->ports.each[series], step);
    }
    if (panel == PANEL_TROUBLE) {
        const uint64_t counts[] = {end->marks, end->drops, end->resends};

        return (double)counts[series];
    }
    const size_t pair = chart->pairs.each[series];

    if (pair >= end->pair_count) {
        return NAN;
    }
    return panel == PANEL_GOODPUT ? goodput(chart, pair, step)
                                  : end->pairs[pair].megabits_per_second / 1000.0;
}

struct description chart_note(const struct chart *chart)
{
    const struct fabric *const fabric = chart->sampler->fabric;
    const size_t pairs = fabric_queue_pair_count(fabric);
    struct description note = {""};
    size_t ports = 0;

    for (uint32_t port = 0; port < chart->sampler->port_count; port++) {
        ports += fabric_port_counters(fabric, port).packets > 0;
    }
    if (chart->ports.count == CHART_MOST_SERIES && ports > CHART_MOST_SERIES) {
        line_add(&note, "%d of %s link directions in use are drawn. ", CHART_MOST_SERIES,
                 grouped(ports).text);
    }
    if (chart->pairs.count == CHART_MOST_SERIES && pairs > CHART_MOST_SERIES) {
        line_add(&note, "%d of %s queue pairs are drawn. ", CHART_MOST_SERIES, grouped(pairs).text);
    }
    if (pairs > SAMPLER_MOST_PAIRS) {
        line_add(&note, "Only the first %s were followed.", grouped(SAMPLER_MOST_PAIRS).text);
    }
    return note;
}
