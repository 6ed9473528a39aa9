#include "rig/find/pins.h"

void
plug_pins_set_error (
    const PlugPins *pins, int bone, GError **error, PlugError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);

  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  g_autofree char *key = g_strconcat (PLUG_OVERRIDE_PLACE_PREFIX, plug_bones[bone].name, NULL);
  const char *place = pins->overrides != NULL ? g_hash_table_lookup (pins->overrides, key) : NULL;

  va_end (arguments);
  plug_set_error (error, code, "%s: %s", place != NULL ? place : "the bone map", cause);
}

gboolean
plug_pins_read (PlugPins *pins, const PlugSurvey *survey, GHashTable *overrides, GError **error)
{
  const char *labels[PLUG_N_BONES] = { NULL };
  GHashTableIter iter;
  gpointer name, label;

  if (overrides != NULL)
    g_hash_table_iter_init (&iter, overrides);
  while (overrides != NULL && g_hash_table_iter_next (&iter, &name, &label)) {
    int bone = plug_bone_from_name (name);

    if (g_str_has_prefix (name, PLUG_OVERRIDE_PLACE_PREFIX))
      continue;
    if (bone < 0)
      return plug_fail (error, PLUG_ERROR_INVALID, "no bone is called \"%s\"", (char *) name);
    labels[bone] = label;
  }

  pins->overrides = overrides;
  pins->any_node = PLUG_NONE;
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    pins->is_pinned[bone] = labels[bone] != NULL;
    pins->nodes[bone] = PLUG_NONE;
    if (labels[bone] == NULL || labels[bone][0] == '\0')
      continue;

    int node = plug_header_find_node (survey->header, labels[bone]);

    if (node == PLUG_NONE)
      return plug_pins_fail (pins, bone, error, PLUG_ERROR_NOT_FOUND,
          "there is no node \"%s\" for %s; `plug info` lists the nodes", labels[bone],
          plug_bones[bone].name);
    pins->nodes[bone] = survey->from_header[node];
    for (int other = 0; other < bone; other++) {
      if (pins->nodes[other] == pins->nodes[bone])
        return plug_pins_fail (pins, bone, error, PLUG_ERROR_INVALID,
            "\"%s\" cannot be both %s and %s", labels[bone], plug_bones[other].name,
            plug_bones[bone].name);
    }
    if (pins->any_node == PLUG_NONE)
      pins->any_node = pins->nodes[bone];
  }
  return TRUE;
}

/* Whether a pin of this limb lies on @limb. */
static gboolean
has_pin_on (const PlugPins *pins, const PlugSurvey *survey, int kind, int side, const int *limb)
{
  for (int joint = 0; joint < PLUG_LIMB_JOINTS; joint++) {
    if (plug_survey_in_line (
            survey, pins->nodes[plug_limb_bone (kind, side, joint)], limb[PLUG_LIMB_LOWER]))
      return TRUE;
  }
  return FALSE;
}

/* A pin on the other side's limb turns the figure round, but for a pair whose own pins agree. */
static void
follow_sides (const PlugPins *pins, const PlugSurvey *survey, PlugAnatomy *anatomy)
{
  int votes[2] = { 0, 0 };

  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
      votes[kind] += has_pin_on (pins, survey, kind, side, anatomy->pairs[kind].limbs[side]) -
          has_pin_on (pins, survey, kind, side, anatomy->pairs[kind].limbs[!side]);
    }
  }
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    if ((votes[kind] != 0 ? votes[kind] : votes[!kind]) < 0)
      plug_pair_swap_sides (&anatomy->pairs[kind]);
  }
}

static int
find_joint_below (const PlugSurvey *survey, int node)
{
  do {
    if (plug_survey_list_joints (survey, node, &node, 1) == 0)
      return PLUG_NONE;
  } while (survey->nodes[node].name.flags & PLUG_NAME_HELPER);
  return node;
}

