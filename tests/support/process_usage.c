#include "tests/support/process_usage.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

static struct error path_of(const struct process *process, const char *name)
{
    struct error path;

    error_set(&path, "/proc/%d/%s", process_id(process), name);
    return path;
}

static uint64_t count_entries(const struct process *process, const char *folder)
{
    DIR *const entries = opendir(path_of(process, folder).text);
    uint64_t count = 0;

    assert_non_null(entries);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        count += entry->d_name[0] != '.';
    }
    if (entries) {
        closedir(entries);
    }
    return count;
}

static uint64_t number_after(const char *line, const char *label)
{
    return strncmp(line, label, strlen(label)) == 0 ? strtoull(line + strlen(label), NULL, 10) : 0;
}

/* The counters of `status` may lag by many pages, and these are exact. */
struct process_usage usage_of(const struct process *process)
{
    struct process_usage usage = {.descriptors = count_entries(process, "fd"),
                                  .threads = count_entries(process, "task")};
    FILE *const maps = fopen(path_of(process, "smaps").text, "r");
    char line[256];

    assert_non_null(maps);
    while (fgets(line, sizeof line, maps)) {
        usage.resident_kib += number_after(line, "Anonymous:") + number_after(line, "Swap:");
        usage.mapped_kib += number_after(line, "Size:");
        usage.mappings += number_after(line, "Size:") > 0;
    }
    fclose(maps);
    return usage;
}
