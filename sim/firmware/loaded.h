/* A user's firmware in place of the built-in one. */
#ifndef SIM_FIRMWARE_LOADED_H
#define SIM_FIRMWARE_LOADED_H

#include "model/firmware.h"
#include "sim/firmware/image.h"

/* How all firmware of a cluster is run. A trace records it. */
struct firmware_manner {
    cycle patience;       /* for how long a call may only poll, before the firmware comes to rest */
    bool lacks_interlock; /* see interlock.h */
};

/* The moves that the interlock has held back. */
struct holds {
    uint64_t count;      /* on all ranks of one file */
    struct error *first; /* of all files; its text is empty until there is one */
};

struct loaded_options {
    struct firmware_image image;
    struct firmware_manner manner;
    struct holds *holds;
};

/* Takes struct loaded_options, which must outlive it. If it cannot start, it halts the runtime. */
firmware_factory loaded_firmware_create;

/* Whether a copy can be loaded. It runs the constructors and destructors of one. */
bool loaded_firmware_try(const struct firmware_image *image, struct error *error);

#endif
