#include "model/frame.h"

#include "model/space.h"

#include <string.h>

static void
read_property (const PlugHeader *header, const float *frame, int property, float *out, gsize size)
{
  if (property != PLUG_NONE)
    memcpy (out, frame + header->properties[property].offset, size);
}

static void
write_property (const PlugHeader *header, float *frame, int property, const float *in, gsize size)
{
  if (property != PLUG_NONE)
    memcpy (frame + header->properties[property].offset, in, size);
}

PlugTransform
plug_frame_get_local (const PlugHeader *header, const float *frame, int node)
{
  const PlugNode *moved = &header->nodes[node];
  PlugTransform local = moved->rest;

  read_property (header, frame, moved->translation, local.translation, sizeof local.translation);
  read_property (header, frame, moved->rotation, local.rotation, sizeof local.rotation);
  read_property (header, frame, moved->scale, local.scale, sizeof local.scale);
  return local;
}

void
plug_frame_set_local (const PlugHeader *header, float *frame, int node, const PlugTransform *local)
{
  const PlugNode *moved = &header->nodes[node];

  write_property (header, frame, moved->translation, local->translation, sizeof local->translation);
  write_property (header, frame, moved->rotation, local->rotation, sizeof local->rotation);
  write_property (header, frame, moved->scale, local->scale, sizeof local->scale);
}

int
plug_frame_get_parent (const PlugHeader *header, const float *frame, int node)
{
  const PlugNode *child = &header->nodes[node];

  if (child->moving_parent == PLUG_NONE)
    return child->parent;

  float value = frame[header->properties[child->moving_parent].offset];

  return value >= 0 && value < (float) header->n_nodes && (int) value != node ? (int) value
                                                                              : PLUG_NONE;
}

PlugTransform
plug_frame_get_relative (const PlugHeader *header, const float *frame, int node, int ancestor)
{
  PlugTransform local = plug_frame_get_local (header, frame, node);
  int parent = plug_frame_get_parent (header, frame, node);

  if (parent == ancestor || parent == PLUG_NONE)
    return local;

  PlugAffine pose = plug_affine_from_transform (&local);

  /* Moving parents can form a cycle, so the steps are counted. */
  for (guint i = 0; i < header->n_nodes && parent != ancestor && parent != PLUG_NONE; i++) {
    PlugTransform between = plug_frame_get_local (header, frame, parent);
    PlugAffine above = plug_affine_from_transform (&between);

    pose = plug_affine_multiply (&above, &pose);
    parent = plug_frame_get_parent (header, frame, parent);
  }
  return plug_affine_to_transform (&pose);
}

gboolean
plug_frame_has_finite_motion (const PlugHeader *header, const float *frame, const gboolean *counts)
{
  for (guint index = 0; index < header->n_properties; index++) {
    const PlugProperty *property = &header->properties[index];

    if (!plug_kind_is_motion (property->kind) || (counts != NULL && !counts[property->node]))
      continue;
    for (guint i = 0; i < plug_kind_width (property->kind); i++) {
      if (!isfinite (frame[property->offset + i]))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
plug_frame_is_active (const PlugHeader *header, const float *frame, int node)
{
  int active = header->nodes[node].active;

  return active == PLUG_NONE || frame[header->properties[active].offset] != 0;
}

static gboolean
is_held (const PlugHeader *header, const PlugProperty *property, const float *a, const float *b)
{
  gboolean same = TRUE;

  if (property->kind == PLUG_KIND_DISCRETE)
    return TRUE;
  for (guint i = property->offset; i < property->offset + plug_kind_width (property->kind); i++) {
    if (!isfinite (a[i]) || !isfinite (b[i]))
      return TRUE;
    same &= a[i] == b[i];
  }
  return same ||
      (plug_kind_is_motion (property->kind) &&
          plug_frame_get_parent (header, a, property->node) !=
              plug_frame_get_parent (header, b, property->node));
}

void
plug_value_interpolate (PlugKind kind, const float *a, const float *b, double fraction, float *out)
{
  if (kind == PLUG_KIND_ROTATION) {
    PlugQuat from = plug_quat_normalize (plug_quat_load (a));
    PlugQuat to = plug_quat_normalize (plug_quat_load (b));

    plug_quat_store (plug_quat_slerp (from, to, fraction), out);
    return;
  }
  for (guint i = 0; i < plug_kind_width (kind); i++)
    out[i] = (float) (a[i] + fraction * ((double) b[i] - a[i]));
}

void
plug_frame_interpolate (
    const PlugHeader *header, const float *a, const float *b, double fraction, float *out)
{
  const float *held = fraction >= 1 ? b : a;

  if (out != held && header->n_values > 0)
    memcpy (out, held, header->n_values * sizeof (float));
  if (fraction <= 0 || fraction >= 1)
    return;

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    guint at = property->offset;

    if (!is_held (header, property, a, b))
      plug_value_interpolate (property->kind, a + at, b + at, fraction, out + at);
  }
}
