/* Exact and changed replays of random jobs, and traces that have been tampered with. */
#include <stdlib.h>

#include "sim/access.h"
#include "sim/recording.h"
#include "sim/replay/replay.h"
#include "tests/support/jobs.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

enum {
    RUNS = 2
};

struct recording {
    const char *path;
    struct outcome runs[RUNS];
};

/* In the first run, a job that kills dies in its last call. */
static struct recording record(const struct test_job *job, bool kills, const char *name)
{
    struct recording recording = {.path = scratch_path(name)};
    struct testbed *const testbed = testbed_create(&job->cluster, false);
    struct step steps[2 * MOST_CALLS];
    struct job plan = {.settings = job->settings,
                       .steps = steps,
                       .seed = job->seed,
                       .longest_delay_ns = job->longest_delay_ns,
                       .tolerates_findings = true};
    struct error error;
    struct trace_writer *const writer =
        recording_start(testbed->cluster, recording.path, HOSTS_LOCAL, &error);

    for (uint32_t index = 0; index < job->call_count; index++) {
        if (job->seed % 2 == 0) {
            steps[plan.step_count++] = (struct step){.kind = STEP_HOST_BARRIER};
        }
        steps[plan.step_count++] = (struct step){.call = job->calls[index], .duration = 1500000};
    }
    for (uint32_t run = 0; run < RUNS; run++) {
        steps[plan.step_count - 1].is_killed = kills && run == 0;
        assert_true(run_job(testbed, &plan, run, &recording.runs[run]));
    }
    assert_true(trace_writer_close(writer, &error));
    testbed_destroy(testbed);
    return recording;
}

static void forget(struct recording *recording)
{
    for (uint32_t run = 0; run < RUNS; run++) {
        outcome_destroy(&recording->runs[run]);
    }
}

/* Exactly if `config` is NULL. */
static bool try_replay(const char *path, const struct cluster_config *config, const char *copy_path,
                       struct replay_outcome *outcome, struct error *error)
{
    struct trace_reader *const reader = trace_reader_open(path, error);
    struct replay_plan plan;

    assert_non_null(reader);
    assert_true(replay_plan(&plan, reader, path, error));
    if (config) {
        plan.mode = REPLAY_CHANGED;
        plan.config = *config;
    }
    plan.copy_path = copy_path;
    const bool ok = replay(&plan, outcome, error);

    trace_reader_close(reader);
    return ok;
}

static struct replay_outcome must_replay(const char *path, const struct cluster_config *config,
                                         const char *copy_path)
{
    struct replay_outcome outcome;
    struct error error;

    if (!try_replay(path, config, copy_path, &outcome, &error)) {
        fail_msg("%s", error.text);
    }
    assert_null(outcome.difference.what);
    assert_int_equal(outcome.runs.count, RUNS);
    return outcome;
}

static void assert_same_run(const struct test_job *job, const struct run_verdict *verdict,
                            const struct outcome *fresh)
{
    bool is_same = verdict->digest == fresh->digest && (int)verdict->status == (int)fresh->status;

    for (uint32_t rank = 0; fresh->status == RUN_WRONG && rank < fresh->ranks; rank++) {
        is_same &= verdict->wrong && verdict->wrong[rank] == fresh->each[rank].wrong;
    }
    if (!is_same) {
        print_job(job);
        fail_msg("the replay has status %d (%s), and the run %d (%s)", verdict->status,
                 verdict->cause, fresh->status, fresh->cause.text);
    }
}

/* A program that hangs makes other requests from there on, so no more can be compared. */
static void assert_same_runs(const struct test_job *job, const struct replay_outcome *changed,
                             const struct recording *fresh)
{
    for (uint32_t run = 0; run < RUNS; run++) {
        const struct replayed_run *const replayed = &changed->runs.items[run];

        if (fresh->runs[run].status == RUN_HANG && replayed->recorded.status == TRACE_STATUS_OK) {
            assert_int_equal(replayed->replayed.status, TRACE_STATUS_HANG);
            assert_contains(replayed->replayed.cause, "waits in");
            return;
        }
        if (replayed->recorded.status == TRACE_STATUS_HANG) {
            assert_true(replayed->replayed.status != TRACE_STATUS_HANG ||
                        fresh->runs[run].status == RUN_HANG || replayed->replayed.is_in_doubt);
            return;
        }
        assert_same_run(job, &replayed->replayed, &fresh->runs[run]);
    }
}

/* With all of the old revision's errata, some are wrong or hang. */
static struct test_job job_for(uint64_t seed, bool has_errata)
{
    struct test_job job = random_job(seed, 3);

