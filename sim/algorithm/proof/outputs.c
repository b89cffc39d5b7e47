/* Compares what each output chunk holds in the end with the collective's definition. */
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/text_stream.h"
#include "sim/algorithm/proof/dataflow.h"

enum {
    MOST_LISTED_GPUS = 8
};

static bool holds_due(struct dataflow *flow, struct sum held, struct input_chunk due)
{
    if (due.gpu == ALL_GPUS) {
        return sums_is_total(&flow->sums, held, due.index);
    }
    return held.term == sum_of_input(due).term && held.shift == sum_of_input(due).shift;
}

enum discrepancy {
    MISSING,
    DOUBLED,
    FOREIGN,
    AS_DUE,
};

/* What is being said of one wrong output. */
struct account {
    const struct algorithm *algorithm;
    const char *gpu_word;
    struct input_chunk due;
    struct contribution_tally tally;
    FILE *out;
};

static enum discrepancy discrepancy_of(const struct account *account, uint32_t gpu)
{
    const uint32_t count = account->tally.counts[gpu];

    if (account->due.gpu != ALL_GPUS && account->due.gpu != gpu) {
        return count > 0 ? FOREIGN : AS_DUE;
    }
    if (count == 1) {
        return AS_DUE;
    }
    return count == 0 ? MISSING : DOUBLED;
}

static struct phrase input_phrase(const struct account *account, struct input_chunk chunk)
{
    return chunk_phrase(account->algorithm, chunk.gpu == ALL_GPUS ? 0 : chunk.gpu,
                        (struct chunk_place){BUFFER_INPUT, (int32_t)chunk.index});
}

static void list_gpus(const struct account *account, enum discrepancy kind, const char *heading)
{
    uint32_t count = 0;
    uint32_t listed = 0;

    for (uint32_t gpu = 0; gpu < account->algorithm->gpu_count; gpu++) {
        count += discrepancy_of(account, gpu) == kind;
    }
    if (count > 0) {
        fprintf(account->out, "; %s: that of %s%s", heading, account->gpu_word, plural(count));
    }
    for (uint32_t gpu = 0; listed < min32(count, MOST_LISTED_GPUS); gpu++) {
        if (discrepancy_of(account, gpu) == kind) {
            fprintf(account->out, "%s %u", listed++ ? "," : "", gpu);
            if (kind == DOUBLED) {
                fprintf(account->out, " (%u times)", account->tally.counts[gpu]);
            }
        }
    }
    if (count > listed) {
        fprintf(account->out, " and %u more", count - listed);
    }
}

static void list_discrepancies(const struct account *account)
{
    const struct contribution_tally *const tally = &account->tally;

    list_gpus(account, MISSING, "missing");
    list_gpus(account, DOUBLED, "doubled");
    list_gpus(account, FOREIGN, "foreign");
    if (tally->other_count > 0) {
        fprintf(account->out, "; foreign: %s of %s %u",
                input_phrase(account, tally->first_other).text, account->gpu_word,
                tally->first_other.gpu);
    }
    if (tally->other_count > 1) {
        fprintf(account->out, " and %u more", tally->other_count - 1);
    }
}

static void give_account(struct dataflow *flow, struct account *account,
                         const struct slot_content *content)
{
    const struct phrase due = input_phrase(account, account->due);

    if (account->due.gpu == ALL_GPUS) {
        fprintf(account->out, "it should end as the sum of %s of all %ss", due.text,
                account->gpu_word);
    } else {
        fprintf(account->out, "it should end as %s of %s %u", due.text, account->gpu_word,
                account->due.gpu);
    }
    if (sums_tally(&flow->sums, content->sum, account->due.index, &account->tally)) {
        list_discrepancies(account);
    } else if (content->sum.term != UNDEFINED_TERM) {
        fprintf(account->out, "; it holds more than %s contributions",
                grouped(MOST_TALLIED_CONTRIBUTIONS).text);
    } else if (content->writer != 0) {
        fputs("; it holds undefined data, from a chunk that was read unwritten", account->out);
    }
}

static const char *last_write(const struct algorithm *algorithm, const struct flaw_site *site)
{
    if (!algorithm->is_lowered) {
        return site->step == NO_STEP ? "No step writes it" : "This step writes it last";
    }
    return site_solver_step(algorithm, site) == 0 ? "No send brings it there"
                                                  : "This step's send is the last to arrive there";
}

static void describe_output(struct dataflow *flow, uint32_t gpu, struct chunk_place chunk,
                            struct proof *proof)
{
    const struct algorithm *const algorithm = flow->graph->algorithm;
    const struct slot_content *const content = &flow->slots[slot_of(flow->layout, gpu, chunk)];
    struct flaw_site site = {gpu, NO_BLOCK, NO_STEP, .line = algorithm->gpus[gpu].line};
    char *text = NULL;
    size_t length = 0;
    struct account account = {
        .algorithm = algorithm,
        .gpu_word = algorithm->is_lowered ? "rank" : "GPU",
        .due = due_at(algorithm, gpu, (uint32_t)chunk.offset),
        .out = text_stream_open(&text, &length),
    };

    if (!account.out) {
        proof->lacks_memory = true;
        return;
    }
    if (content->writer != 0) {
        site = node_site(flow->graph, content->writer - 1);
    }
    site.has_chunk = true;
    site.chunk = chunk;
    give_account(flow, &account, content);
    if (fclose(account.out) == 0 && text) {
        proof_describe(proof, FLAW_WRONG_OUTPUT, site, "%s. %s%s", text,
                       last_write(algorithm, &site),
                       proof->flaw_counts[FLAW_RACE] ? ", in one of the possible orders" : "");
    } else {
        proof->lacks_memory = true;
    }
    free(text);
}

void judge_outputs(struct dataflow *flow, struct proof *proof)
{
    const struct algorithm *const algorithm = flow->graph->algorithm;

    for (uint32_t gpu = 0; gpu < algorithm->gpu_count; gpu++) {
        const struct slot_range output = flow->layout->buffers[gpu][BUFFER_OUTPUT];

        for (uint32_t index = 0; index < output.count; index++) {
            const struct sum held = flow->slots[output.first + index].sum;

            if (!holds_due(flow, held, due_at(algorithm, gpu, index)) &&
                proof_count(proof, FLAW_WRONG_OUTPUT)) {
                describe_output(flow, gpu, (struct chunk_place){BUFFER_OUTPUT, (int32_t)index},
                                proof);
            }
        }
    }
}
