#include "formats/gltf/read/channels.h"

#include "base/containers.h"
#include "formats/gltf/accessor.h"
#include "formats/text.h"

/* About 30 years, in seconds. */
#define MAX_KEY_TIME 1e9

typedef enum {
  LOSS_POINTER,
  LOSS_UNKNOWN_TARGET,
  LOSS_NO_MORPH_TARGETS,
  LOSS_REPEATED,
  N_LOSSES,
} LossCause;

static const char *const loss_causes[N_LOSSES] = {
  "use KHR_animation_pointer",
  "animate no node's translation, rotation, scale or weights",
  "give weights to a node that has no morph targets",
  "have the same target as a later one",
};

typedef struct {
  guint n_channels;
  const PlugJsonValue *first;
  const char *target; /* of the first, or NULL */
} Loss;

struct _PlugChannelReader {
  PlugGltfAsset *asset;
  const GArray *nodes;
  PlugGltfBudget *budget;
  GHashTable *accessors;    /* PlugGltfValues by index */
  GHashTable *target_names; /* GStrv by mesh */
  Loss losses[N_LOSSES];
};

typedef struct {
  const PlugJsonValue *object;
  const PlugJsonValue *sampler;
  int node;
  PlugKind kind; /* scalar, for weights */
  int input;
  int output;
} Channel;

PlugChannelReader *
plug_channel_reader_new (PlugGltfAsset *asset, const GArray *nodes, PlugGltfBudget *budget)
{
  PlugChannelReader *reader = g_new0 (PlugChannelReader, 1);

  reader->asset = asset;
  reader->nodes = nodes;
  reader->budget = budget;
  reader->accessors =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) plug_gltf_values_free);
  reader->target_names = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_strfreev);
  return reader;
}

void
plug_channel_reader_free (PlugChannelReader *reader)
{
  g_hash_table_unref (reader->accessors);
  g_hash_table_unref (reader->target_names);
  g_free (reader);
}

static void
leave_out (
    PlugChannelReader *reader, LossCause cause, const PlugJsonValue *channel, const char *target)
{
  Loss *loss = &reader->losses[cause];

  if (loss->n_channels++ == 0)
    *loss = (Loss){ 1, channel, target };
}

GStrv
plug_channel_reader_list_losses (const PlugChannelReader *reader)
{
  GPtrArray *sentences = g_ptr_array_new ();

  for (guint i = 0; i < N_LOSSES; i++) {
    const Loss *loss = &reader->losses[i];

    if (loss->n_channels == 0)
      continue;

    g_autofree char *place = plug_gltf_dup_place (reader->asset, loss->first);

    g_ptr_array_add (sentences,
        g_strdup_printf ("channels that %s are left out: %u, beginning with %s%s%s", loss_causes[i],
            loss->n_channels, place, loss->target != NULL ? ", for " : "",
            loss->target != NULL ? plug_excerpt (loss->target, -1).text : ""));
  }
  g_ptr_array_add (sentences, NULL);
  return (GStrv) g_ptr_array_free (sentences, FALSE);
}

static const PlugGltfNode *
get_node (const PlugChannelReader *reader, int node)
{
  return &g_array_index (reader->nodes, PlugGltfNode, node);
}

/* NULL if @node has no morph targets. */
static GStrv
get_target_names (PlugChannelReader *reader, int node)
{
  int mesh = get_node (reader, node)->mesh;

  if (mesh == PLUG_NONE)
    return NULL;

  GStrv names = g_hash_table_lookup (reader->target_names, GINT_TO_POINTER (mesh));

  if (names == NULL) {
    names = plug_gltf_dup_target_names (reader->asset, (guint) mesh);
    g_hash_table_insert (reader->target_names, GINT_TO_POINTER (mesh), names);
  }
  return names[0] != NULL ? names : NULL;
}

/* Every use counts against the budget, since each is gone through again. */
static const PlugGltfValues *
use_accessor (PlugChannelReader *reader, int index, GError **error)
{
  PlugGltfValues *values = g_hash_table_lookup (reader->accessors, GINT_TO_POINTER (index));

  if (values == NULL) {
    values = plug_gltf_read_accessor (reader->asset, (guint) index, error);
    if (values == NULL)
      return NULL;
    g_hash_table_insert (reader->accessors, GINT_TO_POINTER (index), values);
  }
  return plug_gltf_spend_on_keys (reader->budget, (guint64) values->count * values->width, error)
      ? values
      : NULL;
}

