/* Nodes are written from the roots down, each against its parent as that will be decoded. Probes
 * only guide the choices. The guarantee comes from measuring every node in every frame, and from
 * starting again, more strictly, if one is out of bounds. */
#include "codec/curves/motion.h"

#include "codec/curves.h"
#include "codec/curves/error-split.h"
#include "codec/curves/transform-encode.h"
#include "model/difference.h"
#include "model/frame.h"

/* A child can make up for its parent's error in two frames, but not between them if it turns fast.
 * So a keyframed stream is also measured at this many even moments between each two. */
#define N_BETWEEN 3

/* A node's world transform by frame, and then by moment between frames. It is freed once its last
 * child has been written. */
typedef struct {
  PlugAffine *original;
  PlugAffine *decoded;
  guint n_waiting;
} WorldTrack;

typedef struct {
  PlugChunkWriter *writer;
  PlugBudget *budget;
  WorldTrack *worlds;
  guint n_moments; /* in a WorldTrack, frames included */
} Pass;

static void
write_exactly (PlugChunkWriter *writer, const PlugHeader *header, const PlugClip *clip)
{
  g_autoptr (PlugTrack) track = plug_track_new (clip->n_frames);

  for (guint i = 0; i < header->n_properties; i++) {
    if (!plug_kind_is_motion (header->properties[i].kind))
      continue;
    plug_track_load (track, header, clip, (int) i);
    plug_track_write_exact (writer, track);
  }
}

static void
clear_world_track (WorldTrack *world)
{
  g_clear_pointer (&world->original, g_free);
  g_clear_pointer (&world->decoded, g_free);
}

static void
start_at_parent (Pass *pass, guint node)
{
  const PlugHeader *header = pass->budget->header;
  const PlugClip *clip = pass->budget->clip;
  WorldTrack *world = &pass->worlds[node];

  world->original = g_new (PlugAffine, pass->n_moments);
  world->decoded = g_new (PlugAffine, pass->n_moments);
  for (guint frame = 0; frame < pass->n_moments; frame++) {
    int parent = frame < clip->n_frames
        ? plug_frame_get_parent (header, plug_clip_frame (clip, frame), (int) node)
        : header->nodes[node].parent;
    gboolean is_root = parent == PLUG_NONE;

    world->original[frame] = is_root ? PLUG_AFFINE_IDENTITY : pass->worlds[parent].original[frame];
    world->decoded[frame] = is_root ? PLUG_AFFINE_IDENTITY : pass->worlds[parent].decoded[frame];
  }
}

static void
apply_between (PlugAffine *affines, PlugKind kind, const float *from, const float *to)
{
  for (guint i = 0; i < N_BETWEEN; i++) {
    float value[4];

    plug_value_interpolate (kind, from, to, (i + 1.0) / (N_BETWEEN + 1), value);
    affines[i] = plug_part_apply (&affines[i], kind, value);
  }
}

/* @stride is 0 for a value that stays the same. */
static void
apply_part (const Pass *pass, PlugAffine *affines, PlugKind kind, const float *values, gsize stride)
{
  guint n_frames = stride > 0 ? pass->budget->clip->n_frames : pass->n_moments;
  static const float neutral[][4] = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };
  gboolean is_neutral = stride == 0;

  for (guint i = 0; i < plug_kind_width (kind); i++)
    is_neutral &= values[i] == neutral[kind - PLUG_KIND_TRANSLATION][i];
  for (guint frame = 0; frame < n_frames && !is_neutral; frame++)
    affines[frame] = plug_part_apply (&affines[frame], kind, values + frame * stride);
  for (guint at = n_frames; at < pass->n_moments; at += N_BETWEEN, values += stride)
    apply_between (affines + at, kind, values, values + stride);
}

/* In a sparse stream a track's last value may stay in use through later chunks, whose errors are
 * not known here. So it is stored exactly. */
static void
mark_last_run (PlugTrack *track)
{
  guint last = 0;

  for (guint frame = 0; frame < track->n_frames; frame = plug_track_end_of_run (track, frame))
    last = frame;
  memset (track->is_exact + last, TRUE, track->n_frames - last);
}

