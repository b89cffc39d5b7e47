/* An algorithm that is ready for cards to run, with the file's text, which goes into traces. */
#ifndef SIM_ALGORITHM_LOADED_H
#define SIM_ALGORITHM_LOADED_H

#include "core/file.h"
#include "model/algorithm/mapping.h"
#include "sim/algorithm/read.h"

struct loaded_algorithm {
    char *path;
    struct contents text;
    struct algorithm *algorithm;
    struct mapping *mapping;
    bool is_proved; /* for its loader to set; it makes no difference to cards */
};

/* Refuses one that cards cannot run, but not one that is only wrong. Returns NULL on error. */
struct loaded_algorithm *algorithm_load(const char *path, const struct algorithm_hints *hints,
                                        struct error *error);

/* Safe on NULL. */
void algorithm_unload(struct loaded_algorithm *loaded);

/* As one line, without its end. Returns false when out of memory. */
bool algorithm_pack(const struct loaded_algorithm *loaded, FILE *out);
struct loaded_algorithm *algorithm_unpack(const char *line, struct error *error);

#endif
