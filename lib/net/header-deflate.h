/* Compression of setups: raw deflate, primed with what headers commonly hold. A setup is sent again
 * and again, and is too small for deflate to learn much from the setup alone. */
#pragma once

#include <glib.h>

GBytes *plug_header_deflate (const guint8 *data, gsize size);

/* NULL if @data is damaged, or gives more than @limit bytes. */
GBytes *plug_header_inflate (const guint8 *data, gsize size, gsize limit);
