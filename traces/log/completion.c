/* What a run's logs do not state comes from the program's own rules, or from another run. */
#include <string.h>

#include "core/text.h"
#include "traces/log/steps.h"

enum {
    RENDEZVOUS_RX_BYTES = 64, /* the rendezvous set-up's rx buffer size and eager limit */
    MOST_REPETITIONS = 10000,
    MOST_CALLS = 1000000, /* of all runs, which are staged together */
    LEAST_BUFFER_BYTES = 64,
    LEAST_CALL_BYTES = 4096,
};

static const char BORROWED[] = "as in another run";
static const char SET_UP[] = "as the program sets it up";

static void assume(struct facts *run, enum fact_name name, uint64_t value, const char *basis)
{
    if (!is_known(run, name)) {
        run->of[name] = (struct fact){.certainty = ASSUMED, .value = value, .basis = basis};
    }
}

static void borrow(const struct logs *logs, struct facts *run, enum fact_name name)
{
    for (size_t other = 0; other < logs->runs.count; other++) {
        const struct facts *const facts = &logs->runs.items[other];
        const bool goes_without_saying = name >= FACT_ROOT && facts->of[name].value == 0;

        if (is_known(facts, name)) {
            assume(run, name, facts->of[name].value, goes_without_saying ? NULL : BORROWED);
        }
    }
}

static void infer_set_up(struct facts *run)
{
    const enum fact_name size =
        is_known(run, FACT_EAGER_BYTES) ? FACT_EAGER_BYTES : FACT_RX_BUFFER_BYTES;

    if (is_known(run, size)) {
        assume(run, FACT_RENDEZVOUS, run->of[size].value == RENDEZVOUS_RX_BYTES, NULL);
    }
}

static void apply_set_up(struct facts *run)
{
    const uint64_t ranks = run->of[FACT_RANKS].value;
    const bool is_rendezvous = run->of[FACT_RENDEZVOUS].value;

    assume(run, FACT_REPETITIONS, 1, "the program's default");
    assume(run, FACT_SEGMENT_BYTES, 4 * MIB, "the program's default");
    assume(run, FACT_PAGE_BYTES, 2 * MIB, "Coyote's huge pages");
    assume(run, FACT_LIMIT_BYTES, 4 * MIB, NULL);
    assume(run, FACT_ROOT, 0, NULL);
    assume(run, FACT_FUNCTION, 0, NULL);
    assume(run, FACT_STACK, STACK_RDMA, NULL);

    const uint64_t segment = run->of[FACT_SEGMENT_BYTES].value;
    const uint64_t limit = run->of[FACT_LIMIT_BYTES].value;

    assume(run, FACT_RX_BUFFERS, is_rendezvous ? ranks : ranks + 2, SET_UP);
    assume(run, FACT_RX_BUFFER_BYTES, is_rendezvous ? RENDEZVOUS_RX_BYTES : segment, SET_UP);
    assume(run, FACT_EAGER_BYTES, is_rendezvous ? RENDEZVOUS_RX_BYTES : limit, SET_UP);
    assume(run, FACT_SPARE_BYTES, is_rendezvous ? limit : 8 * MIB, SET_UP);
}

static const char *path_of_run(const struct logs *logs, uint32_t run)
{
    const struct rank_log *log = logs->ranks.items;

    while (log->run != run) {
        log++;
    }
    return log->place.path;
}

static bool has_essentials(const struct logs *logs, uint32_t run, struct error *error)
{
    static const struct {
        enum fact_name name;
        const char *what;
    } essentials[] = {
        {FACT_RANKS, "the number of ranks"}, {FACT_TEST, "the test"},
        {FACT_COUNT, "the count"},           {FACT_IN_HOST_MEMORY, "where the buffers are"},
        {FACT_RENDEZVOUS, "the protocol"},
    };
    struct error missing = {0};

    for (size_t index = 0; index < ARRAY_LENGTH(essentials); index++) {
        if (!is_known(&logs->runs.items[run], essentials[index].name)) {
            text_extend(&missing, ", ", "%s", essentials[index].what);
        }
    }
    return !missing.text[0] ||
           FAIL(error,
                "%s does not give %s; add the start of the program's stdout, from 'Arguments:' on",
                path_of_run(logs, run), missing.text);
}

