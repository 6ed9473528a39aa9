#include "compare/pairing.h"

#include "model/remap.h"

#define TELLING_DISTANCE 0.01

/* A table has poses but no hierarchy, and does not say whether they are local or in the world. The
 * first frame that clearly fits one reading better settles it. */
typedef enum {
  POSES_UNDECIDED,
  POSES_LOCAL,
  POSES_WORLD,
} Reading;

struct _CliPairing {
  PlugRemap *remap; /* from the second header to the first */
  PlugPose *a;
  PlugPose *b;
  PlugPose *overlaid;
  float *overlay; /* a frame of the first header, with the second's values where it has them */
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
    if (shared[i] != PLUG_NONE && header->nodes[i].parent != PLUG_NONE)
      return FALSE;
  }
  return !header->has_moving_parents;
}

CliPairing *
cli_pairing_new (PlugHeader *a, PlugHeader *b)
{
  CliPairing *pairing = g_new (CliPairing, 1);
  g_autoptr (PlugHeader) to = dup_for_matching (a, b);
  g_autoptr (PlugHeader) from = dup_for_matching (b, a);

  pairing->remap = plug_remap_new (from, to);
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
cli_pairing_free (CliPairing *pairing)
{
  plug_remap_free (pairing->remap);
  plug_pose_free (pairing->a);
  plug_pose_free (pairing->b);
  plug_pose_free (pairing->overlaid);
  g_free (pairing->overlay);
  g_free (pairing);
}

gboolean
cli_pairing_is_for (const CliPairing *pairing, const PlugHeader *a, const PlugHeader *b)
{
  return pairing->a->header == a && pairing->b->header == b;
}

static guint
count_scalars (const PlugHeader *header, const int *only_with)
{
  guint count = 0;

  for (guint i = 0; i < header->n_properties; i++)
    count += !plug_kind_is_motion (header->properties[i].kind) &&
        (only_with == NULL || only_with[i] != PLUG_NONE);
  return count;
}

CliOverlap
cli_pairing_get_overlap (const CliPairing *pairing)
{
  const PlugHeader *headers[] = { pairing->a->header, pairing->b->header };
  CliOverlap overlap = { .n_scalars =
                             count_scalars (headers[0], pairing->remap->source_properties) };

  for (guint i = 0; i < headers[0]->n_nodes; i++)
    overlap.n_nodes += pairing->remap->source_nodes[i] != PLUG_NONE;
  for (guint i = 0; i < G_N_ELEMENTS (headers); i++)
    overlap.n_unshared[i] = headers[i]->n_nodes - overlap.n_nodes +
        count_scalars (headers[i], NULL) - overlap.n_scalars;
  return overlap;
}

static void
overlay (CliPairing *pairing, const float *a, const float *b)
{
  const PlugHeader *header = pairing->a->header;

  plug_remap_apply (pairing->remap, b, pairing->overlay);
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (pairing->remap->source_properties[i] == PLUG_NONE)
      memcpy (pairing->overlay + property->offset, a + property->offset,
          plug_kind_width (property->kind) * sizeof (float));
  }
}

/* Each under its own hierarchy and rest pose. The first pose is up to date. */
static void
measure_in_world (CliPairing *pairing, const float *b, PlugDifference *worst)
{
  worst->distance = 0;
  worst->node = PLUG_NONE;
  plug_pose_update (pairing->b, b);
  for (guint i = 0; i < pairing->a->header->n_nodes; i++) {
    int other = pairing->remap->source_nodes[i];

    if (other == PLUG_NONE)
      continue;

    double distance = plug_node_distance (&pairing->a->world[i], &pairing->b->world[other]);

    if (distance > worst->distance) {
      worst->distance = distance;
      worst->node = (int) i;
    }
  }
}

PlugDifference
cli_pairing_measure (CliPairing *pairing, const float *a, const float *b)
{
  overlay (pairing, a, b);

  PlugDifference local = plug_frame_difference (pairing->a, a, pairing->overlaid, pairing->overlay);
  PlugDifference world = local;

  if (pairing->reading != POSES_LOCAL)
    measure_in_world (pairing, b, &world);
  if (pairing->reading != POSES_UNDECIDED)
    return pairing->reading == POSES_LOCAL ? local : world;
  if (fabs (local.distance - world.distance) > TELLING_DISTANCE)
    pairing->reading = local.distance < world.distance ? POSES_LOCAL : POSES_WORLD;
  return local.distance < world.distance ? local : world;
}
