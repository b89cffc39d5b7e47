#include "sim/explain/staging.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum {
    MOST_STEPS_A_MOMENT = 4, /* a host barrier, two calls, and what is expected */
};

enum quantity quantity_of(enum logged_kind kind)
{
    static const enum quantity quantities[LOGGED_KIND_COUNT] = {
        [LOGGED_WRONG] = QUANTITY_WRONG,
        [LOGGED_ELEMENT] = QUANTITY_ELEMENT,
        [LOGGED_INBOUND] = QUANTITY_INBOUND,
        [LOGGED_OUTBOUND] = QUANTITY_OUTBOUND,
        [LOGGED_RX_STATUS] = QUANTITY_RX_STATUS,
        [LOGGED_RX_LENGTH] = QUANTITY_RX_LENGTH,
        [LOGGED_RX_TAG] = QUANTITY_RX_TAG,
        [LOGGED_RX_SEQUENCE] = QUANTITY_RX_SEQUENCE,
        [LOGGED_RX_SOURCE] = QUANTITY_RX_SOURCE,
        [LOGGED_FAILED] = QUANTITY_COUNT,
        [LOGGED_ENDING] = QUANTITY_COUNT,
        [LOGGED_HOST_READS] = QUANTITY_HOST_READS,
        [LOGGED_HOST_WRITES] = QUANTITY_HOST_WRITES,
        [LOGGED_CARD_READS] = QUANTITY_CARD_READS,
        [LOGGED_CARD_WRITES] = QUANTITY_CARD_WRITES,
        [LOGGED_PACKETS_IN] = QUANTITY_COUNT,
        [LOGGED_PACKETS_OUT] = QUANTITY_COUNT,
        [LOGGED_NOP_NS] = QUANTITY_COUNT,
    };

    return quantities[kind];
}

bool commit_revision(uint64_t commit, enum revision *revision)
{
    static const uint64_t commits[REVISION_COUNT] = {
        [REVISION_MAIN] = 0x723d8e,
        [REVISION_A0BA7EA] = 0xa0ba7e,
    };

    for (uint32_t index = 0; index < REVISION_COUNT; index++) {
        if (commit == commits[index]) {
            *revision = (enum revision)index;
            return true;
        }
    }
    return false;
}

bool logs_revision(const struct logs *logs, enum revision *revision)
{
    return commit_revision(logs->runs.items[0].of[FACT_COMMIT].value, revision);
}

static uint32_t fact(const struct facts *run, enum fact_name name)
{
    return (uint32_t)run->of[name].value;
}

struct job_call test_call(const struct facts *run, enum operation operation)
{
    if (operation == OP_BARRIER) {
        return (struct job_call){.operation = OP_BARRIER, .type = CCLO_FLOAT32};
    }
    const bool gathers = operation == OP_GATHER || operation == OP_ALLGATHER;
    const bool reduces = operation == OP_REDUCE || operation == OP_ALLREDUCE;
    const bool has_root = operation >= OP_BCAST && operation <= OP_REDUCE;
    const uint32_t count = fact(run, FACT_COUNT);

    return (struct job_call){
        .operation = operation,
        .root = has_root ? fact(run, FACT_ROOT) : operation == OP_SEND,
        .count = count,
        .function = reduces ? (enum cclo_function)fact(run, FACT_FUNCTION) : CCLO_SUM,
        .type = gathers || operation == OP_REDUCE ? CCLO_FLOAT32 : CCLO_INT32,
        .placement = fact(run, FACT_IN_HOST_MEMORY) == 0 ? PLACE_CARD : PLACE_HOST,
        .has_peer = operation == OP_SEND,
        .tag = operation == OP_SEND ? TAG_ANY : 0,
        .input = {.kind = INPUT_RAMP, .step = 1, .per_rank = gathers ? (int32_t)count : 0},
    };
}

/* As in "allreduce of 512 int32 in host memory". */
static struct error run_describe(const struct facts *run)
{
    const uint32_t test = fact(run, FACT_TEST);
    const uint32_t repetitions = fact(run, FACT_REPETITIONS);
    const struct job_call call = test_call(run, run_operation(run, 0));
    struct error text;

