/* The keys of one number in an FBX file. Times are seconds. */
#pragma once

#include "formats/fbx/tree.h"

/* A time this close to a key's is the key's. Exporters round them. */
#define PLUG_FBX_SAME_TIME 5e-5

typedef enum {
  PLUG_FBX_LINE,
  PLUG_FBX_HOLD,
  PLUG_FBX_HOLD_NEXT,
  PLUG_FBX_CUBIC,
  PLUG_FBX_UNKNOWN, /* a cubic whose tangents are not known; it is taken for a line */
} PlugFbxSegment;

typedef struct {
  double time;
  float value;
  /* The rest is about the way to the next key. A cubic has a tangent at each end, with a slope for
   * each second, and a weight that is its share of the time between the keys. */
  PlugFbxSegment segment;
  float slopes[2];
  float weights[2];
} PlugFbxKey;

typedef struct {
  PlugFbxKey *keys;
  guint n_keys;
  float low, high;  /* it stays between these */
  gboolean goes_on; /* it repeats, or keeps its slope, beyond its keys */
} PlugFbxCurve;

/* @tick is the seconds in the file's unit of time. @allowance is as for plug_fbx_read_array(). */
PlugFbxCurve *plug_fbx_curve_read (const PlugFbxTree *tree, const PlugFbxRecord *record,
    double tick, gsize *allowance, GError **error);
void plug_fbx_curve_free (PlugFbxCurve *curve);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFbxCurve, plug_fbx_curve_free)

/* @curve has at least one key. */
double plug_fbx_curve_evaluate (const PlugFbxCurve *curve, double time);
