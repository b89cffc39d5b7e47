/* The report on logs, for programs. */
#include "sim/cli/explain/logs.h"
#include "sim/explain/comparison.h"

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
        json_begin_row(json, &(struct row_words){row.claim->run + 1, row.claim->rank, row.what.text,
                                                 row.logged.text, row.simulated.text, row.agrees,
                                                 is_symptom(row.claim->logged.kind)});
        json_values(json, diagnosis, &row);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void diagnosis_print_json(const struct diagnosis *diagnosis)
{
    yajl_gen json = json_begin();

    json_blame(json, &diagnosis->blame, &diagnosis->staging.scenario);
    json_comparison(json, diagnosis);
    json_remarks(json, log_remarks(diagnosis->staging.logs));
    json_end(json);
}
