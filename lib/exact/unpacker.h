/* Makes a stored file again of its content, and checks that against the stored hash. */
#pragma once

#include "exact/original.h"
#include "plm/copy.h"

typedef struct _PlugUnpacker PlugUnpacker;

/* @write gets the bytes of the file. It may be NULL, only to check the content. */
PlugUnpacker *plug_unpacker_new (
    const PlugOriginal *original, PlugPlmWriteFunc write, gpointer user_data, GError **error);
void plug_unpacker_free (PlugUnpacker *unpacker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugUnpacker, plug_unpacker_free)

/* The content of each piece, in order. */
gboolean plug_unpacker_add (PlugUnpacker *unpacker, GBytes *content, GError **error);

/* What has been written is the file only if this succeeds. */
gboolean plug_unpacker_finish (PlugUnpacker *unpacker, GError **error);
