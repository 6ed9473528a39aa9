#include "codec/bound.h"

#include "codec/curves.h"
#include "model/origin.h"
#include "rig/face.h"

#include <math.h>

PlugBound
plug_bound_or_default (PlugBound asked)
{
  return (PlugBound){
    asked.tolerance != PLUG_LIMIT_UNSET ? asked.tolerance : PLUG_DEFAULT_TOLERANCE,
    asked.distance != PLUG_LIMIT_UNSET ? asked.distance : PLUG_DEFAULT_DISTANCE,
  };
}

PlugBound
plug_bound_inherit (PlugBound asked, const PlugHeader *source)
{
  if ((!source->is_master && plug_bound_is_lossless (source->bound)) ||
      plug_header_get_metadata (source, PLUG_KEY_ROUNDED) != NULL)
    return asked;
  if (asked.tolerance == PLUG_LIMIT_UNSET && source->bound.tolerance < PLUG_DEFAULT_TOLERANCE)
    asked.tolerance = source->bound.tolerance;
  if (asked.distance == PLUG_LIMIT_UNSET && source->bound.distance < PLUG_DEFAULT_DISTANCE)
    asked.distance = source->bound.distance;
  return asked;
}

void
plug_header_add_coding (PlugHeader *header, PlugBound bound)
{
  header->bound = plug_bound_add (header->bound, bound);
  header->is_master = FALSE;
  plug_header_set_metadata (header, PLUG_KEY_ROUNDED, NULL);
}

gboolean
plug_property_is_shape (const PlugHeader *header, const PlugProperty *property)
{
  /* Every scalar in a PLUME scene is a blend shape. */
  return plug_face_find (property->name) >= 0 ||
      plug_header_get_metadata (header, PLUG_KEY_SPARSE_UPDATES) != NULL;
}

gboolean
plug_values_are_whole (const float *values, gsize n_values)
{
  for (gsize i = 0; i < n_values; i++) {
    if (isfinite (values[i]) && values[i] != truncf (values[i]))
      return FALSE;
  }
  return TRUE;
}
