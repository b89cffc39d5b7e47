/* The attributes of one XML element, as numbers and choices. */
#ifndef SIM_ALGORITHM_XML_ELEMENT_H
#define SIM_ALGORITHM_XML_ELEMENT_H

#include "sim/algorithm/source.h"

/* After the first refusal, reading goes on with harmless values, so check `has_failed` once. */
struct xml_element {
    const struct algorithm_source *source;
    const char *name;
    const char **attributes; /* names and values in turn, ending in NULL */
    uint32_t line;
    bool has_failed;
    const char *unloadable_form; /* of a value that is read all the same, or NULL */
};

/* NULL if it is absent. */
const char *xml_attribute(const struct xml_element *element, const char *name);

/* The first of `names`, which end in NULL, that the element lacks. */
const char *xml_first_absent(const struct xml_element *element, const char *const *names);

/* The first of its attributes that is not among `names`, or NULL. */
const char *xml_first_unknown(const struct xml_element *element, const char *const *names);

int64_t xml_number(struct xml_element *element, const char *name, int64_t least, int64_t most);
int64_t xml_number_or(struct xml_element *element, const char *name, int64_t least, int64_t most,
                      int64_t usual);

/* Gives the position among the choices, whatever the case of the letters. */
uint32_t xml_choice(struct xml_element *element, const char *name, const char *const *choices,
                    uint32_t count);

#endif
