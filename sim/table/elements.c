/* From the numbers of a table to elements of a type, and from elements to text. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "sim/element.h"
#include "sim/table/forms.h"

static bool store(const struct cell *cell, enum cclo_type type, void *element)
{
    if (type_is_integer(type)) {
        const uint64_t integer = (uint64_t)cell->integer;

        elements_from_integers(type, &integer, 1, element);
        return cell->is_integer && type_wrap(type, integer) == cell->integer;
    }
    const bool is_meant_finite = isfinite(cell->real) || cell->digits > 0;

    elements_from_reals(type, &cell->real, 1, element);
    return !is_meant_finite || isfinite(element_real(type, element, 0));
}

static struct short_text cell_text(const struct cell *cell)
{
    if (isinf(cell->real) && cell->digits > 0) {
        return (struct short_text){"a number that large"};
    }
    return cell->is_integer ? element_text(CCLO_INT64, &cell->integer, 0)
                            : shortest_real(cell->real);
}

void *table_elements(const struct table *table, enum cclo_type type, struct error *error)
{
    const size_t bytes = cclo_type_bytes(type);
    char *const elements = calloc(table->cells.count, bytes);

    if (!elements) {
        error_set(error, "out of memory for %s", table->name);
        return NULL;
    }
    for (size_t index = 0; index < table->cells.count; index++) {
        const struct cell *const cell = &table->cells.items[index];

        if (!store(cell, type, elements + index * bytes)) {
            error_set(error,
                      "%s, row %zu, column %zu (counted from 0): %s cannot hold %s; "
                      "is --dtype right?",
                      table->name, index / table->columns, index % table->columns,
                      cclo_type_name(type), cell_text(cell).text);
            free(elements);
            return NULL;
        }
    }
    return elements;
}

bool cell_loses_digits(const struct cell *cell, enum cclo_type type)
{
    /* A double cannot hold every int64. */
    const long double written = cell->is_integer ? (long double)cell->integer : cell->real;
    const long double loss = fabsl(type_round(type, cell->real) - written);

    return loss > 0 && loss > pow(10, cell->last_place) / 2;
}

bool table_check_whole_numbers(const struct table *table, struct error *error)
{
    return table->too_wide_line == 0 ||
           FAIL(error,
                "%s, line %zu: float32 cannot hold %s, and no type is stated; give one with "
                "--dtype, such as int32 or int64, or float32 to round it",
                table->name, table->too_wide_line, cell_text(&table->too_wide).text);
}

void table_warn_of_lost_digits(const struct table *table, enum cclo_type type,
                               struct error *warning)
{
    for (size_t index = 0; index < table->cells.count && !type_is_integer(type); index++) {
        if (cell_loses_digits(&table->cells.items[index], type)) {
            error_set(warning,
                      "%s, row %zu, column %zu has more digits than %s holds, and is rounded; "
                      "give --dtype if the type is another",
                      table->name, index / table->columns, index % table->columns,
                      cclo_type_name(type));
            return;
        }
    }
}

struct short_text real_text(enum cclo_type type, double value)
{
    struct short_text text;

    for (int digits = 1; digits <= FLT_DECIMAL_DIG && type != CCLO_FLOAT64; digits++) {
        snprintf(text.text, sizeof text.text, "%.*g", digits, value);
        const double read_back = strtod(text.text, NULL);

        if (type_round(type, read_back) == value) {
            /* A whole number is clearer in full: 65504, and not 6.55e+04. */
            return shortest_real(value == rint(value) && fabs(value) < 1e15 ? value : read_back);
        }
    }
    return shortest_real(value);
}

struct short_text element_text(enum cclo_type type, const void *elements, size_t index)
{
    struct short_text text;

    if (!type_is_integer(type)) {
        return real_text(type, element_real(type, elements, index));
    }
    snprintf(text.text, sizeof text.text, "%" PRId64, element_integer(type, elements, index));
    return text;
}

void table_write_csv(FILE *out, enum cclo_type type, const void *elements, size_t count,
                     size_t columns)
{
    const size_t width = columns > 0 && count % columns == 0 ? columns : 1;

    for (size_t index = 0; index < count; index++) {
        fputs(element_text(type, elements, index).text, out);
        fputc((index + 1) % width == 0 ? '\n' : ',', out);
    }
}
