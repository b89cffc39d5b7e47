/* Logs of ACCL's Coyote test: imported, and explained if their runs are short. */
#include "sim/explain/diagnosis.h"
#include "tests/fuzz/readers.h"

enum {
    MOST_WRITTEN_CALLS = 100, /* more are only slower */
    MOST_SIMULATED_RANKS = 2,
    MOST_SIMULATED_ELEMENTS = 8,
};

static uint64_t call_count(const struct logs *logs)
{
    uint64_t calls = 0;

    for (size_t run = 0; run < logs->runs.count; run++) {
        const struct facts *const facts = &logs->runs.items[run];

        calls += run_test_count(facts) * facts->of[FACT_REPETITIONS].value;
    }
    return calls;
}

/* What `import` writes, `run` must read. With contradictions, it refuses --expect. */
static void import(const struct logs *logs)
{
    const enum claiming claiming = logs->contradictions.count > 0 ? CLAIM_NOTHING : CLAIM_SYMPTOMS;
    struct staging staging;
    struct contents text;
    struct error error = {""};
    const bool has_memory =
        staging_create(&staging, logs, REVISION_MAIN, (struct history){0}, claiming);

    assert(has_memory);
    if (call_count(logs) <= MOST_WRITTEN_CALLS &&
        is_taken(logs_have_valid_settings(logs, &error), &error)) {
        FILE *const out = open_text(&text);
        struct scenario scenario;

        assert_read(scenario_write(&staging.scenario, out, &error), &error);
        fclose(out);
        assert_read(scenario_read(file_of(&text), &scenario, &error), &error);
        scenario_destroy(&scenario);
        free(text.bytes);
    }
    staging_destroy(&staging);
}

static void explain_if_short(struct logs *logs)
{
    const struct fact *const facts = logs->runs.items[0].of;
    struct diagnosis diagnosis;

    if (call_count(logs) == 1 && facts[FACT_RANKS].value <= MOST_SIMULATED_RANKS &&
        facts[FACT_COUNT].value <= MOST_SIMULATED_ELEMENTS) {
        const bool has_memory = diagnose(logs, &(struct question){0}, &diagnosis);

        assert(has_memory);
        diagnosis_destroy(&diagnosis);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *const path = fuzz_file(bytes, length);
    struct logs logs = {0};
    struct error error = {""};

    if (is_taken(logs_read(&path, 1, &logs, &error), &error)) {
        import(&logs);
        explain_if_short(&logs);
    }
    logs_destroy(&logs);
    return 0;
}
