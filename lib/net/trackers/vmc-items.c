#include "net/trackers/vmc-items.h"

#include "base/containers.h"
#include "model/frame.h"
#include "model/origin.h"
#include "net/trackers/vmc-origin.h"
#include "retarget/face-driver.h"
#include "rig/bone-map.h"
#include "rig/face.h"
#include "rig/presets.h"

/* The name that a Root/Pos message gives. */
#define ROOT_NAME "root"

void
plug_vmc_items_init (PlugVmcItems *items)
{
  *items = (PlugVmcItems){ .all = g_array_new (FALSE, FALSE, sizeof (PlugVmcItem)) };
}

void
plug_vmc_items_clear (PlugVmcItems *items)
{
  g_clear_pointer (&items->header, plug_header_unref);
  g_array_unref (items->all);
}

void
plug_vmc_items_reset (PlugVmcItems *items, PlugHeader *header)
{
  g_autoptr (PlugHeader) old = items->header;

  items->header = header != NULL ? plug_header_ref (header) : NULL;
  g_array_set_size (items->all, 0);
}

static PlugVmcItem *
add_pose (PlugVmcItems *items, PlugVmcKind kind, const char *name, int node, int ancestor)
{
  PlugVmcItem item = { kind, name, node, ancestor, .property = PLUG_NONE };

  g_array_append_val (items->all, item);
  return &g_array_index (items->all, PlugVmcItem, items->all->len - 1);
}

void
plug_vmc_items_add_received (PlugVmcItems *items)
{
  for (int i = 0; i < (int) items->header->n_nodes; i++) {
    const PlugNode *node = &items->header->nodes[i];

    if (node->id != NULL)
      continue;
    if (g_str_equal (node->name, PLUG_VMC_ROOT_NODE))
      add_pose (items, PLUG_VMC_ROOT, ROOT_NAME, i, PLUG_NONE);
    else
      add_pose (items, PLUG_VMC_BONE, node->name, i, node->parent);
  }
}

static gboolean
moves (const PlugHeader *header, const PlugBoneMap *map, int bone)
{
  if (!plug_bone_map_has (map, bone))
    return FALSE;

  const PlugNode *node = &header->nodes[map->nodes[bone]];

  return node->rotation != PLUG_NONE || node->translation != PLUG_NONE;
}

/* A receiver leaves alone what it is not sent, so a face alone must send neither the body nor the
 * root: another sender may be moving them. */
void
plug_vmc_items_add_normalised (PlugVmcItems *items)
{
  const PlugHeader *header = items->header;
  gboolean is_sent[PLUG_N_BONES] = { FALSE };
  gboolean has_body = FALSE;
  PlugBoneMap map;

  plug_bone_map_load (header, &map);
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int kind = plug_bone_get_kind (bone);

    is_sent[bone] = moves (header, &map, bone);
    has_body |= is_sent[bone] && (kind < PLUG_BONE_NECK || kind > PLUG_BONE_EYE);
  }
  for (int bone = PLUG_N_BONES - 1; has_body && bone > PLUG_BONE_HIPS; bone--)
    is_sent[plug_bones[bone].parent] |= is_sent[bone];

  if (has_body)
    add_pose (items, PLUG_VMC_ROOT, ROOT_NAME, PLUG_NONE, PLUG_NONE);
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int node = map.nodes[bone];

    if (is_sent[bone] && node != PLUG_NONE)
      add_pose (
          items, PLUG_VMC_BONE, plug_bones[bone].unity_name, node, header->nodes[node].parent);
  }
}

static int
find_field_of_view (const PlugHeader *header, int node)
{
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (property->node == node && g_str_equal (property->name, PLUG_VMC_FIELD_OF_VIEW))
      return (int) i;
  }
  return PLUG_NONE;
}

