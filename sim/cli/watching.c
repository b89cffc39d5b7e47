#include "sim/cli/watching.h"

#include "core/output.h"
#include "sim/counters/chart.h"

static bool start_counting(struct watching *watching, struct cluster *cluster, struct error *error)
{
    const struct watch_values *const values = watching->values;
    const struct scheduler *const scheduler = &cluster->runtime.scheduler;

    watching->tallies = values->counters ? tally_keeper_create(cluster->fabric, scheduler) : NULL;
    watching->sampler = values->plot ? sampler_create(cluster->fabric, scheduler) : NULL;
    if ((values->counters && !watching->tallies) || (values->plot && !watching->sampler)) {
        return FAIL(error, "out of memory for the counters");
    }
    return true;
}

static bool start_capture(struct watching *watching, struct cluster *cluster, struct error *error)
{
    const struct watch_values *const values = watching->values;
    const struct capture_choices choices = {values->pcap, values->pcap_links,
                                            (uint32_t)values->pcap_snap};

    if (!values->pcap) {
        return true;
    }
    watching->capture = capture_writer_open(&choices, cluster->fabric, &cluster->config.fabric.nic,
                                            &cluster->runtime.scheduler, error);
    return watching->capture != NULL;
}

bool watching_start(struct watching *watching, const struct watch_values *values,
                    struct cluster *cluster, struct error *error)
{
    *watching = (struct watching){.values = values, .fabric = cluster->fabric};
    if ((!values->plot || output_is_possible(values->plot, error)) &&
        start_counting(watching, cluster, error) && start_capture(watching, cluster, error)) {
        return true;
    }
    watching_abandon(watching);
    return false;
}

static bool draw_plot(const struct watching *watching, const char *subject, struct error *error)
{
    struct description title = {""};
    struct plot_files files;
    struct chart chart;

    if (!sampler_end(watching->sampler)) {
        return FAIL(error, "out of memory for %s", watching->values->plot);
    }
    chart_init(&chart, watching->sampler);
    const struct drawing drawing = chart_drawing(&chart);

    line_add(&title, "Links and queue pairs: %s", basename(subject));
    picture_name_files(watching->values->plot, &files);
    return picture_write(&drawing, files.terminal, title.text, &files.paths, error);
}

/* Or a run would seem to have survived them. */
static void warn_of_missed_faults(const struct fabric *fabric)
{
    struct error description;

    for (uint32_t index = 0; index < MOST_FAULTS; index++) {
        if (fabric_fault_has_missed(fabric, index, &description)) {
            cli_say("warning: %s", description.text);
        }
    }
}

bool watching_finish(struct watching *watching, const char *subject)
{
    struct error error;
    bool ok = true;

    if (watching->fabric) {
        warn_of_missed_faults(watching->fabric);
    }
    if (watching->capture && !capture_writer_finish(watching->capture, &error)) {
        cli_say("%s", error.text);
        ok = false;
    }
    watching->capture = NULL;
    if (watching->sampler && !draw_plot(watching, subject, &error)) {
        cli_say("%s", error.text);
        ok = false;
    }
    watching_abandon(watching);
    return ok;
}

void watching_abandon(struct watching *watching)
{
    if (watching->capture) {
        capture_writer_abandon(watching->capture);
    }
    tally_keeper_destroy(watching->tallies);
    sampler_destroy(watching->sampler);
    *watching = (struct watching){0};
}
