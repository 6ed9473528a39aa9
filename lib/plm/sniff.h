/* Recognises a recording by its first bytes. */
#pragma once

#include <glib.h>

/* How many bytes the functions below need. */
#define PLUG_PLM_SNIFF_SIZE 4096
#define PLUG_PLM_DEEP_SNIFF_SIZE (128 << 10) /* for a file whose top is damaged */

/* In the size of an LZ4 block that is not compressed. */
#define PLUG_PLM_STORED_FLAG 0x80000000U

gboolean plug_plm_is_gzip (const guint8 *data, gsize size);

/* Whether a file that begins with @data is a recording. */
gboolean plug_plm_sniff (const guint8 *data, gsize size);

/* Whether one of Plug's packets shows anywhere in @data. */
gboolean plug_plm_sniff_damaged (const guint8 *data, gsize size);