    if (has_errata) {
        job.cluster.card.revision = REVISION_A0BA7EA;
        job.cluster.card.enacted = errata_enactable(REVISION_A0BA7EA);
    }
    return job;
}

/* Xilinx/ACCL#200: an eager call hangs after an alltoall. */
static struct test_job hanging_job(void)
{
    struct test_job job = {
        .cluster = cluster_default_config(3),
        .settings = cclo_complete_settings((struct cclo_settings){0}),
        .calls = {{.operation = OP_ALLTOALL, .count = 16},
                  {.operation = OP_ALLREDUCE, .count = 18}},
        .call_count = 2,
    };

    job.cluster.card.enacted = erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE);
    return job;
}

static void random_jobs_replay_exactly(void **state)
{
    uint32_t statuses = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(16); seed++) {
        const struct test_job job = seed == 1 ? hanging_job() : job_for(seed, seed % 3 != 0);
        struct recording recording = record(&job, seed % 5 == 0, "exact.trace");
        struct replay_outcome exact = must_replay(recording.path, NULL, NULL);
        struct replay_outcome unchanged = must_replay(recording.path, &job.cluster, NULL);

        for (uint32_t run = 0; run < RUNS; run++) {
            assert_int_equal(exact.runs.items[run].replayed.digest, recording.runs[run].digest);
            assert_int_equal(exact.runs.items[run].recorded.status, recording.runs[run].status);
            assert_same_run(&job, &unchanged.runs.items[run].replayed, &recording.runs[run]);
            statuses |= 1U << recording.runs[run].status;
        }
        assert_int_equal(unchanged.changed_reply_count, 0);
        replay_outcome_destroy(&exact);
        replay_outcome_destroy(&unchanged);
        forget(&recording);
    }
    assert_true(statuses & 1U << RUN_OK && statuses & 1U << RUN_HANG);
}

static void change_timing(struct cluster_config *config, uint64_t seed)
{
    static const char *const assignments[] = {
        "clock_period_ps=3000",  "stack_delay_ps=20000000",        "mtu_bytes=256",
        "issue_move_cycles=700", "link_megabits_per_second=10000", "window_packets=2",
    };
    struct error error;

    settings_use_profile(config, seed % 4 == 0 ? PROFILE_IDEAL : PROFILE_DEFAULT);
    assert_true(settings_assign(config, assignments[seed % ARRAY_LENGTH(assignments)], &error));
}

static void other_timing_gives_the_digest_of_a_fresh_run(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(12); seed++) {
        struct test_job jobs[2] = {job_for(seed, false), job_for(seed, false)};

        change_timing(&jobs[1].cluster, seed);
        struct recording recordings[2] = {record(&jobs[0], seed % 5 == 0, "a.trace"),
                                          record(&jobs[1], seed % 5 == 0, "b.trace")};

        for (uint32_t from = 0; from < 2; from++) {
            struct replay_outcome changed =
                must_replay(recordings[from].path, &jobs[!from].cluster, NULL);

            assert_same_runs(&jobs[from], &changed, &recordings[!from]);
            replay_outcome_destroy(&changed);
        }
        forget(&recordings[0]);
        forget(&recordings[1]);
    }
}

static void errata_do_what_they_do_to_a_fresh_run(void **state)
{
    const char *const copy_path = scratch_path("copy.trace");

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(16); seed++) {
        const struct test_job sound = job_for(seed, false);
        const struct test_job faulty = job_for(seed, true);
        struct recording recording = record(&sound, false, "a.trace");
        struct recording fresh = record(&faulty, false, "b.trace");
        struct replay_outcome changed = must_replay(recording.path, &faulty.cluster, copy_path);
        struct replay_outcome copy = must_replay(copy_path, NULL, NULL);

        assert_same_runs(&faulty, &changed, &fresh);
        for (uint32_t run = 0; run < RUNS; run++) {
            assert_int_equal(copy.runs.items[run].recorded.status,
                             changed.runs.items[run].replayed.status);
        }
        replay_outcome_destroy(&changed);
        replay_outcome_destroy(&copy);
        forget(&recording);
        forget(&fresh);
    }
}

/* Xilinx/ACCL#196: the second run is wrong. */
static struct test_job second_run_job(void)
{
    struct test_job job = {
        .seed = 1,
        .cluster = job_for(1, true).cluster,
        .settings = cclo_complete_settings((struct cclo_settings){
            .rx_buffers = 2, .rx_buffer_bytes = 64, .max_segment_bytes = 4 * MIB}),
        .calls = {{.operation = OP_ALLREDUCE,
                   .count = 512,
                   .type = CCLO_INT32,
                   .placement = PLACE_HOST,
                   .input = {.kind = INPUT_RAMP, .step = 1}}},
        .call_count = 1,
    };

