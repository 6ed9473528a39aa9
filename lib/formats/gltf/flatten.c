#include "formats/gltf/flatten.h"

#include "base/units.h"
#include "formats/gltf/stream.h"
#include "formats/text.h"
#include "model/difference.h"
#include "model/frame.h"
#include "model/remap.h"

#include <string.h>

/* A pose is held through a gap until this many nanoseconds ahead of the next frame. Importers merge
 * keys that are much closer. */
#define JUMP_TIME PLUG_MILLISECOND

void
plug_gltf_flat_clear (PlugGltfFlat *flat)
{
  g_clear_pointer (&flat->header, plug_header_unref);
  g_clear_pointer (&flat->clip, plug_clip_free);
  g_clear_pointer (&flat->seconds, g_free);
}

/* Replaces what is not finite with @previous, and makes a rotation a unit quaternion on the side of
 * @previous. Returns whether anything was replaced. */
static gboolean
mend (PlugKind kind, float *values, const float *previous)
{
  gboolean finite = TRUE;

  for (guint i = 0; i < plug_kind_width (kind); i++)
    finite &= isfinite (values[i]) != 0;
  for (guint i = 0; i < plug_kind_width (kind) && !finite; i++) {
    if (kind == PLUG_KIND_ROTATION || !isfinite (values[i]))
      values[i] = previous[i];
  }
  if (kind == PLUG_KIND_ROTATION) {
    PlugQuat q = plug_quat_load (values);

    if (fabs (plug_quat_dot (q, q) - 1) > 1e-6)
      q = plug_quat_normalize (q);
    if (plug_quat_dot (q, plug_quat_load (previous)) < 0)
      q = plug_quat_scale (q, -1);
    plug_quat_store (q, values);
    for (guint i = 0; i < 4; i++)
      values[i] = CLAMP (values[i], -1, 1);
  }
  return !finite;
}

static void
mend_transform (PlugTransform *transform)
{
  static const PlugTransform identity = PLUG_TRANSFORM_IDENTITY;

  mend (PLUG_KIND_TRANSLATION, transform->translation, identity.translation);
  mend (PLUG_KIND_ROTATION, transform->rotation, identity.rotation);
  mend (PLUG_KIND_SCALE, transform->scale, identity.scale);
}

typedef struct {
  PlugHeader *source;
  gboolean *detached; /* by node: it changes parent, so it becomes a root and moves in the world */
  gboolean any_detached;
  PlugPose *pose;
  PlugRemap *remap;
  PlugGltfFlat *flat;
  int mended;  /* the first property that was not finite */
  int sheared; /* the first node that lost more than the bound by being detached */
  double distance;
} Flattener;

static void
find_detached (Flattener *flattener, const PlugClip *clip)
{
  const PlugHeader *source = flattener->source;

  for (guint node = 0; node < source->n_nodes; node++) {
    const PlugNode *child = &source->nodes[node];

    for (guint i = 0; i < clip->n_frames && child->moving_parent != PLUG_NONE; i++)
      flattener->detached[node] |=
          plug_frame_get_parent (source, plug_clip_frame (clip, i), (int) node) != child->parent;
    flattener->any_detached |= flattener->detached[node];
  }
}

static PlugHeader *
flatten_header (Flattener *flattener, GError **error)
{
  const PlugHeader *source = flattener->source;
  g_autoptr (PlugHeader) header = plug_header_copy_empty (source);

  plug_pose_update (flattener->pose, source->defaults);
  for (guint i = 0; i < source->n_nodes; i++) {
    PlugNode node = source->nodes[i];

    if (flattener->detached[i])
      node.rest = plug_affine_to_transform (&flattener->pose->world[i]);
    mend_transform (&node.rest);
    plug_header_add_node_like (header, &node, flattener->detached[i] ? PLUG_NONE : node.parent);
    for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
      const int moved[] = { node.translation, node.rotation, node.scale };

      if (flattener->detached[i] || moved[kind - PLUG_KIND_TRANSLATION] != PLUG_NONE)
        plug_header_add_motion (header, (int) i, kind);
    }
  }
  for (guint i = 0; i < source->n_properties; i++) {
    PlugProperty property = source->properties[i];

    if (plug_kind_is_motion (property.kind) ||
        (property.node != PLUG_NONE && source->nodes[property.node].moving_parent == (int) i))
      continue;
    mend (property.kind, &property.default_value, &(float){ 0 });
    plug_header_add_property_like (header, &property, property.node);
  }
  return plug_header_seal (header, error) ? g_steal_pointer (&header) : NULL;
}

