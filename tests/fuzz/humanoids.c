/* Bone maps, and finding the humanoid in rigs of any shape. */
#include "target.h"

#include "formats/bone-overrides.h"
#include "model/space.h"
#include "rig/find/find.h"

#include <plug/error.h>

/* A node of a rig, as the input has it. */
typedef struct {
  guint8 climb; /* how many nodes before it its parent is, or 0 for none */
  guint8 name;  /* a bone, or one of OTHER_NAMES */
  guint8 angle; /* 0 if it does not turn */
  gint8 offset[3];
} Node;

static const char *const OTHER_NAMES[] = { "", "LeftLeg", "LeftHip", "RightLeg", "Finger1",
  "Finger0", "DEF-spine", "DEF-thigh.L", "DEF-shin.L", "DEF-foot.L", "DEF-thigh.R", "DEF-shin.R",
  "DEF-foot.R", "DEF-upper_arm.L", "DEF-forearm.L", "DEF-hand.L", "DEF-upper_arm.R",
  "DEF-forearm.R", "DEF-hand.R", "twist", "hair", "end", "左足D" };

/* A T-pose, in centimetres, with stumps for fingers. */
static GBytes *
make_body (gboolean has_names)
{
  static const gint8 OFFSETS[PLUG_BONE_THUMB][3] = { { 0, 95, 0 }, { 0, 10, 0 }, { 0, 12, 0 },
    { 0, 12, 0 }, { 0, 16, 0 }, { 0, 10, 0 }, { 0, 0, 4 }, { 3, 8, 8 }, { 9, -5, 0 }, { 0, -42, 0 },
    { 0, -41, 0 }, { 0, -6, 13 }, { 4, 11, 0 }, { 14, 0, 0 }, { 28, 0, 0 }, { 26, 0, 0 } };
  Node nodes[PLUG_N_BONES];

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int kind = plug_bone_get_kind (bone);

    nodes[bone] = (Node){ (guint8) (bone > 0 ? bone - plug_bones[bone].parent : 0),
      (guint8) (has_names ? bone : PLUG_N_BONES), 1, { 3, 0, (gint8) (7 - kind / 3) } };
    if (kind < PLUG_BONE_THUMB)
      memcpy (nodes[bone].offset, OFFSETS[kind], sizeof OFFSETS[kind]);
    if (plug_bone_get_side (bone) == PLUG_RIGHT)
      nodes[bone].offset[0] = (gint8) -nodes[bone].offset[0];
  }
  return g_bytes_new (nodes, sizeof nodes);
}

static PlugHeader *
make_header (const Node *nodes, int n_nodes)
{
  PlugHeader *header = plug_header_new ("rig");

  for (int i = 0; i < n_nodes; i++) {
    const Node *node = &nodes[i];
    PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

    for (int axis = 0; axis < 3; axis++)
      rest.translation[axis] = (float) node->offset[axis] / 100;
    plug_header_add_node (header,
        node->name < PLUG_N_BONES
            ? plug_bones[node->name].unity_name
            : OTHER_NAMES[(node->name - PLUG_N_BONES) % G_N_ELEMENTS (OTHER_NAMES)],
        node->climb > 0 && node->climb <= i ? i - node->climb : PLUG_NONE, &rest);
    if (node->angle > 0)
      plug_header_add_motion (header, i, node->angle < 250 ? PLUG_KIND_ROTATION : PLUG_KIND_SCALE);
  }
  REQUIRE (plug_header_seal (header, NULL));
  return header;
}

static gboolean
find (const guint8 *data, gsize size, GHashTable *overrides)
{
  static const float SCALES[] = { 0, -1, 3e38F, 1e-38F, INFINITY, NAN };
  const Node *nodes = (const Node *) data;
  g_autoptr (PlugHeader) header = make_header (nodes, (int) MIN (size / sizeof (Node), 1000));
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);
  g_autofree float *frame = g_new0 (float, header->n_values + 1);
  g_autoptr (GError) error = NULL;
  PlugHumanoid found;

  for (guint n = 0; n < 2; n++) {
    for (guint i = 0; i < header->n_properties; i++) {
      guint angle = nodes[header->properties[i].node].angle;
      float *values = frame + header->properties[i].offset;

      if (angle < 250)
        plug_quat_store (plug_quat_about_axis (angle % 3, 0.02 * angle * n), values);
      else
        values[0] = values[1] = values[2] = SCALES[angle - 250];
    }
    plug_clip_add_frame (clip, n, 1, frame);
  }
  if (!plug_humanoid_find (header, clip, overrides, &found, &error)) {
    REQUIRE (overrides != NULL || error->code == PLUG_ERROR_UNSUPPORTED);
    return FALSE;
  }

  const int *map = found.map.nodes;
  gboolean has_pair = FALSE;

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    const char *pin =
        overrides != NULL ? g_hash_table_lookup (overrides, plug_bones[bone].name) : NULL;
    int kind = plug_bone_get_kind (bone);

    REQUIRE (map[bone] >= PLUG_NONE && map[bone] < (int) header->n_nodes);
    REQUIRE (pin == NULL ||
        map[bone] == (*pin != '\0' ? plug_header_find_node (header, pin) : PLUG_NONE));
    for (int other = 0; other < bone; other++)
      REQUIRE (map[bone] == PLUG_NONE || map[bone] != map[other]);
    if (kind != PLUG_BONE_UPPER_LEG && kind != PLUG_BONE_UPPER_ARM)
      continue;
    REQUIRE ((map[bone] < 0) == (map[bone + 1] < 0) && (map[bone] < 0) == (map[bone + 2] < 0));
    has_pair |= bone != kind && map[bone] != PLUG_NONE && map[kind] != PLUG_NONE;
  }
  REQUIRE (has_pair && map[PLUG_BONE_HIPS] != PLUG_NONE);
  return TRUE;
}

static gboolean
run_humanoid (const guint8 *data, gsize size)
{
  return find (data, size, NULL);
}

static void
add_humanoid_seeds (GPtrArray *seeds)
{
  g_ptr_array_add (seeds, make_body (TRUE));
  g_ptr_array_add (seeds, make_body (FALSE));
}

static gboolean
run_bone_map (const guint8 *data, gsize size)
{
  g_auto (PlugBoneOverrides) overrides = { NULL, NULL };
  g_autoptr (GError) error = NULL;

  if (!plug_bone_overrides_parse ("map.json", data, size, &overrides, &error)) {
    REQUIRE (g_str_has_prefix (error->message, "map.json: "));
    return FALSE;
  }

  g_autoptr (GBytes) body = make_body (TRUE);

  return find (DATA_AND_SIZE (body), overrides.take);
}

const FuzzTarget fuzz_humanoid = { "humanoid", run_humanoid, add_humanoid_seeds };
const FuzzTarget fuzz_bone_map = { "bone-map", run_bone_map, NULL };