    error_set(&text, "%s", test_name(test));
    if (test != OP_BARRIER) {
        text_extend(&text, " ", "of %s %s in %s memory", grouped(call.count).text,
                    test == ALL_TESTS ? "elements" : type_names[call.type],
                    placement_names[call.placement]);
    }
    if (repetitions > 1) {
        text_extend(&text, ", ", "%s times", grouped(repetitions).text);
    }
    return text;
}

static uint32_t last_moment(const struct facts *run)
{
    return run_test_count(run) * fact(run, FACT_REPETITIONS);
}

static uint32_t moment_of(const struct facts *run, const struct logged_value *value)
{
    const uint32_t repetitions = fact(run, FACT_REPETITIONS);

    if (value->test >= MOST_TESTS) {
        return value->test == BEFORE_TESTS ? 0 : last_moment(run);
    }
    return value->test * repetitions +
           (value->kind <= LOGGED_ELEMENT ? value->repetition + 1 : repetitions);
}

static bool add_claims(struct staging *staging, const struct rank_log *log,
                       const struct log_stream *stream)
{
    for (size_t index = 0; stream && index < stream->values.count; index++) {
        const struct logged_value *const value = &stream->values.items[index];
        const struct claim claim = {
            .logged = *value,
            .path = stream->place.path,
            .run = log->run,
            .rank = log->rank,
            .moment = moment_of(&staging->logs->runs.items[log->run], value),
            .position = staging->claims.count,
        };
        const bool is_claimed = staging->claiming == CLAIM_ALL ||
                                (staging->claiming == CLAIM_SYMPTOMS && is_symptom(value->kind));

        if (is_claimed && !ARRAY_ADD(&staging->claims, claim)) {
            return false;
        }
    }
    return true;
}

static int compare_claims(const void *first, const void *second)
{
    const struct claim *const a = first;
    const struct claim *const b = second;
    const uint64_t keys[][2] = {
        {a->run, b->run},
        {a->moment, b->moment},
        {a->rank, b->rank},
        {a->logged.test == AFTER_TESTS ? a->logged.kind : 0,
         b->logged.test == AFTER_TESTS ? b->logged.kind : 0},
        {a->position, b->position},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(keys); index++) {
        if (keys[index][0] != keys[index][1]) {
            return keys[index][0] < keys[index][1] ? -1 : 1;
        }
    }
    return 0;
}

static bool collect_claims(struct staging *staging)
{
    for (size_t index = 0; index < staging->logs->ranks.count; index++) {
        const struct rank_log *const log = &staging->logs->ranks.items[index];

        if (!add_claims(staging, log, log->out) || !add_claims(staging, log, log->err)) {
            return false;
        }
    }
    if (staging->claims.count > 0) {
        qsort(staging->claims.items, staging->claims.count, sizeof(struct claim), compare_claims);
    }
    return true;
}

/* The steps of a run as they are written, and the claims that are still to be expected. */
struct script {
    struct step *steps;
    uint32_t step_count;
    struct expected_value *expected;
    const struct claim *claims;
    size_t claim_count;
};

static void add_calls(struct script *script, const struct facts *run, enum operation operation)
{
    static const uint32_t sender = 0;
    static const uint32_t receiver = 1;
    struct job_call call = test_call(run, operation);

    /* The program meets at an MPI barrier before each repetition. */
    if (script->step_count > 0 && script->steps[script->step_count - 1].kind == STEP_CALL) {
        script->steps[script->step_count++] = (struct step){.kind = STEP_HOST_BARRIER};
    }
    if (operation == OP_SEND) {
        script->steps[script->step_count++] = (struct step){.ranks = {&sender, 1}, .call = call};
        call.operation = OP_RECV;
        call.root = sender;
        script->steps[script->step_count++] = (struct step){.ranks = {&receiver, 1}, .call = call};
        return;
    }
    if (operation != OP_BARRIER) {
        script->steps[script->step_count++] = (struct step){.call = test_call(run, OP_BARRIER)};
    }
    script->steps[script->step_count++] = (struct step){.call = call};
}

