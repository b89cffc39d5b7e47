/*
 * Writes a JSON object that ends in a long array of bytes. A general JSON writer formats each
 * number with printf, which would take most of the time of a large transfer.
 */
#ifndef SIM_SERVER_BYTE_ARRAY_H
#define SIM_SERVER_BYTE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zmq.h>

/* A zeroed one has not been opened. */
struct byte_array {
    char *text;
    size_t length;
    size_t capacity;
    bool has_failed; /* for lack of memory */
};

/* `opening` is the JSON up to and including the array's bracket. */
void byte_array_open(struct byte_array *array, const char *opening);
void byte_array_add(struct byte_array *array, const uint8_t *bytes, size_t count);

/* Closes the array and the object, and moves the text into a new message. Leaves `array` zeroed. */
bool byte_array_finish(struct byte_array *array, zmq_msg_t *message);

void byte_array_discard(struct byte_array *array);

#endif
