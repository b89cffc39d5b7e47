/* Writes a trace file as a stream of blocks, each of which can be read once it is whole. */
#ifndef TRACES_WRITER_H
#define TRACES_WRITER_H

#include "core/error.h"
#include "traces/header.h"
#include "traces/tracer.h"

struct trace_writer;

/* Returns NULL on failure. The header is on disk when it returns. */
struct trace_writer *trace_writer_create(const char *path, const struct trace_header *header,
                                         struct error *error);

struct tracer *trace_writer_tracer(struct trace_writer *writer);

/* Writes out the events that wait, so that a kill cannot lose them. Cheap if there are none. */
void trace_writer_flush(struct trace_writer *writer);

/* Once a write has failed, later events are dropped, and this gives the cause. */
bool trace_writer_is_sound(const struct trace_writer *writer, struct error *error);

/* Marks the trace as whole, and frees the writer. Returns false if any write has failed. */
bool trace_writer_close(struct trace_writer *writer, struct error *error);

#endif
