#include "sim/explore/cause.h"

#include <string.h>

#include "sim/hang.h"
#include "sim/scenario/format.h"

enum {
    WAIT_KIND_COUNT = WAIT_FIRMWARE + 1
};

static void describe(struct cause *cause, const char *name, const char *format, ...) PRINTF_LIKE(3);

static void describe(struct cause *cause, const char *name, const char *format, ...)
{
    va_list arguments;

    snprintf(cause->name, sizeof cause->name, "%s", name);
    va_start(arguments, format);
    vsnprintf(cause->words, sizeof cause->words, format, arguments);
    va_end(arguments);
}

/* What all the cards wait for. */
struct waits {
    struct wait_visitor visitor;
    const char *blocked_by;
    const char *endless_move;
    uint32_t operations[WAIT_KIND_COUNT]; /* a bit for each that waits in this way */
};

static uint32_t operation_bit(uint32_t operation)
{
    return operation <= OP_ALLTOALL ? 1U << operation : 0;
}

static void note_wait(struct wait_visitor *visitor, const struct wait *wait)
{
    struct waits *const waits = CONTAINER_OF(visitor, struct waits, visitor);

    waits->operations[wait->kind] |= operation_bit(wait->operation);
    if (wait->kind == WAIT_BLOCKED && !waits->blocked_by) {
        waits->blocked_by = wait->why;
    } else if (wait->kind == WAIT_FOREVER && !waits->endless_move) {
        waits->endless_move = wait->why;
    }
}

static struct waits waits_of(const struct cluster *cluster)
{
    struct waits waits = {.visitor = {note_wait}};

    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        const struct firmware *const firmware = cluster->cards[rank]->firmware;

        firmware->visit_waits(firmware, &waits.visitor);
    }
    return waits;
}

static bool blame_firmware(const struct waits *waits, struct cause *cause)
{
    const char *name = "blocked-firmware";

    if (!waits->blocked_by) {
        return false;
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        name = strstr(waits->blocked_by, errata[erratum].name) ? errata[erratum].name : name;
    }
    describe(cause, name, "a card's firmware is blocked: %s", waits->blocked_by);
    return true;
}

static bool blame_transport(const struct evidence *evidence, struct cause *cause)
{
    static const char *const words[] = {
        [TROUBLE_PAUSE_DEADLOCK] = "paused links wait for each other in a cycle",
        [TROUBLE_ACK_NEVER_CAME] = "a queue pair gave up on a packet that had arrived",
        [TROUBLE_PACKET_NEVER_CAME] = "a queue pair gave up on a packet that never arrived",
        [TROUBLE_NEVER_READY] = "a queue pair gave up on a receiver that was never ready",
    };
    const enum trouble_kind trouble = evidence->outcome->trouble;

    if (trouble != TROUBLE_NONE) {
        cause->origin = ORIGIN_FABRIC;
        describe(cause, trouble_names[trouble], "%s", words[trouble]);
    }
    return trouble != TROUBLE_NONE;
}

static bool blame_corruption(const struct evidence *evidence, struct cause *cause)
{
    if (evidence->has_corruption) {
        cause->origin = ORIGIN_FABRIC;
        describe(cause, "corruption", "a corrupted packet got into a card");
    }
    return evidence->has_corruption;
}

static bool blame_early_messages(const struct cluster *cluster, struct cause *cause)
{
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        if (hang_is_behind_early_messages(cluster, rank)) {
            describe(cause, errata[EARLY_MESSAGES_FILL_RX_BUFFERS].name,
                     "messages for a later call fill the rx buffers of a rank that awaits another");
            return true;
        }
    }
    return false;
}

/* The first to report, since what the others find may follow from that. NULL if there is none. */
static const char *first_monitor(const struct findings *findings, uint32_t ignored)
{
    for (size_t index = 0; index < findings->kept.count; index++) {
        const enum monitor monitor = findings->kept.items[index].monitor;

        if (!(ignored >> monitor & 1)) {
            return monitor_names[monitor];
        }
    }
    return NULL;
}

static void add_monitor(const struct evidence *evidence, struct cause *cause)
{
    const char *const monitor =
        first_monitor(&evidence->outcome->findings, evidence->usual_monitors);
    const struct cause symptom = *cause;

    if (monitor) {
        describe(cause, monitor, "%.120s, and the monitor %s reports", symptom.words, monitor);
    }
}

