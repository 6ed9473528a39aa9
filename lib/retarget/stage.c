#include "retarget/stage.h"

#include "base/arithmetic.h"
#include "retarget/posture.h"

#include <stdlib.h>

/* Files put their floor anywhere. It is taken to be where this part of the poses dips below it. */
#define BELOW_FLOOR 0.05

/* How far any other joint than an ankle is from the floor when it lies on it, in legs. */
#define JOINT_RADIUS 0.05

/* Live, the floor gives way quickly to a foot that goes through it, and rises so slowly that a jump
 * stays a jump. These are seconds. */
#define FLOOR_FALL_TIME 0.1
#define FLOOR_RISE_TIME 4.0

/* In legs a second. A body that moves faster has been put somewhere else. */
#define TELEPORT_SPEED 15

/* Leaves @body at the performer's place, before any lift. */
static void
follow (
    const PlugStage *stage, const PlugPerformer *performer, const PlugBody *source, PlugBody *body)
{
  PlugVec pelvis = plug_vec_scale (plug_body_get_pelvis (source, &performer->map), stage->scale);

  plug_posture_copy (stage->figure, &performer->moving, source, body);
  PLUG_FOR_BONES (bone, stage->figure->map)
    body->position[bone] = plug_vec_add (body->position[bone], pelvis);
}

/* The lift with which the pose just touches the floor. With no legs it keeps its resting height. */
static double
get_lift (const PlugStage *stage, const PlugPerformer *performer, const PlugBody *source,
    const PlugBody *body)
{
  const PlugFigure *figure = stage->figure;
  double lift = -INFINITY;

  if (!stage->has_legs)
    return figure->rest.position[PLUG_BONE_HIPS].y - body->position[PLUG_BONE_HIPS].y;

  PLUG_FOR_BONES (bone, &performer->map) {
    int kind = plug_bone_get_kind (bone);
    double height = source->position[bone].y * stage->scale;

    if (kind == PLUG_BONE_FOOT)
      lift = fmax (lift,
          figure->rest.position[bone].y - (stage->plants_feet ? height : body->position[bone].y));
    else if (kind == PLUG_BONE_HEAD || kind == PLUG_BONE_HAND || plug_bone_is_limb (bone))
      lift = fmax (lift, JOINT_RADIUS * figure->leg_length - height);
  }
  return lift;
}

static double
find_lift (const PlugStage *stage, const PlugPerformer *performer)
{
  g_autofree double *lifts = g_new (double, performer->n_samples);
  PlugBody body;

  if (stage->has_legs && performer->has_floor)
    return plug_body_get_middle (&stage->figure->rest, PLUG_BONE_FOOT).y -
        performer->ankle_height * stage->scale;

  for (guint i = 0; i < performer->n_samples; i++) {
    follow (stage, performer, &performer->samples[i], &body);
    lifts[i] = get_lift (stage, performer, &performer->samples[i], &body);
  }
  qsort (lifts, performer->n_samples, sizeof (double), plug_compare_doubles);
  return lifts[performer->n_samples - 1 - (guint) (performer->n_samples * BELOW_FLOOR)];
}

static double
find_scale (const PlugFigure *figure, const PlugPerformer *performer)
{
  if (figure->leg_length > 0 && performer->leg_length > 0)
    return figure->leg_length / performer->leg_length;
  if (plug_bone_map_has_pair (figure->map, PLUG_BONE_UPPER_ARM) && performer->arm_length > 0)
    return plug_body_get_limb_length (&figure->rest, PLUG_BONE_UPPER_ARM) / performer->arm_length;
  return 1;
}

void
plug_stage_init (PlugStage *stage, const PlugFigure *figure, const PlugPerformer *performer,
    gboolean plants_feet, gboolean is_live)
{
  gboolean has_legs = figure->leg_length > 0 && performer->leg_length > 0;

  *stage = (PlugStage){
    .figure = figure,
    .plants_feet = plants_feet && has_legs,
    .scale = find_scale (figure, performer),
    .has_legs = has_legs,
    .follows_floor = is_live && has_legs && !performer->has_floor,
  };
  stage->lift = find_lift (stage, performer);
}

void
plug_stage_interrupt (PlugStage *stage)
{
  stage->feet = (PlugFeetState){ 0 };
}

static void
follow_floor (PlugStage *stage, double lift, PlugVec pelvis, double elapsed)
{
  double moved = plug_vec_distance (stage->last_pelvis, pelvis) / stage->figure->leg_length;

  if (elapsed > 0 && moved > TELEPORT_SPEED * elapsed)
    stage->lift = lift;
  stage->lift += (lift - stage->lift) *
      -expm1 (-elapsed / (lift > stage->lift ? FLOOR_FALL_TIME : FLOOR_RISE_TIME));
  stage->last_pelvis = pelvis;
}

void
plug_stage_pose (PlugStage *stage, const PlugPerformer *performer, const PlugBody *source,
    double elapsed, PlugBody *body)
{
  PlugVec paths[2];

  follow (stage, performer, source, body);
  if (stage->follows_floor)
    follow_floor (
        stage, get_lift (stage, performer, source, body), body->position[PLUG_BONE_HIPS], elapsed);
  PLUG_FOR_BONES (bone, stage->figure->map)
    body->position[bone].y += stage->lift;
  if (!stage->plants_feet)
    return;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    paths[side] =
        plug_vec_scale (source->position[plug_bone_on_side (PLUG_BONE_FOOT, side)], stage->scale);
    paths[side].y += stage->lift;
  }
  plug_feet_plant (&stage->feet, stage->figure, paths, elapsed, body);
}
