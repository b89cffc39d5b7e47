/* The report on logs, for programs. */
#include "sim/cli/explain_logs.h"
#include "sim/cli/fault_json.h"
#include "sim/explain/comparison.h"

static void json_notes(yajl_gen json, const char *key, const struct notes *notes)
{
    json_array(json, key);
    for (uint32_t index = 0; index < notes->count; index++) {
        json_string(json, NULL, notes->kept[index].text);
    }
    yajl_gen_array_close(json);
}

void json_log_notes(yajl_gen json, const struct logs *logs)
{
    json_notes(json, "assumptions", &logs->assumptions);
    json_notes(json, "gaps", &logs->gaps);
    json_notes(json, "contradictions", &logs->contradictions);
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

static void json_runs(yajl_gen json, const struct diagnosis *diagnosis)
{
    const struct scenario *const scenario = &diagnosis->staging.scenario;

    json_array(json, "runs");
    for (uint32_t run = 0; run < scenario->run_count; run++) {
        json_object(json, NULL);
        json_number(json, "run", run_number(&diagnosis->staging, run));
        json_string(json, "program", scenario->runs[run].name);
        json_string(json, "status", status_names[diagnosis->base.runs[run].status]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

/* Each but the elements, of which there may be millions. */
static void json_values(yajl_gen json, const struct diagnosis *diagnosis, const struct row *row)
{
    json_object(json, "values");
    for (const struct claim *claim = row->claim; claim < row->claim + row->claim_count; claim++) {
        const struct reading ours = diagnosis->readings[claim - diagnosis->staging.claims.items];

        if (claim->logged.kind == LOGGED_ELEMENT) {
            continue;
        }
        json_object(json, logged_kind_name(claim->logged.kind));
        json_real(json, "logged", claim->logged.value);
        if (ours.exists) {
            json_real(json, "simulated", ours.value);
        } else {
            json_null(json, "simulated");
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);
}

static void json_comparison(yajl_gen json, const struct diagnosis *diagnosis)
{
    json_array(json, "mismatches");
    for (struct row row = {0}; next_row(diagnosis, NULL, &row);) {
        if (!row.agrees && is_symptom(row.claim->logged.kind)) {
            json_string(json, NULL, row.mismatch.text);
        }
    }
    yajl_gen_array_close(json);

    json_array(json, "comparison");
    for (struct row row = {0}; next_row(diagnosis, NULL, &row);) {
        json_object(json, NULL);
        json_number(json, "run", row.claim->run + 1);
        json_number(json, "rank", row.claim->rank);
        json_string(json, "what", row.what.text);
        json_string(json, "logged", row.logged.text);
        json_string(json, "simulated", row.simulated.text);
        json_boolean(json, "agrees", row.agrees);
        json_boolean(json, "symptom", is_symptom(row.claim->logged.kind));
        json_values(json, diagnosis, &row);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void json_experiments(yajl_gen json, const struct diagnosis *diagnosis)
{
    const uint32_t runs = diagnosis->staging.scenario.run_count;

    json_object(json, "without");
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(diagnosis->acted, erratum)) {
            json_statuses(json, errata[erratum].name, diagnosis->without[erratum], runs);
        }
    }
    yajl_gen_map_close(json);
    json_statuses(json, "reprogrammed", &diagnosis->reprogrammed, runs);
    json_statuses(json, "repeated", &diagnosis->repeated, runs + 1);
    if (diagnosis->is_reproduced) {
        json_null(json, "closest");
        return;
    }
    const struct experiment *const closest =
        diagnosis->closest ? diagnosis->closest : &diagnosis->base;

    json_object(json, "closest");
    json_errata(json, "enacted", closest->enacted);
    json_number(json, "mismatches", closest->mismatches);
    yajl_gen_map_close(json);
}

static void json_chain(yajl_gen json, const struct diagnosis *diagnosis)
{
    json_array(json, "chain");
    for (size_t index = 0; index < diagnosis->story.episodes.count; index++) {
        const struct episode *const episode = &diagnosis->story.episodes.items[index];

        if (!is_in_chain(diagnosis, episode)) {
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

void diagnosis_print_json(const struct diagnosis *diagnosis)
{
    yajl_gen json = json_begin();

    json_boolean(json, "reproduced", diagnosis->is_reproduced);
    json_errata(json, "causes", diagnosis->causes);
    json_errata(json, "stand_ins", stand_ins(diagnosis));
    json_errata(json, "actual_causes", diagnosis->actual_causes);
    json_errata(json, "damage", diagnosis->damage);
    json_errata(json, "hiding", diagnosis->hiding);
    json_array(json, "alternatives");
    for (uint32_t index = 0; index < diagnosis->alternative_count; index++) {
        json_errata(json, NULL, diagnosis->alternatives[index]);
    }
    yajl_gen_array_close(json);
    json_errata(json, "also_acted", diagnosis->acted & ~diagnosis->causes);
    json_errata(json, "suspects", diagnosis->suspects);
    json_string(json, "revision", revision_names[diagnosis->staging.scenario.revision]);
    json_errata(json, "enacted", diagnosis->base.enacted);
    json_runs(json, diagnosis);
    json_experiments(json, diagnosis);
    json_chain(json, diagnosis);
    json_comparison(json, diagnosis);
    json_log_notes(json, diagnosis->staging.logs);
    json_end(json);
}
