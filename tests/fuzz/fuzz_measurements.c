/* The three forms of measurements that `calibrate` reads. The length picks the options. */
#include <math.h>

#include "sim/calibrate/read.h"
#include "tests/fuzz/readers.h"

enum {
    MOST_CONFIGURED_RANKS = 64 /* more are only slower */
};

/* What the simulator is about to be given. */
static void check_points(const struct dataset *data, const struct cluster_config *base)
{
    for (size_t index = 0; index < data->points.count; index++) {
        const struct point *const point = &data->points.items[index];
        const struct trial *const trial = &data->trials.items[point->trial];
        struct cluster_config config = *base;
        struct error error = {""};

        assert(point->ns > 0 && isfinite(point->ns));
        assert(trial->ranks > 0 && trial->ranks <= MAX_RANKS && trial->call.root < trial->ranks);
        assert(point->rank == WHOLE_CALL || point->rank < trial->ranks);
        if (trial->ranks <= MOST_CONFIGURED_RANKS) {
            is_taken(trial_configure(trial, &config, &error), &error);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct cluster_config base = cluster_default_config(2);
    struct reading_options options = {.base = &base, .decimal_mark = "\0\0.,"[length / 2 % 4]};
    struct dataset data = {0};
    struct error error = {""};

    if (length % 2 == 0) {
        options.columns[COLUMN_OP] = "bcast";
        options.columns[COLUMN_RANKS] = "4";
        options.columns[COLUMN_RANK] = "1";
        options.time_unit = unit_named(span_of("us"));
    }
    if (is_taken(measurements_read(fuzz_file(bytes, length), &options, &data, &error), &error) &&
        dataset_merge(&data)) {
        check_points(&data, &base);
    }
    dataset_destroy(&data);
    return 0;
}
