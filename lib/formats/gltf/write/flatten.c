#include "formats/gltf/write/flatten.h"

#include "base/error.h"
#include "base/units.h"
#include "formats/gltf/write/stream.h"
#include "formats/number.h"
#include "formats/text.h"
#include "model/difference.h"
#include "model/frame.h"
#include "model/origin.h"
#include "model/remap.h"
#include "rig/face.h"

#include <string.h>

/* A smaller loss than this, in metres or as a weight, is only rounding and is not reported. */
#define MIN_LOSS 1e-5

#define MAX_NAMES 8 /* in one warning */

void
plug_gltf_flat_clear (PlugGltfFlat *flat)
{
  g_clear_pointer (&flat->header, plug_header_unref);
  g_clear_pointer (&flat->samples.clip, plug_clip_free);
  g_clear_pointer (&flat->samples.seconds, g_free);
}

/* Replaces values that are not finite with @previous, and returns whether there were any. A
 * rotation is also normalized, and negated if that brings it nearer to @previous. */
static gboolean
repair (PlugKind kind, float *values, const float *previous)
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
repair_transform (PlugTransform *transform)
{
  static const PlugTransform identity = PLUG_TRANSFORM_IDENTITY;

  repair (PLUG_KIND_TRANSLATION, transform->translation, identity.translation);
  repair (PLUG_KIND_ROTATION, transform->rotation, identity.rotation);
  repair (PLUG_KIND_SCALE, transform->scale, identity.scale);
}

typedef struct {
  PlugHeader *source;
  gboolean *detached; /* by node: it changes parent, so it becomes a root and moves in the world */
  gboolean any_detached;
  PlugPose *pose;
  PlugRemap *remap;
  PlugGltfFlat *flat;
  double *origins;     /* by value of a flat frame, or NULL */
  float *full_weights; /* by flat property */

  /* What was lost, for warnings: the first or worst property or node, and by how much. */
  int repaired; /* not finite */
  guint64 n_repaired;
  int sheared; /* by being detached */
  double shear;
  int rounded; /* by adding its origin */
  double rounding;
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
    repair_transform (&node.rest);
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
    repair (property.kind, &property.default_value, &(float){ 0 });
    property.default_value /= plug_face_full_weight (source, (int) i);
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
    double shear = plug_node_distance (flattener->source, &flattener->pose->world[i], &kept);

    plug_frame_set_local (flattener->flat->header, out, (int) i, &world);
    if (shear > flattener->shear) {
      flattener->shear = shear;
      flattener->sheared = (int) i;
    }
  }
}

static void
restore_scalar (Flattener *flattener, guint index, float *frame)
{
  guint at = flattener->flat->header->properties[index].offset;
  double value = (frame[at] + (flattener->origins != NULL ? flattener->origins[at] : 0)) /
      flattener->full_weights[index];

  frame[at] = (float) value;
  if (isfinite (frame[at]) && fabs (frame[at] - value) > flattener->rounding) {
    flattener->rounding = fabs (frame[at] - value);
    flattener->rounded = (int) index;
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

    if (property->kind == PLUG_KIND_SCALAR)
      restore_scalar (flattener, i, out);
    if (repair (property->kind, out + property->offset, previous + property->offset) &&
        flattener->n_repaired++ == 0)
      flattener->repaired = (int) i;
  }
}

static PlugClip *
flatten_frames (Flattener *flattener, const PlugClip *clip)
{
  PlugHeader *header = flattener->flat->header;
  gsize size = (header->n_values + 1) * sizeof (float);
  g_autoptr (PlugRemap) remap = plug_remap_new (flattener->source, header);
  g_autofree double *origins = plug_header_dup_origins (header);
  g_autofree float *full_weights = g_new (float, header->n_properties + 1);
  g_autofree float *previous = g_memdup2 (header->defaults, size);
  g_autofree float *values = g_malloc0 (size);
  PlugClip *frames = plug_clip_new (header->n_values);

  for (guint i = 0; i < header->n_properties; i++)
    full_weights[i] = plug_face_full_weight (header, (int) i);
  flattener->remap = remap;
  flattener->origins = origins;
  flattener->full_weights = full_weights;

  plug_clip_reserve (frames, clip->n_frames);
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    if (entry.values == NULL) {
      plug_clip_add_gap (frames, entry.time, 0);
      continue;
    }
    flatten_frame (flattener, entry.values, previous, values);
    plug_clip_add_frame (frames, entry.time, 0, values);
    memcpy (previous, values, size);
  }
  return frames;
}

