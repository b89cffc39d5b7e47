/*
 * stdout and the exit status carry cclosim's results, so firmware gets stderr and abort instead.
 * Its sleeps and clocks are those of sleep.h.
 */
#ifndef SIM_FIRMWARE_IMPORTS_H
#define SIM_FIRMWARE_IMPORTS_H

#include <stdint.h>

/* The address of what stands in for the C library's symbol of this name, or 0. */
uintptr_t import_substitute(const char *name);

/* Turns the name of std::cout into that of std::cerr, in place. Other names stay. */
void import_rename(char *name);

#endif
