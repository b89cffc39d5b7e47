#include "sim/cli/explore/report.h"

#include <inttypes.h>

#include "core/text.h"
#include "net/fault_text.h"
#include "sim/cli/json.h"
#include "sim/explore/vary.h"
#include "sim/scenario/format.h"

enum {
    MOST_CHANGES_SHOWN = 8
};

static uint64_t count_calls(const struct scenario *scenario)
{
    uint64_t calls = 0;

    for (uint32_t run = 0; run < scenario->run_count; run++) {
        const struct job *const job = &scenario->runs[run].job;

        for (uint32_t step = 0; step < job->step_count; step++) {
            calls += job->steps[step].kind == STEP_CALL;
        }
    }
    return calls;
}

static struct error delay_words(const struct scenario *program, const struct delay *delay)
{
    const struct job *const job = &program->runs[delay->run].job;
    struct short_text who;
    struct short_text where = {""};
    struct error words;

    if (delay->rank_count == 1) {
        snprintf(who.text, sizeof who.text, "rank %u is", delay->first_rank);
    } else {
        snprintf(who.text, sizeof who.text, "ranks %u-%u are", delay->first_rank,
                 delay->first_rank + delay->rank_count - 1);
    }
    if (program->run_count > 1) {
        snprintf(where.text, sizeof where.text, " in run %u", delay->run + 1);
    }
    error_set(&words, "%s %s late for %s%s", who.text, time_text(delay->duration).text,
              delay->step < job->step_count ? step_name(&job->steps[delay->step]) : "the end",
              where.text);
    return words;
}

static void print_changes(const struct draft *draft)
{
    const struct variant *const variant = &draft->variant;
    const uint32_t count = variant->delay_count + variant->faults.count;

    for (uint32_t index = 0; index < min32(count, MOST_CHANGES_SHOWN); index++) {
        if (index < variant->delay_count) {
            printf("    %s\n", delay_words(&draft->program, &variant->delays[index]).text);
        } else {
            printf("    %s\n",
                   fault_text(&variant->faults.script[index - variant->delay_count]).text);
        }
    }
    if (count > MOST_CHANGES_SHOWN) {
        printf("    and %u more\n", count - MOST_CHANGES_SHOWN);
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(draft->program.enacted, erratum)) {
            printf("    enact %s\n", errata[erratum].name);
        }
    }
}

static void print_example(const struct group *group, const struct example *example)
{
    const struct scenario *const scenario = &example->scenario;
    const uint64_t calls = count_calls(scenario);

    if (group->has_baseline) {
        printf("  it fails so with nothing varied, and");
    } else {
        printf("  seed %" PRIu64, group->lightest.seed);
    }
    printf(" shrinks to %s call%s on %u rank%s", grouped(calls).text, plural(calls),
           scenario->ranks, plural(scenario->ranks));
    if (scenario->run_count > 1) {
        printf(", in %s runs", grouped(scenario->run_count).text);
    }
    printf("%s\n", example->is_minimal ? "" : " (shrinking was cut short)");
    print_changes(&example->draft);
    if (example->details.text[0]) {
        printf("  there, %s\n", example->details.text);
    }
}

static void print_summary(const struct explore_report *report)
{
    const struct groups *const groups = &report->groups;
    const size_t causes = groups->each.count;

    printf("%s seed%s from %" PRIu64, grouped(groups->tried).text, plural(groups->tried),
           report->plan->first_seed);
    if (groups->tried < report->plan->seeds) {
        printf(" (interrupted, of %s)", grouped(report->plan->seeds).text);
    }
    if (causes == 0) {
        printf(": none failed\n");
    } else {
        printf(": %s failed, %zu cause%s\n", grouped(groups->failed).text, causes, plural(causes));
    }
}

void explore_print_text(const struct explore_report *report)
{
    print_summary(report);
    for (size_t index = 0; index < report->groups.each.count; index++) {
        const struct group *const group = &report->groups.each.items[index];

        printf("\n%s: %s (%s seed%s)\n  %s\n", status_names[group->cause.status], group->cause.name,
               grouped(group->seed_count).text, plural(group->seed_count), group->cause.words);
        print_example(group, &report->examples[index]);
        if (report->handouts[index].command) {
            printf("  to repeat it: ");
            cli_print_plainly(report->handouts[index].command);
            printf("\n");
        }
    }
}

static void json_text_or_null(yajl_gen json, const char *key, const char *text)
{
    if (text) {
        json_string(json, key, text);
    } else {
        json_null(json, key);
    }
}

static void json_number_if(yajl_gen json, const char *key, bool exists, uint64_t number)
{
    if (exists) {
        json_number(json, key, number);
    } else {
        json_null(json, key);
    }
}

static void json_changes(yajl_gen json, const struct draft *draft)
{
    const struct variant *const variant = &draft->variant;

    json_array(json, "delays");
    for (uint32_t index = 0; index < variant->delay_count; index++) {
        json_string(json, NULL, delay_words(&draft->program, &variant->delays[index]).text);
    }
    yajl_gen_array_close(json);
    json_array(json, "faults");
    for (uint32_t index = 0; index < variant->faults.count; index++) {
        json_string(json, NULL, fault_text(&variant->faults.script[index]).text);
    }
    yajl_gen_array_close(json);
    json_array(json, "enacted");
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(draft->program.enacted, erratum)) {
            json_string(json, NULL, errata[erratum].name);
        }
    }
    yajl_gen_array_close(json);
}

static void json_group(yajl_gen json, const struct group *group, const struct example *example,
                       const struct handout *handout)
{
    json_object(json, NULL);
    json_string(json, "status", status_names[group->cause.status]);
    json_string(json, "cause", group->cause.name);
    json_string(json, "description", group->cause.words);
    json_boolean(json, "fails_unvaried", group->has_baseline);
    json_number(json, "seeds", group->seed_count);
    json_number_if(json, "first_seed", group->seed_count > 0, group->first_seed);
    json_text_or_null(json, "file", handout->path);
    json_text_or_null(json, "command", handout->command);
    json_object(json, "example");
    json_number_if(json, "seed", !group->has_baseline, group->lightest.seed);
    json_boolean(json, "minimal", example->is_minimal);
    json_number(json, "ranks", example->scenario.ranks);
    json_number(json, "runs", example->scenario.run_count);
    json_number(json, "calls", count_calls(&example->scenario));
    json_changes(json, &example->draft);
    json_string(json, "details", example->details.text);
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

void explore_print_json(const struct explore_report *report)
{
    const struct groups *const groups = &report->groups;
    yajl_gen json = json_begin();

    json_boolean(json, "ok", groups->each.count == 0);
    json_number(json, "first_seed", report->plan->first_seed);
    json_number(json, "seeds", groups->tried);
    json_number(json, "failed", groups->failed);
    json_boolean(json, "interrupted", groups->tried < report->plan->seeds);
    json_array(json, "varied");
    for (enum variation variation = 0; variation < VARIATION_COUNT; variation++) {
        if (report->plan->variations >> variation & 1) {
            json_string(json, NULL, variation_names[variation]);
        }
    }
    yajl_gen_array_close(json);
    json_array(json, "groups");
    for (size_t index = 0; index < groups->each.count; index++) {
        json_group(json, &groups->each.items[index], &report->examples[index],
                   &report->handouts[index]);
    }
    yajl_gen_array_close(json);
    json_end(json);
}
