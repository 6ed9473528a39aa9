/* Raw deflate (RFC 1951) of a block of memory. */
#pragma once

#include <glib.h>

GBytes *plug_deflate (const void *data, gsize size);

/* Fails rather than give more than @limit bytes. */
GBytes *plug_inflate (const void *data, gsize size, gsize limit, GError **error);
