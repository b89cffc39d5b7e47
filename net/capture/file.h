/* Reads the records of a pcap or pcapng file, through libpcap. */
#ifndef NET_CAPTURE_FILE_H
#define NET_CAPTURE_FILE_H

#include "core/error.h"
#include "net/capture/decode.h"
#include "traces/reader.h"

/*
 * Whether the file starts as a capture does. "-" is standard input. Nothing is taken from a pipe;
 * a named one cannot be looked into, and counts as no capture.
 */
bool is_capture_file(const char *path);

/* The program that has compressed the file, or NULL. It looks as the function above does. */
const char *compressor_of_file(const char *path);

struct capture_file;

/* "-" is standard input. `path` must outlast the file. Returns NULL on failure. */
struct capture_file *capture_file_open(const char *path, struct error *error);
void capture_file_close(struct capture_file *file);

/* As in "Ethernet". */
const char *capture_file_link_name(const struct capture_file *file);

/* Gives false at the end. The frame's payload lasts until the next call. */
bool capture_file_next(struct capture_file *file, struct captured_frame *frame);

/* A capture ends in the ways of a trace. Unless it is whole or goes on, `note` says why not. */
enum trace_ending capture_file_ending(const struct capture_file *file, struct error *note);

#endif
