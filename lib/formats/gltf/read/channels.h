/* Reading the channels of a file's animations as tracks. */
#pragma once

#include "formats/gltf/nodes.h"
#include "formats/gltf/read/budget.h"
#include "formats/gltf/read/track.h"

typedef struct _PlugChannelReader PlugChannelReader;

/* The arguments must outlive the reader, and the reader its tracks. */
PlugChannelReader *plug_channel_reader_new (
    PlugGltfAsset *asset, const GArray *nodes, PlugGltfBudget *budget);
void plug_channel_reader_free (PlugChannelReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugChannelReader, plug_channel_reader_free)

/* A PlugTrack for each channel of motion, and for each morph target in a channel of weights. */
GArray *plug_channel_reader_read (
    PlugChannelReader *reader, const PlugJsonValue *animation, GError **error);

/* A sentence for each cause for which channels have been left out so far. */
GStrv plug_channel_reader_list_losses (const PlugChannelReader *reader);
