/* NumPy's .npy: a magic string, a version, a header that is a Python dictionary, and the data. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/element.h"
#include "sim/table/forms.h"

static const char MAGIC[] = "\x93NUMPY";

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    LENGTH_OFFSET = MAGIC_BYTES + 2,
    MOST_DIMENSIONS = 64,
};

struct layout {
    char kind; /* 'f', 'i' or 'u' */
    size_t item_bytes;
    bool is_big_endian;
    bool is_fortran;
    size_t shape[MOST_DIMENSIONS];
    size_t dimensions;
    size_t count;
};

bool is_npy(const struct contents *contents)
{
    return strncmp(contents->bytes, MAGIC, MAGIC_BYTES) == 0;
}

static uint64_t load(const char *bytes, size_t count, bool is_big_endian)
{
    uint64_t bits = 0;

    for (size_t index = 0; index < count; index++) {
        bits = bits << 8 | (uint8_t)bytes[is_big_endian ? index : count - 1 - index];
    }
    return bits;
}

/* Gives "" if the key is missing. */
static const char *value_of(const char *header, const char *key)
{
    const char *const found = strstr(header, key);

    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

/* Such as "<f4". */
static bool parse_type(const char *text, struct layout *layout, struct table *table)
{
    char name[32];

    if (strlen(text) < 4 || !strchr("<>|", text[0]) || !strchr("fiu", text[1]) ||
        !strchr("1248", text[2]) || !strchr("'\"", text[3])) {
        return false;
    }
    layout->is_big_endian = text[0] == '>';
    layout->kind = text[1];
    layout->item_bytes = (size_t)(text[2] - '0');
    snprintf(name, sizeof name, "%s%s%zu", layout->kind == 'u' ? "u" : "",
             layout->kind == 'f' ? "float" : "int", 8 * layout->item_bytes);
    return table_state_type(table, (struct span){name, strlen(name)});
}

/* Such as "(256, 20)". Python 2 wrote "(256L, 20L)". */
static bool parse_shape(const char *text, struct layout *layout)
{
    if (*text != '(') {
        return false;
    }
    layout->count = 1;
    text += 1 + strspn(text + 1, " ");
    while (isdigit((unsigned char)*text) && layout->dimensions < MOST_DIMENSIONS) {
        char *end = NULL;
        const size_t length = strtoull(text, &end, 10);

        if (__builtin_mul_overflow(layout->count, length, &layout->count)) {
            return false;
        }
        layout->shape[layout->dimensions++] = length;
        text = end + strspn(end, "L, ");
    }
    return *text == ')';
}

static bool parse_header(const char *header, struct layout *layout, struct table *table,
                         struct error *error)
{
    const char *const type = value_of(header, "descr");
    const char *const order = value_of(header, "fortran_order");

    layout->is_fortran = strncmp(order, "True", 4) == 0;
    if (!*type || (!layout->is_fortran && strncmp(order, "False", 5) != 0) ||
        !parse_shape(value_of(header, "shape"), layout)) {
        return FAIL(error, "%s starts as a .npy file, but its header is damaged", table->name);
    }
    if (!parse_type(type, layout, table)) {
        const struct span name = {type, *type == '[' ? strcspn(type, "]") : strcspn(type, "'\"")};

        return FAIL(error,
                    "%s holds the type %.*s, and not integers or floats of 16 to 64 bits; "
                    "convert it with astype",
                    table->name, SHOWN(name));
    }
    return true;
}

static struct cell real_cell(uint64_t bits, size_t bytes)
{
    struct cell cell = {.real = half_value((uint16_t)bits)};

    if (bytes == sizeof(float)) {
        const uint32_t word = (uint32_t)bits;
        float single = 0;

        memcpy(&single, &word, sizeof single);
        cell.real = single;
    } else if (bytes == sizeof(double)) {
        memcpy(&cell.real, &bits, sizeof cell.real);
    }
    if (cell.real >= -0x1p63 && cell.real < 0x1p63) {
        cell.integer = (int64_t)cell.real;
        cell.is_integer = (double)cell.integer == cell.real;
    }
    return cell;
}

static struct cell cell_of(const struct layout *layout, const char *item)
{
    const uint64_t bits = load(item, layout->item_bytes, layout->is_big_endian);

    if (layout->kind == 'f') {
        return real_cell(bits, layout->item_bytes);
    }
    if (layout->kind == 'u') {
        return (struct cell){
            .real = (double)bits, .integer = (int64_t)bits, .is_integer = bits <= INT64_MAX};
    }
    const uint64_t sign = UINT64_C(1) << (8 * layout->item_bytes - 1);
    const int64_t integer = (int64_t)((bits ^ sign) - sign);

    return (struct cell){.real = (double)integer, .integer = integer, .is_integer = true};
}

/* Where the element is stored that comes at `index` when read row by row. */
static size_t position_of(const struct layout *layout, size_t index)
{
    size_t position = 0;

    if (!layout->is_fortran) {
        return index;
    }
    for (size_t axis = layout->dimensions; axis-- > 0;) {
        position = position * layout->shape[axis] + index % layout->shape[axis];
        index /= layout->shape[axis];
    }
    return position;
}

static bool read_data(struct span data, const struct layout *layout, struct table *table,
                      struct error *error)
{
    if (data.length / layout->item_bytes != layout->count || data.length % layout->item_bytes) {
        return FAIL(error, "%s should hold %s numbers of %zu bytes, but has %s bytes of data: %s",
                    table->name, grouped(layout->count).text, layout->item_bytes,
                    grouped(data.length).text,
                    data.length / layout->item_bytes < layout->count ? "it is cut off"
                                                                     : "keep one array in a file");
    }
    if (!table_check_count(table, layout->count, error)) {
        return false;
    }
    table->columns = layout->dimensions > 0 ? layout->shape[layout->dimensions - 1] : 1;
    for (size_t index = 0; index < layout->count; index++) {
        const char *const item = data.start + position_of(layout, index) * layout->item_bytes;

        if (!table_add(table, cell_of(layout, item), 0, error)) {
            return false;
        }
    }
    return true;
}

bool npy_read(const struct contents *contents, struct table *table, struct error *error)
{
    const unsigned version = (uint8_t)contents->bytes[MAGIC_BYTES];
    const size_t length_bytes = version == 1 ? 2 : 4;
    const size_t header_offset = LENGTH_OFFSET + length_bytes;
    size_t data_offset = header_offset;

    if (contents->length >= header_offset) {
        if (version < 1 || version > 3) {
            return FAIL(error, "%s is a .npy file of version %u, and only 1 to 3 are known",
                        table->name, version);
        }
        data_offset += load(contents->bytes + LENGTH_OFFSET, length_bytes, false);
    }
    if (contents->length < data_offset) {
        return FAIL(error, "%s starts as a .npy file, but is cut off in its header", table->name);
    }
    char *const header = strndup(contents->bytes + header_offset, data_offset - header_offset);
    const struct span data = {contents->bytes + data_offset, contents->length - data_offset};
    struct layout layout = {0};

    if (!header) {
        return FAIL(error, "out of memory for %s", table->name);
    }
    const bool has_layout = parse_header(header, &layout, table, error);

    free(header);
    return has_layout && read_data(data, &layout, table, error);
}
