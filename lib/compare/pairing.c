#include "compare/pairing.h"

#include "base/containers.h"
#include "model/origin.h"
#include "model/remap.h"
#include "rig/face.h"

#define DECISIVE_DISTANCE 0.01

/* A table has poses but no hierarchy, and does not say whether they are local or in the world. The
 * first frame that fits one of the two clearly better decides. */
typedef enum {
  POSES_UNDECIDED,
  POSES_LOCAL,
  POSES_WORLD,
} Reading;

/* A scalar or discrete property of both headers. The second's value x @gain + @shift is on the
 * first's scale. */
typedef struct {
  int property; /* of the first */
  guint offsets[2];
  double gain;
  double shift;
} Scalar;

struct _PlugPairing {
  PlugRemap *remap; /* from the second header to the first */
  GArray *scalars;
  int *nodes; /* for each node of the first header that is measured: the second's, or PLUG_NONE */
  PlugPose *a;
  PlugPose *b;
  PlugPose *overlaid;
  float *overlay; /* a frame of the first header, with the second's motion where it has any */
  Reading reading;
};

static gboolean
has_ids (const PlugHeader *header)
{
  return header->n_nodes > 0 && header->nodes[0].id != NULL;
}

/* Text formats keep labels, but not ids. */
static PlugHeader *
dup_for_matching (PlugHeader *header, const PlugHeader *other)
{
  if (!has_ids (header) || has_ids (other))
    return plug_header_ref (header);

  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  for (guint i = 0; i < copy->n_nodes; i++) {
    copy->nodes[i].name = plug_header_keep_string (copy, header->nodes[i].label);
    copy->nodes[i].id = NULL;
  }
  return plug_header_seal (copy, NULL) ? g_steal_pointer (&copy) : plug_header_ref (header);
}

/* Whether no node that is @shared has a parent. */
static gboolean
is_flat (const PlugHeader *header, const int *shared)
{
  for (guint i = 0; i < header->n_nodes; i++) {
    if (shared[i] != PLUG_NONE && header->nodes[i].parent != PLUG_NONE &&
        plug_header_find_origin_node (header, (int) i) == PLUG_NONE)
      return FALSE;
  }
  return !header->has_moving_parents;
}

/* Blend shapes are matched by meaning, since tools spell them differently; the rest by name. */
static void
pair_scalars (PlugPairing *pairing, const PlugHeader *a, const PlugHeader *b)
{
  const PlugFaceMap faces[] = { plug_face_map (a), plug_face_map (b) };
  g_autofree double *origins_a = plug_header_dup_origins (a);
  g_autofree double *origins_b = plug_header_dup_origins (b);

  pairing->scalars = g_array_new (FALSE, FALSE, sizeof (Scalar));
  for (int i = 0; i < (int) a->n_properties; i++) {
    int shape = plug_face_map_shape (&faces[0], i);
    int other = shape != PLUG_NONE ? faces[1].shapes[shape] : pairing->remap->source_properties[i];

    if (other == PLUG_NONE || plug_kind_is_motion (a->properties[i].kind))
      continue;

    Scalar scalar = { i, { a->properties[i].offset, b->properties[other].offset }, 1, 0 };

    if (shape != PLUG_NONE)
      scalar.gain = (double) plug_face_full_weight (a, i) / plug_face_full_weight (b, other);
    scalar.shift = (origins_b != NULL ? origins_b[scalar.offsets[1]] * scalar.gain : 0) -
        (origins_a != NULL ? origins_a[scalar.offsets[0]] : 0);
    g_array_append_val (pairing->scalars, scalar);
  }
}

static guint
count_origin_nodes (const PlugHeader *header)
{
  guint count = 0;

  for (int i = 0; i < (int) header->n_nodes; i++)
    count += plug_header_find_origin_node (header, i) != PLUG_NONE;
  return count;
}

/* Origin nodes are left out: two files may choose different ones for the same motion. */
static void
pair_nodes (PlugPairing *pairing, const PlugHeader *a)
{
  pairing->nodes = g_memdup2 (pairing->remap->source_nodes, a->n_nodes * sizeof (int));
  for (int i = 0; i < (int) a->n_nodes; i++) {
    int origin = plug_header_find_origin_node (a, i);

    if (origin != PLUG_NONE)
      pairing->nodes[origin] = PLUG_NONE;
  }
}

PlugPairing *
plug_pairing_new (PlugHeader *a, PlugHeader *b)
{
  PlugPairing *pairing = g_new (PlugPairing, 1);
  g_autoptr (PlugHeader) to = dup_for_matching (a, b);
  g_autoptr (PlugHeader) from = dup_for_matching (b, a);

  pairing->remap = plug_remap_new (from, to);
  pair_scalars (pairing, a, b);
  pair_nodes (pairing, a);
  pairing->a = plug_pose_new (a);
  pairing->b = plug_pose_new (b);
  pairing->overlaid = plug_pose_new (a);
  pairing->overlay = g_new (float, a->n_values + 1);
  pairing->reading =
      is_flat (a, pairing->remap->source_nodes) == is_flat (b, pairing->remap->target_nodes)
      ? POSES_WORLD
      : POSES_UNDECIDED;
  return pairing;
}

