/* Clusters in the caller's process. The simulator is loaded only when the first is made. */
#include <stdlib.h>
#include <string.h>

#include "host/internal.h"
#include "host/loader.h"
#include "host/simulator.h"

struct cclo_cluster {
    const struct simulator *simulator;
    struct simulation *simulation;
    struct simulation_report report;
    struct error error;
    bool is_running;
};

/* One run of a program. */
struct launching {
    const struct cclo_settings *settings;
    enum cclo_status (*program)(struct cclo *cclo, void *argument);
    void *argument;
    bool have_all_opened;
    enum cclo_status status; /* the earliest failure of a rank's own */
    struct error error;
    struct cclo **cards;
};

enum cclo_status cclo_cluster_create(uint32_t ranks, const char *const *options,
                                     struct cclo_cluster **cluster)
{
    struct cclo_cluster *const made = calloc(1, sizeof *made);

    *cluster = made;
    if (!made) {
        return CCLO_NO_MEMORY;
    }
    made->report = (struct simulation_report){.cause = made->error.text, .warnings = ""};
    made->simulator = loader_find("cluster.so", "cclo_simulator", &made->error);
    if (!made->simulator) {
        return status_by_cause(CCLO_NO_DEVICE, &made->error);
    }
    if (strcmp(made->simulator->version, cclo_version()) != 0) {
        return REFUSE(made, CCLO_NO_DEVICE, "libcclo %s has found the simulator of %s",
                      cclo_version(), made->simulator->version);
    }
    return status_by_cause(made->simulator->create(ranks, options, &made->simulation, &made->error),
                           &made->error);
}

/* A failure of the device is no rank's own, and the simulator can say more about it. */
static void note_status(struct launching *run, uint32_t rank, enum cclo_status status,
                        const struct cclo *cclo)
{
    const char *const cause = cclo_error(cclo);
    const bool is_from_device =
        cclo && status == cclo->device_failure && (status == CCLO_HANG || status == CCLO_HALTED);

    if (run->status == CCLO_OK && !is_from_device) {
        run->status = status;
        error_set(&run->error, "rank %u: %s", rank, *cause ? cause : cclo_status_text(status));
    }
}

static void open_rank(struct cclo_device *device, void *argument)
{
    struct launching *const run = argument;
    struct cclo *const cclo = card_new(run->settings);
    enum cclo_status status = CCLO_NO_MEMORY;

    run->cards[device->rank] = cclo;
    if (cclo) {
        cclo->device = device;
        cclo->device_name = "cluster";
        status = card_join(cclo);
    }
    run->have_all_opened &= status == CCLO_OK;
    note_status(run, device->rank, status, cclo);
}

/* Closing is part of it, because the others may need what this rank has left under way. */
static void run_rank(struct cclo_device *device, void *argument)
{
    struct launching *const run = argument;
    struct cclo *const cclo = run->cards[device->rank];

    if (run->have_all_opened) {
        const enum cclo_status status = run->program(cclo, run->argument);

        note_status(run, device->rank, status, cclo);
    }
    if (cclo) {
        const enum cclo_status status = card_leave(cclo);

        note_status(run, device->rank, status, cclo);
        card_free(cclo);
    }
}

enum cclo_status cclo_cluster_run(struct cclo_cluster *cluster,
                                  const struct cclo_settings *settings,
                                  enum cclo_status (*program)(struct cclo *cclo, void *argument),
                                  void *argument)
{
    struct launching run = {settings, program, argument, .have_all_opened = true};

    if (!cluster->simulation) {
        return CCLO_INVALID;
    }
    cluster->report = (struct simulation_report){.cause = cluster->error.text, .warnings = ""};
    if (cluster->is_running) {
        return REFUSE(cluster, CCLO_INVALID, "an earlier run of this cluster has not ended");
    }
    run.cards = calloc(MAX_RANKS, sizeof(struct cclo *));
    if (!run.cards) {
        return REFUSE(cluster, CCLO_NO_MEMORY, "out of memory");
    }
    cluster->is_running = true;
    cluster->simulator->run(cluster->simulation, open_rank, &run);
    cluster->simulator->run(cluster->simulation, run_rank, &run);
    cluster->is_running = false;
    free(run.cards);
    cluster->report = cluster->simulator->conclude(cluster->simulation, run.status != CCLO_OK);
    if (run.status != CCLO_OK) {
        cluster->error = run.error;
        cluster->report.status = run.status;
        cluster->report.cause = cluster->error.text;
    }
    return cluster->report.status;
}

const char *cclo_cluster_error(const struct cclo_cluster *cluster)
{
    return cluster ? cluster->report.cause : "out of memory";
}

const char *cclo_cluster_warnings(const struct cclo_cluster *cluster)
{
    return cluster->report.warnings;
}

uint64_t cclo_cluster_digest(const struct cclo_cluster *cluster)
{
    return cluster->report.digest;
}

enum cclo_status cclo_cluster_destroy(struct cclo_cluster *cluster)
{
    const bool is_written =
        !cluster || !cluster->simulation || cluster->simulator->destroy(cluster->simulation);

    free(cluster);
    return is_written ? CCLO_OK : CCLO_NO_MEMORY;
}