    job.cluster.ranks = 2;
    return job;
}

static void the_judge_finds_the_wrong_elements_of_a_trace(void **state)
{
    const struct test_job job = second_run_job();
    struct recording recording = record(&job, false, "wrong.trace");
    struct replay_outcome judged = {0};
    struct error error;

    (void)state;
    assert_true(judge_trace(recording.path, NULL, &judged, &error));
    assert_int_equal(judged.wrong.list.count, 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        const struct wrong_result *const result = &judged.wrong.list.items[rank];

        assert_int_equal(result->run, 2);
        assert_int_equal(result->rank, rank);
        assert_true(result->first.host);
        assert_int_equal(result->first.element, 1);
        assert_int_equal(result->first.address % MEMORY_PAGE_BYTES, sizeof(int32_t));
        assert_int_equal(result->first.count, 511);
        assert_contains(result->description, "is 1, and should be 2");
    }
    replay_outcome_destroy(&judged);
    forget(&recording);
}

/* Which event to tamper with, and how. */
struct edit {
    enum trace_kind kind;
    uint32_t skipped; /* events of that kind */
    uint32_t field;   /* or one of those below */
    uint64_t value;
    const char *result; /* what differs, or part of the error */
};

enum {
    EDIT_TIME = TRACE_MAX_FIELDS, /* adds to it, and to all later ones */
    EDIT_KIND,
};

static const char *const EDITED = "edited.trace";

/* Of a trace of second_run_job. Returns the id of the edited event, or 0 if there is none such. */
static event_id copy_with_edit(const char *path, const struct edit *edit, enum recorded_hosts hosts)
{
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);
    struct trace_header header = *trace_reader_header(reader);
    const struct cluster_config config = second_run_job().cluster;
    char *const settings = settings_write(&config, hosts);

    header.settings = settings;
    struct trace_writer *const writer = trace_writer_create(scratch_path(EDITED), &header, &error);
    struct tracer *const tracer = trace_writer_tracer(writer);
    event_id edited = 0;
    uint32_t seen = 0;

    for (const struct trace_event *next; (next = trace_reader_next(reader));) {
        struct trace_event event = *next;

        if (event.kind == edit->kind && seen++ == edit->skipped) {
            edited = event.id;
            if (edit->field == EDIT_KIND) {
                event = (struct trace_event){.id = event.id,
                                             .time = event.time,
                                             .rank = event.rank,
                                             .kind = (enum trace_kind)edit->value};
            } else if (edit->field != EDIT_TIME) {
                event.fields[edit->field] = edit->value;
            }
        }
        event.time += edited && edit->field == EDIT_TIME ? edit->value : 0;
        tracer->record(tracer, &event);
    }
    assert_true(trace_writer_close(writer, &error));
    trace_reader_close(reader);
    free(settings);
    return edited;
}

static void a_doctored_event_is_caught(void **state)
{
    static const struct edit edits[] = {
        {TRACE_SEQUENCE, 20, 3, 999, "value"},
        {TRACE_PACKET, 7, EDIT_TIME, 1, "time"},
        {TRACE_MOVE_END, 3, EDIT_KIND, TRACE_RX_STATUS, "kind"},
        {TRACE_CALL, 4, 15, 12345, "count_register"},
        {TRACE_READ_MEMORY, 2, 3, 0, "hash"},
        {TRACE_TIMING, 1, 1, 4000, "ended"},
        {TRACE_VERDICT, 1, 1, 0, "digest"},
    };
    const struct test_job job = second_run_job();
    struct recording recording = record(&job, false, "sound.trace");
    struct replay_outcome outcome;
    struct error error;

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(edits); index++) {
        const event_id edited = copy_with_edit(recording.path, &edits[index], HOSTS_LOCAL);

        assert_true(try_replay(scratch_path(EDITED), NULL, NULL, &outcome, &error));
        assert_non_null(outcome.difference.what);
        assert_string_equal(outcome.difference.what, edits[index].result);
        assert_int_equal(outcome.difference.recorded.event.id, edited);
        assert_int_equal(outcome.difference.replayed.event.id, edited);
        replay_outcome_destroy(&outcome);
    }
    forget(&recording);
}

