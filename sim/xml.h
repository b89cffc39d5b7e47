/* Anyone's bytes as the text of an XML 1.0 document in UTF-8. */
#ifndef SIM_XML_H
#define SIM_XML_H

#include <stdbool.h>
#include <stdio.h>

bool xml_is_utf8(const char *text, size_t length);

/*
 * What XML cannot hold becomes U+FFFD: most control characters, and bytes that are not UTF-8. So do
 * the other control characters but tab and line ends, which could steer a reader's terminal.
 */
void xml_write_text(FILE *out, const char *text);

/* Likewise, for part of an attribute's value between double quotes. */
void xml_write_value(FILE *out, const char *text, size_t length);

#endif