static gboolean
read_times (PlugChannelReader *reader, const Channel *channel, PlugTrack *track, GError **error)
{
  const PlugGltfAsset *asset = reader->asset;
  const PlugJsonValue *accessor =
      plug_gltf_item (asset, PLUG_ASSET_ACCESSORS, (guint) channel->input);
  const PlugGltfValues *times = use_accessor (reader, channel->input, error);

  if (times == NULL)
    return FALSE;
  if (times->width != 1)
    return plug_gltf_fail (asset, accessor, error, "the times of keys must be of type SCALAR");
  for (guint i = 0; i < times->count; i++) {
    if (fabsf (times->values[i]) > MAX_KEY_TIME)
      return plug_gltf_fail (
          asset, accessor, error, "the time of key %u is past the limit of 1,000,000,000 s", i);
    if (i > 0 && times->values[i] < times->values[i - 1])
      return plug_gltf_fail (asset, accessor, error, "key %u is earlier than the one before it", i);
  }
  track->times = times->values;
  track->n_keys = times->count;
  return TRUE;
}

static gboolean
read_interpolation (
    const PlugGltfAsset *asset, const PlugJsonValue *sampler, PlugTrack *track, GError **error)
{
  static const char *const names[] = {
    [PLUG_TRACK_LINEAR] = "LINEAR", [PLUG_TRACK_STEP] = "STEP", [PLUG_TRACK_CUBIC] = "CUBICSPLINE"
  };
  const PlugJsonValue *given = plug_gltf_find (sampler, "interpolation");

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (given == NULL || plug_json_is_word (given, names[i])) {
      track->interpolation = i;
      return TRUE;
    }
  }
  return plug_gltf_fail (asset, given, error, "expected LINEAR, STEP or CUBICSPLINE");
}

static gboolean
read_elements (PlugChannelReader *reader, const Channel *channel, PlugTrack *track, GError **error)
{
  const PlugGltfValues *output = use_accessor (reader, channel->output, error);
  guint64 n_wanted =
      (guint64) track->n_keys * track->stride * (track->interpolation == PLUG_TRACK_CUBIC ? 3 : 1);

  if (output == NULL)
    return FALSE;
  if ((guint64) output->count * output->width != n_wanted)
    return plug_gltf_fail (reader->asset, channel->sampler, error,
        "its %u keys need %" G_GUINT64_FORMAT " values, but accessors[%d] has %u", track->n_keys,
        n_wanted, channel->output, output->count * output->width);
  track->elements = output->values;

  for (guint key = 0; key < track->n_keys && track->kind == PLUG_KIND_ROTATION; key++) {
    PlugQuat q = plug_quat_load (plug_track_get_value (track, key));

    if (plug_quat_dot (q, q) == 0)
      return plug_gltf_fail (
          reader->asset, channel->sampler, error, "key %u is all zeros, which is no rotation", key);
  }
  return TRUE;
}

static gboolean
add_tracks (PlugChannelReader *reader, const Channel *channel, GArray *tracks, GError **error)
{
  GStrv names = channel->kind == PLUG_KIND_SCALAR ? get_target_names (reader, channel->node) : NULL;
  guint n_tracks = names != NULL ? g_strv_length (names) : 1;
  PlugTrack track = { .kind = channel->kind,
    .node = channel->node,
    .stride = (gsize) n_tracks * plug_kind_width (channel->kind) };

  if (!plug_gltf_spend_on_header (reader->budget, n_tracks, error) ||
      !read_interpolation (reader->asset, channel->sampler, &track, error) ||
      !read_times (reader, channel, &track, error) ||
      !read_elements (reader, channel, &track, error))
    return FALSE;
  for (; track.target < n_tracks; track.target++, track.elements++) {
    track.name = names != NULL ? names[track.target] : NULL;
    g_array_append_val (tracks, track);
  }
  return TRUE;
}

static gboolean
find_kind (const char *path, PlugKind *kind)
{
  for (*kind = PLUG_KIND_TRANSLATION; *kind <= PLUG_KIND_SCALE; (*kind)++) {
    if (g_strcmp0 (path, plug_kind_name (*kind)) == 0)
      return TRUE;
  }
  *kind = PLUG_KIND_SCALAR;
  return g_strcmp0 (path, "weights") == 0;
}

