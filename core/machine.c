#include "core/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "core/util.h"

/* It allocates nothing, as it is asked when memory is short. What cannot be read is empty. */
static void read_start(const char *path, char *text, size_t room)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, room - 1);

    text[length > 0 ? length : 0] = '\0';
    if (descriptor >= 0) {
        close(descriptor);
    }
}

static uint64_t limit_in(const char *path)
{
    char text[32];
    char *end = NULL;

    read_start(path, text, sizeof text);
    const uint64_t bytes = strtoull(text, &end, 10);

    return end > text ? bytes : UINT64_MAX;
}

/* In a container the mount is the group itself, and the folders that `group` names are missing. */
static uint64_t least_from(const char *mount, const char *controller, const char *group,
                           const char *file)
{
    uint64_t least = UINT64_MAX;
    char path[PATH_MAX];

    for (const char *end = group + strlen(group); end;
         end = memrchr(group, '/', (size_t)(end - group))) {
        snprintf(path, sizeof path, "%s%s%.*s/%s", mount, controller, (int)(end - group), group,
                 file);
        least = min64(least, limit_in(path));
    }
    return least;
}

static uint64_t add_limits(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t version_2_limit(const char *mount, const char *group, uint64_t free_swap)
{
    return add_limits(least_from(mount, "", group, "memory.max"),
                      min64(free_swap, least_from(mount, "", group, "memory.swap.max")));
}

static uint64_t version_1_limit(const char *mount, const char *group, uint64_t free_swap)
{
    return min64(
        add_limits(least_from(mount, "/memory", group, "memory.limit_in_bytes"), free_swap),
        least_from(mount, "/memory", group, "memory.memsw.limit_in_bytes"));
}

/* Its lines are "NUMBER:CONTROLLERS:GROUP", and version 2 names no controller. */
uint64_t machine_cgroup_limit(const char *list, const char *mount, uint64_t free_swap)
{
    uint64_t least = UINT64_MAX;
    char text[4 * KIB];

    read_start(list, text, sizeof text);
    for (char *rest = text; rest;) {
        char *group = strsep(&rest, "\n");

        strsep(&group, ":");
        const char *const controllers = strsep(&group, ":");

        if (group && !controllers[0]) {
            least = min64(least, version_2_limit(mount, group, free_swap));
        } else if (group && strcmp(controllers, "memory") == 0) {
            least = min64(least, version_1_limit(mount, group, free_swap));
        }
    }
    return least;
}

static struct memory_bound tighter(struct memory_bound bound, uint64_t bytes, const char *says)
{
    return bytes < bound.bytes ? (struct memory_bound){bytes, says} : bound;
}

static uint64_t page_bytes(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t free_swap(void)
{
    struct sysinfo system;

    return sysinfo(&system) == 0 ? (uint64_t)system.freeswap * system.mem_unit : 0;
}

struct memory_bound machine_installed_memory(void)
{
    return (struct memory_bound){(uint64_t)sysconf(_SC_PHYS_PAGES) * page_bytes(),
                                 "this machine has"};
}

static uint64_t cgroup_limit(void)
{
    return machine_cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup", free_swap());
}

static uint64_t resource_limit(__rlimit_resource_t resource)
{
    struct rlimit limit;

    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

struct memory_bound machine_memory(void)
{
    struct memory_bound bound = machine_installed_memory();

    bound = tighter(bound, cgroup_limit(), "this process's cgroup allows");
    bound = tighter(bound, resource_limit(RLIMIT_AS), "`ulimit -v` allows");
    return tighter(bound, resource_limit(RLIMIT_DATA), "`ulimit -d` allows");
}

/* The second number there, less the third: the pages of files, which Linux can take back. */
static uint64_t resident_bytes(void)
{
    char text[96];
    char *rest = NULL;

    read_start("/proc/self/statm", text, sizeof text);
    const uint64_t resident = strtoull(text + strcspn(text, " "), &rest, 10);

    return (resident - min64(resident, strtoull(rest, NULL, 10))) * page_bytes();
}

/* The limits of `ulimit` do not count here, since past them an allocation simply fails. */
bool machine_has_room(uint64_t bytes)
{
    const uint64_t most = min64(machine_installed_memory().bytes + free_swap(), cgroup_limit());

    /* The kernel's page tables count against a cgroup too. */
    return bytes <= most && resident_bytes() + bytes <= most - most / 64;
}

bool machine_can_allocate(size_t bytes)
{
    void *const trial =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

size_t machine_thread_bytes(void)
{
    pthread_attr_t usual;
    size_t bytes = 0;

    pthread_attr_init(&usual);
    pthread_attr_getstacksize(&usual, &bytes);
    pthread_attr_destroy(&usual);
    return bytes;
}

bool error_is_lack_of_memory(const struct error *error)
{
    return strcasestr(error->text, "out of memory") || strstr(error->text, strerror(ENOMEM));
}
