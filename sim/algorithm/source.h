/* A file that is being read, and what the readers of both formats share. */
#ifndef SIM_ALGORITHM_SOURCE_H
#define SIM_ALGORITHM_SOURCE_H

#include "sim/algorithm/read.h"

/* The size of an input or output that the file does not give, until the collective settles it. */
#define UNDECLARED_CHUNKS UINT32_MAX

/* What microsoft/msccl takes for an absent maxBytes. It sizes scratch by that. */
#define USUAL_MOST_BYTES (128 * MIB)

struct algorithm_source {
    const char *name;
    const char *text; /* without a byte-order mark, and with \n for line ends */
    size_t length;
    struct algorithm_hints hints;
    struct error *error;
};

void source_complain(const struct algorithm_source *source, uint32_t line, const char *format, ...)
    PRINTF_LIKE(3);

/* Describes the error, after the file's name and the line, and gives false. */
#define REFUSE(source, line, ...) (source_complain(source, line, __VA_ARGS__), false)

bool source_note(const struct algorithm_source *source, struct algorithm *algorithm, uint32_t line,
                 const char *format, ...) PRINTF_LIKE(4);

/* These fill in a zeroed algorithm, which can be destroyed also after a failure. */
bool source_read_xml(const struct algorithm_source *source, struct algorithm *algorithm);
bool source_read_json(const struct algorithm_source *source, struct algorithm *algorithm);

#endif