static gboolean
find_sampler (
    const PlugGltfAsset *asset, const GPtrArray *samplers, Channel *channel, GError **error)
{
  guint index;

  if (!plug_gltf_require (asset, channel->object, "sampler", error) ||
      !plug_gltf_get_size (asset, channel->object, "sampler", &index, error))
    return FALSE;
  if (index >= samplers->len)
    return plug_gltf_fail (asset, channel->object, error, "there is no samplers[%u]", index);

  const PlugJsonValue *sampler = channel->sampler = g_ptr_array_index (samplers, index);

  return plug_gltf_require (asset, sampler, "input", error) &&
      plug_gltf_require (asset, sampler, "output", error) &&
      plug_gltf_get_index (asset, sampler, "input", PLUG_ASSET_ACCESSORS, &channel->input, error) &&
      plug_gltf_get_index (asset, sampler, "output", PLUG_ASSET_ACCESSORS, &channel->output, error);
}

/* Adds @object to @channels, unless it has to be left out. */
static gboolean
list_channel (PlugChannelReader *reader, const PlugJsonValue *object, const GPtrArray *samplers,
    GArray *channels, GError **error)
{
  const PlugGltfAsset *asset = reader->asset;
  const PlugJsonValue *target = plug_gltf_find (object, "target");
  const PlugJsonValue *pointer = plug_gltf_find_extension (target, "KHR_animation_pointer");
  const char *path = plug_gltf_find_string (target, "path");
  Channel channel = { .object = object };

  if (!plug_gltf_require (asset, object, "target", error) ||
      !plug_gltf_get_index (asset, target, "node", PLUG_ASSET_NODES, &channel.node, error) ||
      !find_sampler (asset, samplers, &channel, error))
    return FALSE;

  if (pointer != NULL)
    leave_out (reader, LOSS_POINTER, object, plug_gltf_find_string (pointer, "pointer"));
  else if (channel.node == PLUG_NONE || !find_kind (path, &channel.kind))
    leave_out (reader, LOSS_UNKNOWN_TARGET, object, path);
  else if (channel.kind == PLUG_KIND_SCALAR && get_target_names (reader, channel.node) == NULL)
    leave_out (reader, LOSS_NO_MORPH_TARGETS, object, get_node (reader, channel.node)->name);
  else
    g_array_append_val (channels, channel);
  return TRUE;
}

static gpointer
identify_target (const Channel *channel)
{
  return GINT_TO_POINTER (channel->node * (PLUG_KIND_SCALE + 1) + (int) channel->kind);
}

GArray *
plug_channel_reader_read (PlugChannelReader *reader, const PlugJsonValue *animation, GError **error)
{
  g_autoptr (GPtrArray) samplers = g_ptr_array_new ();
  g_autoptr (GArray) channels = g_array_new (FALSE, FALSE, sizeof (Channel));
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (PlugTrack));
  g_autoptr (GHashTable) last_by_target = g_hash_table_new (NULL, NULL);
  const PlugJsonValue *sampler_list, *channel_list;

  if (!plug_gltf_get_list (reader->asset, animation, "samplers", &sampler_list, error) ||
      !plug_gltf_get_list (reader->asset, animation, "channels", &channel_list, error))
    return NULL;
  PLUG_JSON_FOR_ITEMS (sampler, sampler_list) {
    if (!plug_gltf_check_item (reader->asset, sampler, error))
      return NULL;
    g_ptr_array_add (samplers, (gpointer) sampler);
  }
  PLUG_JSON_FOR_ITEMS (object, channel_list) {
    if (!list_channel (reader, object, samplers, channels, error))
      return NULL;
  }

  PLUG_FOR_ELEMENTS (Channel, channel, channels)
    g_hash_table_insert (last_by_target, identify_target (channel), channel);
  PLUG_FOR_ELEMENTS (Channel, channel, channels) {
    if (g_hash_table_lookup (last_by_target, identify_target (channel)) != channel)
      leave_out (reader, LOSS_REPEATED, channel->object, get_node (reader, channel->node)->name);
    else if (!add_tracks (reader, channel, tracks, error))
      return NULL;
  }
  return g_steal_pointer (&tracks);
}
