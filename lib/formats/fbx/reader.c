/* Gathers a whole FBX file, and gives its clips as streams in Plug's space. */
#include "formats/fbx/reader.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "formats/fbx/assimp.h"
#include "formats/fbx/bind-pose.h"
#include "model/frame.h"
#include "model/origin.h"

/* Frames are posed in blocks of about this many transforms. */
#define BLOCK_SIZE 32768
#define MIN_BLOCK_FRAMES 16

/* How much of one stream is given before the next has its turn. */
#define TURN (PLUG_SECOND / 4)

/* What exporters call a clip that has no name. */
static const char *const stock_names[] = { "", "mixamo.com", "Take 001", "Unreal Take", "Scene",
  NULL };

typedef struct {
  PlugReader parent;
  GString *file;
  PlugFbxScene *scene;
  /* By node: the even scale that is taken out of it, and the metres in a unit of its children. An
   * armature that Blender has scaled by 100 then has bones in metres, and no scale. */
  double *scales;
  double *units;
} Reader;

typedef struct {
  const PlugFbxClip *clip;
  PlugHeader *header;
  GArray *movers;
  guint n_given; /* frames */

  /* The block that has been posed. */
  PlugTransform *locals;
  guint first_posed, n_posed;
  float *frame;
} Stream;

static void
clear_stream (gpointer data)
{
  Stream *stream = data;

  plug_header_unref (stream->header);
  g_array_unref (stream->movers);
  g_free (stream->locals);
  g_free (stream->frame);
}

static double
get_parent_unit (const Reader *reader, guint node)
{
  int parent = plug_fbx_scene_get_node (reader->scene, node)->parent;

  return parent != PLUG_NONE ? reader->units[parent] : reader->scene->settings.unit;
}

static void
find_units (Reader *reader)
{
  const PlugFbxScene *scene = reader->scene;

  reader->scales = g_new (double, scene->nodes->len + 1);
  reader->units = g_new (double, scene->nodes->len + 1);
  for (guint i = 0; i < scene->nodes->len; i++) {
    guint node = scene->order[i];
    const double *scale = plug_fbx_scene_get_node (scene, node)->parts[PLUG_FBX_SCALING];
    double unit = get_parent_unit (reader, node) * scale[0];
    gboolean is_even = fabs (scale[1] - scale[0]) + fabs (scale[2] - scale[0]) < 1e-4 * scale[0];

    reader->scales[node] = is_even && unit > 1e-6 && unit < 1e6 ? scale[0] : 1;
    reader->units[node] = get_parent_unit (reader, node) * reader->scales[node];
  }
}

static PlugTransform
convert (const Reader *reader, guint node, const PlugTransform *local)
{
  const guint *axes = reader->scene->settings.axes;
  const int *signs = reader->scene->settings.signs;
  int handedness = signs[0] * signs[1] * signs[2] * (axes[1] == (axes[0] + 1) % 3 ? 1 : -1);
  PlugTransform result = { .rotation[3] = local->rotation[3] };

  for (guint i = 0; i < 3; i++) {
    result.translation[i] =
        (float) (get_parent_unit (reader, node) * signs[i] * local->translation[axes[i]]);
    result.rotation[i] = (float) (handedness * signs[i]) * local->rotation[axes[i]];
    result.scale[i] = (float) (local->scale[axes[i]] / reader->scales[node]);
  }
  return result;
}

static gboolean
has_pivot (const PlugFbxNode *node)
{
  for (guint part = PLUG_FBX_ROTATION_PIVOT; part < PLUG_FBX_N_PARTS; part++) {
    if (node->parts[part][0] != 0 || node->parts[part][1] != 0 || node->parts[part][2] != 0)
      return TRUE;
  }
  return FALSE;
}

static void
add_motion (const Reader *reader, Stream *stream, int index, gboolean is_posed)
{
  PlugFbxMover mover = { plug_fbx_scene_get_node (reader->scene, index),
    stream->clip->motions[index] };
  gboolean turns = is_posed || mover.motion.parts[PLUG_FBX_ROTATION] != NULL;
  gboolean scales = mover.motion.parts[PLUG_FBX_SCALING] != NULL;
  gboolean shifts = mover.motion.parts[PLUG_FBX_TRANSLATION] != NULL ||
      ((turns || scales) && has_pivot (mover.node));

  if (shifts)
    plug_header_add_motion (stream->header, index, PLUG_KIND_TRANSLATION);
  if (turns)
    plug_header_add_motion (stream->header, index, PLUG_KIND_ROTATION);
  if (scales)
    plug_header_add_motion (stream->header, index, PLUG_KIND_SCALE);
  if (shifts || turns || scales)
    g_array_append_val (stream->movers, mover);
}

