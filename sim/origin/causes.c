#include "sim/origin/causes.h"

#include "core/machine.h"
#include "sim/origin/scan.h"
#include "sim/replay/replay.h"
#include "traces/line.h"

struct collector {
    const struct trace_header *header;
    event_id first;
    struct origin *origin;
};

static bool visit(void *context, const struct trace_event *event, const struct trace_state *state,
                  struct error *error)
{
    const struct collector *const collector = context;
    struct origin *const origin = collector->origin;

    if (event->kind != TRACE_ERRATUM && event->kind != TRACE_FINDING) {
        return true;
    }
    struct description text = {""};
    enum erratum erratum = 0;
    struct error unknown; /* a later version may know more errata */

    line_add_text(&text, event->data, event->data_bytes);
    if (event->kind == TRACE_ERRATUM) {
        if (state->ranks[event->rank].run == origin->run &&
            erratum_parse(text.text, &erratum, &unknown)) {
            origin->predicted |= erratum_bit(erratum);
        }
        return true;
    }
    if (event->id < collector->first || event->finding.monitor >= MONITOR_COUNT) {
        return true;
    }
    const struct finding finding =
        finding_of((enum monitor)event->finding.monitor, event->rank,
                   trace_cycle(collector->header, event->time), text.text);

    return findings_add(&origin->findings, &finding) || FAIL(error, "out of memory");
}

bool causes_collect(const char *path, const struct trace_header *header, event_id first,
                    event_id last, struct origin *origin, struct error *error)
{
    return scan_trace(path, 1, last, visit, &(struct collector){header, first, origin}, error);
}

struct retrial {
    const char *path;
    const struct engines *engines;
    uint64_t run;
    bool lacks_memory;
};

static bool is_right_without(struct retrial *retrial, errata_set without)
{
    struct error refusal = {""};
    struct trace_reader *const reader = trace_reader_open(retrial->path, &refusal);
    struct replay_plan plan;
    struct replay_outcome outcome = {0};
    bool is_right = false;

    if (reader && replay_plan(&plan, reader, retrial->path, &refusal)) {
        plan.mode = REPLAY_CHANGED;
        plan.config.engines = retrial->engines;
        plan.config.card.enacted &= ~without;
        const size_t runs = replay(&plan, &outcome, &refusal) ? outcome.runs.count : 0;

        for (size_t index = 0; index < runs; index++) {
            const struct replayed_run *const replayed = &outcome.runs.items[index];

            is_right |=
                replayed->number == retrial->run && replayed->replayed.status == TRACE_STATUS_OK;
        }
    }
    retrial->lacks_memory |= error_is_lack_of_memory(&refusal);
    replay_outcome_destroy(&outcome);
    if (reader) {
        trace_reader_close(reader);
    }
    return is_right;
}

/* Switches all off, and then each on again that does no harm. One may make another harmless. */
static errata_set joint_causes(struct retrial *retrial, const struct origin *origin)
{
    errata_set off = is_right_without(retrial, origin->suspects) ? origin->suspects : 0;

    for (errata_set before = 0; before != off;) {
        before = off;
        for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
            const errata_set others = off & ~erratum_bit(erratum);

            if (others != off && is_right_without(retrial, others)) {
                off = others;
            }
        }
    }
    return off;
}

bool causes_confirm(const char *path, const struct engines *engines, struct origin *origin)
{
    struct retrial retrial = {path, engines, origin->run, false};

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(origin->suspects, erratum) &&
            is_right_without(&retrial, erratum_bit(erratum))) {
            origin->causes |= erratum_bit(erratum);
        }
    }
    if (origin->suspects && !origin->causes) {
        origin->causes = joint_causes(&retrial, origin);
        origin->are_causes_joint = origin->causes != 0;
    }
    return !retrial.lacks_memory;
}
