/* The transcript that the model learns before each header. It is part of the format, and can never
 * change. */
#pragma once

#include <glib.h>

GString *plug_header_dictionary_new (void);
