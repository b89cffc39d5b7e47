/* The runtimes have a parser of their own, which takes only some of the ways to write XML. */
#ifndef SIM_ALGORITHM_XML_FORM_H
#define SIM_ALGORITHM_XML_FORM_H

#include "model/algorithm/algorithm.h"

/* The first thing in well-formed XML that their parser does not take. */
struct file_defect find_unloadable_form(const char *text);

#endif
