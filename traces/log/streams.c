/* Sorts the statements of a file into streams. A new one begins where a process starts over. */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/text_file.h"
#include "traces/format.h"
#include "traces/log/steps.h"
#include "traces/log/transcript.h"

enum {
    MOST_FILE_BYTES = 1 << 30,
    MOST_STREAMS = 2048,
};

struct sorter {
    const char *path;
    uint32_t file;
    struct logs *logs;
    ARRAY_OF(struct transcript) transcripts;
};

static struct transcript *latest_for(struct sorter *sorter, const struct statement *statement)
{
    for (size_t index = sorter->transcripts.count; index-- > 0;) {
        struct transcript *const transcript = &sorter->transcripts.items[index];

        if (transcript->stream.tag == statement->tag &&
            transcript->stream.is_stderr == is_on_stderr(statement)) {
            return transcript;
        }
    }
    return NULL;
}

static bool is_repeat(const struct transcript *transcript, const struct statement *statement)
{
    return statement->phrase->is_once && (transcript->phrases_seen >> statement->phrase_index & 1);
}

static bool starts_over(const struct transcript *transcript, const struct statement *statement)
{
    const enum stage stage = statement->phrase->stage;

    return is_repeat(transcript, statement) ||
           (stage == STAGE_ANY ? STAGE_TESTING : stage) < transcript->stage;
}

static bool sort_statement(struct sorter *sorter, const struct statement *statement,
                           struct error *error)
{
    struct transcript *transcript = latest_for(sorter, statement);

    if (transcript && is_repeat(transcript, statement) && transcript->stage < STAGE_READY) {
        return FAIL(error,
                    "%s:%u: a second process starts before the first is set up, so the lines of "
                    "several ranks seem to be mixed; give each rank a file, or have mpirun tag "
                    "them (--tag-output or -prepend-rank)",
                    sorter->path, statement->line);
    }
    if (!transcript || starts_over(transcript, statement)) {
        const struct transcript fresh = {.stream = {.place = {sorter->path, statement->line},
                                                    .file = sorter->file,
                                                    .tag = statement->tag,
                                                    .is_stderr = is_on_stderr(statement)},
                                         .contradictions = &sorter->logs->contradictions};

        if (sorter->logs->streams.count + sorter->transcripts.count == MOST_STREAMS) {
            return FAIL(error, "%s:%u: the logs have over %d streams", sorter->path,
                        statement->line, MOST_STREAMS);
        }
        if (!ARRAY_ADD(&sorter->transcripts, fresh)) {
            return FAIL(error, "out of memory");
        }
        transcript = &sorter->transcripts.items[sorter->transcripts.count - 1];
    }
    transcript_add(transcript, statement);
    return true;
}

static bool sort_text(struct sorter *sorter, const struct contents *text, struct error *error)
{
    struct scanner scanner = scanner_of(text->bytes, text->length);
    struct statement statement;

    for (;;) {
        switch (scanner_next(&scanner, &statement)) {
        case SCAN_FOUND:
            if (!sort_statement(sorter, &statement, error)) {
                return false;
            }
            break;
        case SCAN_CUT:
            notes_add(&sorter->logs->gaps, "%s:%u is cut short, and is left out", sorter->path,
                      statement.line);
            break;
        case SCAN_DAMAGED:
            return FAIL(error,
                        "%s:%u: a line of ACCL's has '%.*s', which ACCL does not print "
                        "there; mend the line or remove it",
                        sorter->path, statement.line, scanner_word_length(&scanner), scanner.at);
        case SCAN_END:
            return true;
        }
    }
}

/* One statement on its own is taken for a quotation in the text around a log. */
static bool keep_streams(struct sorter *sorter, struct error *error)
{
    struct logs *const logs = sorter->logs;
    const size_t before = logs->streams.count;

    for (size_t index = 0; index < sorter->transcripts.count; index++) {
        struct transcript *const transcript = &sorter->transcripts.items[index];

        if (transcript->statement_count == 1) {
            notes_add(&logs->assumptions, "%s:%u belongs to no run, and is left out", sorter->path,
                      transcript->line);
            continue;
        }
        transcript_finish(transcript);
        if (transcript->is_out_of_memory || !ARRAY_ADD(&logs->streams, transcript->stream)) {
            return FAIL(error, "out of memory");
        }
        transcript->stream.values.items = NULL;
    }
    return logs->streams.count > before ||
           FAIL(error,
                "%s is no log of ACCL's Coyote test: it has no arguments, set-up, test results "
                "or dumps of the communicator",
                sorter->path);
}

static bool check_no_trace(const char *path, const struct contents *text, struct error *error)
{
    return text->length < TRACE_MAGIC_BYTES ||
           memcmp(text->bytes, trace_magic, TRACE_MAGIC_BYTES) != 0 ||
           FAIL(error, "%s is a trace and no log; `explain` reads one from a regular file", path);
}

bool log_text_read(const char *path, struct contents *text, struct error *error)
{
    return file_read(path, MOST_FILE_BYTES, text, error) && check_no_trace(path, text, error) &&
           text_decode(path, text, error);
}

bool logs_add(struct logs *logs, const char *path, uint32_t file, struct contents *text,
              struct error *error)
{
    struct sorter sorter = {.path = path, .file = file, .logs = logs};
    const bool ok = sort_text(&sorter, text, error) && keep_streams(&sorter, error);

    for (size_t index = 0; index < sorter.transcripts.count; index++) {
        free(sorter.transcripts.items[index].stream.values.items);
    }
    free(sorter.transcripts.items);
    return ok;
}