static void
place_detached (Flattener *flattener, const float *values, float *out)
{
  plug_pose_update (flattener->pose, values);
  for (guint i = 0; i < flattener->source->n_nodes; i++) {
    if (!flattener->detached[i])
      continue;

    PlugTransform world = plug_affine_to_transform (&flattener->pose->world[i]);
    PlugAffine kept = plug_affine_from_transform (&world);

    plug_frame_set_local (flattener->flat->header, out, (int) i, &world);
    if (flattener->sheared == PLUG_NONE &&
        plug_node_distance (&flattener->pose->world[i], &kept) > MAX (flattener->distance, 1e-5))
      flattener->sheared = (int) i;
  }
}

static void
flatten_frame (Flattener *flattener, const float *values, const float *previous, float *out)
{
  const PlugHeader *header = flattener->flat->header;

  plug_remap_apply (flattener->remap, values, out);
  if (flattener->any_detached)
    place_detached (flattener, values, out);
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (mend (property->kind, out + property->offset, previous + property->offset) &&
        flattener->mended == PLUG_NONE)
      flattener->mended = (int) i;
  }
}

/* A frame replaces an earlier one whose time is the same float. */
static void
add_timed_frame (PlugGltfFlat *flat, guint64 time, const float *values)
{
  float seconds = (float) ((double) time / PLUG_SECOND);

  if (flat->clip->n_frames > 0 && flat->seconds[flat->clip->n_frames - 1] == seconds)
    flat->clip->n_frames--;
  flat->seconds[flat->clip->n_frames] = seconds;
  plug_clip_add_frame (flat->clip, time, 0, values);
}

static void
flatten_frames (Flattener *flattener, const PlugClip *clip)
{
  PlugGltfFlat *flat = flattener->flat;
  gsize size = (flat->header->n_values + 1) * sizeof (float);
  g_autofree float *previous = g_memdup2 (flat->header->defaults, size);
  g_autofree float *values = g_malloc0 (size);
  gboolean follows_gap = FALSE;

  flat->clip = plug_clip_new (flat->header->n_values);
  flat->seconds = g_new0 (double, (gsize) clip->n_frames + clip->n_gaps + 1);
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    if (entry.values == NULL) {
      follows_gap = flat->clip->n_frames > 0;
      continue;
    }
    /* Late in a long take a float cannot tell one millisecond from the next. */
    guint64 jump = MAX (JUMP_TIME, entry.time >> 22);

    if (follows_gap && entry.time - flat->clip->end > 2 * jump)
      add_timed_frame (flat, entry.time - jump, previous);
    flatten_frame (flattener, entry.values, previous, values);
    add_timed_frame (flat, entry.time, values);
    memcpy (previous, values, size);
    follows_gap = FALSE;
  }
}

static void
warn_about (const PlugGltfOptions *options, const char *name, const char *cause)
{
  g_autofree char *message = g_strconcat (plug_excerpt (name, -1).text, cause, NULL);

  options->warn (options->user_data, message);
}

gboolean
plug_gltf_flatten (const PlugGltfStream *stream, const PlugGltfOptions *options, PlugGltfFlat *flat,
    GError **error)
{
  PlugHeader *source = plug_gltf_stream_get_union (stream);

  if (source == NULL)
    return TRUE;

  g_autoptr (PlugClip) clip = plug_gltf_stream_merge (stream);
  g_autoptr (PlugPose) pose = plug_pose_new (source);
  g_autofree gboolean *detached = g_new0 (gboolean, source->n_nodes + 1);
  Flattener flattener = {
    .source = source,
    .detached = detached,
    .pose = pose,
    .flat = flat,
    .mended = PLUG_NONE,
    .sheared = PLUG_NONE,
    .distance = options->bound.distance,
  };

  find_detached (&flattener, clip);
  flat->header = flatten_header (&flattener, error);
  if (flat->header == NULL)
    return FALSE;
  flattener.remap = plug_remap_new (source, flat->header);
  flatten_frames (&flattener, clip);
  plug_remap_free (flattener.remap);

  if (flattener.mended != PLUG_NONE) {
    g_autofree char *name = plug_header_dup_property_name (flat->header, flattener.mended);

    warn_about (options, name,
        " has values that are missing or not finite; in glTF it keeps its last good value there");
  }
  if (flattener.sheared != PLUG_NONE)
    warn_about (options, flat->header->nodes[flattener.sheared].label,
        " changes parent under an uneven scale; glTF keeps its position, but not its shear");
  return TRUE;
}
