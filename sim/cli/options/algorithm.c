#include "sim/cli/options/algorithm.h"

#include "core/text.h"
#include "sim/algorithm/prove.h"

static bool spares(struct recordings recordings, const char *path, struct error *error)
{
    return option_spares("trace", recordings.trace, path, error) &&
           engine_options_spare(recordings.engines, path, error) &&
           watch_options_spare(recordings.watch, path, error);
}

/* A run tries one timing, so it can come out right although the algorithm is wrong. */
static bool prove(struct loaded_algorithm *loaded, struct proof proof, struct error *error)
{
    const bool ok =
        proof.verdict == ALGORITHM_RIGHT || algorithm_prove(loaded->algorithm, &proof, error);

    loaded->is_proved = ok && proof.verdict == ALGORITHM_RIGHT;
    if (ok && proof.flaws.count > 0) {
        const struct flaw *const first = proof.flaws.items;

        cli_say_lines("warning: the algorithm is wrong, and `cclosim check` tells more\n"
                      "  %s:%u: %s: %s",
                      cli_one_line(loaded->path).text, first->site.line,
                      site_phrase(loaded->algorithm, &first->site).text,
                      cli_one_line(first->sentence).text);
    }
    proof_destroy(&proof);
    return ok;
}

bool algorithm_options_load(const char *path, const struct algorithm_hints *hints,
                            struct recordings recordings, struct loaded_algorithm **loaded,
                            struct error *error)
{
    if (!path) {
        return true;
    }
    if (!engine_options_suit_algorithm(recordings.engines, error)) {
        return false;
    }
    struct algorithm_hints own_hints = hints ? *hints : (struct algorithm_hints){0};
    struct proof proof = {0};

    own_hints.right_proof = &proof;
    *loaded = spares(recordings, file_behind(path), error) ? algorithm_load(path, &own_hints, error)
                                                           : NULL;
    if (!*loaded) {
        return false;
    }
    const struct algorithm *const algorithm = (*loaded)->algorithm;

    for (size_t index = 0; index < algorithm->notes.count; index++) {
        cli_say("%s:%u: %s", path, algorithm->notes.items[index].line,
                algorithm->notes.items[index].text);
    }
    return prove(*loaded, proof, error);
}

static void say_unfit_calls(const struct algorithm *algorithm, uint64_t calls)
{
    struct short_text root = {""};

    if (has_root(algorithm->operation)) {
        snprintf(root.text, sizeof root.text, ", root %u", algorithm->root);
    }
    cli_say("warning: %s call%s ran the built-in %s: the algorithm is for %u ranks%s and counts "
            "that are multiples of %u",
            grouped(calls).text, plural(calls), operation_name(algorithm->operation),
            algorithm->gpu_count, root.text, algorithm_count_chunks(algorithm));
}

void say_unserved_calls(const struct cluster *cluster)
{
    const struct loaded_algorithm *const loaded = cluster->config.algorithm;
    const struct algorithm_calls calls = cluster->algorithm_calls;

    if (loaded && calls.unfit > 0) {
        say_unfit_calls(loaded->algorithm, calls.unfit);
    } else if (loaded && calls.served == 0) {
        cli_say("warning: the algorithm was not used, since no %s of any elements was called",
                operation_name(loaded->algorithm->operation));
    }
}

void print_algorithm(const struct loaded_algorithm *loaded)
{
    if (loaded) {
        printf("  by       ");
        cli_print_plainly(loaded->algorithm->name[0] ? loaded->algorithm->name : loaded->path);
        printf(", which is %s\n", loaded->is_proved ? "proved right" : "wrong");
    }
}

void json_algorithm(yajl_gen json, const struct cluster *cluster)
{
    const struct loaded_algorithm *const loaded = cluster->config.algorithm;

    if (loaded) {
        json_object(json, "algorithm");
        json_string(json, "name", loaded->algorithm->name);
        json_boolean(json, "proved", loaded->is_proved);
        json_number(json, "served_calls", cluster->algorithm_calls.served);
        json_number(json, "unfit_calls", cluster->algorithm_calls.unfit);
        yajl_gen_map_close(json);
    }
}
