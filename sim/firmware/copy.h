/* A private copy of a firmware in this process, which shares no variable with any other copy. */
#ifndef SIM_FIRMWARE_COPY_H
#define SIM_FIRMWARE_COPY_H

#include "sim/firmware/image.h"
#include "sim/firmware/include/cclosim_link.h"

struct firmware_copy {
    void *library;
    int descriptor; /* of its file, if that is kept open for debuggers; or 0 */
    void (*entry)(void);
    void *cfgmem; /* its variable of that name, which points to exchange memory; or NULL */
};

/*
 * Runs its constructors. The link must outlive the copy, and gets its `cmd_fifos` and `sts_fifos`
 * here.
 */
bool copy_load(struct firmware_copy *copy, const struct firmware_image *image,
               struct cclosim_link *link, struct error *error);

/* Runs its destructors. Safe on a zeroed copy, and on one that has failed to load. */
void copy_unload(struct firmware_copy *copy);

#endif
