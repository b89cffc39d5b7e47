#include "model/errata/errata.h"

#include <string.h>

#include "core/text.h"

enum {
    LONGEST_QUOTE = 80, /* of a wrong name, so that the error has room for the right one */
};

const char *const revision_names[] = {"main", "a0ba7ea", NULL};

errata_set errata_predict(const struct call_facts *facts, enum revision revision)
{
    errata_set predicted = 0;

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata[erratum].is_in[revision] && errata[erratum].applies(facts)) {
            predicted |= erratum_bit(erratum);
        }
    }
    return predicted;
}

errata_set errata_enactable(enum revision revision)
{
    errata_set enactable = 0;

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata[erratum].is_in[revision] && errata[erratum].can_be_enacted) {
            enactable |= erratum_bit(erratum);
        }
    }
    return enactable;
}

static bool find(const char *name, size_t length, enum erratum *nearest, struct error *error)
{
    size_t least_distance = SIZE_MAX;

    *nearest = 0;
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        const bool is_begun = strncasecmp(name, errata[erratum].name, length) == 0;
        const size_t edits = edit_distance(name, length, errata[erratum].name);
        const size_t distance = is_begun ? errata[erratum].name[length] != '\0' : edits;

        if (distance < least_distance) {
            *nearest = erratum;
            least_distance = distance;
        }
    }
    if (length == 0) {
        return FAIL(error, "the name of an erratum is missing; `cclosim errata` lists them");
    }
    return least_distance == 0 ||
           FAIL(error, "there is no erratum '%.*s'; the nearest is %s",
                (int)min64(length, LONGEST_QUOTE), name, errata[*nearest].name);
}

bool erratum_parse(const char *name, enum erratum *erratum, struct error *error)
{
    return find(name, strlen(name), erratum, error);
}

bool errata_parse(const char *names, errata_set *set, struct error *error)
{
    *set = 0;
    if (strcasecmp(names, "none") == 0) {
        return true;
    }
    for (const char *name = names;; name++) {
        name += strspn(name, " ");
        const size_t length = strcspn(name, ",");
        enum erratum erratum;

        if (!find(name, length, &erratum, error)) {
            return false;
        }
        *set |= erratum_bit(erratum);
        name += length;
        if (*name == '\0') {
            return true;
        }
    }
}

bool errata_parse_enacted(const char *names, enum revision revision, errata_set *set,
                          struct error *error)
{
    if (strcasecmp(names, "all") == 0) {
        *set = errata_enactable(revision);
        return true;
    }
    if (strcasecmp(names, "card") == 0) {
        *set = errata_enactable(revision) & ~errata_of_driver();
        return true;
    }
    if (!errata_parse(names, set, error)) {
        return false;
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(*set, erratum) && !errata[erratum].can_be_enacted) {
            return FAIL(error,
                        "%s is only predicted; `cclosim errata` shows which ones can be enacted",
                        errata[erratum].name);
        }
    }
    return true;
}
