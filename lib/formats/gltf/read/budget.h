/* What reading the animations of one file may cost. Animations share nodes and accessors, and two
 * keys can be days apart, so the size of the file says little about that. */
#pragma once

#include <glib.h>

/* What has been spent. Start from zeros. */
typedef struct {
  guint64 n_key_values;
  guint64 n_header_items;
  guint64 n_samples;
} PlugGltfBudget;

/* Each fails if that goes past a limit. */
gboolean plug_gltf_spend_on_keys (PlugGltfBudget *budget, guint64 n_values, GError **error);
gboolean plug_gltf_spend_on_header (PlugGltfBudget *budget, guint n_items, GError **error);
gboolean plug_gltf_spend_on_frames (
    PlugGltfBudget *budget, double n_frames, guint n_items, GError **error);
