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

/* World transforms by frame, and then by moment between frames. */
typedef struct {
  PlugAffineBlock *original;
  PlugAffineBlock *decoded;
  PlugRows place; /* as a decoder's guides have it; its rows are NULL if they are not needed */
} World;

typedef struct {
  PlugChunkWriter *writer;
  PlugBudget *budget;
  guint n_moments; /* in a World, frames included */
  World root;      /* where the nodes without a parent start from */
  World *worlds;   /* by node; each is freed once its last child has been written */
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
clear_world (World *world)
{
  g_clear_pointer (&world->original, g_free);
  g_clear_pointer (&world->decoded, g_free);
  plug_rows_clear (&world->place);
}

static World
make_root (const Pass *pass)
{
  gsize n_blocks = plug_count_blocks (pass->n_moments);
  World root = { .original = g_new0 (PlugAffineBlock, n_blocks) };

  for (gsize frame = 0; frame < n_blocks * PLUG_BLOCK_FRAMES; frame++) {
    for (guint axis = 0; axis < 3; axis++)
      root.original[frame / PLUG_BLOCK_FRAMES].numbers[4 * axis][frame % PLUG_BLOCK_FRAMES] = 1;
  }
  root.decoded = g_memdup2 (root.original, n_blocks * sizeof (PlugAffineBlock));
  if (!pass->budget->header->has_moving_parents && !pass->budget->is_sparse)
    root.place = plug_place_new_world (pass->budget->clip->n_frames);
  return root;
}

static const World *
get_world (const Pass *pass, int node)
{
  return node != PLUG_NONE ? &pass->worlds[node] : &pass->root;
}

static void
copy_frame (PlugAffineBlock *to, const PlugAffineBlock *from, gsize frame)
{
  gsize block = frame / PLUG_BLOCK_FRAMES;
  gsize lane = frame % PLUG_BLOCK_FRAMES;

  for (guint i = 0; i < G_N_ELEMENTS (to->numbers); i++)
    to[block].numbers[i][lane] = from[block].numbers[i][lane];
}

static gboolean
inherits_error (const PlugNodeBudget *own, guint part)
{
  guint n_above = own->n_lossy;

  for (; part < PLUG_N_PARTS; part++)
    n_above -= own->loops[part] != PLUG_LOOP_EXACT;
  return n_above > 0;
}

/* Guides help a rotation that makes up for the errors above it. A root's own translation is hardly
 * worth their time. */
static gboolean
is_guided (const Pass *pass, guint node)
{
  const PlugNodeBudget *own = &pass->budget->nodes[node];

  return own->loops[PLUG_PART_ROTATION] == PLUG_LOOP_CLOSED &&
      inherits_error (own, PLUG_PART_ROTATION) &&
      (own->depth > 1 || pass->writer->effort != PLUG_EFFORT_FAST);
}

/* Allocates the world of @node, and returns the one that its translation starts from. */
static const World *
start_at_parent (Pass *pass, guint node)
{
  const PlugHeader *header = pass->budget->header;
  const PlugClip *clip = pass->budget->clip;
  gsize size = plug_count_blocks (pass->n_moments) * sizeof (PlugAffineBlock);
  World *world = &pass->worlds[node];

  if (header->nodes[node].moving_parent == PLUG_NONE) {
    const World *parent = get_world (pass, header->nodes[node].parent);

    world->original = g_malloc (size);
    world->decoded = g_malloc (size);
    if (parent->place.first != NULL && pass->budget->nodes[node].depth <= PLUG_MAX_GUIDED_DEPTH &&
        (is_guided (pass, node) || pass->budget->hierarchy->n_children[node] > 0))
      world->place = plug_rows_new (PLUG_N_PLACE_ROWS, clip->n_frames);
    return parent;
  }
  world->original = g_malloc0 (size);
  world->decoded = g_malloc0 (size);
  for (guint frame = 0; frame < clip->n_frames; frame++) {
    const World *parent =
        get_world (pass, plug_frame_get_parent (header, plug_clip_frame (clip, frame), (int) node));

    copy_frame (world->original, parent->original, frame);
    copy_frame (world->decoded, parent->decoded, frame);
  }
  return world;
}

static void
apply_part (const Pass *pass, PlugAffineBlock *to, const PlugAffineBlock *from, PlugKind kind,
    PlugPartValues part)
{
  guint n_frames = pass->budget->clip->n_frames;
  g_autofree float *moments = NULL;

  if (part.stride > 0 && pass->n_moments > n_frames) {
    moments = g_new0 (float, plug_pad_to_lanes (pass->n_moments) * part.stride);
    memcpy (moments, part.values, n_frames * part.stride * sizeof (float));
    for (gsize i = 0; i < pass->n_moments - n_frames; i++) {
      const float *before = part.values + i / N_BETWEEN * part.stride;

      plug_value_interpolate (kind, before, before + part.stride,
          (double) (i % N_BETWEEN + 1) / (N_BETWEEN + 1), moments + (n_frames + i) * part.stride);
    }
    part.values = moments;
  }
  plug_geometry_dsp ()->apply (to, from, kind, part.values, part.stride, pass->n_moments);
}

static gboolean
is_neutral (PlugKind kind, PlugPartValues part)
{
  static const float neutral[][4] = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };
  gboolean is_same = part.stride == 0;

  for (guint i = 0; i < plug_kind_width (kind); i++)
    is_same &= part.values[i] == neutral[kind - PLUG_KIND_TRANSLATION][i];
  return is_same;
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

/* Takes the world of @node from @from through one of its parts. */
static void
write_part (Pass *pass, guint node, guint index, const PlugProbes *probes, const World *from)
{
  const PlugBudget *budget = pass->budget;
  const PlugNode *described = &budget->header->nodes[node];
  World *world = &pass->worlds[node];
  PlugKind kind = plug_part_kind (index);
  PlugTrack *track =
      plug_part_property (described, index) != PLUG_NONE ? budget->tracks[index] : NULL;
  PlugTransformPart part = { track, budget->nodes[node].loops[index],
    inherits_error (&budget->nodes[node], index), budget->nodes[node].extent,
    { kind, from->decoded, world->original, probes },
    is_guided (pass, node) ? world->place : (PlugRows){ 0 } };
  PlugPartValues values = { track != NULL ? track->source : plug_part_rest (described, index),
    track != NULL && plug_track_end_of_run (track, 0) < track->n_frames ? track->width : 0 };
  gboolean has_effect = from != world || !is_neutral (kind, values);
  g_autofree PlugAffineBlock *error_free = NULL;

  /* In a sparse stream each part is checked on its own, as if those above it had no error. */
  if (budget->is_sparse && part.loop != PLUG_LOOP_EXACT) {
    error_free =
        g_memdup2 (from->original, plug_count_blocks (track->n_frames) * sizeof *error_free);
    part.geometry.reached = error_free;
    mark_last_run (track);
  }
  if (has_effect)
    apply_part (pass, world->original, from->original, kind, values);
  if (part.loop != PLUG_LOOP_EXACT) {
    plug_transform_encode (pass->writer, &part);
    values.values = track->decoded;
  } else if (track != NULL) {
    plug_track_write_exact (pass->writer, track);
  }
  if (has_effect)
    apply_part (pass, world->decoded, from->decoded, kind, values);
  if (world->place.first != NULL)
    plug_place_apply (world->place, from->place, kind, values, budget->clip->n_frames);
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

  const World *from = start_at_parent (pass, node);
  const World *world = &pass->worlds[node];

  for (guint part = 0; part < PLUG_N_PARTS; part++, from = world)
    write_part (pass, node, part, &probes[part], from);
  return own->n_lossy == 0 ||
      plug_geometry_dsp ()->is_within (world->original, world->decoded, budget->header->was_z_up,
          own->tolerance, pass->n_moments);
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
  guint n_nodes = budget->header->n_nodes;
  g_autofree World *worlds = g_new0 (World, n_nodes + 1);
  g_autofree guint *n_waiting = g_memdup2 (hierarchy->n_children, (n_nodes + 1) * sizeof (guint));
  Pass pass = { writer, budget, count_moments (budget->header, budget->clip->n_frames),
    .worlds = worlds };
  gboolean is_within = TRUE;

  pass.root = make_root (&pass);
  plug_error_split_gather (budget);
  for (guint i = 0; i < budget->header->n_nodes; i++) {
    guint node = hierarchy->order[i];

    if (!write_node (&pass, node)) {
      budget->nodes[node].strictness = next_strictness;
      is_within = FALSE;
    }
    if (n_waiting[node] == 0)
      clear_world (&worlds[node]);
    for (guint j = hierarchy->first_parent[node]; j < hierarchy->first_parent[node + 1]; j++) {
      if (--n_waiting[hierarchy->parents[j]] == 0)
        clear_world (&worlds[hierarchy->parents[j]]);
    }
  }
  clear_world (&pass.root);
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
