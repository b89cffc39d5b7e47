#include "sim/explain/experiment.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "sim/run/runner.h"
#include "traces/tracer.h"

/* What a run's outcome does not say of a rank. */
struct sighting {
    uint64_t packets_in; /* since it was programmed */
    uint64_t packets_out;
    uint64_t enabling_cycles;
    uint32_t operation; /* of its latest call but for barriers, until it is stuck */
    bool is_enabling;   /* packets. The driver's nop makes that call again, and logs its time */
    bool is_in_call;
    bool is_stuck;
};

struct witness {
    struct tracer tracer;
    struct story *story;
    picoseconds period;
    uint32_t rank_count;
    struct sighting *ranks;
    uint64_t fingerprint;
};

static void sight(struct witness *witness, const struct trace_event *event)
{
    struct sighting *const rank = &witness->ranks[event->rank];

    switch (event->kind) {
    case TRACE_PROGRAM:
        rank->is_stuck = false;
        break;
    case TRACE_REPROGRAM:
        *rank = (struct sighting){0};
        break;
    case TRACE_CALL:
        rank->is_in_call = true;
        if (event->call.operation != OP_BARRIER && !rank->is_stuck) {
            rank->operation = (uint32_t)event->call.operation;
        }
        rank->is_enabling =
            event->call.operation == OP_CONFIG && event->call.function == CONFIG_ENABLE_PACKETS;
        break;
    case TRACE_CALL_END:
        rank->is_in_call = false;
        rank->enabling_cycles = rank->is_enabling ? event->call_end.cycles : rank->enabling_cycles;
        break;
    case TRACE_PACKET:
        rank->packets_out++;
        witness->ranks[event->packet.peer].packets_in++;
        break;
    case TRACE_LIMITS:
    case TRACE_MOVE:
    case TRACE_MESSAGE:
    case TRACE_SEQUENCE:
    case TRACE_RX_FILL:
    case TRACE_RESET:
        /* A sum, so that the order does not count. */
        witness->fingerprint += XXH3_64bits_withSeed(
            event->fields, trace_schemas[event->kind].field_count * sizeof(uint64_t),
            (uint64_t)event->rank * TRACE_KIND_COUNT + event->kind);
        break;
    default:
        break;
    }
}

static void record(struct tracer *tracer, const struct trace_event *event)
{
    struct witness *const witness = CONTAINER_OF(tracer, struct witness, tracer);

    if (witness->story) {
        story_follow(witness->story, event);
    }
    if (event->rank != NO_RANK) {
        sight(witness, event);
    } else if (event->kind == TRACE_STALL) {
        for (uint32_t rank = 0; rank < witness->rank_count; rank++) {
            witness->ranks[rank].is_stuck |= witness->ranks[rank].is_in_call;
        }
    }
}

static enum ending ending_of(const struct sighting *rank, const struct outcome *outcome,
                             const struct facts *run, const struct logged_value *logged)
{
    if (!rank->is_stuck) {
        return outcome->status == RUN_ERROR ? ENDING_ERROR : ENDING_RETURNED;
    }
    /* A hang in a later test is not why a log breaks off. */
    const bool is_later = run_position(run, rank->operation, 0) > logged->index;

    return logged->value == ENDING_BREAKS_OFF && is_later ? ENDING_BREAKS_OFF : ENDING_HUNG;
}

/* Our value for a claim that the scenario does not expect. */
static double witnessed(const struct witness *witness, const struct outcome *outcome,
                        const struct facts *run, const struct claim *claim)
{
    const struct sighting *const rank = &witness->ranks[claim->rank];

    switch (claim->logged.kind) {
    case LOGGED_FAILED:
        return outcome->each[claim->rank].wrong > 0;
    case LOGGED_ENDING:
        return ending_of(rank, outcome, run, &claim->logged);
    case LOGGED_PACKETS_IN:
        return (double)rank->packets_in;
    case LOGGED_PACKETS_OUT:
        return (double)rank->packets_out;
    default:
        return (double)(rank->enabling_cycles * witness->period) / (double)PS_PER_NS;
    }
}

bool reading_agrees(const struct staging *staging, const struct claim *claim,
                    struct reading reading)
{
    const struct logged_value *const logged = &claim->logged;

