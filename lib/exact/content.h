/* Reads the content of a file from top to bottom: its bytes, or those in its LZ4 frame. */
#pragma once

#include "exact/original.h"
#include "plm/input.h"

typedef struct _PlugContent PlugContent;

/* @input must outlive it. */
PlugContent *plug_content_new (const PlugPlmInput *input, gboolean is_framed);
void plug_content_free (PlugContent *content);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugContent, plug_content_free)

/* Appends to @out until it holds @size bytes, or the content ends. Fails with PLUG_ERROR if a
 * framed file is anything but one whole frame. */
gboolean plug_content_fill (PlugContent *content, GByteArray *out, gsize size, GError **error);

/* Reads all of it. */
gboolean plug_content_digest (
    const PlugPlmInput *input, gboolean is_framed, PlugDigest *digest, GError **error);

/* The header of the LZ4 frame with which @input begins, if that can be made again; or NULL. */
GBytes *plug_content_dup_lz4_header (const PlugPlmInput *input);
