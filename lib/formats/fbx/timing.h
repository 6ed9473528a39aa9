/* When the frames of an animation stack fall. Times are seconds. */
#pragma once

#include "formats/fbx/scene.h"

typedef struct {
  PlugRate rate;
  double start;
  double n_frames;    /* at that rate; it may be far too many */
  gboolean is_uneven; /* most curves have keys between those frames */
  guint n_keys_between;
  guint n_keys_outside;
} PlugFbxTiming;

/* @curves are the PlugFbxCurve of @stack, and there is at least one. */
PlugFbxTiming plug_fbx_timing_find (
    const PlugFbxScene *scene, const PlugFbxStack *stack, const GPtrArray *curves);

/* The times of those frames, and if it is uneven of the keys between them, as doubles in order. */
GArray *plug_fbx_timing_list_frames (const PlugFbxTiming *timing, const GPtrArray *curves);
