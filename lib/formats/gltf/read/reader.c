#include "formats/gltf/read/reader.h"

#include "base/containers.h"
#include "base/limits.h"
#include "base/unique-name.h"
#include "base/units.h"
#include "formats/gltf/read/channels.h"
#include "formats/gltf/read/sampling.h"
#include "formats/gltf/read/stream-header.h"
#include "formats/gltf/uri.h"

typedef struct {
  PlugReader base;
  GByteArray *file;
  PlugGltfBudget budget;
} GltfReader;

typedef struct {
  guint number;
  PlugHeader *header;
  GArray *tracks; /* one for each property */
  PlugSampling sampling;
  double origin; /* the time in the file that is 0 in the stream */
  guint next_frame;
} Stream;

static void
stream_clear (gpointer data)
{
  Stream *stream = data;

  g_clear_pointer (&stream->header, plug_header_unref);
  g_clear_pointer (&stream->tracks, g_array_unref);
  g_clear_pointer (&stream->sampling.times, g_array_unref);
}

static double
get_seconds (const Stream *stream, guint frame)
{
  return g_array_index (stream->sampling.times, double, frame);
}

/* Rounded down, so that a step has happened by the time of its key. The frame after the last is
 * where the stream ends. */
static guint64
get_time (const Stream *stream, guint frame)
{
  guint last = stream->sampling.times->len - 1;
  guint64 time =
      (guint64) ((get_seconds (stream, MIN (frame, last)) - stream->origin) * PLUG_SECOND);

  return frame > last ? time + plug_header_frame_duration (stream->header) : time;
}

static gboolean
add_stream (GltfReader *self, const PlugGltfRig *rig, const char *name, GArray *tracks,
    GArray *streams, GError **error)
{
  const Stream added = { streams->len, .tracks = g_array_ref (tracks) };
  Stream *stream = &g_array_index (g_array_append_val (streams, added), Stream, added.number);
  g_autoptr (PlugHeader) layout = plug_gltf_rig_lay_out (rig, name, tracks, &self->budget, error);

  if (layout == NULL ||
      !plug_sampling_plan (&stream->sampling, tracks, layout, &self->budget, error))
    return FALSE;
  stream->header = plug_gltf_rig_finish_header (rig, layout, &stream->sampling, error);
  if (stream->header == NULL)
    return FALSE;

  stream->origin = MIN (get_seconds (stream, 0), 0);
  if (stream->origin < 0)
    plug_reader_warn (&self->base, "the animation %s begins at %s s, so it is moved to begin at 0",
        plug_excerpt (name, -1).text, plug_number_text ("%g", stream->origin).text);
  return TRUE;
}

/* A nameless animation takes the name of the file, with its index if there are several. */
static GStrv
dup_stream_names (PlugReader *reader, const PlugGltfAsset *asset)
{
  guint n_animations = plug_gltf_count (asset, PLUG_ASSET_ANIMATIONS);
  const char *stem = *reader->name != '\0' ? reader->name : "animation";
  g_autoptr (GHashTable) taken = plug_name_set_new ();
  GStrv names = g_new0 (char *, n_animations + 1);
  guint n_named = 0;

  for (guint i = 0; i < n_animations; i++) {
    const char *own =
        plug_gltf_find_string (plug_gltf_item (asset, PLUG_ASSET_ANIMATIONS, i), "name");
    gboolean is_named = own != NULL && *own != '\0';
    g_autofree char *numbered = g_strdup_printf ("%s_%u", stem, i);

    names[i] = g_strdup (plug_unique_name (taken,
        is_named               ? own
            : n_animations > 1 ? numbered
                               : stem));
    n_named += is_named;
  }
  if (n_named > 0 && n_named == n_animations)
    plug_reader_ignore_option (reader, "stream-name", "the file names its animations");
  return names;
}

static gboolean
plan_streams (GltfReader *self, const PlugGltfRig *rig, PlugChannelReader *channels,
    GArray *streams, GError **error)
{
  guint n_animations = plug_gltf_count (rig->asset, PLUG_ASSET_ANIMATIONS);

  if (n_animations > PLUG_MAX_GLTF_ANIMATIONS)
    return plug_fail (error, PLUG_ERROR_LIMIT, "the file has %u animations, past the limit of %d",
        n_animations, PLUG_MAX_GLTF_ANIMATIONS);

  g_auto (GStrv) names = dup_stream_names (&self->base, rig->asset);

  for (guint i = 0; i < n_animations; i++) {
    const PlugJsonValue *animation = plug_gltf_item (rig->asset, PLUG_ASSET_ANIMATIONS, i);
    g_autoptr (GArray) tracks = plug_channel_reader_read (channels, animation, error);

    if (tracks == NULL)
      return FALSE;
    if (tracks->len == 0) {
      plug_reader_warn (&self->base, "the animation %s is left out: it has no channel to read",
          plug_excerpt (names[i], -1).text);
    } else if (!add_stream (self, rig, names[i], tracks, streams, error)) {
      g_prefix_error (error, "animations[%u]: ", i);
      return FALSE;
    }
  }
  return TRUE;
}

