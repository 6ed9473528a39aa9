#include "rig/find/find.h"

#include "rig/find/pins.h"

#define MAX_FIGURES 16

static void
take_limbs (PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  for (int i = 0; i < 4 * PLUG_LIMB_JOINTS; i++) {
    int top = anatomy->pairs[i % 2].limbs[i / 2 % 2][i / 4];

    for (int node = top; plug_survey_carries (survey, top, node); node++)
      survey->nodes[node].is_taken = TRUE;
  }
}

/* The node that carries all of its limbs, or PLUG_NONE. */
static int
find_top (const PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  return plug_survey_find_fork (survey, plug_pair_find_fork (survey, &anatomy->pairs[PLUG_LEGS]),
      plug_pair_find_fork (survey, &anatomy->pairs[PLUG_ARMS]));
}

/* A control rig has copies of its limbs, clothes may come on a copy of the whole skeleton, and a
 * skirt and hair can look like a second set. */
static gboolean
are_two_bodies (const PlugSurvey *survey, const PlugAnatomy *a, const PlugAnatomy *b)
{
  if (!plug_anatomy_is_whole (a) || !plug_anatomy_is_whole (b) || a->is_named != b->is_named)
    return FALSE;

  int knee = a->pairs[PLUG_LEGS].limbs[PLUG_LEFT][PLUG_LIMB_LOWER];
  int other_knee = b->pairs[PLUG_LEGS].limbs[PLUG_LEFT][PLUG_LIMB_LOWER];

  if (plug_survey_deforms (survey, knee) != plug_survey_deforms (survey, other_knee) ||
      plug_anatomy_is_quadruped (survey, b))
    return FALSE;

  double apart = plug_survey_distance (survey, knee, other_knee) /
      plug_pair_length (survey, &a->pairs[PLUG_LEGS]);

  if (plug_survey_in_line (survey, find_top (survey, a), find_top (survey, b)))
    return a->is_named && apart > 0.1;
  return apart > 0.001;
}

/* How close in the tree @anatomy is to @node. */
static int
measure_kinship (const PlugSurvey *survey, const PlugAnatomy *anatomy, int node)
{
  int fork =
      plug_survey_find_fork (survey, plug_pair_top (plug_anatomy_get_pair (anatomy), 0), node);

  return fork != PLUG_NONE ? (int) survey->nodes[fork].depth : -1;
}

static const char *
name_figure (const PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  int top = find_top (survey, anatomy);

  return plug_survey_label (survey, top != PLUG_NONE ? top : anatomy->pairs[PLUG_LEGS].limbs[0][0]);
}

/* Of several figures, a bone map chooses the one that it names a node of. */
static gboolean
choose_figure (PlugSurvey *survey, const PlugPins *pins, PlugAnatomy *chosen, GError **error)
{
  PlugAnatomy last = *chosen = plug_anatomy_find (survey);

  for (guint i = 1; i < MAX_FIGURES && plug_anatomy_is_whole (&last); i++) {
    take_limbs (survey, &last);
    last = plug_anatomy_find (survey);
    if (!are_two_bodies (survey, chosen, &last))
      break;
    if (pins->any_node == PLUG_NONE)
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "it holds more than one figure, at \"%s\" and at \"%s\"; keep one with --select, or name "
          "its hips with --bone-map",
          name_figure (survey, chosen), name_figure (survey, &last));
    if (measure_kinship (survey, &last, pins->any_node) >
        measure_kinship (survey, chosen, pins->any_node))
      *chosen = last;
  }
  for (int node = 0; node < survey->n_nodes; node++)
    survey->nodes[node].is_taken = FALSE;
  if (pins->any_node == PLUG_NONE && plug_anatomy_is_whole (chosen) &&
      plug_anatomy_is_quadruped (survey, chosen))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it stands on four legs");
  return TRUE;
}

/* The limbs of @map that have all their joints. */
static PlugAnatomy
get_stated_anatomy (const PlugBoneMap *map)
{
  PlugAnatomy anatomy = { .pairs = { PLUG_NO_PAIR, PLUG_NO_PAIR } };

  for (int limb = 0; limb < 4; limb++) {
    const int *nodes = &map->nodes[plug_limb_bone (limb / 2, limb % 2, PLUG_LIMB_UPPER)];

    if (nodes[0] != PLUG_NONE && nodes[1] != PLUG_NONE && nodes[2] != PLUG_NONE)
      memcpy (anatomy.pairs[limb / 2].limbs[limb % 2], nodes, PLUG_LIMB_JOINTS * sizeof (int));
  }
  return anatomy;
}

static void
map_limbs (const PlugAnatomy *anatomy, PlugBoneMap *map)
{
  for (int limb = 0; limb < 4; limb++) {
    memcpy (&map->nodes[plug_limb_bone (limb / 2, limb % 2, PLUG_LIMB_UPPER)],
        anatomy->pairs[limb / 2].limbs[limb % 2], PLUG_LIMB_JOINTS * sizeof (int));
  }
}

static gboolean
is_limb_joint (int bone)
{
  int kind = plug_bone_get_kind (bone);

  return (kind >= PLUG_BONE_UPPER_LEG && kind <= PLUG_BONE_FOOT) ||
      (kind >= PLUG_BONE_UPPER_ARM && kind <= PLUG_BONE_HAND);
}

