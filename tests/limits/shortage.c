/*
 * Preloaded, it makes a program short of things. It does not pass to the programs that that starts.
 *
 *   SHORTAGE_AT=N        the Nth allocation fails, by malloc and its kin or by mmap
 *   SHORTAGE_FROM=N      so do all after it
 *   SHORTAGE_LIST=FILE   gets a line for each allocation: its number, and a hash of its callers
 *   SHORTAGE_CGROUP=FILE stands for every cgroup's limit on memory, with no swap
 *   SHORTAGE_NO_TMPFILE  no file system has O_TMPFILE
 *   SHORTAGE_SIGNAL=S,N  raises signal S in place of the Nth fflush
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CALLERS = 7, /* that are hashed, with three of our own */
    MOST_CALLERS = 32,
};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
int _IO_fflush(FILE *stream);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static struct {
    atomic_long allocations;
    long at;
    long from;
    long flushes_left;
    int signal;
    int list;
    bool has_begun;
} shortage;

static long number_in(const char *variable)
{
    const char *const text = getenv(variable);

    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void begin(void)
{
    const char *const list = getenv("SHORTAGE_LIST");
    const char *const signal = getenv("SHORTAGE_SIGNAL");
    void *caller = NULL;

    unsetenv("LD_PRELOAD");
    backtrace(&caller, 1); /* its first use allocates */
    if (list) {
        shortage.list = open(list, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    }
    if (signal) {
        shortage.signal = (int)number_in("SHORTAGE_SIGNAL");
        shortage.flushes_left = strtol(strchr(signal, ',') + 1, NULL, 10);
    }
    shortage.at = number_in("SHORTAGE_AT");
    shortage.from = number_in("SHORTAGE_FROM");
    shortage.has_begun = true;
}

/* Of an address, only the place in its page is the same in every run. */
__attribute__((noinline)) static void list_allocation(long number)
{
    void *callers[CALLERS];
    const int count = backtrace(callers, CALLERS);
    uint64_t hash = 0;
    char line[48];

    for (int index = 0; index < count; index++) {
        hash = hash * 4099 + (uintptr_t)callers[index] % 4096;
    }
    const int length = snprintf(line, sizeof line, "%ld %lx\n", number, (unsigned long)hash);

    if (write(shortage.list, line, (size_t)length) != length) {
        abort();
    }
}

/* ZeroMQ aborts by design, so a server makes sure of its room beforehand. */
static bool is_for_zeromq(void)
{
    void *callers[MOST_CALLERS];
    const int count = backtrace(callers, MOST_CALLERS);
    Dl_info info;

    for (int index = 0; index < count; index++) {
        if (dladdr(callers[index], &info) && strstr(info.dli_fname, "libzmq")) {
            return true;
        }
    }
    return false;
}

/* A debugger can stop here. */
__attribute__((noinline)) static bool shortage_hit(void)
{
    errno = ENOMEM;
    return true;
}

__attribute__((noinline)) static bool fails(void)
{
    if (!shortage.has_begun) {
        return false;
    }
    const long number = ++shortage.allocations;

    if (shortage.list > 0) {
        list_allocation(number);
    }
    const bool is_due = number == shortage.at || (shortage.from > 0 && number >= shortage.from);

    return is_due && !is_for_zeromq() && shortage_hit();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t bytes)
{
    return fails() ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    return fails() ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
    return fails() ? NULL : __libc_realloc(block, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return fails() ? NULL : __libc_memalign(alignment, bytes);
}

void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
    if (fails()) {
        return MAP_FAILED;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)syscall(SYS_mmap, address, bytes, protection, flags, descriptor, offset);
}

static int file_of_zero(void)
{
    const int descriptor = memfd_create("zero", MFD_CLOEXEC);

    return pwrite(descriptor, "0", 1, 0) == 1 ? descriptor : -1;
}

int open(const char *path, int flags, ...)
{
    const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    const char *const limit = getenv("SHORTAGE_CGROUP");
    va_list arguments;

    va_start(arguments, flags);
    const mode_t mode = (flags & O_CREAT) || is_nameless ? va_arg(arguments, mode_t) : 0;

    va_end(arguments);
    if (is_nameless && getenv("SHORTAGE_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    if (limit && strstr(path, "/sys/fs/cgroup/") == path) {
        return strstr(path, "swap.max") ? file_of_zero() : openat(AT_FDCWD, limit, flags);
    }
    return openat(AT_FDCWD, path, flags, mode);
}

/* Every output is flushed just before it gets its name, when all of it is on the disk. */
int fflush(FILE *stream)
{
    if (shortage.signal && --shortage.flushes_left == 0) {
        kill(getpid(), shortage.signal);
    }
    return _IO_fflush(stream);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
