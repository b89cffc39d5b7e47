#include "sim/sweep/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/text.h"
#include "core/text_file.h"
#include "traces/line.h"

static const char HEADING[] = "cclosim sweep journal 1\n";

enum {
    CHECKSUM_BYTES = 17 /* with the space after it */
};

struct entry {
    uint64_t key;
    struct point_result result;
};

struct entries {
    ARRAY_OF(struct entry) each;
};

static struct short_text checksum(const char *text)
{
    return hex_digest(XXH64(text, strlen(text), 0));
}

static uint64_t take_number(const char **text)
{
    char *end = NULL;
    const uint64_t number = strtoull(*text, &end, 16);

    *text = end + (*end == ' ');
    return number;
}

/* The line is without its end. */
static bool parse_line(const char *line, struct entry *entry)
{
    struct measurement *const measurement = &entry->result.measurement;

    if (strlen(line) < CHECKSUM_BYTES ||
        strncmp(line, checksum(line + CHECKSUM_BYTES).text, CHECKSUM_BYTES - 1) != 0) {
        return false;
    }
    line += CHECKSUM_BYTES;
    entry->key = take_number(&line);
    const uint64_t status = take_number(&line);

    measurement->status = (enum run_status)status;
    measurement->time = take_number(&line);
    measurement->wrong = take_number(&line);
    measurement->errata = take_number(&line);
    entry->result.has_held_moves = take_number(&line) != 0;
    error_set(&measurement->cause, "%s", line);
    return status <= RUN_ERROR;
}

static bool fail_with_errno(const struct journal *journal, struct error *error)
{
    return FAIL(error, "cannot keep the journal %s: %s", journal->path, strerror(errno));
}

static bool append(struct journal *journal, const char *text, struct error *error)
{
    return (fputs(text, journal->stream) != EOF && fflush(journal->stream) == 0) ||
           fail_with_errno(journal, error);
}

/* A last line that a kill has torn gets its end, so that the next starts afresh. */
static bool read_entries(struct journal *journal, struct entries *entries, struct error *error)
{
    struct description line;
    bool is_torn = false;

    while (fgets(line.text, sizeof line.text, journal->stream)) {
        const size_t length = strcspn(line.text, "\r\n");
        struct entry entry = {0};

        is_torn = line.text[length] == '\0';
        line.text[length] = '\0';
        if (parse_line(line.text, &entry) && !ARRAY_ADD(&entries->each, entry)) {
            return FAIL(error, "out of memory");
        }
    }
    if (ferror(journal->stream)) {
        return fail_with_errno(journal, error);
    }
    return !is_torn || append(journal, "\n", error);
}

static int by_key(const void *a, const void *b)
{
    const uint64_t first = ((const struct entry *)a)->key;
    const uint64_t second = ((const struct entry *)b)->key;

    return (first > second) - (first < second);
}

/* Returns how many entries are left over. */
static size_t recall(struct entries *entries, struct sweep *sweep)
{
    size_t left = entries->each.count;

    qsort(entries->each.items, entries->each.count, sizeof(struct entry), by_key);
    for (size_t index = 0; index < sweep->points.count; index++) {
        struct point *const point = &sweep->points.items[index];
        const struct entry *const entry =
            bsearch(&(struct entry){.key = point->key}, entries->each.items, entries->each.count,
                    sizeof *entry, by_key);

        if (entry) {
            point->result = entry->result;
            point->is_done = true;
            left -= left > 0;
        }
    }
    return left;
}

/* An editor, or a copy to Windows and back, may have changed its line ends. */
static bool check_heading(const char *path, const char *line, struct error *error)
{
    struct contents text = {strdup(line), strlen(line)};

    if (!text.bytes) {
        return FAIL(error, "out of memory");
    }
    const bool ok = text_decode(path, &text, error) && strcmp(text.bytes, HEADING) == 0;

    free(text.bytes);
    return ok || FAIL(error, "%s is not the journal of a sweep, and is left as it is", path);
}

static bool read_journal(struct journal *journal, struct sweep *sweep, struct error *error)
{
    struct short_text line = {""};
    struct entries entries = {0};

    if (!fgets(line.text, sizeof line.text, journal->stream)) {
        return append(journal, HEADING, error);
    }
    const bool ok =
        check_heading(journal->path, line.text, error) && read_entries(journal, &entries, error);

    if (ok && entries.each.count > 0) {
        journal->other_points = recall(&entries, sweep);
    }
    free(entries.each.items);
    return ok;
}

/* The lock ends with this process. Some file systems have no locks, and then there is none. */
static bool lock(const struct journal *journal, struct error *error)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    return fcntl(fileno(journal->stream), F_SETLK, &whole) == 0 ||
           (errno != EACCES && errno != EAGAIN) ||
           FAIL(error, "another sweep is at work on %s", journal->path);
}

bool journal_open(struct journal *journal, const char *path, struct sweep *sweep,
                  struct error *error)
{
    struct stat status;

    *journal = (struct journal){.path = path};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return FAIL(error, "the journal %s must be a regular file", path);
    }
    journal->stream = fopen(path, "a+e");
    if (!journal->stream) {
        return fail_with_errno(journal, error);
    }
    if (lock(journal, error) && read_journal(journal, sweep, error)) {
        return true;
    }
    journal_close(journal);
    return false;
}

bool journal_add(struct journal *journal, const struct point *point, struct error *error)
{
    const struct measurement *const measurement = &point->result.measurement;
    struct description fields = {""};
    struct description line = {""};

    line_add(&fields, "%" PRIx64 " %x %" PRIx64 " %" PRIx64 " %" PRIx64 " %x %s", point->key,
             measurement->status, measurement->time, measurement->wrong, measurement->errata,
             point->result.has_held_moves, measurement->cause.text);
    line_add(&line, "%s %s\n", checksum(fields.text).text, fields.text);
    return !journal->stream || append(journal, line.text, error);
}

void journal_close(struct journal *journal)
{
    if (journal->stream) {
        fclose(journal->stream);
        journal->stream = NULL;
    }
}

void journal_remove(struct journal *journal)
{
    if (journal->stream) {
        unlink(journal->path);
    }
    journal_close(journal);
}