void
plug_vmc_items_add_devices (PlugVmcItems *items)
{
  for (int i = 0; i < (int) items->header->n_nodes; i++) {
    const PlugNode *node = &items->header->nodes[i];
    PlugVmcKind kind = plug_vmc_get_node_kind (node);

    if (kind == PLUG_VMC_N_KINDS)
      continue;

    PlugVmcItem *item =
        add_pose (items, kind, node->name, i, kind == PLUG_VMC_BONE ? node->parent : PLUG_NONE);

    if (kind == PLUG_VMC_CAMERA)
      item->property = find_field_of_view (items->header, i);
  }
}

static gboolean
is_device (const PlugHeader *header, int node)
{
  return node != PLUG_NONE && plug_vmc_get_node_kind (&header->nodes[node]) != PLUG_VMC_N_KINDS;
}

PlugHeader *
plug_vmc_dup_without_devices (PlugHeader *header)
{
  g_autoptr (PlugHeader) rest = plug_header_copy_empty (header);
  g_autofree int *places = g_new (int, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++) {
    int node = (int) header->order[i];
    int parent = header->nodes[node].parent;

    /* VMC gives a device no children, so this header was made some other way. */
    if (is_device (header, parent))
      return plug_header_ref (header);
    places[node] = is_device (header, node) ? PLUG_NONE
                                            : plug_header_add_node_like (rest, &header->nodes[node],
                                                  parent != PLUG_NONE ? places[parent] : PLUG_NONE);
  }
  for (guint i = 0; i < header->n_properties; i++) {
    int node = header->properties[i].node;

    if (!is_device (header, node))
      plug_header_add_property_like (
          rest, &header->properties[i], node != PLUG_NONE ? places[node] : PLUG_NONE);
  }
  return plug_header_ref (
      rest->n_nodes < header->n_nodes && plug_header_seal (rest, NULL) ? rest : header);
}

/* Some receivers ignore letter case, and add up the weights of one name. */
static gboolean
has_weight (const PlugVmcItems *items, const char *name)
{
  PLUG_FOR_ELEMENTS (const PlugVmcItem, item, items->all) {
    if (g_ascii_strcasecmp (item->name, name) == 0)
      return TRUE;
  }
  return FALSE;
}

void
plug_vmc_items_add_weights (PlugVmcItems *items, const PlugVmcItems *others)
{
  const PlugHeader *header = items->header;
  PlugFaceMap map = plug_face_map (header);
  gboolean is_received = plug_vmc_is_origin (header);
  g_autofree double *origins = plug_header_dup_origins (header);

  map.keeps_spelling |= is_received;
  for (int i = 0; i < (int) header->n_properties; i++) {
    if (header->properties[i].node != PLUG_NONE && plug_face_map_shape (&map, i) == PLUG_NONE)
      continue;

    const char *name = plug_face_get_expression (header, plug_face_map_name (&map, header, i));
    int preset = is_received ? -1 : plug_preset_find (name);
    PlugVmcItem item = { PLUG_VMC_BLEND, preset >= 0 ? plug_presets[preset].vmc_name : name,
      PLUG_NONE, PLUG_NONE, i, plug_face_full_weight (header, i),
      origins != NULL ? origins[header->properties[i].offset] : 0 };

    if (others == NULL || !has_weight (others, item.name))
      g_array_append_val (items->all, item);
  }
}

void
plug_vmc_item_read (const PlugVmcItem *item, const PlugHeader *header, const float *frame,
    float values[PLUG_VMC_MAX_FLOATS])
{
  PlugTransform pose = PLUG_TRANSFORM_IDENTITY;

  if (item->node != PLUG_NONE)
    pose = plug_frame_get_relative (header, frame, item->node, item->ancestor);
  memcpy (values, pose.translation, sizeof pose.translation);
  memcpy (values + 3, pose.rotation, sizeof pose.rotation);
  if (item->node != PLUG_NONE)
    plug_vmc_mirror_pose (values);

  float value = item->property != PLUG_NONE ? frame[header->properties[item->property].offset] : 0;

  if (item->kind == PLUG_VMC_CAMERA)
    values[PLUG_VMC_POSE_SIZE] = value;
  else if (item->kind == PLUG_VMC_BLEND)
    values[0] = (float) ((item->origin + value) / item->full_weight);
}
