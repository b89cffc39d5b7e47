/* Finds peers, thread blocks and chunks that an algorithm names, but that do not exist. */
#include "core/text.h"
#include "sim/algorithm/names.h"
#include "sim/algorithm/proof/stages.h"

static void check_peer(const struct algorithm *algorithm, struct flaw_site site,
                       const char *attribute, int32_t peer, struct proof *proof)
{
    if (peer == (int32_t)site.gpu) {
        REPORT(proof, FLAW_BAD_PEER, site, "%s=\"%d\" is this GPU itself", attribute, peer);
    } else if (peer < NO_PEER || peer >= (int32_t)algorithm->gpu_count) {
        REPORT(proof, FLAW_BAD_PEER, site, "%s=\"%d\" is not among the GPUs, 0 to %u", attribute,
               peer, algorithm->gpu_count - 1);
    }
}

static void check_operand(const struct algorithm *algorithm, struct flaw_site site,
                          const char *verb, struct chunk_place place, uint32_t count,
                          struct proof *proof)
{
    const uint32_t declared = algorithm->gpus[site.gpu].declared_chunks[place.buffer];
    const uint32_t size =
        min32(algorithm_nameable_chunks(algorithm, site.gpu, place.buffer), declared);
    const int64_t last = (int64_t)place.offset + count - 1;
    const char *const letter = chunk_buffer_letters[place.buffer];

    if (place.offset >= 0 && last < size) {
        return;
    }
    site.chunk = place;
    if (place.offset >= 0) {
        site.chunk.offset = (int32_t)max32((uint32_t)place.offset, size);
    }
    REPORT(proof, FLAW_OUT_OF_RANGE, site, "it %s %s[%d]%s, but this GPU's %s has %u chunk%s%s",
           verb, letter, place.offset,
           count > 1 ? phrase_of(" to %s[%lld]", letter, (long long)last).text : "",
           chunk_buffer_names[place.buffer], size, plural(size),
           size == declared ? phrase_of(" (%s_chunks)", letter).text
                            : phrase_of(" in this %s", operation_name(algorithm->operation)).text);
}

static void check_operands(const struct algorithm *algorithm, struct flaw_site site,
                           const struct block_step *step, struct proof *proof)
{
    const struct action_traits *const traits = &action_traits[step->action];

    if (step->action != ACTION_NOP && step->count == 0) {
        REPORT(proof, FLAW_OUT_OF_RANGE, site, "cnt is 0, which only a nop may have");
        return;
    }
    if (traits->reads_source) {
        check_operand(algorithm, site, "reads", step->source, step->count, proof);
    }
    if (traits->writes_target) {
        check_operand(algorithm, site, "writes", step->target, step->count, proof);
    }
}

static void check_step(const struct algorithm *algorithm, struct flaw_site site,
                       struct proof *proof)
{
    const struct gpu *const gpu = &algorithm->gpus[site.gpu];
    const struct thread_block *const block = &gpu->blocks[site.block];
    const struct block_step *const step = &block->steps[site.step];

    if (action_traits[step->action].sends && block->send_peer == NO_PEER) {
        REPORT(proof, FLAW_BAD_PEER, site, "it sends, but its thread block has send=\"-1\"");
    }
    if (action_traits[step->action].receives && block->receive_peer == NO_PEER) {
        REPORT(proof, FLAW_BAD_PEER, site, "it receives, but its thread block has recv=\"-1\"");
    }
    if (step->awaited_block != NO_BLOCK && (uint32_t)step->awaited_block >= gpu->block_count) {
        REPORT(proof, FLAW_NEVER_PUBLISHED, site,
               "it waits for thread block %d, but this GPU has only blocks 0 to %u",
               step->awaited_block, gpu->block_count - 1);
    }
    check_operands(algorithm, site, step, proof);
}

void find_bad_references(const struct algorithm *algorithm, struct proof *proof)
{
    for (uint32_t gpu = 0; gpu < algorithm->gpu_count; gpu++) {
        for (uint32_t id = 0; id < algorithm->gpus[gpu].block_count; id++) {
            const struct thread_block *const block = &algorithm->gpus[gpu].blocks[id];
            const struct flaw_site site = {gpu, (int32_t)id, NO_STEP, .line = block->line};

            check_peer(algorithm, site, "send", block->send_peer, proof);
            check_peer(algorithm, site, "recv", block->receive_peer, proof);
            for (uint32_t position = 0; position < block->step_count; position++) {
                check_step(algorithm, step_site(algorithm, gpu, id, position), proof);
            }
        }
    }
}