/* The program's earliest call that waits, since later ones may only wait for that. */
static void blame_waits(const struct job *job, const struct waits *waits, struct cause *cause)
{
    static const struct {
        enum wait_kind kind;
        const char *name;
        const char *words;
    } kinds[] = {
        {WAIT_KERNEL, "no-kernel-data", "data on a kernel stream"},
        {WAIT_ROOM, "no-room", "a peer to take what it has sent"},
        {WAIT_MESSAGE, "no-message", "an eager message"},
        {WAIT_ADDRESS, "no-address", "a peer's address"},
        {WAIT_DONE, "no-write", "a peer's write"},
        {WAIT_STEP, "no-step", "a step of another thread block"},
        {WAIT_FIRMWARE, "stuck-firmware", "its firmware"},
    };

    for (const struct step *step = job->steps; step < job->steps + job->step_count; step++) {
        const bool is_pair = step->call.operation == OP_SENDRECV && !step->call.has_peer;
        const uint32_t operations =
            operation_bit(step->call.operation) | (is_pair ? operation_bit(OP_RECV) : 0);

        for (size_t index = 0; step->kind == STEP_CALL && index < ARRAY_LENGTH(kinds); index++) {
            if (waits->operations[kinds[index].kind] & operations) {
                describe(cause, kinds[index].name, "%s waits for %s", job_call_name(&step->call),
                         kinds[index].words);
                return;
            }
        }
    }
    describe(cause, "stuck", "nothing can move");
}

static void explain_hang(const struct evidence *evidence, struct cause *cause)
{
    const struct waits waits = waits_of(evidence->cluster);

    if (blame_firmware(&waits, cause) || blame_transport(evidence, cause) ||
        blame_corruption(evidence, cause) || blame_early_messages(evidence->cluster, cause)) {
        return;
    }
    if (waits.endless_move) {
        describe(cause, "endless-move", "a move cannot end: %s", waits.endless_move);
    } else {
        blame_waits(&evidence->run->job, &waits, cause);
        add_monitor(evidence, cause);
    }
}

/* The longest that fits, since "reduce" is a part of "allreduce". */
static const char *call_named_in(const struct job *job, const char *text)
{
    const char *named = NULL;

    for (const struct step *step = job->steps; step < job->steps + job->step_count; step++) {
        const char *const name = step_name(step);

        if (step->kind == STEP_CALL && strstr(text, name) &&
            (!named || strlen(name) > strlen(named))) {
            named = name;
        }
    }
    return named ? named : "a call";
}

static void explain_wrong(const struct evidence *evidence, struct cause *cause)
{
    if (!blame_corruption(evidence, cause)) {
        describe(cause, "result", "%s leaves wrong elements",
                 call_named_in(&evidence->run->job, evidence->outcome->cause.text));
        add_monitor(evidence, cause);
    }
}

static void explain_error(const struct evidence *evidence, struct cause *cause)
{
    const char *const text = evidence->outcome->cause.text;
    const char *const after_rank = strstr(text, ": ");

    if (blame_transport(evidence, cause) || blame_corruption(evidence, cause)) {
        return;
    }
    if (evidence->outcome->is_halted) {
        describe(cause, "halt", "the simulation halted");
    } else {
        describe(cause, "failed-call", "%.190s", after_rank ? after_rank + 2 : text);
    }
}

static void explain_strictness(const struct evidence *evidence, struct cause *cause)
{
    const errata_set heeded = evidence->outcome->errata & ~evidence->strictness->ignored;

    cause->status = RUN_ERROR;
    cause->origin = ORIGIN_STRICTNESS;
    if (strictness_fails(evidence->strictness, heeded, 0)) {
        const char *const name = errata[__builtin_ctzll(heeded)].name;

        describe(cause, name, "real cards would fail, with %s", name);
    } else {
        const char *const monitor = first_monitor(&evidence->outcome->findings, 0);

        describe(cause, monitor, "the monitor %s reports", monitor);
    }
}

static void explain_expectation(const struct evidence *evidence, struct cause *cause)
{
    const struct outcome *const outcome = evidence->outcome;
    const enum run_status expected = evidence->run->expected.status;

    cause->origin = ORIGIN_EXPECTATION;
    if (outcome->status != expected) {
        describe(cause, "unexpected-status",
                 "all goes well where the scenario expects the status %s", status_names[expected]);
        return;
    }
    for (size_t index = 0; index < outcome->observations.count; index++) {
        const struct observation *const seen = &outcome->observations.items[index];

        if (!observation_agrees(seen)) {
            describe(cause, "unexpected-value", "a value of '%s' is not what the scenario expects",
                     state_keys[seen->expected->quantity]);
            return;
        }
    }
    describe(cause, "missing-report",
             "an erratum or a finding that the scenario expects is missing");
}

struct cause cause_of(const struct evidence *evidence)
{
    const struct outcome *const outcome = evidence->outcome;
    const bool is_expected = outcome->status == evidence->run->expected.status;
    struct cause cause = {.status = outcome->status};

    if (scenario_run_is_met(evidence->run, outcome)) {
        explain_strictness(evidence, &cause);
    } else if (outcome->status == RUN_OK || (is_expected && !outcome->is_halted)) {
        explain_expectation(evidence, &cause);
    } else if (outcome->status == RUN_HANG) {
        explain_hang(evidence, &cause);
    } else if (outcome->status == RUN_WRONG) {
        explain_wrong(evidence, &cause);
    } else {
        explain_error(evidence, &cause);
    }
    return cause;
}

bool cause_is_same(const struct cause *a, const struct cause *b)
{
    return a->status == b->status && strcmp(a->name, b->name) == 0 &&
           strcmp(a->words, b->words) == 0;
}
