/* Raw deflate (RFC 1951) of a block of memory. */
#pragma once

#include <glib.h>

/* @dictionary is a preset one, or NULL. */
GBytes *plug_deflate (const void *data, gsize size, const GByteArray *dictionary);

/* Fails rather than give more than @limit bytes. */
GBytes *plug_inflate (
    const void *data, gsize size, const GByteArray *dictionary, gsize limit, GError **error);