static gboolean
keys_nodes (const PlugFbxStack *stack)
{
  PLUG_FOR_ELEMENTS (const PlugFbxChannel, channel, stack->channels) {
    if (channel->node != PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}

/* Weights come first in a frame. Nodes rest as they are @bound, so one that was @saved in another
 * rotation has that in every frame, even if it never moves. A clip of shapes alone gets no body. */
static gboolean
fill_header (const Reader *reader, Stream *stream, const PlugTransform *saved,
    const PlugTransform *bound, GError **error)
{
  const PlugTransform *rests = keys_nodes (stream->clip->stack) ? bound : saved;

  plug_header_set_rate (stream->header, stream->clip->rate.n, stream->clip->rate.d);
  plug_header_allow_rounding (
      stream->header, (PlugBound){ .tolerance = stream->clip->weight_error });
  PLUG_FOR_POINTERS (const PlugFbxChannel, weight, stream->clip->weights)
    plug_header_add_value (stream->header, weight->owner, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  PLUG_FOR_ELEMENTS (const PlugFbxNode, node, reader->scene->nodes) {
    PlugTransform rest = convert (reader, node_index, &rests[node_index]);
    gboolean is_posed = FALSE;

    for (guint i = 0; i < 4; i++)
      is_posed |= rests[node_index].rotation[i] != saved[node_index].rotation[i];
    add_motion (reader, stream,
        plug_header_add_node (stream->header, node->name, node->parent, &rest), is_posed);
  }
  /* A pose that is keyed only as it rests is still a frame. */
  if (stream->header->n_properties == 0)
    plug_header_add_motion (stream->header, (int) reader->scene->order[0], PLUG_KIND_ROTATION);
  if (!plug_header_seal (stream->header, error))
    return FALSE;
  stream->frame = g_memdup2 (stream->header->defaults, stream->header->n_values * sizeof (float));
  return TRUE;
}

static GArray *
start_streams (Reader *reader, const GPtrArray *clips, GError **error)
{
  g_autoptr (GArray) streams = plug_array_new (sizeof (Stream), clear_stream);
  g_autoptr (GArray) everyone = g_array_new (FALSE, FALSE, sizeof (PlugFbxMover));

  PLUG_FOR_ELEMENTS (const PlugFbxNode, node, reader->scene->nodes)
    g_array_append_vals (everyone, &(PlugFbxMover){ .node = node }, 1);

  g_autofree PlugTransform *rests = plug_fbx_pose (everyone, &(double){ 0 }, 1, error);

  if (rests == NULL)
    return NULL;

  g_autofree PlugTransform *bound = plug_fbx_find_bind_pose (reader->scene, rests);

  find_units (reader);
  PLUG_FOR_POINTERS (const PlugFbxClip, clip, clips) {
    gboolean is_nameless = clips->len == 1 && g_strv_contains (stock_names, clip->stack->name);
    Stream stream = { clip, plug_header_new (is_nameless ? reader->parent.name : clip->stack->name),
      .movers = g_array_new (FALSE, FALSE, sizeof (PlugFbxMover)) };

    g_array_append_val (streams, stream);
    if (!fill_header (reader, &g_array_index (streams, Stream, clip_index), rests, bound, error))
      return NULL;
  }
  return g_steal_pointer (&streams);
}

static guint64
get_time (const Stream *stream, guint frame)
{
  const GArray *times = stream->clip->times;
  double seconds = g_array_index (times, double, frame) - g_array_index (times, double, 0);

  return (guint64) (seconds * PLUG_SECOND + 0.5);
}

/* Other streams hold blocks too, so each has a share of BLOCK_SIZE. */
static gboolean
emit_frame (Reader *reader, Stream *stream, guint n_streams, GError **error)
{
  const GArray *times = stream->clip->times;
  guint number = stream->n_given++;
  const double *time = &g_array_index (times, double, number);

  if (number == stream->first_posed + stream->n_posed) {
    guint n_frames = MAX (BLOCK_SIZE / n_streams / (stream->movers->len + 1), MIN_BLOCK_FRAMES);

    g_free (stream->locals);
    stream->first_posed = number;
    stream->n_posed = MIN (n_frames, times->len - number);
    stream->locals = plug_fbx_pose (stream->movers, time, stream->n_posed, error);
    if (stream->locals == NULL)
      return FALSE;
  }

  const PlugTransform *locals =
      stream->locals + (gsize) (number - stream->first_posed) * stream->movers->len;

  PLUG_FOR_POINTERS (const PlugFbxChannel, weight, stream->clip->weights)
    stream->frame[weight_index] = (float) (plug_fbx_channel_evaluate (weight, 0, *time) / 100);
  PLUG_FOR_ELEMENTS (const PlugFbxMover, mover, stream->movers) {
    guint node = (guint) (mover->node - plug_fbx_scene_get_node (reader->scene, 0));
    PlugTransform local = convert (reader, node, &locals[mover_index]);

    plug_frame_set_local (stream->header, stream->frame, (int) node, &local);
  }
  plug_reader_emit_frame (&reader->parent, get_time (stream, number),
      number + 1 < times->len ? get_time (stream, number + 1) - get_time (stream, number)
                              : plug_header_frame_duration (stream->header),
      stream->frame);
  return TRUE;
}

/* The streams take turns, so that none runs far ahead of the others. */
static gboolean
emit_frames (Reader *reader, GArray *streams, GError **error)
{
  g_autoptr (GQueue) waiting = g_queue_new ();

  PLUG_FOR_ELEMENTS (Stream, stream, streams)
    g_queue_push_tail (waiting, stream);
  for (Stream *stream; !reader->parent.stopped && (stream = g_queue_pop_head (waiting)) != NULL;) {
    guint n_frames = stream->clip->times->len;
    guint64 until = (get_time (stream, stream->n_given) / TURN + 1) * TURN;

    reader->parent.stream = (guint) (stream - &g_array_index (streams, Stream, 0));
    while (!reader->parent.stopped && stream->n_given < n_frames &&
        get_time (stream, stream->n_given) < until) {
      if (!emit_frame (reader, stream, streams->len, error))
        return FALSE;
    }
    if (stream->n_given < n_frames)
      g_queue_push_tail (waiting, stream);
  }
  return TRUE;
}

static gboolean
finish (PlugReader *parent, GError **error)
{
  Reader *reader = (Reader *) parent;

  if (!plug_fbx_load_assimp (error))
    return FALSE;
  reader->scene = plug_fbx_scene_read (reader->file->str, reader->file->len, error);
  g_string_free (g_steal_pointer (&reader->file), TRUE);

  g_autoptr (GPtrArray) clips =
      reader->scene != NULL ? plug_fbx_plan_clips (reader->scene, parent, error) : NULL;
  g_autoptr (GArray) streams = clips != NULL ? start_streams (reader, clips, error) : NULL;

  if (streams == NULL)
    return FALSE;
  PLUG_FOR_ELEMENTS (const Stream, stream, streams)
    parent->duration = MAX (parent->duration,
        get_time (stream, stream->clip->times->len - 1) +
            plug_header_frame_duration (stream->header));
  PLUG_FOR_ELEMENTS (const Stream, stream, streams)
    plug_reader_emit_header (parent, stream->header);
  return emit_frames (reader, streams, error);
}

static gboolean
read_bytes (PlugReader *parent, const guint8 *data, gsize size, GError **error)
{
  Reader *reader = (Reader *) parent;

  if (size > PLUG_MAX_FBX_SIZE - reader->file->len)
    return plug_fail (error, PLUG_ERROR_LIMIT, "the file is larger than the limit of %d MiB",
        PLUG_MAX_FBX_SIZE >> 20);
  g_string_append_len (reader->file, (const char *) data, (gssize) size);
  return TRUE;
}

static void
clear (PlugReader *parent)
{
  Reader *reader = (Reader *) parent;

  if (reader->file != NULL)
    g_string_free (reader->file, TRUE);
  g_clear_pointer (&reader->scene, plug_fbx_scene_free);
  g_free (reader->scales);
  g_free (reader->units);
}

PlugReader *
plug_fbx_reader_new (void)
{
  static const PlugReaderClass klass = { sizeof (Reader), .finish = finish, .clear = clear };
  Reader *reader = plug_reader_new (&klass);

  reader->parent.read_bytes = read_bytes;
  reader->file = g_string_new (NULL);
  plug_reader_ignore_option (&reader->parent, "encoding", "FBX is always UTF-8");
  return &reader->parent;
}