static int
find_joint_above (const PlugSurvey *survey, int node)
{
  do
    node = survey->nodes[survey->nodes[node].joint].parent;
  while (node != PLUG_NONE && (survey->nodes[node].name.flags & PLUG_NAME_HELPER));
  return node;
}

static gboolean
is_above (const PlugSurvey *survey, int top, int node)
{
  return top != node && plug_survey_carries (survey, top, node);
}

static gboolean
move_limb (
    const PlugPins *pins, const PlugSurvey *survey, int first_bone, int *limb, GError **error)
{
  const int *pinned = &pins->nodes[first_bone];
  int moved = PLUG_NONE, dropped = PLUG_NONE;
  gboolean has_node = FALSE;

  for (int joint = PLUG_LIMB_JOINTS; joint-- > 0;) {
    if (!pins->is_pinned[first_bone + joint])
      continue;
    has_node |= pinned[joint] != PLUG_NONE;
    if (pinned[joint] == PLUG_NONE)
      dropped = joint;
    else if (pinned[joint] != limb[joint])
      moved = joint;
    limb[joint] = pinned[joint];
  }
  if (dropped != PLUG_NONE && has_node)
    return plug_pins_fail (pins, first_bone + dropped, error, PLUG_ERROR_INVALID,
        "%s is left out, but a limb has all three of its bones or none",
        plug_bones[first_bone + dropped].name);
  if (dropped != PLUG_NONE)
    limb[0] = limb[1] = limb[2] = PLUG_NONE;
  if (moved == PLUG_NONE)
    return TRUE;

  /* A joint that was found stays if it is still in order. */
  for (int joint = moved + 1; joint < PLUG_LIMB_JOINTS; joint++) {
    if (pinned[joint] == PLUG_NONE && limb[joint - 1] != PLUG_NONE &&
        !is_above (survey, limb[joint - 1], limb[joint]))
      limb[joint] = find_joint_below (survey, limb[joint - 1]);
  }
  for (int joint = moved; joint-- > 0;) {
    if (pinned[joint] == PLUG_NONE && limb[joint + 1] != PLUG_NONE &&
        !is_above (survey, limb[joint], limb[joint + 1]))
      limb[joint] = find_joint_above (survey, limb[joint + 1]);
  }
  for (int joint = 0; joint < PLUG_LIMB_JOINTS; joint++) {
    int bone = first_bone + joint;

    if (limb[joint] == PLUG_NONE)
      return plug_pins_fail (pins, first_bone + moved, error, PLUG_ERROR_INVALID,
          "no %s goes with this %s; name it too", plug_bones[bone].name,
          plug_bones[first_bone + moved].name);
    if (joint > 0 && plug_survey_carries (survey, limb[joint], limb[joint - 1]))
      return plug_pins_fail (pins, first_bone + moved, error, PLUG_ERROR_INVALID,
          "%s, \"%s\", must be below %s, \"%s\"", plug_bones[bone].name,
          plug_survey_label (survey, limb[joint]), plug_bones[bone - 1].name,
          plug_survey_label (survey, limb[joint - 1]));
  }
  return TRUE;
}

gboolean
plug_pins_move_limbs (
    const PlugPins *pins, const PlugSurvey *survey, PlugAnatomy *anatomy, GError **error)
{
  follow_sides (pins, survey, anatomy);
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
      if (!move_limb (pins, survey, plug_limb_bone (kind, side, PLUG_LIMB_UPPER),
              anatomy->pairs[kind].limbs[side], error))
        return FALSE;
    }
  }
  return TRUE;
}

void
plug_pins_apply (const PlugPins *pins, PlugBoneMap *map)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (!pins->is_pinned[bone])
      continue;
    for (int other = 0; other < PLUG_N_BONES; other++) {
      if (map->nodes[other] == pins->nodes[bone])
        map->nodes[other] = PLUG_NONE;
    }
    map->nodes[bone] = pins->nodes[bone];
  }
}
