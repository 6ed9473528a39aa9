/* When the keys of an animation fall, and at what rate it was made. Times are seconds. */
#pragma once

#include "formats/gltf/read/budget.h"
#include "formats/rate.h"

/* Times that are closer than this to @seconds count as one. It is a microsecond, or two steps of a
 * float32 where that is more, so that an export to glTF can tell any others apart. */
double plug_key_resolution (double seconds);

/* Every time, as a double and in order, at which one of @tracks has a key. A jump gets one more,
 * just ahead of it, for the value that it leaves. Fails if @budget cannot afford as many frames of
 * @frame_cost, but spends nothing. */
GArray *plug_key_grid_collect (
    const GArray *tracks, const PlugGltfBudget *budget, guint frame_cost, GError **error);

/* The rate at which the keys were baked; else the first common rate that they all fall on, as keys
 * that were set by hand or thinned out do; else 30. */
PlugRate plug_key_grid_find_rate (const GArray *times);
