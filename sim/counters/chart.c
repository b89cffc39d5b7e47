#include "sim/counters/chart.h"

#include <limits.h>
#include <math.h>

#include "core/text.h"
#include "sim/counters/ranking.h"

#define SHORTEST_CUT (20 * PS_PER_US)

/* How many steps each way a mean reaches. */
enum {
    STEPS_PER_REACH = 40,
    LEAST_GOODPUT_REACH = 8, /* bytes are delivered a whole packet at a time */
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

/* What a rate is the growth of: picoseconds, or bytes. */
static uint64_t total_by(const struct sample *sample, enum panel panel, size_t index)
{
    if (panel == PANEL_GOODPUT) {
        return index < sample->pair_count ? sample->pairs[index].delivered_bytes : 0;
    }
    return panel == PANEL_USE ? sample->ports[index].busy : sample->ports[index].paused;
}

/* Growth per picosecond round a step. Nearer steps weigh more, and none counts across a cut. */
static double mean_rate(const struct chart *chart, enum panel panel, size_t index, uint32_t middle)
{
    const struct sample *const samples = chart->sampler->samples;
    const struct chart_step *const steps = chart->steps;
    const uint32_t least = panel == PANEL_GOODPUT ? LEAST_GOODPUT_REACH : 0;
    const uint32_t reach =
        steps[middle].is_cut ? 0 : max32(least, chart->step_count / STEPS_PER_REACH);
    uint32_t first = middle;
    uint32_t last = middle;
    double growth = 0;
    double time = 0;

    while (middle - first < reach && first > 0 && !steps[first - 1].is_cut) {
        first--;
    }
    while (last - middle < reach && last + 1 < chart->step_count && !steps[last + 1].is_cut) {
        last++;
    }
    for (uint32_t step = first; step <= last; step++) {
        const double weight = reach + 1 - (max32(step, middle) - min32(step, middle));

        growth += weight * (double)(total_by(&samples[step + 1], panel, index) -
                                    total_by(&samples[step], panel, index));
        time += weight * (double)length_of(chart, step);
    }
    return growth / time;
}

static double port_value(const struct chart *chart, enum panel panel, size_t port, uint32_t step)
{
    if (panel == PANEL_QUEUE) {
        return (double)chart->sampler->samples[step + 1].ports[port].queue_peak_bytes / KIB;
    }
    /* The time of a packet that a fault has duplicated shows late, with the next one. */
    return fmin(100, 100 * mean_rate(chart, panel, port, step));
}

static double pair_value(const struct chart *chart, enum panel panel, size_t pair, uint32_t step)
{
    const struct sample *const end = &chart->sampler->samples[step + 1];

    if (pair >= end->pair_count) {
        return NAN;
    }
    return panel == PANEL_GOODPUT ? CHAR_BIT * PS_PER_NS * mean_rate(chart, panel, pair, step)
                                  : end->pairs[pair].megabits_per_second / 1000.0;
}

double chart_value(const struct chart *chart, enum panel panel, size_t series, uint32_t step)
{
    if (panel == PANEL_TROUBLE) {
        const struct sample *const end = &chart->sampler->samples[step + 1];
        const uint64_t counts[] = {end->marks, end->drops, end->resends};

        return (double)counts[series];
    }
    return panel < PANEL_TROUBLE ? port_value(chart, panel, chart->ports.each[series], step)
                                 : pair_value(chart, panel, chart->pairs.each[series], step);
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