static void G_GNUC_PRINTF (3, 4)
    warn_about (const PlugGltfOptions *options, const char *name, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *message = g_strconcat (plug_excerpt (name, -1).text, " ", cause, NULL);

  options->warn (options->user_data, message);
}

/* Nanoseconds from the start of each gap to the frame that ends it. */
static guint64
measure_gaps (const PlugClip *frames)
{
  guint64 total = 0;

  for (guint i = 0; i < frames->n_gaps; i++) {
    const PlugGap *gap = &frames->gaps[i];

    if (gap->next_frame < frames->n_frames && (i == 0 || gap[-1].next_frame != gap->next_frame))
      total += frames->times[gap->next_frame] - gap->time;
  }
  return total;
}

static void
warn_of_losses (const Flattener *flattener, guint64 held, const PlugGltfOptions *options)
{
  const PlugHeader *header = flattener->flat->header;
  const PlugGltfSamples *samples = &flattener->flat->samples;

  if (flattener->n_repaired > 0) {
    g_autofree char *name = plug_header_dup_property_name (header, flattener->repaired);

    warn_about (options, name,
        "has values that are missing or not finite; in glTF it keeps its last good value there "
        "(%" G_GUINT64_FORMAT " such in the stream)",
        flattener->n_repaired);
  }
  if (flattener->shear > MAX (options->bound.distance, MIN_LOSS))
    warn_about (options, header->nodes[flattener->sheared].label,
        "changes parent under an uneven scale; glTF keeps its position, but not its shear of %s mm",
        plug_number_text ("%.2f", flattener->shear * 1000).text);
  if (held > 0)
    warn_about (options, header->name,
        "has %s s in which nothing was measured; glTF has no gaps, so values are held there",
        plug_number_text ("%.3f", (double) held / PLUG_SECOND).text);
  if (samples->n_crowded > 0)
    warn_about (options, header->name,
        "has frames too near the next for glTF's float32 times (%u, the first at %s s); the error "
        "bound does not hold for those",
        samples->n_crowded,
        plug_number_text ("%.3f", (double) samples->first_crowded / PLUG_SECOND).text);
}

static gboolean
check_rounding (const Flattener *flattener, const PlugGltfOptions *options, GError **error)
{
  if (flattener->rounding <= MAX (options->bound.tolerance, MIN_LOSS))
    return TRUE;

  g_autofree char *name =
      plug_header_dup_property_name (flattener->flat->header, flattener->rounded);

  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "%s has more digits than glTF's float32 holds, and would be off by up to %s; leave it out "
      "with --select, or raise --tolerance",
      plug_excerpt (name, -1).text, plug_number_text ("%.2g", flattener->rounding).text);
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
  };

  find_detached (&flattener, clip);
  flat->header = flatten_header (&flattener, error);
  if (flat->header == NULL)
    return FALSE;

  g_autoptr (PlugClip) frames = flatten_frames (&flattener, clip);

  g_clear_pointer (&clip, plug_clip_free);
  if (!check_rounding (&flattener, options, error))
    return FALSE;
  flat->samples = plug_gltf_sample (flat->header, frames, plug_bound_is_lossless (options->bound));
  warn_of_losses (&flattener, measure_gaps (frames), options);
  return TRUE;
}

void
plug_gltf_warn_of_names (const PlugGltfOptions *options, const GPtrArray *names, const char *cause)
{
  g_autoptr (GString) message = g_string_new (cause);

  for (guint i = 0; i < MIN (names->len, MAX_NAMES); i++)
    g_string_append_printf (
        message, "%s%s", i == 0 ? ": " : ", ", plug_excerpt (names->pdata[i], -1).text);
  if (names->len > MAX_NAMES)
    g_string_append_printf (message, " and %u more", names->len - MAX_NAMES);
  if (names->len > 0)
    options->warn (options->user_data, message->str);
}
