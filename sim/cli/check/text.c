/* The report of `cclosim check`, for people. Each finding starts as a compiler's does. */
#include <stdio.h>

#include "core/text.h"
#include "sim/algorithm/limits.h"
#include "sim/cli/check/report.h"
#include "sim/cli/cli.h"

/* "rccl and azure would refuse the file" */
static struct phrase objection_heading(const struct objection *objection)
{
    static const char *const outcomes[] = {
        [OBJECTION_REFUSAL] = "would refuse the file",
        [OBJECTION_MISREADING] = "would misread the file",
        [OBJECTION_SHALLOW_FIFO] = "can hang",
    };
    struct phrase names = {""};
    uint32_t left = objection->runtimes;

    for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (left & 1U << runtime) {
            left &= ~(1U << runtime);
            const char *const joint = left ? ", " : " and ";

            names = phrase_of("%s%s%s", names.text, names.text[0] ? joint : "",
                              gpu_runtime_names[runtime]);
        }
    }
    return phrase_of("%s %s", names.text, outcomes[objection->kind]);
}

static const char *placement_words(const struct algorithm *algorithm)
{
    if (algorithm->is_also_out_of_place) {
        return "in place and out of place";
    }
    return algorithm->is_in_place ? "in place" : "out of place";
}

static void print_heading(const struct check_report *report)
{
    const struct algorithm *const algorithm = report->algorithm;
    const struct algorithm_size size = algorithm_size(algorithm);

    cli_print_plainly(algorithm->name[0] ? algorithm->name : report->path);
    printf(": %s on %u GPU%s",
           algorithm->operation == OP_NOP ? "an unnamed collective"
                                          : operation_name(algorithm->operation),
           algorithm->gpu_count, plural(algorithm->gpu_count));
    if (has_root(algorithm->operation)) {
        printf(", root %u%s", algorithm->root, algorithm->is_root_inferred ? " (inferred)" : "");
    }
    printf(", %s; %s chunk%s, %s%s step%s in %s thread block%s\n", placement_words(algorithm),
           grouped(algorithm->loop_chunks).text, plural(algorithm->loop_chunks),
           algorithm->is_lowered ? "lowered to " : "", grouped(size.steps).text, plural(size.steps),
           grouped(size.blocks).text, plural(size.blocks));
}

static void print_place(const struct check_report *report, uint32_t line, const char *label)
{
    cli_print_plainly(report->path);
    printf(":%u: %s: ", line, label);
}

static void print_flaws(const struct check_report *report, enum flaw_kind kind)
{
    const struct proof *const proof = &report->proof;

    for (size_t index = 0; index < proof->flaws.count; index++) {
        const struct flaw *const flaw = &proof->flaws.items[index];

        if (flaw->kind == kind) {
            print_place(report, flaw->site.line, flaw_kind_names[kind]);
            printf("%s: %s\n", site_phrase(report->algorithm, &flaw->site).text, flaw->sentence);
        }
    }
    if (proof->flaw_counts[kind] > MOST_FLAWS_OF_A_KIND) {
        printf("... and %s more of the kind %s\n",
               grouped(proof->flaw_counts[kind] - MOST_FLAWS_OF_A_KIND).text,
               flaw_kind_names[kind]);
    }
}

static void print_wrong(const struct proof *proof)
{
    const char *joint = ": ";

    printf("wrong%s",
           proof->is_wrong_only_out_of_place ? " out of place, though not in place" : "");
    for (int kind = 0; kind < FLAW_KIND_COUNT; kind++) {
        if (proof->flaw_counts[kind] > 0) {
            printf("%s%s %s", joint, grouped(proof->flaw_counts[kind]).text, flaw_kind_names[kind]);
            joint = ", ";
        }
    }
    printf("\n");
    if (!proof->has_followed_data) {
        printf("  races and outputs can be examined only once these are mended\n");
    }
}

static void print_verdict(const struct proof *proof)
{
    if (proof->verdict == ALGORITHM_WRONG) {
        print_wrong(proof);
        return;
    }
    if (proof->verdict == ALGORITHM_RIGHT) {
        printf("right: each output chunk holds just what it should, whatever the timing\n");
    } else {
        printf("outputs NOT proved: the file names no collective; give one with --collective\n"
               "  it has no deadlock, race or read of an unwritten chunk\n");
    }
    printf("  least FIFO depth: %u%s\n", proof->least_fifo_depth,
           proof->least_fifo_depth == 0 ? " (it ends even if each send waits for its receive)"
                                        : " (chunks that a connection must have room for)");
    if (proof->overwrites_input) {
        printf("  it overwrites its input\n");
    }
}

void check_print_text(const struct check_report *report)
{
    print_heading(report);
    for (size_t index = 0; index < report->algorithm->notes.count; index++) {
        const struct algorithm_note *const note = &report->algorithm->notes.items[index];

        print_place(report, note->line, "note");
        printf("%s\n", note->text);
    }
    for (size_t index = 0; index < report->objections.list.count; index++) {
        const struct objection *const objection = &report->objections.list.items[index];

        print_place(report, objection->line, "warning");
        printf("%s: %s\n", objection_heading(objection).text, objection->text);
    }
    for (enum flaw_kind kind = 0; kind < FLAW_KIND_COUNT; kind++) {
        print_flaws(report, kind);
    }
    print_verdict(&report->proof);
    if (report->proof.verdict == ALGORITHM_WRONG && report->algorithm->is_root_inferred) {
        printf("  if the root is not GPU %u, name it with --root\n", report->algorithm->root);
    }
    if (report->written_path) {
        printf("wrote ");
        cli_print_plainly(report->written_path);
        printf("\n");
    }
}