static bool is_test(uint64_t operation)
{
    return operation == ALL_TESTS || operation == OP_SEND || operation == OP_BARRIER ||
           (operation >= OP_BCAST && operation <= OP_ALLREDUCE);
}

static bool is_in_range(const struct logs *logs, uint32_t run, struct error *error)
{
    const struct fact *const facts = logs->runs.items[run].of;
    const uint64_t test = facts[FACT_TEST].value;
    const struct {
        enum fact_name name;
        uint64_t least;
        uint64_t most;
    } ranges[] = {
        {FACT_RANKS, test == OP_SEND || test == ALL_TESTS ? 2 : 1, MAX_RANKS},
        {FACT_COUNT, 0, INT32_MAX},
        {FACT_REPETITIONS, 1, MOST_REPETITIONS},
        {FACT_ROOT, 0, facts[FACT_RANKS].value - 1},
        {FACT_FUNCTION, 0, 1},
        {FACT_SEGMENT_BYTES, LEAST_BUFFER_BYTES, GIB},
        {FACT_RX_BUFFERS, 1, MAX_RX_BUFFERS},
        {FACT_RX_BUFFER_BYTES, LEAST_BUFFER_BYTES, GIB},
        {FACT_EAGER_BYTES, LEAST_BUFFER_BYTES, GIB},
        {FACT_SPARE_BYTES, 1, GIB},
        {FACT_PAGE_BYTES, 4 * KIB, GIB},
    };

    if (!is_test(test)) {
        return FAIL(error, "%s: the program has no test -y %s", path_of_run(logs, run),
                    grouped(test).text);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(ranges); index++) {
        const uint64_t value = facts[ranges[index].name].value;

        if (value < ranges[index].least || value > ranges[index].most) {
            return FAIL(error, "%s: %s cannot be simulated; it must be from %s to %s",
                        path_of_run(logs, run), fact_describe(ranges[index].name, value).text,
                        grouped(ranges[index].least).text, grouped(ranges[index].most).text);
        }
    }
    return true;
}

/* The simulator holds the buffers of all of a run's calls at once. */
static bool fits_in_memory(const struct logs *logs, uint32_t run, struct error *error)
{
    const struct facts *const facts = &logs->runs.items[run];
    const uint64_t calls = facts->of[FACT_RANKS].value * facts->of[FACT_REPETITIONS].value;
    uint64_t bytes = 0;

    for (uint32_t position = 0; position < run_test_count(facts); position++) {
        const enum operation operation = run_operation(facts, position);

        if (!run_skips(facts, operation)) {
            bytes += calls * max64(run_largest_buffer(facts, operation), LEAST_CALL_BYTES);
        }
    }
    return bytes <= GIB ||
           FAIL(error,
                "%s: its results come to %s MiB, and at most 1,024 are simulated; log fewer "
                "repetitions or a smaller count",
                path_of_run(logs, run), grouped(bytes / MIB).text);
}

/* One sentence for the run, in which neighbours with one basis share it. */
static void note_inferences(struct logs *logs, uint32_t run)
{
    const struct fact *const facts = logs->runs.items[run].of;
    const char *basis = NULL;
    struct error list = {0};

    for (uint32_t name = 0; name < SHARED_FACTS; name++) {
        if (!facts[name].basis || name == FACT_LIMIT_BYTES || name == FACT_STACK) {
            continue;
        }
        if (basis && strcmp(basis, facts[name].basis) != 0) {
            text_extend(&list, " ", "(%s)", basis);
        }
        basis = facts[name].basis;
        text_extend(&list, ", ", "%s", fact_describe(name, facts[name].value).text);
    }
    if (basis) {
        notes_add(&logs->assumptions, "for run %u, %s (%s)", run + 1, list.text, basis);
    }
    if (facts[FACT_STACK].value != STACK_RDMA) {
        notes_add(&logs->assumptions, "the cards have no RDMA stack, but are simulated with one");
    }
}

