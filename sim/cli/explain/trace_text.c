/* What `explain` found in a trace, on about one screen. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/explain/trace_report.h"
#include "traces/describe.h"
#include "traces/reader.h"

enum {
    UNFOLDED_LEADS = 16, /* a longer trail shows only its ends, and what is round the bad move */
    NEARBY_LEADS = 3,
    FINDINGS_SHOWN = 5,
};

#define COLUMNS "%c %9s %5s %11s  "

static void print_subject(const struct origin *origin)
{
    const struct trail_start *const start = &origin->start;
    const struct call_part *const part = start->part;

    printf("Run %" PRIu64 ", rank %u, call %" PRIu64 " (#%" PRIu64 "): ", origin->run, part->rank,
           part->number, part->id);
    if (start->is_wrong) {
        printf("%s.\n", origin->wrong->description);
    } else {
        printf("element %" PRIu64 " of %s's result.\n", start->element,
               job_call_name(&part->share.call));
    }
    if (origin->wrong) {
        const struct trace_wrong *const first = &origin->wrong->first;

        printf("The rank has %s wrong element%s, from element %" PRIu64 ".\n",
               grouped(first->count).text, plural(first->count), first->element);
    }
}

static char mark_of(const struct trail *trail, size_t index)
{
    if (index == trail->bad_lead) {
        return '>';
    }
    return trail->leads.items[index].is_astray ? '!' : ' ';
}

static const char *preface_of(enum lead_kind kind)
{
    switch (kind) {
    case LEAD_MOVE:
        return "";
    case LEAD_MISSED:
        return "  instead, ";
    case LEAD_CLOBBER:
        return "  written over it: ";
    default:
        return "  ";
    }
}

static void print_lead(const struct trail *trail, size_t index, const struct trace_header *header)
{
    const struct lead *const lead = &trail->leads.items[index];
    struct short_text id = {""};
    struct short_text when = {""};

    if (lead->event) {
        snprintf(id.text, sizeof id.text, "#%" PRIu64, lead->event);
        when = grouped(trace_cycle(header, lead->time));
    }
    printf(COLUMNS "%s%s\n", mark_of(trail, index), id.text, grouped(lead->rank).text, when.text,
           preface_of(lead->kind), lead->text);
}

static bool is_near(size_t index, size_t other)
{
    return index + NEARBY_LEADS >= other && index <= other + NEARBY_LEADS;
}

static bool is_shown(const struct trail *trail, size_t index)
{
    return trail->leads.count <= UNFOLDED_LEADS || is_near(index, 0) ||
           is_near(index, trail->leads.count - 1) || is_near(index, trail->bad_lead);
}

/* Returns the next lead that is shown. */
static size_t print_fold(const struct trail *trail, size_t first)
{
    size_t end = first;
    size_t astray = 0;

    for (; !is_shown(trail, end); end++) {
        astray += trail->leads.items[end].is_astray;
    }
    printf(COLUMNS "... %s step%s, %s astray\n", ' ', "", "", "", grouped(end - first).text,
           plural(end - first), astray ? grouped(astray).text : "none");
    return end;
}

static void print_trail(const struct trail *trail, const struct trace_header *header)
{
    printf("\n" COLUMNS "%s\n", ' ', "event", "rank", "cycle", "its trail, from the end backwards");
    for (size_t index = 0; index < trail->leads.count; index++) {
        if (!is_shown(trail, index)) {
            index = print_fold(trail, index);
        }
        print_lead(trail, index, header);
    }
    printf("\n");
}

static void print_blame(const struct origin *origin, const struct trace_header *header)
{
    const struct trail *const trail = &origin->trail;

    if (trail->is_astray && trail->bad_lead != NO_PARENT) {
        const struct lead *const lead = &trail->leads.items[trail->bad_lead];
        const bool is_packet = lead->kind == LEAD_CORRUPTED;

        printf("The first bad %s is #%" PRIu64 ", %s rank %u at cycle %s:\n  %s.\n",
               is_packet ? "packet" : "move", lead->event, is_packet ? "from" : "on", lead->rank,
               grouped(trace_cycle(header, lead->time)).text, trail->why.text);
    } else if (trail->is_astray) {
        printf("No one move is to blame: %s.\n", trail->why.text);
    } else if (!trail->is_complete || trail->has_kernel) {
        printf("Nothing goes astray as far as the trail can be followed.\n");
    } else {
        printf("Nothing goes astray: the element is made of just what the operation wants.\n");
        if (origin->start.is_wrong) {
            printf("So the fault is in the values, which moves do not record: in the arithmetic, "
                   "say.\n");
        }
    }
}

static void print_fate(const struct fate *fate, const char *why)
{
    if (!why) {
        printf("Run %" PRIu64 " has the verdict \"%s\", but no wrong element or hang to follow.\n",
               fate->run, trace_status_name(fate->status));
        return;
    }
    const char *const last_break = strrchr(why, '\n');

    printf("Run %" PRIu64 " (#%" PRIu64 "): %s%s", fate->run, fate->call, why,
           last_break && last_break[1] == '\0' ? "" : "\n");
}

static void print_findings(const struct findings *findings)
{
    const size_t shown = min64(findings->kept.count, FINDINGS_SHOWN);

    if (shown > 0) {
        printf("\nThe monitors reported:\n");
    }
    for (size_t index = 0; index < shown; index++) {
        printf("  %s\n", finding_describe(&findings->kept.items[index]).text);
    }
    if (findings->total > shown) {
        printf("  and %s more\n", grouped(findings->total - shown).text);
    }
}

static void print_errata(const char *heading, errata_set set, bool in_full)
{
    if (set) {
        printf("\n%s\n", heading);
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (!errata_has(set, erratum)) {
            continue;
        }
        printf("  %s\n", errata[erratum].name);
        if (in_full) {
            printf("    %s\n    way round: %s\n", errata[erratum].cause, errata[erratum].way_round);
        }
    }
}

static void print_causes(const struct origin *origin)
{
    const bool are_suspects = origin_is_wrong(origin) && !origin->causes;

    print_errata(origin->are_causes_joint
                     ? "Replayed without all of these errata, the run is right:"
                     : "Replayed without any one of these errata, the run is right:",
                 origin->causes, true);
    print_errata(are_suspects ? "Suspects, enacted in this run, but not confirmed by a replay:"
                              : "Also enacted in this run:",
                 origin->suspects & ~origin->causes, are_suspects);
    print_errata("Predicted for real cards, but not enacted here:",
                 origin->predicted & ~origin->suspects, false);
}

void origin_print_text(const struct origin *origin, const struct trace_header *header)
{

    switch (origin->subject) {
    case SUBJECT_NOTHING:
        printf("%s: no wrong element, no hang and no failed run.\n"
               "--rank, --call and --element follow any element of a result.\n",
               origin->findings.total > 0 ? "The trace has findings, but nothing to follow"
                                          : "Nothing is wrong that the trace shows");
        break;
    case SUBJECT_ELEMENT:
        print_subject(origin);
        print_trail(&origin->trail, header);
        print_blame(origin, header);
        break;
    case SUBJECT_HANG:
        print_fate(&origin->survey.hang, origin->survey.why_hung);
        break;
    case SUBJECT_FAILURE:
        print_fate(&origin->survey.failure, origin->survey.why_failed);
        break;
    }
    print_findings(&origin->findings);
    print_causes(origin);
}
