/* Telling a recording by its first bytes. */
#pragma once

#include <glib.h>

/* This many are enough. */
#define PLUG_PLM_SNIFF_SIZE 4096

/* In the size of an LZ4 block that is not compressed. */
#define PLUG_PLM_STORED_FLAG 0x80000000U

gboolean plug_plm_is_gzip (const guint8 *data, gsize size);

/* Whether a file that begins with @data is a recording. */
gboolean plug_plm_sniff (const guint8 *data, gsize size);