static bool is_one_cluster(const struct logs *logs, uint32_t run, struct error *error)
{
    static const enum fact_name names[] = {FACT_RANKS, FACT_COMMIT};
    const struct fact *const first = logs->runs.items[0].of;
    const struct fact *const facts = logs->runs.items[run].of;

    for (size_t index = 0; index < ARRAY_LENGTH(names); index++) {
        const enum fact_name name = names[index];

        if (facts[name].value != first[name].value) {
            return FAIL(error,
                        "%s has %s and %s has %s, so they are not of the same cards; give "
                        "them one at a time",
                        path_of_run(logs, 0), fact_describe(name, first[name].value).text,
                        path_of_run(logs, run), fact_describe(name, facts[name].value).text);
        }
    }
    return true;
}

static bool has_its_ranks(const struct logs *logs, struct error *error)
{
    const uint64_t ranks = logs->runs.items[0].of[FACT_RANKS].value;

    for (size_t index = 0; index < logs->ranks.count; index++) {
        const struct rank_log *const log = &logs->ranks.items[index];
        const struct place place = log->facts.of[FACT_RANK].place;

        if (log->rank >= ranks) {
            return FAIL(error, "%s:%u: there is no rank %u among %s", place.path, place.line,
                        log->rank, grouped(ranks).text);
        }
    }
    return true;
}

bool logs_have_valid_settings(const struct logs *logs, struct error *error)
{
    for (uint32_t run = 0; run < logs->runs.count; run++) {
        const uint64_t rx_bytes = logs->runs.items[run].of[FACT_RX_BUFFER_BYTES].value;
        const uint64_t eager_bytes = logs->runs.items[run].of[FACT_EAGER_BYTES].value;
        const uint64_t spare_bytes = logs->runs.items[run].of[FACT_SPARE_BYTES].value;

        if (rx_bytes > eager_bytes || eager_bytes >= spare_bytes) {
            return FAIL(error,
                        "%s: a card needs rx buffer size <= eager limit < spare size, and they "
                        "are %s, %s and %s",
                        path_of_run(logs, run), grouped(rx_bytes).text, grouped(eager_bytes).text,
                        grouped(spare_bytes).text);
        }
    }
    return true;
}

static bool has_few_calls(const struct logs *logs, struct error *error)
{
    uint64_t calls = 0;

    for (size_t run = 0; run < logs->runs.count; run++) {
        const struct facts *const facts = &logs->runs.items[run];

        calls += run_test_count(facts) * facts->of[FACT_REPETITIONS].value;
    }
    return calls <= MOST_CALLS ||
           FAIL(
               error,
               "the logs' %s runs repeat their tests %s times in all, and at most %s are simulated",
               grouped(logs->runs.count).text, grouped(calls).text, grouped(MOST_CALLS).text);
}

bool complete_runs(struct logs *logs, struct error *error)
{
    for (uint32_t run = 0; run < logs->runs.count; run++) {
        infer_set_up(&logs->runs.items[run]);
    }
    for (uint32_t run = 0; run < logs->runs.count; run++) {
        /* The driver's settings follow from the run's own set-up, which may not be the others'. */
        for (uint32_t name = 0; name < SHARED_FACTS; name++) {
            if (name < FACT_RX_BUFFERS || name > FACT_SPARE_BYTES) {
                borrow(logs, &logs->runs.items[run], (enum fact_name)name);
            }
        }
    }
    for (uint32_t run = 0; run < logs->runs.count; run++) {
        if (!has_essentials(logs, run, error)) {
            return false;
        }
        apply_set_up(&logs->runs.items[run]);
        if (!is_in_range(logs, run, error) || !fits_in_memory(logs, run, error) ||
            !is_one_cluster(logs, run, error)) {
            return false;
        }
        note_inferences(logs, run);
    }
    return has_few_calls(logs, error) && has_its_ranks(logs, error);
}
