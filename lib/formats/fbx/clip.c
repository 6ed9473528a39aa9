#include "formats/fbx/clip.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "formats/fbx/timing.h"

#define BAKE \
  "bake the animation to a key on every frame, on one layer, and export it again (Maya, 3ds Max " \
  "and Blender: Bake Animation in the FBX exporter; MotionBuilder: Plot All)"

/* Keys no more than this many frames apart are baked, whatever their tangents. */
#define BAKED_SPACING 1.5

/* Scales that differ by less than this share are the same. */
#define SCALE_NOISE 1e-4

/* A frame costs at least this many values, which keeps a file to PLUG_MAX_FILLED_FRAMES. */
#define MIN_FRAME_COST ((double) PLUG_MAX_FBX_SAMPLES / PLUG_MAX_FILLED_FRAMES)

/* A node in a header takes about as much memory as this many values. */
#define NODE_COST 100.0
#define MIN_STACK_NODES 500 /* which keeps a file to 5,000 stacks */

/* Channels may share a curve, and each goes through its keys again. */
#define KEY_COST 4.0

typedef struct {
  const PlugFbxScene *scene;
  PlugReader *reader;
  double allowance; /* of values, since a small file can stand for any number of them */
  guint n_left_out;
  const PlugFbxChannel *first_left_out;
} Planner;

static void
clip_free (PlugFbxClip *clip)
{
  g_free (clip->motions);
  g_ptr_array_unref (clip->weights);
  g_clear_pointer (&clip->times, g_array_unref);
  g_free (clip);
}

static gboolean
spend (Planner *planner, double cost, GError **error)
{
  planner->allowance -= cost;
  return planner->allowance >= 0 ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "the file would give more than the limit of 10,000,000 frames, of 5,000 streams, or of "
          "%d million values in all its frames; check the times of its keys",
          PLUG_MAX_FBX_SAMPLES / 1000000);
}

/* The least and the greatest of one axis of @channel, which if NULL stays at @rest. */
static void
get_range (const PlugFbxChannel *channel, const double *rest, guint axis, double range[2])
{
  const PlugFbxCurve *curve = channel != NULL ? channel->curves[axis] : NULL;

  range[0] = curve != NULL ? curve->low : (channel != NULL ? channel->values : rest)[axis];
  range[1] = curve != NULL ? curve->high : range[0];
}

/* Keys are float32, and exporters bake their rounding into parts that never move. */
static gboolean
leaves_rest (const PlugFbxChannel *channel, const double *rest)
{
  for (guint axis = 0; axis < 3; axis++) {
    double noise = 5e-7 * fabs (rest[axis]);
    double range[2];

    get_range (channel, rest, axis, range);
    if (!(range[0] >= rest[axis] - noise && range[1] <= rest[axis] + noise))
      return TRUE;
  }
  return FALSE;
}

static gboolean
varies (const PlugFbxCurve *curve)
{
  return curve != NULL && curve->low < curve->high;
}

static double
measure_difference (const PlugFbxClip *clip, const PlugFbxChannel *a, const PlugFbxChannel *b)
{
  double most = 0;

  PLUG_FOR_ELEMENTS (const double, time, clip->times)
    most = MAX (most,
        fabs (plug_fbx_channel_evaluate (a, 0, *time) - plug_fbx_channel_evaluate (b, 0, *time)));
  return most / 100;
}

/* Meshes that share a shape, as a face and its teeth do, each have a copy of its curve. */
static void
list_weights (PlugFbxClip *clip)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_ELEMENTS (PlugFbxChannel, channel, clip->stack->channels) {
    if (channel->part != PLUG_FBX_WEIGHT)
      continue;

    const PlugFbxChannel *twin = g_hash_table_lookup (by_name, channel->owner);
    double difference = twin != NULL ? measure_difference (clip, twin, channel) : INFINITY;

    if (difference <= PLUG_SAME_WEIGHT)
      clip->weight_error = MAX (clip->weight_error, difference);
    else
      g_ptr_array_add (clip->weights, channel);
    if (twin == NULL)
      g_hash_table_insert (by_name, (gpointer) channel->owner, channel);
  }
}

