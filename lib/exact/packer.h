/* Stores a file so that its bytes come back, as the samples of an exact .plm: its description, then
 * its pieces. Memory does not grow with the file. */
#pragma once

#include "exact/cutter.h"
#include "exact/original.h"
#include "plm/copy.h"

typedef struct _PlugPacker PlugPacker;

/* Reads all of @input, to fill in the sizes and hashes of @original. @input must be able to seek,
 * and outlive the packer. To report progress or to stop early, wrap its read function. */
PlugPacker *plug_packer_new (const PlugPlmInput *input, PlugOriginal *original,
    const PlugExactLayout *layout, GError **error);
void plug_packer_free (PlugPacker *packer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPacker, plug_packer_free)

/* A packer decodes each piece that it makes, and hashes the content a second time. This saves both,
 * for a caller that will restore the result and compare it with the file. Call it first. */
void plug_packer_skip_checks (PlugPacker *packer);

/* The next PackedSample. NULL at the end, or with @error set, as when the file has changed. */
GBytes *plug_packer_next (PlugPacker *packer, GError **error);

/* Writes all the samples as a finished .plm file. */
gboolean plug_packer_write (
    PlugPacker *packer, PlugPlmWriteFunc write, gpointer user_data, GError **error);
