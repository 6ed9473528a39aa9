#include "net/trackers/vmc-channels.h"

#include "base/containers.h"
#include "rig/face.h"

#include <math.h>
#include <string.h>

/* These keep a header within the limits on a name and on a header from the network. */
#define MAX_CHANNELS 1024
#define MAX_NAME_SIZE 255

static void
free_channel (gpointer data)
{
  PlugVmcChannel *channel = data;

  g_free (channel->name);
  g_free (channel);
}

void
plug_vmc_channels_init (PlugVmcChannels *channels)
{
  *channels = (PlugVmcChannels){
    .all = g_ptr_array_new_with_free_func (free_channel),
    .frame_order = g_ptr_array_new (),
  };
  for (guint kind = 0; kind < PLUG_VMC_N_KINDS; kind++)
    channels->by_name[kind] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
plug_vmc_channels_clear (PlugVmcChannels *channels)
{
  for (guint kind = 0; kind < PLUG_VMC_N_KINDS; kind++)
    g_hash_table_unref (channels->by_name[kind]);
  g_ptr_array_unref (channels->all);
  g_ptr_array_unref (channels->frame_order);
  g_clear_pointer (&channels->header, plug_header_unref);
  g_free (channels->frame);
}

PlugVmcChannel *
plug_vmc_channels_get (PlugVmcChannels *channels, PlugVmcKind kind, const char *name)
{
  const char *key = kind == PLUG_VMC_ROOT ? PLUG_VMC_ROOT_NODE : name;
  PlugVmcChannel *channel = g_hash_table_lookup (channels->by_name[kind], key);

  if (channel != NULL)
    return channel;

  int bone = kind == PLUG_VMC_BONE ? plug_vmc_find_bone (name) : PLUG_NONE;

  if (bone != PLUG_NONE && !g_str_equal (name, plug_vmc_get_bone_name (bone)))
    return plug_vmc_channels_get (channels, kind, plug_vmc_get_bone_name (bone));

  g_autofree char *valid = g_utf8_make_valid (key, -1);

  if (channels->all->len == MAX_CHANNELS || strlen (valid) > MAX_NAME_SIZE)
    return NULL;

  channel = g_new (PlugVmcChannel, 1);
  *channel = (PlugVmcChannel){ .kind = kind, .name = g_steal_pointer (&valid), .bone = bone };
  g_ptr_array_add (channels->all, channel);
  g_hash_table_insert (channels->by_name[kind], g_strdup (key), channel);
  return channel;
}

void
plug_vmc_channels_set (
    PlugVmcChannels *channels, PlugVmcChannel *channel, const float *values, guint64 frame)
{
  memcpy (channel->values, values, plug_vmc_count_floats (channel->kind) * sizeof (float));
  if (channel->frame == 0) {
    g_clear_pointer (&channels->header, plug_header_unref);
    for (guint i = 0; i < 3 && channel->kind == PLUG_VMC_BONE; i++)
      channel->first_position[i] = isfinite (values[i]) ? values[i] : 0;
  }
  channel->frame = frame;
}

static int
add_node (PlugVmcChannels *channels, PlugVmcChannel *channel, int parent)
{
  PlugHeader *header = channels->header;
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  memcpy (rest.translation, channel->first_position, sizeof rest.translation);

  int node = plug_header_add_node (header, channel->name, parent, &rest);

  if (channel->kind != PLUG_VMC_ROOT && channel->bone == PLUG_NONE) {
    g_autofree char *id = plug_vmc_dup_node_id (channel->kind, channel->name);

    header->nodes[node].id = plug_header_keep_string (header, id);
  }
  plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
  plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
  if (channel->kind == PLUG_VMC_CAMERA)
    plug_header_add_value (header, PLUG_VMC_FIELD_OF_VIEW, PLUG_KIND_SCALAR, node, 0);
  g_ptr_array_add (channels->frame_order, channel);
  return node;
}

/* Returns the node of @bone, or @parent if that has not been sent. */
static int
add_bone (PlugVmcChannels *channels, int bone, int parent)
{
  PlugVmcChannel *channel =
      g_hash_table_lookup (channels->by_name[PLUG_VMC_BONE], plug_vmc_get_bone_name (bone));

  return channel != NULL && channel->frame > 0 ? add_node (channels, channel, parent) : parent;
}

/* Returns the root's node. */
static int
add_humanoid (PlugVmcChannels *channels)
{
  PlugVmcChannel *root = g_hash_table_lookup (channels->by_name[PLUG_VMC_ROOT], PLUG_VMC_ROOT_NODE);
  int root_node =
      root != NULL && root->frame > 0 ? add_node (channels, root, PLUG_NONE) : PLUG_NONE;
  int nearest[PLUG_N_BONES]; /* the node of each bone, or else the nearest above it */

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int parent = bone == PLUG_BONE_HIPS ? root_node : nearest[plug_bones[bone].parent];

    if (plug_bone_get_kind (bone) == PLUG_BONE_THUMB)
      parent = add_bone (channels, PLUG_VMC_METACARPAL + plug_bone_get_side (bone), parent);
    nearest[bone] = add_bone (channels, bone, parent);
  }
  return root_node;
}

static void
build_header (PlugVmcChannels *channels)
{
  channels->header = plug_header_new ("vmc");
  plug_header_set_metadata (channels->header, PLUG_FACE_NAMING, PLUG_FACE_NAMING_VMC);
  g_ptr_array_set_size (channels->frame_order, 0);

  int root = add_humanoid (channels);

  PLUG_FOR_POINTERS (PlugVmcChannel, channel, channels->all) {
    if (channel->frame == 0 || channel->kind == PLUG_VMC_ROOT || channel->bone != PLUG_NONE)
      continue;
    if (channel->kind == PLUG_VMC_BLEND) {
      plug_header_add_value (channels->header, channel->name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
      g_ptr_array_add (channels->frame_order, channel);
    } else {
      add_node (channels, channel, channel->kind == PLUG_VMC_BONE ? root : PLUG_NONE);
    }
  }

  /* Sealing cannot fail, given the limits above. */
  plug_header_seal (channels->header, NULL);
  channels->frame = g_renew (float, channels->frame, channels->header->n_values);
}

void
plug_vmc_channels_read (PlugVmcChannels *channels, PlugReading *reading)
{
  if (channels->header == NULL)
    build_header (channels);

  float *out = channels->frame;

  PLUG_FOR_POINTERS (const PlugVmcChannel, channel, channels->frame_order) {
    guint n_floats = plug_vmc_count_floats (channel->kind);

    memcpy (out, channel->values, n_floats * sizeof (float));
    out += n_floats;
  }
  reading->header = channels->header;
  reading->values = channels->frame;
}