/* Leaves each node to one bone, a limb's if it can, and drops what is left of a broken limb. */
static void
tidy (PlugBoneMap *map)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    for (int other = 0; other < bone; other++) {
      if (map->nodes[other] == map->nodes[bone])
        map->nodes[is_limb_joint (bone) && !is_limb_joint (other) ? other : bone] = PLUG_NONE;
    }
  }

  PlugAnatomy anatomy = get_stated_anatomy (map);

  map_limbs (&anatomy, map);
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int parent = plug_bones[bone].parent;

    while (parent >= 0 && !is_limb_joint (parent))
      parent = plug_bones[parent].parent;
    if (parent >= 0 && !plug_bone_map_has (map, parent))
      map->nodes[bone] = PLUG_NONE;
  }
}

/* A pin is never dropped in silence, and may not cost a limb that it does not name. */
static gboolean
apply_pins (const PlugPins *pins, const PlugSurvey *survey, PlugBoneMap *map, GError **error)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    for (int other = 0; pins->nodes[bone] != PLUG_NONE && other < PLUG_N_BONES; other++) {
      if (map->nodes[other] == pins->nodes[bone] && !pins->is_pinned[other] &&
          is_limb_joint (other))
        return plug_pins_fail (pins, bone, error, PLUG_ERROR_INVALID,
            "\"%s\" cannot be %s, since it is %s; name that bone too",
            plug_survey_label (survey, map->nodes[other]), plug_bones[bone].name,
            plug_bones[other].name);
    }
  }
  plug_pins_apply (pins, map);
  tidy (map);
  if (pins->is_pinned[PLUG_BONE_HIPS] && pins->nodes[PLUG_BONE_HIPS] == PLUG_NONE)
    return plug_pins_fail (
        pins, PLUG_BONE_HIPS, error, PLUG_ERROR_INVALID, "the hips cannot be left out");
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (pins->is_pinned[bone] && map->nodes[bone] != pins->nodes[bone])
      return plug_pins_fail (pins, bone, error, PLUG_ERROR_INVALID,
          "the limb that %s belongs to is missing; name its bones too", plug_bones[bone].name);
  }
  return TRUE;
}

static gboolean
is_humanoid (const PlugBoneMap *map)
{
  PlugAnatomy anatomy = get_stated_anatomy (map);

  return plug_bone_map_has (map, PLUG_BONE_HIPS) && plug_anatomy_has_pair (&anatomy);
}

static gboolean
load_stated (const PlugSurvey *survey, PlugBoneMap *map)
{
  plug_bone_map_load (survey->header, map);
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (plug_bone_map_has (map, bone))
      map->nodes[bone] = survey->from_header[map->nodes[bone]];
  }
  if (is_humanoid (map))
    return TRUE;
  *map = plug_bone_map_empty ();
  return FALSE;
}

/* Markers are often named after joints, but they neither turn nor carry one another. */
static gboolean
check_skeleton (const PlugSurvey *survey, GError **error)
{
  if (survey->n_nodes == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it has no nodes");
  for (int node = 0; node < survey->n_nodes; node++) {
    if (survey->nodes[node].turns || survey->nodes[node].depth > 1)
      return TRUE;
  }
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "its nodes are loose points or objects, not the joints of a skeleton");
}

static void
map_around_limbs (
    const PlugSurvey *survey, const PlugAnatomy *anatomy, const PlugPins *pins, PlugBoneMap *map)
{
  map->nodes[PLUG_BONE_HIPS] = pins->nodes[PLUG_BONE_HIPS];
  map->nodes[PLUG_BONE_HEAD] = pins->nodes[PLUG_BONE_HEAD];
  plug_anatomy_map_trunk (survey, anatomy, map);
  plug_anatomy_map_extremities (survey, anatomy, map);
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    plug_anatomy_map_fingers (survey, anatomy, side, map);
}

gboolean
plug_humanoid_find (PlugHeader *header, const PlugClip *motion, GHashTable *overrides,
    PlugHumanoid *humanoid, GError **error)
{
  g_autoptr (PlugSurvey) survey = plug_survey_new (header, motion);
  PlugBoneMap map;
  PlugAnatomy anatomy;
  PlugPins pins;
  gboolean is_stated = load_stated (survey, &map);

  if (is_stated)
    anatomy = get_stated_anatomy (&map);
  else if (!check_skeleton (survey, error))
    return FALSE;
  if (!plug_pins_read (&pins, survey, overrides, error) ||
      (!is_stated && !choose_figure (survey, &pins, &anatomy, error)) ||
      !plug_pins_move_limbs (&pins, survey, &anatomy, error))
    return FALSE;
  if (!plug_anatomy_has_pair (&anatomy))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "neither its names nor its shape show a pair of legs or of arms");

  map_limbs (&anatomy, &map);
  if (!is_stated)
    map_around_limbs (survey, &anatomy, &pins, &map);
  if (!apply_pins (&pins, survey, &map, error))
    return FALSE;
  if (!is_humanoid (&map))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it has limbs, but no hips that join them");

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    humanoid->map.nodes[bone] =
        plug_bone_map_has (&map, bone) ? survey->nodes[map.nodes[bone]].in_header : PLUG_NONE;
  }
  humanoid->found_by = is_stated                  ? PLUG_FOUND_STATED
      : anatomy.is_named && !anatomy.is_corrected ? PLUG_FOUND_BY_NAMES
                                                  : PLUG_FOUND_BY_SHAPE;
  return TRUE;
}
