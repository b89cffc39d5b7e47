/* The firmware of examples/firmware and tests/sim/firmware, as it is built. */
#ifndef TESTS_SUPPORT_FIRMWARE_H
#define TESTS_SUPPORT_FIRMWARE_H

#include <unistd.h>

#include "tests/support/test.h"

#define FIRMWARE(name) BUILD_DIRECTORY "/firmware/" name ".so"
#define CHAIN          FIRMWARE("chain")
#define FAULTY         FIRMWARE("faulty")
#define EMULATED       FIRMWARE("emulated")

/* Skips the test if this build has no C++ compiler. */
static inline void require_emulated_firmware(void)
{
    if (access(EMULATED, F_OK) != 0) {
        skip();
    }
}

#endif
