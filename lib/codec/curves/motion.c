/* Nodes are written from the roots down, each against its parent as that will be decoded. Probes
 * only guide the choices. The guarantee comes from measuring every node in every frame, and from
 * starting again, more strictly, if one is out of bounds. */
#include "codec/curves/motion.h"

#include "codec/curves/share.h"
#include "codec/curves/stage.h"
#include "model/difference.h"
#include "model/frame.h"

/* A node's place in the world, by frame. It is kept until its last child has been written. */
typedef struct {
  PlugAffine *original;
  PlugAffine *decoded;
  guint n_waiting;
} Place;

typedef struct {
  PlugChunkWriter *writer;
  PlugBudget *budget;
  Place *places;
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
release_place (Place *place)
{
  g_clear_pointer (&place->original, g_free);
  g_clear_pointer (&place->decoded, g_free);
}

static void
start_at_parent (Pass *pass, guint node)
{
  const PlugHeader *header = pass->budget->header;
  const PlugClip *clip = pass->budget->clip;
  Place *place = &pass->places[node];

  place->original = g_new (PlugAffine, clip->n_frames);
  place->decoded = g_new (PlugAffine, clip->n_frames);
  for (guint frame = 0; frame < clip->n_frames; frame++) {
    int parent = plug_frame_get_parent (header, plug_clip_frame (clip, frame), (int) node);
    gboolean is_root = parent == PLUG_NONE;

    place->original[frame] = is_root ? PLUG_AFFINE_IDENTITY : pass->places[parent].original[frame];
    place->decoded[frame] = is_root ? PLUG_AFFINE_IDENTITY : pass->places[parent].decoded[frame];
  }
}

/* @stride is 0 for a value that stays the same. */
static void
apply_stage (PlugAffine *affines, guint n_frames, PlugKind kind, const float *values, gsize stride)
{
  static const float neutral[][4] = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };
  gboolean is_neutral = stride == 0;

  for (guint i = 0; i < plug_kind_width (kind); i++)
    is_neutral &= values[i] == neutral[kind - PLUG_KIND_TRANSLATION][i];
  for (guint frame = 0; frame < n_frames && !is_neutral; frame++)
    affines[frame] = plug_stage_apply (&affines[frame], kind, values + frame * stride);
}

/* The value that a track ends on may be played on through later chunks, beside errors that this
 * one knows nothing of. */
static void
keep_last_run (PlugTrack *track)
{
  guint last = 0;

  for (guint frame = 0; frame < track->n_frames; frame = plug_track_end_of_run (track, frame))
    last = frame;
  memset (track->kept + last, TRUE, track->n_frames - last);
}

static void
write_stage (Pass *pass, guint node, guint index, const PlugProbes *probes)
{
  const PlugBudget *budget = pass->budget;
  const PlugNode *described = &budget->header->nodes[node];
  Place *place = &pass->places[node];
  PlugKind kind = plug_stage_kind (index);
  PlugStage stage = { budget->tracks[index], budget->nodes[node].loops[index], probes,
    budget->nodes[node].extent, place->original, place->decoded };
  PlugTrack *track = stage.track;
  guint n_frames = track->n_frames;

  if (plug_stage_property (described, index) == PLUG_NONE) {
    apply_stage (place->original, n_frames, kind, plug_stage_rest (described, index), 0);
    apply_stage (place->decoded, n_frames, kind, plug_stage_rest (described, index), 0);
    return;
  }

  g_autofree PlugAffine *faultless = NULL;
  gsize stride = plug_track_end_of_run (track, 0) < n_frames ? track->width : 0;

  /* In a sparse stream each stage is judged on its own, as if those above it had no error. */
  if (budget->is_sparse && stage.loop != PLUG_LOOP_EXACT) {
    faultless = g_memdup2 (place->original, n_frames * sizeof (PlugAffine));
    stage.reached = faultless;
    keep_last_run (track);
  }
  apply_stage (place->original, n_frames, kind, track->source, stride);
  if (stage.loop == PLUG_LOOP_EXACT)
    plug_track_write_exact (pass->writer, track);
  else
    plug_stage_write (pass->writer, &stage);
  apply_stage (place->decoded, n_frames, kind, track->decoded, stride);
}

