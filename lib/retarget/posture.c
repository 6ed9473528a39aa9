#include "retarget/posture.h"

/* Collars differ from rig to rig. Past this much difference in the line of the shoulders, the chest
 * turns to make up for it. */
#define SHOULDER_SLACK (4 * PLUG_DEGREE)

#define MAX_SPINE (PLUG_BONE_UPPER_CHEST + 1)

/* Lists the hips and the bones above them, up to the chest. Returns the index of the last. */
static int
list_spine (const PlugBoneMap *map, int *bones)
{
  int n_bones = 0;

  for (int bone = PLUG_BONE_HIPS; bone < MAX_SPINE; bone++) {
    if (plug_bone_map_has (map, bone))
      bones[n_bones++] = bone;
  }
  return n_bones - 1;
}

/* The two ends turn as the source's do, and the bend is spread over the bones between. */
static void
copy_spine (
    const PlugFigure *figure, const PlugBoneMap *map, const PlugBody *source, PlugBody *body)
{
  int from[MAX_SPINE] = { 0 };
  int to[MAX_SPINE] = { 0 };
  int last_from = list_spine (map, from);
  int last_to = list_spine (figure->map, to);

  body->rotation[PLUG_BONE_HIPS] = source->rotation[PLUG_BONE_HIPS];
  for (int i = 1; i <= last_to; i++) {
    int below = i * last_from / last_to;
    int excess = i * last_from % last_to;

    body->rotation[to[i]] = excess == 0
        ? source->rotation[from[below]]
        : plug_quat_slerp (source->rotation[from[below]], source->rotation[from[below + 1]],
              (double) excess / last_to);
  }
}

static gboolean
is_driven (const PlugBoneMap *map, int bone)
{
  return bone < MAX_SPINE || plug_bone_map_has (map, bone) ||
      (bone == PLUG_BONE_NECK && plug_bone_map_has (map, PLUG_BONE_HEAD));
}

PlugBoneMap
plug_posture_get_driven (const PlugFigure *figure, const PlugBoneMap *map)
{
  PlugBoneMap driven = plug_bone_map_empty ();

  PLUG_FOR_BONES (bone, figure->map) {
    if (is_driven (map, bone))
      driven.nodes[bone] = figure->map->nodes[bone];
  }
  return driven;
}

static void
level_shoulders (const PlugFigure *figure, const PlugBody *source, PlugBody *body)
{
  PlugQuat error = plug_quat_between (plug_body_get_line (body, PLUG_BONE_UPPER_ARM),
      plug_body_get_line (source, PLUG_BONE_UPPER_ARM));
  double angle = plug_quat_angle_between (PLUG_QUAT_IDENTITY, error);
  int chest = plug_bone_map_get_chest (figure->map);

  if (angle <= SHOULDER_SLACK || chest == PLUG_BONE_HIPS)
    return;

  PlugQuat turn = plug_quat_slerp (PLUG_QUAT_IDENTITY, error, 1 - SHOULDER_SLACK / angle);
  const int turned[] = { chest, PLUG_BONE_SHOULDER,
    plug_bone_on_side (PLUG_BONE_SHOULDER, PLUG_RIGHT) };

  for (guint i = 0; i < G_N_ELEMENTS (turned); i++)
    body->rotation[turned[i]] = plug_quat_multiply (turn, body->rotation[turned[i]]);
}

/* Bones that nothing drives stay at rest on their parents. */
static void
place (const PlugFigure *figure, const PlugBoneMap *map, PlugBody *body)
{
  PLUG_FOR_BONES (bone, figure->map) {
    if (!is_driven (map, bone))
      body->rotation[bone] = plug_figure_get_carried (figure, body, bone);
  }
  plug_figure_place (figure, (PlugVec){ 0, 0, 0 }, body);
}

void
plug_posture_copy (
    const PlugFigure *figure, const PlugBoneMap *map, const PlugBody *source, PlugBody *body)
{
  copy_spine (figure, map, source, body);
  for (int bone = PLUG_BONE_NECK; bone < PLUG_N_BONES; bone++)
    body->rotation[bone] =
        plug_bone_map_has (map, bone) ? source->rotation[bone] : PLUG_QUAT_IDENTITY;
  if (!plug_bone_map_has (map, PLUG_BONE_NECK) && plug_bone_map_has (map, PLUG_BONE_HEAD))
    body->rotation[PLUG_BONE_NECK] = plug_quat_slerp (
        source->rotation[plug_bone_map_get_chest (map)], source->rotation[PLUG_BONE_HEAD], 0.5);
  place (figure, map, body);

  if (plug_bone_map_has_pair (map, PLUG_BONE_UPPER_ARM) &&
      plug_bone_map_has_pair (figure->map, PLUG_BONE_UPPER_ARM)) {
    level_shoulders (figure, source, body);
    place (figure, map, body);
  }
}
