#include "sim/cli/explain/inputs.h"

#include <stdlib.h>

static bool check_kind(const struct word_list *paths, uint32_t file, bool is_record,
                       const struct evidence *evidence, struct error *error)
{
    const char *const path = paths->words[file];

    if (file > 0 && is_record != evidence->has_records) {
        return FAIL(error,
                    "%s is a record of libcclo, and %s is not; give records or logs, not both",
                    is_record ? path : paths->words[0], is_record ? paths->words[0] : path);
    }
    for (uint32_t earlier = 0; is_record && earlier < file; earlier++) {
        if (file_is_same(paths->words[earlier], path)) {
            return FAIL(error, "%s is given twice", path);
        }
    }
    return true;
}

static bool read_file(const struct word_list *paths, uint32_t file, struct evidence *evidence,
                      struct error *error)
{
    const char *const path = paths->words[file];
    struct contents text = {0};
    bool ok = log_text_read(path, &text, error);
    const bool is_record = ok && is_record_text(text.bytes);

    ok = ok && check_kind(paths, file, is_record, evidence, error) &&
         (is_record ? records_add(&evidence->records, path, text.bytes, error)
                    : logs_add(&evidence->logs, path, file, &text, error));
    evidence->has_records = is_record;
    free(text.bytes);
    return ok;
}

bool evidence_read(const struct word_list *paths, struct evidence *evidence, struct error *error)
{
    for (uint32_t file = 0; file < paths->count; file++) {
        if (!read_file(paths, file, evidence, error)) {
            return false;
        }
    }
    return evidence->has_records ? records_finish(&evidence->records, error)
                                 : logs_finish(&evidence->logs, error);
}

void evidence_destroy(struct evidence *evidence)
{
    logs_destroy(&evidence->logs);
    records_destroy(&evidence->records);
}
