/* Cuts a record into its lines, and gets past those that a killed program left unfinished. */
#include <stdlib.h>
#include <string.h>

#include "sim/explain/record/events.h"

static const char BLANKS[] = " \t\n";
static const char LINE_START[] = "{\"event\":";

static bool is_blank(const char *text)
{
    return text[strspn(text, BLANKS)] == '\0';
}

bool is_record_text(const char *text)
{
    text += strspn(text, BLANKS);
    return strstr(text, "\"cclo_record\"") ||
           (*text == '{' && memmem(text, strcspn(text, "\n"), "\"event\"", strlen("\"event\"")));
}

/* Of Markdown, round a record that was copied from a posting. */
static bool is_fence(const char *text)
{
    return strncmp(text, "```", strlen("```")) == 0;
}

static bool is_unfinished(const char *text, size_t length)
{
    while (length > 0 && strchr(BLANKS, text[length - 1])) {
        length--;
    }
    return text[0] == '{' && text[length - 1] != '}';
}

/* A later write goes on where an unfinished one stopped, within the same line. */
static const char *after_unfinished(const char *text)
{
    const char *last = NULL;

    for (const char *at = strstr(text + 1, LINE_START); at; at = strstr(at + 1, LINE_START)) {
        if (!is_unfinished(text, (size_t)(at - text))) {
            return NULL;
        }
        last = at;
    }
    return last;
}

static bool read_line(struct records *records, size_t *latest, struct record_line line,
                      const char *text, bool is_last)
{
    bool ok = line_parse(&line, text);

    if (!ok && !json_root(&line.tree)) {
        const bool is_cut = is_last && is_unfinished(text, strlen(text));
        const char *const rest = is_cut ? NULL : after_unfinished(text);

        if (is_cut || rest) {
            notes_add(&records->gaps, "%s:%u was cut short, and what it began is left out",
                      line.path, line.number);
        }
        if (is_cut) {
            return true;
        }
        ok = rest && line_parse(&line, rest);
    }
    ok = ok && read_event(records, latest, &line);
    json_tree_destroy(&line.tree);
    return ok;
}

bool records_add(struct records *records, const char *path, char *text, struct error *error)
{
    const size_t before = records->sessions.count;
    size_t *const latest = calloc(MAX_RANKS, sizeof *latest);
    struct record_line line = {.path = path, .error = error};
    bool ok = latest || FAIL(error, "out of memory");

    while (ok && text) {
        const char *const own = strsep(&text, "\n");

        line.number++;
        ok = is_blank(own) || is_fence(own) ||
             read_line(records, latest, line, own + strspn(own, BLANKS), !text || is_blank(text));
    }
    free(latest);
    return ok && (records->sessions.count > before ||
                  FAIL(error, "%s has no whole \"open\" line, so it records nothing", path));
}