static void add_expected(struct script *script, uint32_t moment)
{
    struct step step = {.kind = STEP_EXPECT, .expected = script->expected};

    for (; script->claim_count > 0 && script->claims->moment == moment; script->claim_count--) {
        const struct claim *const claim = script->claims++;
        const enum quantity quantity = quantity_of(claim->logged.kind);

        if (quantity != QUANTITY_COUNT) {
            script->expected[step.expected_count++] =
                (struct expected_value){quantity, claim->rank, claim->logged.index,
                                        claim->logged.value, claim->logged.line};
        }
    }
    script->expected += step.expected_count;
    if (step.expected_count > 0) {
        script->steps[script->step_count++] = step;
    }
}

static bool add_run(struct staging *staging, const struct facts *run, const struct claim *claims,
                    size_t claim_count)
{
    struct scenario *const scenario = &staging->scenario;
    const size_t most_steps = ((size_t)last_moment(run) + 1) * MOST_STEPS_A_MOMENT;
    const bool is_later_run = run_number(staging, scenario->run_count) > staging->logs->runs.count;
    const struct error name = run_describe(run);
    char *const kept_name = scenario_allocate(scenario, strlen(name.text) + 1, 1);
    struct script script = {
        .steps = scenario_allocate(scenario, most_steps, sizeof(struct step)),
        .expected = scenario_allocate(scenario, claim_count, sizeof(struct expected_value)),
        .claims = claims,
        .claim_count = claim_count,
    };

    if (!kept_name || !script.steps || !script.expected) {
        return false;
    }
    if (staging->history.reprograms && scenario->run_count > 0 && !is_later_run) {
        script.steps[script.step_count++] = (struct step){.kind = STEP_REPROGRAM};
    }
    add_expected(&script, 0);
    for (uint32_t moment = 0; moment < last_moment(run); moment++) {
        const enum operation operation = run_operation(run, moment / fact(run, FACT_REPETITIONS));

        if (!run_skips(run, operation)) {
            add_calls(&script, run, operation);
        }
        add_expected(&script, moment + 1);
    }
    scenario->runs[scenario->run_count++] = (struct scenario_run){
        .name = memcpy(kept_name, name.text, strlen(name.text)),
        .job = {.settings = {.rx_buffers = fact(run, FACT_RX_BUFFERS),
                             .rx_buffer_bytes = fact(run, FACT_RX_BUFFER_BYTES),
                             .max_eager_bytes = fact(run, FACT_EAGER_BYTES),
                             .max_segment_bytes = fact(run, FACT_SEGMENT_BYTES),
                             .spare_bytes = fact(run, FACT_SPARE_BYTES)},
                .steps = script.steps,
                .step_count = script.step_count,
                .seed = 1,
                .page_bytes = fact(run, FACT_PAGE_BYTES),
                .tolerates_findings = true},
    };
    return true;
}

static bool add_runs(struct staging *staging)
{
    const struct facts *const runs = staging->logs->runs.items;
    const size_t run_count = staging->logs->runs.count;
    const struct claim *const claims = staging->claims.items;
    bool ok = !staging->history.has_earlier_run || add_run(staging, &runs[0], NULL, 0);
    size_t end = 0;

    for (uint32_t run = 0; ok && run < run_count; run++) {
        const size_t first = end;

        while (end < staging->claims.count && claims[end].run == run) {
            end++;
        }
        ok = add_run(staging, &runs[run], end > first ? &claims[first] : NULL, end - first);
    }
    return ok &&
           (!staging->history.has_later_run || add_run(staging, &runs[run_count - 1], NULL, 0));
}

bool staging_create(struct staging *staging, const struct logs *logs, enum revision revision,
                    struct history history, enum claiming claiming)
{
    struct scenario *const scenario = &staging->scenario;

    *staging = (struct staging){
        .logs = logs,
        .history = history,
        .claiming = claiming,
        .scenario = {.title = "From logs of ACCL's Coyote test",
                     .ranks = fact(&logs->runs.items[0], FACT_RANKS),
                     .revision = revision,
                     .enacted = errata_enactable(revision),
                     .enacts_all = true},
    };
    scenario->runs = scenario_allocate(scenario, logs->runs.count + 2, sizeof *scenario->runs);
    return scenario->runs && collect_claims(staging) && add_runs(staging);
}

void staging_destroy(struct staging *staging)
{
    scenario_destroy(&staging->scenario);
    free(staging->claims.items);
    *staging = (struct staging){0};
}
