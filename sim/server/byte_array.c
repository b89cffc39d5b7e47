#include "sim/server/byte_array.h"

#include <stdlib.h>
#include <string.h>

#include "core/sanitizer.h"
#include "core/util.h"

enum {
    CHARACTERS_PER_BYTE = sizeof "255," - 1
};

static bool reserve(struct byte_array *array, size_t characters)
{
    if (!array->has_failed && characters > array->capacity - array->length) {
        const size_t capacity = max64(2 * array->capacity, array->length + characters);
        char *const text = realloc(array->text, capacity);

        array->has_failed = !text;
        if (text) {
            array->text = text;
            array->capacity = capacity;
        }
    }
    return !array->has_failed;
}

static void add_text(struct byte_array *array, const char *text)
{
    const size_t length = strlen(text);

    if (reserve(array, length + 1)) {
        memcpy(array->text + array->length, text, length + 1);
        array->length += length;
    }
}

void byte_array_open(struct byte_array *array, const char *opening)
{
    *array = (struct byte_array){0};
    add_text(array, opening);
}

void byte_array_add(struct byte_array *array, const uint8_t *bytes, size_t count)
{
    if (!reserve(array, count * CHARACTERS_PER_BYTE)) {
        return;
    }
    char *next = array->text + array->length;

    /* A leading zero is written and then overwritten, which avoids branches on random data. */
    for (size_t index = 0; index < count; index++) {
        const unsigned byte = bytes[index];

        *next = (char)('0' + byte / 100);
        next += byte >= 100;
        *next = (char)('0' + byte / 10 % 10);
        next += byte >= 10;
        *next++ = (char)('0' + byte % 10);
        *next++ = ',';
    }
    array->length = (size_t)(next - array->text);
}

/* ZeroMQ's own thread calls it. */
static void free_text(void *text, void *hint)
{
    (void)hint;
    MARK_TAKEN_OVER(text);
    free(text);
}

bool byte_array_finish(struct byte_array *array, zmq_msg_t *message)
{
    if (!array->has_failed && array->text[array->length - 1] == ',') {
        array->length--;
    }
    add_text(array, "]}");
    if (array->has_failed ||
        zmq_msg_init_data(message, array->text, array->length, free_text, NULL) != 0) {
        byte_array_discard(array);
        return false;
    }
    MARK_HANDED_OVER(array->text);
    *array = (struct byte_array){0};
    return true;
}

void byte_array_discard(struct byte_array *array)
{
    free(array->text);
    *array = (struct byte_array){0};
}