static void crafted_requests_are_refused(void **state)
{
    static const struct edit edits[] = {
        {TRACE_CALL, 3, 1, CONTROLLER_COUNT, "no such controller"},
        {TRACE_CALL, 3, 3, UINT64_MAX, "more than 32 bits"},
        {TRACE_WRITE_WORD, 5, 0, REAL_EXCHANGE_BYTES, "no word of exchange memory"},
        {TRACE_ALLOCATE, 0, 3, UINT64_MAX, "outside memory"},
        {TRACE_READ_MEMORY, 0, 2, GIB, "its size is wrong"},
        {TRACE_FILL, 0, 2, UINT64_C(1) << 47, "more memory than this machine has"},
        {TRACE_FILL, 0, 3, 77, "recipe"},
        {TRACE_FILL, 0, 4, UINT64_C(1) << 32, "recipe"},
        {TRACE_VERDICT, 0, 0, 9, "no such status"},
        {TRACE_BARRIER, 1, EDIT_TIME, UINT64_C(1) << 63, "too late"},
    };
    const struct test_job job = second_run_job();
    struct recording recording = record(&job, false, "sound.trace");
    struct replay_outcome outcome;
    struct error error;

    (void)state;
    for (size_t index = 0; index < 2 * ARRAY_LENGTH(edits); index++) {
        copy_with_edit(recording.path, &edits[index / 2], HOSTS_LOCAL);
        assert_false(try_replay(scratch_path(EDITED), index % 2 ? &job.cluster : NULL, NULL,
                                &outcome, &error));
        assert_contains(error.text, edits[index / 2].result);
        replay_outcome_destroy(&outcome);
    }
    forget(&recording);
}

static void a_busy_card_is_not_reprogrammed(void **state)
{
    const struct cluster_config config = cluster_default_config(1);
    const char *const path = scratch_path("busy.trace");
    struct testbed *const testbed = testbed_create(&config, false);
    struct cluster *const cluster = testbed->cluster;
    struct replay_outcome outcome;
    struct error error;
    struct trace_writer *const writer = recording_start(cluster, path, HOSTS_LOCAL, &error);

    (void)state;
    access_start_call(cluster, 0, 0, &(struct call_words){.operation = OP_NOP}, false);
    trace_record(&cluster->runtime, &(struct trace_event){.kind = TRACE_REPROGRAM});
    assert_true(trace_writer_close(writer, &error));
    testbed_destroy(testbed);

    assert_false(try_replay(path, NULL, NULL, &outcome, &error));
    assert_contains(error.text, "event 2 (reprogram) cannot be replayed: the card has a call");
    replay_outcome_destroy(&outcome);
}

/* Most of these are let through, and then run into the cards, the monitors and the judge. */
static void no_edit_can_hurt_the_simulator(void **state)
{
    static const uint64_t values[] = {0, 1, 2, 3, 5, 9, 64, 0x400, 8191, 65536, UINT64_MAX};
    const struct test_job job = second_run_job();
    struct recording recording = record(&job, false, "sound.trace");
    uint32_t refused = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(120); seed++) {
        struct random random = random_from(seed);
        struct edit edit = {
            .kind = seed % 2 ? TRACE_CALL : random_below(&random, TRACE_MOVE_END),
            .skipped = random_below(&random, 1U << random_below(&random, 8)),
            .field = random_below(&random, EDIT_KIND + 1),
            .value = values[random_below(&random, ARRAY_LENGTH(values))],
        };
        struct replay_outcome outcome;
        struct error error;

        edit.value = edit.field == EDIT_KIND ? random_below(&random, TRACE_BARRIER) : edit.value;
        copy_with_edit(recording.path, &edit, seed % 3 == 0 ? HOSTS_SOCKET : HOSTS_LOCAL);
        for (uint32_t changes = 0; changes < 2; changes++) {
            refused += !try_replay(scratch_path(EDITED), changes ? &job.cluster : NULL, NULL,
                                   &outcome, &error);
            replay_outcome_destroy(&outcome);
        }
    }
    assert_int_not_equal(refused, 0);
    forget(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_jobs_replay_exactly),
        cmocka_unit_test(other_timing_gives_the_digest_of_a_fresh_run),
        cmocka_unit_test(errata_do_what_they_do_to_a_fresh_run),
        cmocka_unit_test(the_judge_finds_the_wrong_elements_of_a_trace),
        cmocka_unit_test(a_doctored_event_is_caught),
        cmocka_unit_test(crafted_requests_are_refused),
        cmocka_unit_test(a_busy_card_is_not_reprogrammed),
        cmocka_unit_test(no_edit_can_hurt_the_simulator),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
