/* What the reports on logs and on records share, for programs. */
#include "sim/cli/explain/blame.h"
#include "sim/cli/report/fault_json.h"

static void json_notes(yajl_gen json, const char *key, const struct notes *notes)
{
    json_array(json, key);
    for (uint32_t index = 0; notes && index < notes->count; index++) {
        json_string(json, NULL, notes->kept[index].text);
    }
    yajl_gen_array_close(json);
}

void json_remarks(yajl_gen json, struct remarks remarks)
{
    json_notes(json, "assumptions", remarks.assumptions);
    json_notes(json, "gaps", remarks.gaps);
    json_notes(json, "contradictions", remarks.contradictions);
}

void json_begin_row(yajl_gen json, const struct row_words *row)
{
    json_object(json, NULL);
    json_number(json, "run", row->run);
    json_number(json, "rank", row->rank);
    json_string(json, "what", row->what);
    json_string(json, "logged", row->logged);
    json_string(json, "simulated", row->simulated);
    json_boolean(json, "agrees", row->agrees);
    json_boolean(json, "symptom", row->is_symptom);
}

static void json_statuses(yajl_gen json, const char *key, const struct experiment *experiment,
                          uint32_t runs)
{
    if (!experiment->runs) {
        json_null(json, key);
        return;
    }
    json_array(json, key);
    for (uint32_t run = 0; run < runs; run++) {
        json_string(json, NULL, status_names[experiment->runs[run].status]);
    }
    yajl_gen_array_close(json);
}

static void json_runs(yajl_gen json, const struct blame *blame, const struct scenario *scenario)
{
    json_array(json, "runs");
    for (uint32_t run = 0; run < scenario->run_count; run++) {
        json_object(json, NULL);
        json_number(json, "run", blame_run_number(blame, run));
        json_string(json, "program", scenario->runs[run].name);
        json_string(json, "status", status_names[blame->base.runs[run].status]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void json_experiments(yajl_gen json, const struct blame *blame)
{
    const uint32_t runs = blame->run_count;

    json_object(json, "without");
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(blame->acted, erratum)) {
            json_statuses(json, errata[erratum].name, blame->without[erratum], runs);
        }
    }
    yajl_gen_map_close(json);
    json_statuses(json, "reprogrammed", &blame->reprogrammed, runs);
    json_statuses(json, "repeated", &blame->repeated, runs + 1);
    if (blame->is_reproduced) {
        json_null(json, "closest");
        return;
    }
    const struct experiment *const closest = blame->closest ? blame->closest : &blame->base;

    json_object(json, "closest");
    json_errata(json, "enacted", closest->enacted);
    json_number(json, "mismatches", closest->mismatches);
    yajl_gen_map_close(json);
}

static void json_chain(yajl_gen json, const struct blame *blame)
{
    json_array(json, "chain");
    for (size_t index = 0; index < blame->story.episodes.count; index++) {
        const struct episode *const episode = &blame->story.episodes.items[index];

        if (!is_in_chain(blame, episode)) {
            continue;
        }
        json_object(json, NULL);
        json_number(json, "run", episode->run);
        if (episode->rank == NO_RANK) {
            json_null(json, "rank");
        } else {
            json_number(json, "rank", episode->rank);
        }
        json_number(json, "cycle", episode->when);
        json_string(json, "what", episode->what.text);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void json_blame(yajl_gen json, const struct blame *blame, const struct scenario *scenario)
{
    json_boolean(json, "reproduced", blame->is_reproduced);
    json_errata(json, "causes", blame->causes);
    json_errata(json, "stand_ins", stand_ins(blame));
    json_errata(json, "actual_causes", blame->actual_causes);
    json_errata(json, "damage", blame->damage);
    json_errata(json, "hiding", blame->hiding);
    json_array(json, "alternatives");
    for (uint32_t index = 0; index < blame->alternative_count; index++) {
        json_errata(json, NULL, blame->alternatives[index]);
    }
    yajl_gen_array_close(json);
    json_errata(json, "also_acted", blame->acted & ~blame->causes);
    json_errata(json, "suspects", blame->suspects);
    json_string(json, "revision", revision_names[scenario->revision]);
    json_errata(json, "enacted", blame->base.enacted);
    json_runs(json, blame, scenario);
    json_experiments(json, blame);
    json_chain(json, blame);
}
