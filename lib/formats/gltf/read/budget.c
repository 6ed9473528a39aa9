#include "formats/gltf/read/budget.h"

#include "base/error.h"
#include "base/limits.h"

/* However small they are, a file can then have no more frames than one stream may have made up. */
#define MIN_FRAME_COST (PLUG_MAX_GLTF_SAMPLES / PLUG_MAX_FILLED_FRAMES)

gboolean
plug_gltf_spend_on_keys (PlugGltfBudget *budget, guint64 n_values, GError **error)
{
  budget->n_key_values += n_values;
  return budget->n_key_values <= PLUG_MAX_GLTF_VALUES ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "the file's keys hold more values than the limit of %d million",
          PLUG_MAX_GLTF_VALUES / 1000000);
}

gboolean
plug_gltf_spend_on_header (PlugGltfBudget *budget, guint n_items, GError **error)
{
  budget->n_header_items += n_items;
  return budget->n_header_items <= PLUG_MAX_GLTF_ITEMS ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "the file's streams have more nodes and properties than the limit of %d million in all",
          PLUG_MAX_GLTF_ITEMS / 1000000);
}

gboolean
plug_gltf_spend_on_frames (PlugGltfBudget *budget, double n_frames, guint n_items, GError **error)
{
  double cost = n_frames * MAX (n_items, MIN_FRAME_COST);

  if (cost + (double) budget->n_samples > PLUG_MAX_GLTF_SAMPLES)
    return plug_fail (error, PLUG_ERROR_LIMIT,
        "the file would give more than the limit of 10,000,000 frames, or of 1,000 million nodes "
        "and values in all its frames; check the times of its keys");
  budget->n_samples += (guint64) cost;
  return TRUE;
}
