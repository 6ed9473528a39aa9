/* An element that prepares a body to be merged with a face. */
#pragma once

#include "input/source.h"

/* The element is floating. It gives @body the @name that the merger will pass on. If the body has a
 * face of its own, that is left out with a warning, since a performer has only one. */
GstElement *cli_body_filter_new (const CliStream *body, const char *name);