/* Adds the curves of motion and weights to @curves. */
static gboolean
sort_channels (Planner *planner, PlugFbxClip *clip, GPtrArray *curves, GError **error)
{
  PLUG_FOR_ELEMENTS (const PlugFbxChannel, channel, clip->stack->channels) {
    if (channel->part == PLUG_FBX_OTHER) {
      if ((varies (channel->curves[0]) || varies (channel->curves[1]) ||
              varies (channel->curves[2])) &&
          planner->n_left_out++ == 0)
        planner->first_left_out = channel;
      continue;
    }
    for (guint axis = 0; axis < 3; axis++) {
      if (!(fabs (channel->values[axis]) < G_MAXFLOAT))
        return plug_fail (error, PLUG_ERROR_INVALID, "the %s of %s is too large, or no number",
            channel->property, plug_excerpt (channel->owner, -1).text);
      if (channel->curves[axis] == NULL)
        continue;
      if (!spend (planner, KEY_COST * channel->curves[axis]->n_keys, error))
        return FALSE;
      g_ptr_array_add (curves, (gpointer) channel->curves[axis]);
    }

    if (channel->part == PLUG_FBX_WEIGHT ||
        !leaves_rest (
            channel, plug_fbx_scene_get_node (planner->scene, channel->node)->parts[channel->part]))
      continue;
    if (channel->part < PLUG_FBX_N_MOVING_PARTS)
      clip->motions[channel->node].parts[channel->part] = channel;
    else
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the %s of %s is animated; " BAKE,
          channel->property, plug_excerpt (channel->owner, -1).text);
  }
  return TRUE;
}

/* Why @curve cannot be read right, or NULL. */
static const char *
find_fault (const PlugFbxClip *clip, const PlugFbxCurve *curve)
{
  double start = g_array_index (clip->times, double, 0) + PLUG_FBX_SAME_TIME;
  double stop = g_array_index (clip->times, double, clip->times->len - 1) - PLUG_FBX_SAME_TIME;
  const PlugFbxKey *last = &curve->keys[curve->n_keys - 1];

  if (curve->goes_on && (curve->keys->time > start || last->time < stop))
    return "goes on beyond its keys";
  for (const PlugFbxKey *key = curve->keys; key < last; key++) {
    if (key->segment == PLUG_FBX_UNKNOWN && key[1].time > start && key->time < stop &&
        (key[1].time - key->time) * clip->rate.n > BAKED_SPACING * clip->rate.d)
      return "has TCB, biased or velocity tangents between keys that are frames apart";
  }
  return NULL;
}

static gboolean
check_curves (const PlugFbxClip *clip, GError **error)
{
  PLUG_FOR_ELEMENTS (const PlugFbxChannel, channel, clip->stack->channels) {
    for (guint axis = 0; axis < 3 && channel->part != PLUG_FBX_OTHER; axis++) {
      const PlugFbxCurve *curve = channel->curves[axis];
      const char *fault = varies (curve) ? find_fault (clip, curve) : NULL;

      if (fault != NULL)
        return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the %s of %s %s; " BAKE,
            channel->property, plug_excerpt (channel->owner, -1).text, fault);
    }
  }
  return TRUE;
}

typedef struct {
  gboolean is_scaled;
  gboolean is_stretched; /* it or an ancestor is scaled unevenly */
  gboolean has_children;
} Scaling;

static Scaling
judge_scaling (const PlugFbxClip *clip, const PlugFbxNode *node, const PlugFbxChannel *channel)
{
  Scaling scaling = { 0 };

  for (guint frame = 0; frame < (channel != NULL ? clip->times->len : 1); frame++) {
    double scale[3];

    for (guint axis = 0; axis < 3; axis++) {
      scale[axis] = channel != NULL
          ? plug_fbx_channel_evaluate (channel, axis, g_array_index (clip->times, double, frame))
          : node->parts[PLUG_FBX_SCALING][axis];
      scaling.is_scaled |= fabs (scale[axis] - 1) > SCALE_NOISE;
      scaling.is_stretched |= fabs (scale[axis] - scale[0]) > SCALE_NOISE * fabs (scale[0]);
    }
  }
  return scaling;
}

