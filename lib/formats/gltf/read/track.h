/* The keys of one property, evaluated as glTF defines. Times are the file's own, in seconds. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_TRACK_LINEAR,
  PLUG_TRACK_STEP,
  PLUG_TRACK_CUBIC,
} PlugTrackInterpolation;

/* It owns nothing: the arrays are accessors, which tracks share. */
typedef struct {
  PlugKind kind;
  int node;         /* that the channel targets, also for a scalar */
  const char *name; /* of a scalar; empty for a morph target that has none */
  guint target;     /* the number of a morph target */

  PlugTrackInterpolation interpolation;
  guint n_keys;
  const float *times; /* which never fall */
  /* An element for each key or, if they are cubic, three: in tangent, value and out tangent. */
  const float *elements;
  gsize stride; /* from one element to the next */

  guint last_key; /* where the next search begins */
} PlugTrack;

const float *plug_track_get_value (const PlugTrack *track, guint key);

/* The first and last keys hold outside their span. Of keys at one time, the last counts. */
void plug_track_evaluate (PlugTrack *track, double seconds, float *out);

/* Whether the value changes at once on reaching @key, which is not the first. */
gboolean plug_track_jumps_at (const PlugTrack *track, guint key);

gboolean plug_track_is_constant (const PlugTrack *track);
