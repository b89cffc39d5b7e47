#include "sim/algorithm/write.h"

#include <inttypes.h>
#include <string.h>

#include "core/util.h"
#include "sim/algorithm/names.h"
#include "sim/xml.h"

static uint32_t channels_in_use(const struct algorithm *algorithm)
{
    uint32_t count = 1;

    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        for (uint32_t block = 0; block < algorithm->gpus[id].block_count; block++) {
            count = max32(count, algorithm->gpus[id].blocks[block].channel + 1);
        }
    }
    return count;
}

static void write_step(const struct block_step *step, uint32_t position, FILE *out)
{
    static const struct chunk_place unused = {BUFFER_INPUT, -1};
    const struct action_traits *const traits = &action_traits[step->action];
    const struct chunk_place source = traits->reads_source ? step->source : unused;
    const struct chunk_place target = traits->writes_target ? step->target : unused;
    const bool is_nop = step->action == ACTION_NOP;

    fprintf(out,
            "      <step s=\"%u\" type=\"%s\" srcbuf=\"%s\" srcoff=\"%d\" dstbuf=\"%s\" "
            "dstoff=\"%d\" cnt=\"%u\" depid=\"%d\" deps=\"%d\" hasdep=\"%d\"/>\n",
            position, traits->name, chunk_buffer_letters[source.buffer], source.offset,
            chunk_buffer_letters[target.buffer], target.offset, is_nop ? 0 : step->count,
            step->awaited_block, step->awaited_block == NO_BLOCK ? -1 : step->awaited_step,
            step->publishes && !is_nop);
}

static void write_gpu(const struct gpu *gpu, uint32_t id, FILE *out)
{
    fprintf(out, "  <gpu id=\"%u\" i_chunks=\"%u\" o_chunks=\"%u\" s_chunks=\"%u\">\n", id,
            gpu->declared_chunks[BUFFER_INPUT], gpu->declared_chunks[BUFFER_OUTPUT],
            gpu->declared_chunks[BUFFER_SCRATCH]);
    for (uint32_t index = 0; index < gpu->block_count; index++) {
        const struct thread_block *const block = &gpu->blocks[index];

        fprintf(out, "    <tb id=\"%u\" send=\"%d\" recv=\"%d\" chan=\"%u\">\n", index,
                block->send_peer, block->receive_peer, block->channel);
        for (uint32_t position = 0; position < block->step_count; position++) {
            write_step(&block->steps[position], position, out);
        }
        fputs("    </tb>\n", out);
    }
    fputs("  </gpu>\n", out);
}

void algorithm_write_xml(const struct algorithm *algorithm, FILE *out)
{
    const struct runtime_settings *const settings = &algorithm->settings;
    const char *const name = algorithm->name ? algorithm->name : "";

    fputs("<algo name=\"", out);
    xml_write_value(out, name, strlen(name));
    fprintf(out,
            "\" proto=\"%s\" nchannels=\"%u\" nchunksperloop=\"%u\" ngpus=\"%u\" coll=\"%s\" "
            "inplace=\"%d\" outofplace=\"%d\" minBytes=\"%" PRIu64 "\" maxBytes=\"%" PRIu64 "\"",
            gpu_protocol_names[settings->protocol], channels_in_use(algorithm),
            algorithm->loop_chunks, algorithm->gpu_count,
            coll_name(algorithm->operation, settings->has_later_spelling), algorithm->is_in_place,
            !algorithm->is_in_place || algorithm->is_also_out_of_place, settings->least_bytes,
            settings->most_bytes);
    if (settings->thread_count > 0) {
        fprintf(out, " nthreads=\"%u\"", settings->thread_count);
    }
    fputs(">\n", out);
    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        write_gpu(&algorithm->gpus[id], id, out);
    }
    fputs("</algo>\n", out);
}