/* FBX has three ways to inherit scale, and Plug has one. They mostly come to the same. */
static gboolean
check_inheritance (const PlugFbxScene *scene, const PlugFbxClip *clip, GError **error)
{
  g_autofree Scaling *scalings = g_new0 (Scaling, scene->nodes->len + 1);

  for (guint i = 0; i < scene->nodes->len; i++) {
    guint index = scene->order[i];
    const PlugFbxNode *node = plug_fbx_scene_get_node (scene, index);

    scalings[index] = judge_scaling (clip, node, clip->motions[index].parts[PLUG_FBX_SCALING]);
    if (node->parent != PLUG_NONE) {
      scalings[index].is_stretched |= scalings[node->parent].is_stretched;
      scalings[node->parent].has_children = TRUE;
    }
  }
  PLUG_FOR_ELEMENTS (const PlugFbxNode, node, scene->nodes) {
    /* The way that a node inherits does not move its own origin. */
    if (node->parent == PLUG_NONE || node->inherit == PLUG_FBX_INHERIT_ALL ||
        !scalings[node_index].has_children)
      continue;
    if (scalings[node->parent].is_stretched ||
        (node->inherit == PLUG_FBX_INHERIT_NO_SCALE && scalings[node->parent].is_scaled))
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "%s does not inherit its parent's scale in the usual way (InheritType %d); turn off "
          "Segment Scale Compensate or remove the scale, then " BAKE,
          plug_excerpt (node->name, -1).text, node->inherit);
  }
  return TRUE;
}

/* Leaves @clip without times if it has no keys. */
static gboolean
plan_clip (Planner *planner, PlugFbxClip *clip, GError **error)
{
  const PlugFbxScene *scene = planner->scene;
  const PlugFbxStack *stack = clip->stack;
  g_autoptr (GPtrArray) curves = g_ptr_array_new ();

  if (stack->blended_layer != NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "its layer %s has to be blended; " BAKE,
        plug_excerpt (stack->blended_layer, -1).text);
  if (!spend (planner, NODE_COST * MAX (scene->nodes->len, MIN_STACK_NODES), error))
    return FALSE;
  clip->motions = g_new0 (PlugFbxMotion, scene->nodes->len + 1);
  if (!sort_channels (planner, clip, curves, error))
    return FALSE;
  if (curves->len == 0)
    return TRUE;

  PlugFbxTiming timing = plug_fbx_timing_find (scene, stack, curves);
  double frame_cost = MAX (3.0 * stack->channels->len, MIN_FRAME_COST);

  if (!spend (planner, timing.n_frames * frame_cost, error))
    return FALSE;
  clip->rate = timing.rate;
  clip->times = plug_fbx_timing_list_frames (&timing, curves);
  if (timing.n_keys_outside > 0)
    plug_reader_warn (planner->reader,
        "%u keys lie outside the time span of the animation %s, and are left out",
        timing.n_keys_outside, plug_excerpt (stack->name, -1).text);
  if (timing.n_keys_between > 0 && !timing.is_uneven)
    plug_reader_note (planner->reader,
        "the animation %s is sampled at its frames, and %u keys lie between them",
        plug_excerpt (stack->name, -1).text, timing.n_keys_between);
  if (!spend (planner, (clip->times->len - timing.n_frames) * frame_cost, error))
    return FALSE;
  list_weights (clip);
  return check_curves (clip, error) && check_inheritance (scene, clip, error);
}

GPtrArray *
plug_fbx_plan_clips (const PlugFbxScene *scene, PlugReader *reader, GError **error)
{
  g_autoptr (GPtrArray) clips = g_ptr_array_new_with_free_func ((GDestroyNotify) clip_free);
  Planner planner = { scene, reader, .allowance = PLUG_MAX_FBX_SAMPLES };

  PLUG_FOR_ELEMENTS (const PlugFbxStack, stack, scene->stacks) {
    PlugFbxClip *clip = g_new0 (PlugFbxClip, 1);

    clip->stack = stack;
    clip->weights = g_ptr_array_new ();
    g_ptr_array_add (clips, clip);
    if (!plan_clip (&planner, clip, error)) {
      g_prefix_error (error, "the animation %s: ", plug_excerpt (stack->name, -1).text);
      return NULL;
    }
    if (clip->times == NULL)
      g_ptr_array_remove_index (clips, clips->len - 1);
  }
  if (clips->len == 0)
    return plug_fail_null (
        error, PLUG_ERROR_UNSUPPORTED, "this FBX file has no animation of nodes or blend shapes");
  if (planner.n_left_out > 0)
    plug_reader_warn (reader,
        "animated properties that are neither motion nor blend shapes are left out: %u, beginning "
        "with %s of %s",
        planner.n_left_out, plug_excerpt (planner.first_left_out->property, -1).text,
        plug_excerpt (planner.first_left_out->owner, -1).text);
  if (scene->n_constraints > 0)
    plug_reader_warn (
        reader, "constraints are left out: %u; if they move anything, " BAKE, scene->n_constraints);
  return g_steal_pointer (&clips);
}
