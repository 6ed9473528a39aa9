#include "formats/bvh/channels.h"

#include <string.h>

static const char all_letters[] = PLUG_BVH_POSITIONS PLUG_BVH_ROTATIONS PLUG_BVH_SCALES;
static const char *const words[] = { "Xposition", "Yposition", "Zposition", "Xrotation",
  "Yrotation", "Zrotation", "Xscale", "Yscale", "Zscale" };

char
plug_bvh_channel_from_word (const char *word, gsize length)
{
  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    if (strlen (words[i]) == length && g_ascii_strncasecmp (word, words[i], length) == 0)
      return all_letters[i];
  }
  return 0;
}

const char *
plug_bvh_channel_word (char letter)
{
  return words[strchr (all_letters, letter) - all_letters];
}

PlugBvhChannels
plug_bvh_channels_filter (const char *channels, const char *letters)
{
  PlugBvhChannels kept = { "" };

  for (guint n_kept = 0; *channels != '\0' && n_kept < PLUG_BVH_MAX_CHANNELS; channels++) {
    if (strchr (letters, *channels) != NULL)
      kept.letters[n_kept++] = *channels;
  }
  return kept;
}

gboolean
plug_bvh_channels_repeat (const char *channels)
{
  for (; *channels != '\0'; channels++) {
    if (strchr (channels + 1, *channels) != NULL)
      return TRUE;
  }
  return FALSE;
}

static char *
dup_key (const PlugNode *node)
{
  return g_strconcat (PLUG_BVH_ORDER "/", node->label, NULL);
}

/* Metadata may come from anywhere, so it counts only if it is a list of distinct @letters. */
static const char *
get_channels (const PlugHeader *header, const char *key, const char *letters)
{
  const char *channels = plug_header_get_metadata (header, key);

  if (channels == NULL || channels[strspn (channels, letters)] != '\0' ||
      plug_bvh_channels_repeat (channels))
    return NULL;
  return channels;
}

static const char *
rotation_order (const PlugHeader *header, const PlugNode *node)
{
  const char *usual = get_channels (header, PLUG_BVH_ORDER, PLUG_BVH_ROTATIONS);
  const float *rest = node->rest.rotation;

  if (node->rotation == PLUG_NONE && rest[0] == 0 && rest[1] == 0 && rest[2] == 0)
    return "";
  if (node->rotation != PLUG_NONE && header->properties[node->rotation].axes[0] != '\0')
    return header->properties[node->rotation].axes;
  return usual != NULL && strlen (usual) == 3 ? usual : PLUG_BVH_DEFAULT_ORDER;
}

PlugBvhChannels
plug_bvh_channels_of_node (const PlugHeader *header, int node)
{
  const PlugNode *joint = &header->nodes[node];
  g_autofree char *key = dup_key (joint);
  const char *stored = get_channels (header, key, all_letters);
  const char *order = rotation_order (header, joint);
  const char *positions = joint->translation != PLUG_NONE ? PLUG_BVH_POSITIONS : "";
  PlugBvhChannels turns =
      plug_bvh_channels_filter (stored != NULL ? stored : "", PLUG_BVH_ROTATIONS);
  PlugBvhChannels channels;

  if (stored != NULL && (strlen (turns.letters) == 3 || g_str_equal (turns.letters, order)))
    order = stored;
  if (strpbrk (order, PLUG_BVH_POSITIONS) != NULL)
    positions = "";
  g_snprintf (channels.letters, sizeof channels.letters, "%s%s", positions, order);
  return channels;
}

gboolean
plug_bvh_node_is_end_site (const PlugHeader *header, int node)
{
  const PlugNode *leaf = &header->nodes[node];
  g_autofree char *key = dup_key (leaf);

  return leaf->parent != PLUG_NONE && g_str_has_suffix (leaf->name, PLUG_BVH_END_SUFFIX) &&
      plug_header_get_metadata (header, key) == NULL &&
      plug_bvh_channels_of_node (header, node).letters[0] == '\0';
}

void
plug_bvh_channels_remember (
    PlugHeader *copy, const PlugHeader *header, int node, const char *channels)
{
  g_autofree char *key = dup_key (&header->nodes[node]);

  if (!g_str_equal (plug_bvh_channels_of_node (header, node).letters, channels) ||
      plug_bvh_node_is_end_site (header, node))
    plug_header_set_metadata (copy, key, channels);
}
