/* Times are counted in nanoseconds, as GStreamer counts them. */
#pragma once

#include <glib.h>

#define PLUG_SECOND G_GINT64_CONSTANT (1000000000)
#define PLUG_MILLISECOND G_GINT64_CONSTANT (1000000)
