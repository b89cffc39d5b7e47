/* Which firmware each rank of a cluster runs, as `--firmware` says, and as a trace records it. */
#ifndef SIM_FIRMWARE_CHOICE_H
#define SIM_FIRMWARE_CHOICE_H

#include "sim/firmware/loaded.h"
#include "sim/ranges.h"

#define BUILT_IN_FIRMWARE "built-in" /* in place of a file */

struct firmwares;

/* Returns NULL when out of memory. All ranks begin with the built-in firmware. */
struct firmwares *firmwares_create(uint32_t ranks, struct firmware_manner manner);
void firmwares_destroy(struct firmwares *firmwares);

/* Gives these ranks the firmware, in place of what they had. It loads native code. */
bool firmwares_choose(struct firmwares *firmwares, const char *path,
                      const struct rank_choice *ranks, struct error *error);

/* In all that follows, NULL stands for the built-in firmware on every rank. */

/* NULL for the built-in firmware. */
const struct loaded_options *firmwares_of(const struct firmwares *firmwares, uint32_t rank);

struct firmware_use {
    const struct loaded_options *firmware;
    struct rank_choice ranks;
};

/* Of each file that one of the first `ranks` ranks runs. Returns false after the last. */
bool firmwares_use_of(const struct firmwares *firmwares, uint32_t ranks, size_t index,
                      struct firmware_use *use);

/* Tells of the first move that was held back since they were last forgotten. NULL if none was. */
const char *firmwares_first_hold(const struct firmwares *firmwares);
void firmwares_forget_holds(const struct firmwares *firmwares);

bool firmwares_are_loaded(const struct firmwares *firmwares);

/* Whether this is one of the files that were named. */
bool firmwares_have_file(const struct firmwares *firmwares, const char *path);

#endif
