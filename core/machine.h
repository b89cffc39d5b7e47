/* How much memory this process may have. */
#ifndef CORE_MACHINE_H
#define CORE_MACHINE_H

#include "core/error.h"

struct memory_bound {
    uint64_t bytes;
    const char *says; /* what sets it, to stand before the amount: "this machine has" */
};

struct memory_bound machine_installed_memory(void);

/* The least of the machine's memory, its cgroups' limits, `ulimit -v` and `ulimit -d`. */
struct memory_bound machine_memory(void);

/*
 * Whether this process can touch so many more bytes. Linux grants more than there is, and then
 * kills, so what takes much memory asks first. It reads several files.
 */
bool machine_has_room(uint64_t bytes);

/* Whether so much could be allocated now. To ask before a library that checks no allocation. */
bool machine_can_allocate(size_t bytes);

/* The addresses that a new thread's stack takes. */
size_t machine_thread_bytes(void);

/*
 * The least limit on the cgroups that a file like /proc/self/cgroup lists and on those above them,
 * of either version, with the swap that they may use, or UINT64_MAX. `mount` is the likes of
 * /sys/fs/cgroup.
 */
uint64_t machine_cgroup_limit(const char *list, const char *mount, uint64_t free_swap);

/* For the few callers whose status depends on it. It goes by the words, ours or the C library's. */
bool error_is_lack_of_memory(const struct error *error);

#endif
