/* The report on records, for programs. */
#include "sim/cli/explain/records.h"

static void json_row(yajl_gen json, const struct record_row *row)
{
    json_begin_row(json, &(struct row_words){row->run + 1, row->session->rank, row->what.text,
                                             row->logged.text, row->simulated.text, row->agrees,
                                             row->is_symptom});
    json_object(json, "values");
    for (size_t index = 0; index < ARRAY_LENGTH(row->values) && row->values[index].name; index++) {
        json_object(json, row->values[index].name);
        json_number(json, "logged", row->values[index].logged);
        json_number(json, "simulated", row->values[index].simulated);
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

static void json_comparison(yajl_gen json, const struct record_rows *rows)
{
    json_array(json, "mismatches");
    for (size_t index = 0; index < rows->each.count; index++) {
        const struct record_row *const row = &rows->each.items[index];

        if (row->is_symptom && !row->agrees) {
            json_string(json, NULL, describe_mismatch(row).text);
        }
    }
    yajl_gen_array_close(json);
    json_array(json, "comparison");
    for (size_t index = 0; index < rows->each.count; index++) {
        json_row(json, &rows->each.items[index]);
    }
    yajl_gen_array_close(json);
}

static void json_held(yajl_gen json, const struct session *session)
{
    if (!session->last.rx) {
        json_null(json, "held");
        return;
    }
    json_array(json, "held");
    for (uint32_t buffer = 0; buffer < session->settings.rx_buffers; buffer++) {
        const struct rx_state *const rx = &session->last.rx[buffer];

        if (is_held(rx)) {
            json_object(json, NULL);
            json_number(json, "rx_buffer", buffer);
            json_number(json, "source", rx->source);
            json_number(json, "tag", rx->tag);
            json_number(json, "sequence", rx->sequence);
            json_number(json, "length", rx->length);
            yajl_gen_map_close(json);
        }
    }
    yajl_gen_array_close(json);
}

static void json_waiting(yajl_gen json, const struct records *records,
                         const struct session *session)
{
    json_object(json, NULL);
    json_number(json, "rank", session->rank);
    json_array(json, "calls");
    for (size_t index = 0; index < session->calls.count; index++) {
        if (!has_ended(&session->calls.items[index])) {
            json_object(json, NULL);
            json_number(json, "call", index + 1);
            json_string(json, "what", describe_call(records, &session->calls.items[index]).text);
            yajl_gen_map_close(json);
        }
    }
    yajl_gen_array_close(json);
    json_held(json, session);
    yajl_gen_map_close(json);
}

static void json_hang(yajl_gen json, const struct inquest *inquest, uint32_t run)
{
    const struct records *const records = inquest->plan.records;

    json_object(json, NULL);
    json_number(json, "run", run + 1);
    if (inquest->account.runs[run].hang) {
        json_string(json, "simulated", inquest->account.runs[run].hang);
    } else {
        json_null(json, "simulated");
    }
    json_array(json, "waiting");
    for (uint32_t rank = 0; rank < records->ranks; rank++) {
        if (is_waiting(session_at(records, run, rank))) {
            json_waiting(json, records, session_at(records, run, rank));
        }
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void json_failures(yajl_gen json, const struct inquest *inquest)
{
    const struct account *const account = &inquest->account;

    json_array(json, "hangs");
    for (uint32_t run = 0; run < account->run_count; run++) {
        if (inquest->plan.runs[run].is_unfinished || account->runs[run].hang) {
            json_hang(json, inquest, run);
        }
    }
    yajl_gen_array_close(json);
    json_array(json, "faults");
    for (uint32_t run = 0; run < account->run_count; run++) {
        if (account->runs[run].fault.text[0]) {
            json_object(json, NULL);
            json_number(json, "run", run + 1);
            json_string(json, "what", account->runs[run].fault.text);
            yajl_gen_map_close(json);
        }
    }
    yajl_gen_array_close(json);
}

void inquest_print_json(const struct inquest *inquest)
{
    const struct records *const records = inquest->plan.records;
    yajl_gen json = json_begin();

    json_blame(json, &inquest->blame, &inquest->rehearsal.scenario);
    json_comparison(json, &inquest->account.rows);
    json_failures(json, inquest);
    json_remarks(json, (struct remarks){&records->assumptions, &records->gaps, NULL});
    json_end(json);
}