static gboolean
is_within_bound (const Place *place, guint n_frames, double tolerance)
{
  gboolean is_within = TRUE;

  for (guint frame = 0; frame < n_frames; frame++)
    is_within &= plug_node_distance (&place->original[frame], &place->decoded[frame]) <= tolerance;
  return is_within;
}

static gboolean
write_node (Pass *pass, guint node)
{
  PlugBudget *budget = pass->budget;
  const PlugNodeBudget *own = &budget->nodes[node];
  PlugProbes probes[PLUG_N_STAGES];

  /* Most of a large scene stands still, and its place matters to nothing. */
  if (!own->is_measured) {
    for (guint stage = 0; stage < PLUG_N_STAGES; stage++) {
      int property = plug_stage_property (&budget->header->nodes[node], stage);

      if (property == PLUG_NONE)
        continue;
      plug_track_load (budget->tracks[stage], budget->header, budget->clip, property);
      plug_track_write_exact (pass->writer, budget->tracks[stage]);
    }
    return TRUE;
  }

  plug_share_load (budget, node, probes);
  start_at_parent (pass, node);
  for (guint stage = 0; stage < PLUG_N_STAGES; stage++)
    write_stage (pass, node, stage, &probes[stage]);
  return own->n_lossy == 0 ||
      is_within_bound (&pass->places[node], budget->clip->n_frames, own->tolerance);
}

/* Returns whether every node is within the bound. Those that are not get @next_strictness. */
static gboolean
write_pass (PlugChunkWriter *writer, PlugBudget *budget, double next_strictness)
{
  const PlugHierarchy *hierarchy = budget->hierarchy;
  g_autofree Place *places = g_new0 (Place, budget->header->n_nodes + 1);
  Pass pass = { writer, budget, places };
  gboolean is_within = TRUE;

  plug_share_gather (budget);
  for (guint i = 0; i < budget->header->n_nodes; i++) {
    guint node = hierarchy->order[i];

    if (!write_node (&pass, node)) {
      budget->nodes[node].strictness = next_strictness;
      is_within = FALSE;
    }
    places[node].n_waiting = hierarchy->n_children[node];
    if (places[node].n_waiting == 0)
      release_place (&places[node]);
    for (guint j = hierarchy->first_parent[node]; j < hierarchy->first_parent[node + 1]; j++) {
      if (--places[hierarchy->parents[j]].n_waiting == 0)
        release_place (&places[hierarchy->parents[j]]);
    }
  }
  return is_within;
}

void
plug_motion_write (
    PlugChunkWriter *writer, const PlugHeader *header, const PlugClip *clip, double tolerance)
{
  /* What each pass leaves for the next. At 0, a node and all its ancestors are exact. */
  static const double strictnesses[] = { 0.5, 0.125, 0, 0 };
  g_autoptr (PlugHierarchy) hierarchy = tolerance > 0 ? plug_hierarchy_new (header, clip) : NULL;
  g_autoptr (PlugBudget) budget =
      hierarchy != NULL ? plug_budget_new (header, clip, hierarchy, tolerance) : NULL;
  PlugChunkMark start = plug_chunk_mark (writer);
  PlugCurvesStats stats = writer->stats;
  int last_property = writer->last_property;

  for (guint i = 0; i < G_N_ELEMENTS (strictnesses) && budget != NULL; i++) {
    if (write_pass (writer, budget, strictnesses[i]))
      return;
    plug_chunk_rewind (writer, &start);
    writer->stats = stats;
    writer->last_property = last_property;
  }
  write_exactly (writer, header, clip);
}
