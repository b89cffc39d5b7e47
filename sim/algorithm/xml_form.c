#include "sim/algorithm/xml_form.h"

#include <string.h>

enum {
    MOST_SPACES_IN_A_TAG = 16, /* each counts as an attribute there, and later ones are dropped */
};

/* These stop behind what they skip, or at a form that is not taken, which they then name. */

static const char *skip_tag(const char **at)
{
    const bool is_closing = (*at)[1] == '/';
    uint32_t spaces = 0;

    for (; **at && **at != '>'; ++*at) {
        const char *const letter = *at;

        if (*letter == '\n' || *letter == '\t') {
            return "a line break or a tab within a tag";
        }
        if (*letter == ' ' && is_closing) {
            return "a space in a closing tag";
        }
        spaces += *letter == ' ';
        if (*letter != '=') {
            continue;
        }
        if (letter[-1] == ' ' || letter[1] != '"') {
            return "an attribute that is not written name=\"value\"";
        }
        if (spaces > MOST_SPACES_IN_A_TAG) {
            return "so many spaces within a tag";
        }
        *at = strchr(letter + 2, '"');
    }
    *at += **at == '>';
    return NULL;
}

static const char *skip_item(const char **at)
{
    if (strncmp(*at, "<!--", strlen("<!--")) == 0) {
        *at = strstr(*at + strlen("<!--"), "-->") + strlen("-->");
        return NULL;
    }
    if (**at == '\t') {
        return "indenting by tabs";
    }
    if (**at != '<' || (*at)[1] == '!') {
        return "text between the tags";
    }
    return (*at)[1] == '?' ? "an XML declaration" : skip_tag(at);
}

struct file_defect find_unloadable_form(const char *text)
{
    struct file_defect defect = {.line = 1};
    const char *at = text + strspn(text, " \n");

    while (*at && !defect.what) {
        defect.what = skip_item(&at);
        at += defect.what ? 0 : strspn(at, " \n");
    }
    for (; defect.what && text < at; text++) {
        defect.line += *text == '\n';
    }
    return defect;
}