void
plug_pairing_free (PlugPairing *pairing)
{
  plug_remap_free (pairing->remap);
  g_array_unref (pairing->scalars);
  g_free (pairing->nodes);
  plug_pose_free (pairing->a);
  plug_pose_free (pairing->b);
  plug_pose_free (pairing->overlaid);
  g_free (pairing->overlay);
  g_free (pairing);
}

gboolean
plug_pairing_is_for (const PlugPairing *pairing, const PlugHeader *a, const PlugHeader *b)
{
  return pairing->a->header == a && pairing->b->header == b;
}

PlugOverlap
plug_pairing_get_overlap (const PlugPairing *pairing)
{
  const PlugHeader *headers[] = { pairing->a->header, pairing->b->header };
  PlugOverlap overlap = { .n_scalars = pairing->scalars->len };

  for (guint i = 0; i < headers[0]->n_nodes; i++)
    overlap.n_nodes += pairing->nodes[i] != PLUG_NONE;
  for (guint i = 0; i < G_N_ELEMENTS (headers); i++) {
    guint n_all = headers[i]->n_nodes - count_origin_nodes (headers[i]) +
        plug_header_count_non_motion (headers[i]);

    overlap.n_unshared[i] = n_all - MIN (overlap.n_nodes + overlap.n_scalars, n_all);
  }
  return overlap;
}

static gboolean
moves_nodes (const PlugHeader *header, const PlugProperty *property)
{
  return plug_kind_is_motion (property->kind) ||
      (property->node != PLUG_NONE &&
          header->nodes[property->node].moving_parent == property - header->properties);
}

static void
overlay (PlugPairing *pairing, const float *a, const float *b)
{
  const PlugHeader *header = pairing->a->header;

  plug_remap_apply (pairing->remap, b, pairing->overlay);
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (pairing->remap->source_properties[i] == PLUG_NONE || !moves_nodes (header, property))
      memcpy (pairing->overlay + property->offset, a + property->offset,
          plug_kind_width (property->kind) * sizeof (float));
  }
}

/* Places each frame by its own hierarchy and rest pose. pairing->a must be up to date. */
static void
measure_in_world (PlugPairing *pairing, const float *b, PlugDifference *worst)
{
  worst->distance = 0;
  worst->node = PLUG_NONE;
  plug_pose_update (pairing->b, b);
  for (guint i = 0; i < pairing->a->header->n_nodes; i++) {
    int other = pairing->nodes[i];

    if (other == PLUG_NONE)
      continue;

    double distance =
        plug_node_distance (pairing->a->header, &pairing->a->world[i], &pairing->b->world[other]);

    if (distance > worst->distance) {
      worst->distance = distance;
      worst->node = (int) i;
    }
  }
}

static void
measure_scalars (const PlugPairing *pairing, const float *a, const float *b, PlugDifference *worst)
{
  const PlugHeader *header = pairing->a->header;

  PLUG_FOR_ELEMENTS (const Scalar, scalar, pairing->scalars) {
    const PlugProperty *property = &header->properties[scalar->property];
    double error = plug_value_error (property->kind, a[scalar->offsets[0]],
        b[scalar->offsets[1]] * scalar->gain + scalar->shift);

    /* The overlay has dealt with `parent`, whose indices differ from one header to the other. */
    if (error > worst->scalar && !moves_nodes (header, property)) {
      worst->scalar = error;
      worst->property = scalar->property;
    }
  }
}

PlugDifference
plug_pairing_measure (PlugPairing *pairing, const float *a, const float *b)
{
  overlay (pairing, a, b);

  PlugDifference local;

  if (pairing->reading == POSES_WORLD) {
    local = plug_frame_value_difference (pairing->a->header, a, pairing->overlay);
    plug_pose_update (pairing->a, a);
  } else {
    local = plug_frame_difference (pairing->a, a, pairing->overlaid, pairing->overlay);
  }
  measure_scalars (pairing, a, b, &local);

  PlugDifference world = local;

  if (pairing->reading != POSES_LOCAL)
    measure_in_world (pairing, b, &world);
  if (pairing->reading != POSES_UNDECIDED)
    return pairing->reading == POSES_LOCAL ? local : world;
  if (fabs (local.distance - world.distance) > DECISIVE_DISTANCE)
    pairing->reading = local.distance < world.distance ? POSES_LOCAL : POSES_WORLD;
  return local.distance < world.distance ? local : world;
}
