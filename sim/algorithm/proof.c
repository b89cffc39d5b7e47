#include "sim/algorithm/proof.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/algorithm/names.h"

const char *const flaw_kind_names[FLAW_KIND_COUNT] = {
    [FLAW_BAD_PEER] = "bad-peer",
    [FLAW_OUT_OF_RANGE] = "out-of-range",
    [FLAW_NEVER_PUBLISHED] = "never-published",
    [FLAW_SHARED_CONNECTION] = "shared-connection",
    [FLAW_UNMATCHED_SEND] = "unmatched-send",
    [FLAW_UNMATCHED_RECEIVE] = "unmatched-receive",
    [FLAW_COUNT_MISMATCH] = "count-mismatch",
    [FLAW_CYCLE] = "cycle",
    [FLAW_OVERLAP] = "overlap",
    [FLAW_RACE] = "race",
    [FLAW_UNWRITTEN_READ] = "unwritten-read",
    [FLAW_WRONG_OUTPUT] = "wrong-output",
};

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

const uint32_t *solver_address(const struct algorithm *algorithm, uint32_t gpu,
                               struct chunk_place chunk)
{
    const struct gpu *const owner = &algorithm->gpus[gpu];
    const uint32_t *const addresses = owner->addresses[chunk.buffer];

    return addresses && (uint32_t)chunk.offset < owner->declared_chunks[chunk.buffer]
               ? &addresses[chunk.offset]
               : NULL;
}

struct phrase chunk_phrase(const struct algorithm *algorithm, uint32_t gpu,
                           struct chunk_place chunk)
{
    const uint32_t *const address = solver_address(algorithm, gpu, chunk);

    return address ? phrase_of("address %u", *address)
                   : phrase_of("%s[%d]", chunk_buffer_letters[chunk.buffer], chunk.offset);
}

static struct phrase solver_site_phrase(const struct algorithm *algorithm,
                                        const struct flaw_site *site)
{
    const uint32_t step = site_solver_step(algorithm, site);

    return phrase_of("rank %u%s, %s", site->gpu, step ? phrase_of(", step %u", step).text : "",
                     chunk_phrase(algorithm, site->gpu, site->chunk).text);
}

uint32_t site_solver_step(const struct algorithm *algorithm, const struct flaw_site *site)
{
    return site->step == NO_STEP
               ? 0
               : algorithm->gpus[site->gpu].blocks[site->block].steps[site->step].solver_step;
}

struct phrase site_phrase(const struct algorithm *algorithm, const struct flaw_site *site)
{
    if (site->has_chunk && solver_address(algorithm, site->gpu, site->chunk)) {
        return solver_site_phrase(algorithm, site);
    }
    const struct phrase block = phrase_of(", thread block %d", site->block);
    const struct phrase step = phrase_of(", step %d", site->step);
    const struct phrase chunk =
        phrase_of(", chunk %s", chunk_phrase(algorithm, site->gpu, site->chunk).text);

    return phrase_of("GPU %u%s%s%s", site->gpu, site->block == NO_BLOCK ? "" : block.text,
                     site->step == NO_STEP ? "" : step.text, site->has_chunk ? chunk.text : "");
}

struct flaw_site step_site(const struct algorithm *algorithm, uint32_t gpu, uint32_t block,
                           uint32_t position)
{
    const struct block_step *const step = &algorithm->gpus[gpu].blocks[block].steps[position];

    return (struct flaw_site){
        .gpu = gpu,
        .block = (int32_t)block,
        .step = (int32_t)position,
        .line = step->line,
        .has_chunk = step->action != ACTION_NOP,
        .chunk = action_traits[step->action].reads_source ? step->source : step->target,
    };
}

bool proof_count(struct proof *proof, enum flaw_kind kind)
{
    return ++proof->flaw_counts[kind] <= MOST_FLAWS_OF_A_KIND;
}

void proof_describe(struct proof *proof, enum flaw_kind kind, struct flaw_site site,
                    const char *format, ...)
{
    struct flaw flaw = {kind, site, NULL};
    va_list arguments;

    va_start(arguments, format);
    if (vasprintf(&flaw.sentence, format, arguments) < 0) {
        proof->lacks_memory = true;
    } else if (!ARRAY_ADD(&proof->flaws, flaw)) {
        free(flaw.sentence);
        proof->lacks_memory = true;
    }
    va_end(arguments);
}

void proof_add_to_sentences(struct proof *proof, const char *ending)
{
    for (size_t index = 0; index < proof->flaws.count; index++) {
        char **const sentence = &proof->flaws.items[index].sentence;
        char *longer = NULL;

        if (asprintf(&longer, "%s%s", *sentence, ending) < 0) {
            proof->lacks_memory = true;
            return;
        }
        free(*sentence);
        *sentence = longer;
    }
}

uint64_t proof_flaw_count(const struct proof *proof)
{
    uint64_t count = 0;

    for (int kind = 0; kind < FLAW_KIND_COUNT; kind++) {
        count += proof->flaw_counts[kind];
    }
    return count;
}

void proof_destroy(struct proof *proof)
{
    for (size_t index = 0; index < proof->flaws.count; index++) {
        free(proof->flaws.items[index].sentence);
    }
    free(proof->flaws.items);
    *proof = (struct proof){0};
}
