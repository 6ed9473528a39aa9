/* Formats that people will try, and that Plug does not read. */
#pragma once

#include <glib.h>

/* What to call a file that begins with @data, as "a USD file"; or NULL if it is none of them. */
const char *plug_format_name_unread (const guint8 *data, gsize size);