/* A frame needs a value, so the first root gets one key of its translation at rest. */
static gboolean
add_rest_pose (GltfReader *self, const PlugGltfRig *rig, GArray *streams, GError **error)
{
  static const float start = 0;
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (PlugTrack));

  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, rig->nodes) {
    const PlugTrack still = { PLUG_KIND_TRANSLATION, (int) node_index, .n_keys = 1, .times = &start,
      .elements = node->rest.translation };

    if (node->parent != PLUG_NONE)
      continue;
    plug_reader_note (
        &self->base, "the file has no animation, so its stream is one frame of its nodes at rest");
    return add_stream (
        self, rig, self->base.name, g_array_append_val (tracks, still), streams, error);
  }
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the file has no animation and no nodes");
}

static gboolean
report_losses (
    PlugReader *reader, const PlugChannelReader *channels, guint n_streams, GError **error)
{
  g_auto (GStrv) losses = plug_channel_reader_list_losses (channels);

  if (n_streams == 0 && losses[0] != NULL) {
    g_autofree char *all = g_strjoinv ("; ", losses);

    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "no animation can be read, since %s", all);
  }
  for (char **loss = losses; *loss != NULL; loss++)
    plug_reader_warn (reader, "%s", *loss);
  return TRUE;
}

static int
compare_next_frames (gconstpointer first, gconstpointer second, gpointer unused)
{
  const Stream *a = first;
  const Stream *b = second;
  guint64 a_time = get_time (a, a->next_frame);
  guint64 b_time = get_time (b, b->next_frame);

  return a_time != b_time ? (a_time < b_time ? -1 : 1) : (int) a->number - (int) b->number;
}

/* The streams take turns in order of time, so that a muxer need not hold any of them whole. */
static void
emit_streams (PlugReader *reader, GArray *streams)
{
  g_autoptr (GSequence) waiting = g_sequence_new (NULL);
  guint most_values = 0;

  PLUG_FOR_ELEMENTS (Stream, stream, streams) {
    reader->duration = MAX (reader->duration, get_time (stream, stream->sampling.times->len));
    most_values = MAX (most_values, stream->header->n_values);
    g_sequence_insert_sorted (waiting, stream, compare_next_frames, NULL);
  }
  PLUG_FOR_ELEMENTS (Stream, stream, streams)
    plug_reader_emit_header (reader, stream->header);

  g_autofree float *values = g_new (float, most_values);

  while (!g_sequence_is_empty (waiting) && !reader->stopped) {
    GSequenceIter *first = g_sequence_get_begin_iter (waiting);
    Stream *stream = g_sequence_get (first);
    guint frame = stream->next_frame++;
    guint64 time = get_time (stream, frame);

    plug_tracks_evaluate (stream->tracks, get_seconds (stream, frame), values);
    reader->stream = stream->number;
    plug_reader_emit_frame (reader, time, get_time (stream, frame + 1) - time, values);
    if (stream->next_frame == stream->sampling.times->len)
      g_sequence_remove (first);
    else
      g_sequence_sort_changed (first, compare_next_frames, NULL);
  }
}

static gboolean
read_asset (GltfReader *self, PlugGltfAsset *asset, GError **error)
{
  g_auto (PlugGltfRig) rig = { NULL };
  g_autoptr (GArray) streams = plug_array_new (sizeof (Stream), stream_clear);
  guint n_meshes = plug_gltf_count (asset, PLUG_ASSET_MESHES);

  if (!plug_gltf_rig_init (&rig, asset, &self->base, error))
    return FALSE;

  g_autoptr (PlugChannelReader) channels =
      plug_channel_reader_new (asset, rig.nodes, &self->budget);

  if (!plan_streams (self, &rig, channels, streams, error) ||
      !report_losses (&self->base, channels, streams->len, error) ||
      (streams->len == 0 && !add_rest_pose (self, &rig, streams, error)))
    return FALSE;
  if (n_meshes > 0)
    plug_reader_note (&self->base,
        "only nodes and their animation are read, not the meshes (%u) or their materials",
        n_meshes);
  emit_streams (&self->base, streams);
  return TRUE;
}

static gboolean
finish (PlugReader *reader, GError **error)
{
  GltfReader *self = (GltfReader *) reader;
  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (g_steal_pointer (&self->file));

  if (g_bytes_get_size (bytes) == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is empty");

  g_autoptr (PlugGltfAsset) asset = plug_gltf_asset_new (bytes, reader->folder, error);

  plug_reader_ignore_option (reader, "encoding", "glTF is always UTF-8");
  return asset != NULL && read_asset (self, asset, error);
}

static gboolean
read_bytes (PlugReader *reader, const guint8 *data, gsize size, GError **error)
{
  GltfReader *self = (GltfReader *) reader;

  if (!plug_gltf_check_size ((guint64) self->file->len + size, error))
    return FALSE;
  g_byte_array_append (self->file, data, (guint) size);
  return TRUE;
}

static void
clear (PlugReader *reader)
{
  g_clear_pointer (&((GltfReader *) reader)->file, g_byte_array_unref);
}

PlugReader *
plug_gltf_reader_new (PlugGltfBudget spent)
{
  static const PlugReaderClass klass = {
    .size = sizeof (GltfReader), .finish = finish, .clear = clear
  };
  GltfReader *self = plug_reader_new (&klass);

  self->base.read_bytes = read_bytes;
  self->file = g_byte_array_new ();
  self->budget = spent;
  return &self->base;
}
