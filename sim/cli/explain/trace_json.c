/* What `explain` found in a trace, as JSON. docs/explain-trace.md lists the keys. */
#include "sim/cli/explain/trace_report.h"
#include "sim/cli/report/fault_json.h"
#include "sim/cli/trace/event_json.h"
#include "traces/reader.h"

static void write_lead_keys(yajl_gen json, const struct lead *lead,
                            const struct trace_header *header)
{
    if (lead->event) {
        json_number(json, "event", lead->event);
        json_number(json, "cycle", trace_cycle(header, lead->time));
    } else {
        json_null(json, "event");
        json_null(json, "cycle");
    }
    json_number(json, "rank", lead->rank);
    json_string(json, "text", lead->text);
}

static void write_trail(yajl_gen json, const struct trail *trail, const struct trace_header *header)
{
    json_array(json, "trail");
    for (size_t index = 0; index < trail->leads.count; index++) {
        const struct lead *const lead = &trail->leads.items[index];

        json_object(json, NULL);
        json_string(json, "kind", lead_kind_names[lead->kind]);
        write_lead_keys(json, lead, header);
        if (lead->parent == NO_PARENT) {
            json_null(json, "parent");
        } else {
            json_number(json, "parent", lead->parent);
        }
        json_boolean(json, "astray", lead->is_astray);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_element(yajl_gen json, const struct origin *origin)
{
    const struct trail_start *const start = &origin->start;

    if (origin->subject != SUBJECT_ELEMENT) {
        json_null(json, "element");
        return;
    }
    json_object(json, "element");
    json_number(json, "rank", start->part->rank);
    json_field(json, "call", start->part->number);
    json_string(json, "operation", job_call_name(&start->part->share.call));
    json_string(json, "buffer", start->is_input ? "input" : "result");
    json_field(json, "index", start->element);
    json_field(json, "wrong_count", origin->wrong ? origin->wrong->first.count : 0);
    yajl_gen_map_close(json);
}

static void write_culprit(yajl_gen json, const char *key, const struct lead *lead,
                          const struct trace_header *header)
{
    if (!lead) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    write_lead_keys(json, lead, header);
    yajl_gen_map_close(json);
}

static void write_blame(yajl_gen json, const struct origin *origin,
                        const struct trace_header *header)
{
    const struct trail *const trail = &origin->trail;
    const struct lead *const bad = trail->is_astray && trail->bad_lead != NO_PARENT
                                       ? &trail->leads.items[trail->bad_lead]
                                       : NULL;
    const bool is_packet = bad && bad->kind == LEAD_CORRUPTED;

    write_culprit(json, "first_bad_move", is_packet ? NULL : bad, header);
    write_culprit(json, "first_bad_packet", is_packet ? bad : NULL, header);
    if (origin->subject == SUBJECT_HANG) {
        json_string(json, "why", origin->survey.why_hung);
    } else if (origin->subject == SUBJECT_FAILURE && origin->survey.why_failed) {
        json_string(json, "why", origin->survey.why_failed);
    } else if (trail->is_astray) {
        json_string(json, "why", trail->why.text);
    } else {
        json_null(json, "why");
    }
}

void origin_print_json(const struct origin *origin, const struct trace_header *header,
                       bool is_complete)
{
    static const char *const subjects[] = {"nothing", "element", "hang", "failure"};
    yajl_gen json = json_begin();

    json_boolean(json, "reproduced", origin_is_explained(origin));
    json_errata(json, "causes", origin->causes);
    json_errata(json, "suspects", origin->suspects & ~origin->causes);
    json_errata(json, "predicted", origin->predicted);
    json_string(json, "subject", subjects[origin->subject]);
    if (origin->subject == SUBJECT_NOTHING) {
        json_null(json, "run");
    } else {
        json_field(json, "run", origin->run);
    }
    write_element(json, origin);
    write_blame(json, origin, header);
    write_trail(json, &origin->trail, header);
    json_findings(json, &origin->findings);
    json_boolean(json, "complete", is_complete);
    json_end(json);
}
