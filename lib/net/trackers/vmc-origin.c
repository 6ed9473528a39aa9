#include "net/trackers/vmc-origin.h"

#include "net/receiver-settings.h"
#include "net/trackers/vmc-private.h"
#include "retarget/character.h"
#include "retarget/face-driver.h"
#include "rig/face.h"

static gboolean
is_received (const PlugNode *node)
{
  int bone = plug_vmc_find_bone (node->name);

  if (node->id != NULL)
    return plug_vmc_get_node_kind (node) != PLUG_VMC_N_KINDS;
  return g_str_equal (
      node->label, bone != PLUG_NONE ? plug_vmc_get_bone_name (bone) : PLUG_VMC_ROOT_NODE);
}

/* The reader gives each node a whole pose, and no rotation at rest. A clip may have that form too,
 * so it takes one more sign: the root, the id of a device, or a recording with no rate. */
static gboolean
has_form_of_reader (const PlugHeader *header)
{
  gboolean has_sign = plug_header_find_node (header, PLUG_VMC_ROOT_NODE) != PLUG_NONE ||
      (header->rate_n == 0 && header->player_id >= PLUG_FIRST_ASSIGNED_ID);

  for (const PlugNode *node = header->nodes; node < header->nodes + header->n_nodes; node++) {
    if (node->translation == PLUG_NONE || node->rotation == PLUG_NONE || node->scale != PLUG_NONE ||
        node->rest.rotation[3] != 1)
      return FALSE;
    has_sign |= node->id != NULL;
  }
  return has_sign && header->n_nodes > 0;
}

gboolean
plug_vmc_is_origin (const PlugHeader *header)
{
  const char *naming = plug_header_get_metadata (header, PLUG_FACE_NAMING);

  if (plug_header_get_metadata (header, PLUG_CHARACTER_METADATA) != NULL ||
      plug_header_get_metadata (header, PLUG_FACE_TARGETS) != NULL)
    return FALSE;
  for (guint i = 0; i < header->n_nodes; i++) {
    if (!is_received (&header->nodes[i]))
      return FALSE;
  }
  if (naming != NULL)
    return g_str_equal (naming, PLUG_FACE_NAMING_VMC);

  /* Recordings by Plug 0.1 have no such mark. They are called vmc, vmc#2 and so on, unless they
   * have been renamed. */
  return g_str_equal (header->name, "vmc") || g_str_has_prefix (header->name, "vmc#") ||
      has_form_of_reader (header);
}