    if (!reading.exists) {
        return false;
    }
    if (logged->kind == LOGGED_ENDING && logged->value == ENDING_BREAKS_OFF) {
        return true;
    }
    /* From gather on, the tests print an element as a float with six decimals. */
    if (logged->kind == LOGGED_ELEMENT &&
        run_operation(&staging->logs->runs.items[claim->run], logged->test) >= OP_GATHER) {
        const double printed = (float)reading.value;

        return printed == logged->value || fabs(printed - logged->value) <= 0.5e-6 ||
               (isnan(printed) && isnan(logged->value));
    }
    return reading.value == logged->value;
}

struct tally {
    const struct staging *staging;
    struct experiment *experiment;
    struct reading *readings;
    size_t next_claim;
    bool has_other_element;
};

static void count_mismatch(struct tally *tally, enum logged_kind kind)
{
    if (kind == LOGGED_ELEMENT) {
        tally->experiment->mismatches += !tally->has_other_element;
        tally->has_other_element = true;
    } else if (is_symptom(kind)) {
        tally->experiment->mismatches++;
    } else if (quantity_of(kind) != QUANTITY_COUNT) {
        tally->experiment->counter_mismatches++;
    }
}

static void compare_run(struct tally *tally, uint32_t run, const struct witness *witness,
                        const struct outcome *outcome)
{
    const struct staging *const staging = tally->staging;
    size_t observation = 0;

    for (; tally->next_claim < staging->claims.count; tally->next_claim++) {
        const struct claim *const claim = &staging->claims.items[tally->next_claim];
        struct reading reading = {0};

        if (claim->run + staging->history.has_earlier_run != run) {
            return;
        }
        if (quantity_of(claim->logged.kind) == QUANTITY_COUNT) {
            const struct facts *const facts = &staging->logs->runs.items[claim->run];

            reading = (struct reading){true, witnessed(witness, outcome, facts, claim)};
        } else if (observation < outcome->observations.count) {
            const struct observation *const seen = &outcome->observations.items[observation++];

            reading = (struct reading){seen->exists, seen->value};
        }
        if (!reading_agrees(staging, claim, reading)) {
            count_mismatch(tally, claim->logged.kind);
        }
        if (tally->readings) {
            tally->readings[tally->next_claim] = reading;
        }
    }
}

static bool run_all(struct tally *tally, struct testbed *testbed, struct witness *witness)
{
    const struct scenario *const scenario = &tally->staging->scenario;
    struct experiment *const experiment = tally->experiment;
    bool ok = true;

    witness->period = testbed->cluster->cards[0]->ports.clock.period;
    testbed->cluster->runtime.tracer = &witness->tracer;
    for (uint32_t run = 0; ok && run < scenario->run_count; run++) {
        struct outcome outcome;

        witness->fingerprint = 0;
        if (witness->story) {
            story_begin_run(witness->story, run_number(tally->staging, run), witness->period);
        }
        ok = run_job(testbed, &scenario->runs[run].job, run, &outcome);
        if (ok) {
            experiment->runs[run] = (struct run_result){outcome.status, witness->fingerprint};
            experiment->predicted |= outcome.errata;
            experiment->cost = witness->tracer.latest + outcome.written_bytes / BEAT_BYTES;
            compare_run(tally, run, witness, &outcome);
        }
        outcome_destroy(&outcome);
    }
    testbed->cluster->runtime.tracer = NULL;
    return ok;
}

bool experiment_run(const struct staging *staging, errata_set enacted,
                    struct experiment *experiment, struct reading *readings, struct story *story)
{
    struct scenario scenario = staging->scenario;

    scenario.enacted = enacted;
    const struct cluster_config config = scenario_cluster(&scenario);
    struct testbed *const testbed = testbed_create(&config, false);
    struct witness witness = {.tracer = {.record = record},
                              .story = story,
                              .rank_count = scenario.ranks,
                              .ranks = calloc(scenario.ranks, sizeof *witness.ranks)};
    struct tally tally = {.staging = staging, .experiment = experiment};

    tally.readings = readings;
    *experiment = (struct experiment){.enacted = enacted,
                                      .runs = calloc(scenario.run_count, sizeof *experiment->runs)};
    const bool ok =
        testbed && witness.ranks && experiment->runs && run_all(&tally, testbed, &witness);

    free(witness.ranks);
    testbed_destroy(testbed);
    return ok && !(story && story->is_out_of_memory);
}