static void
write_part (Pass *pass, guint node, guint index, const PlugProbes *probes)
{
  const PlugBudget *budget = pass->budget;
  const PlugNode *described = &budget->header->nodes[node];
  WorldTrack *world = &pass->worlds[node];
  PlugKind kind = plug_part_kind (index);
  PlugTransformPart part = { budget->tracks[index], budget->nodes[node].loops[index], probes,
    budget->nodes[node].extent, world->original, world->decoded };
  PlugTrack *track = part.track;
  guint n_frames = track->n_frames;

  if (plug_part_property (described, index) == PLUG_NONE) {
    apply_part (pass, world->original, kind, plug_part_rest (described, index), 0);
    apply_part (pass, world->decoded, kind, plug_part_rest (described, index), 0);
    return;
  }

  g_autofree PlugAffine *error_free = NULL;
  gsize stride = plug_track_end_of_run (track, 0) < n_frames ? track->width : 0;

  /* In a sparse stream each part is checked on its own, as if those above it had no error. */
  if (budget->is_sparse && part.loop != PLUG_LOOP_EXACT) {
    error_free = g_memdup2 (world->original, n_frames * sizeof (PlugAffine));
    part.reached = error_free;
    mark_last_run (track);
  }
  apply_part (pass, world->original, kind, track->source, stride);
  if (part.loop == PLUG_LOOP_EXACT)
    plug_track_write_exact (pass->writer, track);
  else
    plug_transform_encode (pass->writer, &part);
  apply_part (pass, world->decoded, kind, track->decoded, stride);
}

static gboolean
is_within_bound (
    const PlugHeader *header, const WorldTrack *world, guint n_moments, double tolerance)
{
  gboolean is_within = TRUE;

  for (guint frame = 0; frame < n_moments; frame++)
    is_within &=
        plug_node_distance (header, &world->original[frame], &world->decoded[frame]) <= tolerance;
  return is_within;
}

static gboolean
write_node (Pass *pass, guint node)
{
  PlugBudget *budget = pass->budget;
  const PlugNodeBudget *own = &budget->nodes[node];
  PlugProbes probes[PLUG_N_PARTS];

  /* Most nodes of a large scene are still, and need no world transform. */
  if (!own->is_measured) {
    plug_budget_load_tracks (budget, node);
    for (guint part = 0; part < PLUG_N_PARTS; part++) {
      if (plug_budget_track (budget, node, part) != NULL)
        plug_track_write_exact (pass->writer, budget->tracks[part]);
    }
    return TRUE;
  }

  plug_error_split_load (budget, node, probes);
  start_at_parent (pass, node);
  for (guint part = 0; part < PLUG_N_PARTS; part++)
    write_part (pass, node, part, &probes[part]);
  return own->n_lossy == 0 ||
      is_within_bound (budget->header, &pass->worlds[node], pass->n_moments, own->tolerance);
}

static guint
count_moments (const PlugHeader *header, guint n_frames)
{
  gboolean is_keyframed =
      plug_header_get_metadata (header, PLUG_KEY_KEYFRAMED) != NULL && !header->has_moving_parents;

  return n_frames + (is_keyframed ? (n_frames - 1) * N_BETWEEN : 0);
}

/* Returns whether every node is within the bound. Those that are not get @next_strictness. */
static gboolean
write_pass (PlugChunkWriter *writer, PlugBudget *budget, double next_strictness)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  g_autofree WorldTrack *worlds = g_new0 (WorldTrack, budget->header->n_nodes + 1);
  Pass pass = { writer, budget, worlds, count_moments (budget->header, budget->clip->n_frames) };
  gboolean is_within = TRUE;

  plug_error_split_gather (budget);
  for (guint i = 0; i < budget->header->n_nodes; i++) {
    guint node = hierarchy->order[i];

    if (!write_node (&pass, node)) {
      budget->nodes[node].strictness = next_strictness;
      is_within = FALSE;
    }
    worlds[node].n_waiting = hierarchy->n_children[node];
    if (worlds[node].n_waiting == 0)
      clear_world_track (&worlds[node]);
    for (guint j = hierarchy->first_parent[node]; j < hierarchy->first_parent[node + 1]; j++) {
      if (--worlds[hierarchy->parents[j]].n_waiting == 0)
        clear_world_track (&worlds[hierarchy->parents[j]]);
    }
  }
  return is_within;
}

void
plug_motion_write (
    PlugChunkWriter *writer, const PlugHeader *header, const PlugClip *clip, double tolerance)
{
  /* The strictness that a node gets after failing each pass. At 0, it and its ancestors are
   * exact. */
  static const double strictnesses[] = { 0.5, 0.125, 0, 0 };
  g_autoptr (PlugHierarchy) hierarchy = tolerance > 0 ? plug_hierarchy_new (header, clip) : NULL;
  g_autoptr (PlugBudget) budget =
      hierarchy != NULL ? plug_budget_new (header, clip, hierarchy, tolerance) : NULL;
  PlugChunkMark start = plug_chunk_mark (writer);
  PlugCurvesStats stats = writer->stats;

  for (guint i = 0; i < G_N_ELEMENTS (strictnesses) && budget != NULL; i++) {
    if (write_pass (writer, budget, strictnesses[i]))
      return;
    plug_chunk_rewind (writer, &start);
    writer->stats = stats;
  }
  write_exactly (writer, header, clip);
}
