#include "retarget/feet.h"

/* Lengths are in parts of a leg, so that a figure moves the same at any size. */

/* A foot that is slower than this, in a second, is standing. It allows for a tracker's jitter. */
#define STANDING_SPEED 0.4
/* A moving foot makes up 63% of the change in its offset over this distance. */
#define RELEASE_DISTANCE 0.15

/* A standing foot that hovers lower than the first is put on the floor. One higher than the
 * second is on something else. */
#define HOVER_LOW 0.04
#define HOVER_HIGH 0.08

/* Seconds over which jitter is evened out, and a correction sets in. */
#define EASING_TIME 0.06

/* Between these heights a foot stops keeping the performer's height, and keeps its leg's angles. */
#define LIFTED_LOW 0.1
#define LIFTED_HIGH 0.4

#define MAX_HIP_SHIFT 0.25
#define FOOT_LENGTH 0.15 /* up to the toes, for a figure that has no joint there */
#define TOE_LENGTH 0.07
#define HAND_LENGTH 0.2
#define WRIST_HEIGHT 0.03 /* of a hand that lies on the floor */

/* The most weight that the hinge has beside the sine of a knee's bend. It gives a straight leg a
 * plane to bend in. */
#define HINGE_WEIGHT 0.2

/* From 0 at @low to 1 at @high, with no corners. */
static double
smoothstep (double low, double high, double value)
{
  double t = CLAMP ((value - low) / (high - low), 0, 1);

  return t * t * (3 - 2 * t);
}

/* From the ankle to the toes' joint, in the T-pose. */
static PlugVec
get_toes (const PlugFigure *figure, int foot)
{
  return plug_bone_map_has (figure->map, foot + 1)
      ? figure->offsets[foot + 1]
      : plug_vec_scale (PLUG_FORWARD, FOOT_LENGTH * figure->leg_length);
}

/* How far above the floor the heel or the toes would be, with the ankle at that height. */
static double
get_clearance (const PlugFigure *figure, const PlugBody *body, int foot, double ankle_height)
{
  PlugVec toes = get_toes (figure, foot);

  return ankle_height - figure->rest.position[foot].y +
      fmin (plug_quat_rotate (body->rotation[foot], toes).y - toes.y, 0);
}

/* How much of the way to its goal a value eases in that time. */
static double
get_easing (double elapsed)
{
  return -expm1 (-elapsed / EASING_TIME);
}

/* How far the foot has gone since the last frame, beyond what a standing one may. A step counts
 * only as far as the steadied path agrees, which leaves out jitter and yet stops when the foot
 * does. */
static double
measure_stride (PlugFootState *state, PlugVec path, double leg, double elapsed)
{
  PlugVec steady = plug_vec_mix (state->steady, path, get_easing (elapsed));
  double step =
      fmin (plug_vec_distance (state->path, path), plug_vec_distance (state->steady, steady));

  state->path = path;
  state->steady = steady;
  return fmax (step / leg - STANDING_SPEED * elapsed, 0);
}

/* @elapsed is infinite at the first frame. */
static PlugVec
find_goal (PlugFootState *state, const PlugFigure *figure, const PlugBody *body, int foot,
    PlugVec path, double elapsed)
{
  double leg = figure->leg_length;
  double floor = figure->rest.position[foot].y;
  double stride = measure_stride (state, path, leg, elapsed);
  double release = isinf (elapsed) ? 1 : -expm1 (-stride / RELEASE_DISTANCE);
  PlugVec natural = plug_vec_subtract (body->position[foot], path);

  natural.y *= smoothstep (LIFTED_LOW, LIFTED_HIGH, (path.y - floor) / leg);
  state->offset = plug_vec_mix (state->offset, natural, release);

  PlugVec goal = plug_vec_add (path, state->offset);
  double clearance = fmax (get_clearance (figure, body, foot, goal.y), 0);

  /* Only the lowest that it has stood counts, so that a foot which lifts slowly is not held down.
   */
  state->least_clearance =
      stride > 0 || isinf (elapsed) ? clearance : fmin (state->least_clearance, clearance);

  double hover = state->least_clearance *
      (1 - smoothstep (HOVER_LOW, HOVER_HIGH, state->least_clearance / leg));

  state->sinking += ((stride > 0 ? 0 : hover) - state->sinking) * get_easing (elapsed);
  goal.y = fmax (goal.y - fmin (state->sinking, clearance), floor);
  return goal;
}

/* How far the hip joint must rise to be @distance from @goal. Moving the hips up or down does
 * little for a leg that lies level, so the answer fades as it does. */
static double
get_rise (PlugVec hip, PlugVec goal, double distance)
{
  PlugVec leg = plug_vec_subtract (hip, goal);
  double upright = smoothstep (0.3, 0.6, plug_vec_normalize (leg).y);
  double height = sqrt (fmax (distance * distance - leg.x * leg.x - leg.z * leg.z, 0));

  return upright * (height - leg.y);
}

/* The highest that the hips can be, if each leg may use that @share of the reach that it has left.
 * A negative share lets it bend further instead. */
static double
get_ceiling (const PlugFigure *figure, const PlugBody *body, const PlugVec *goals, double share)
{
  double limit = MAX_HIP_SHIFT * figure->leg_length;
  double ceiling = limit;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    const PlugVec *joints = &body->position[plug_bone_on_side (PLUG_BONE_UPPER_LEG, side)];
    double reach = plug_vec_distance (joints[0], joints[2]);
    double spare =
        plug_vec_distance (joints[0], joints[1]) + plug_vec_distance (joints[1], joints[2]) - reach;

    ceiling = fmin (ceiling, get_rise (joints[0], goals[side], reach + share * spare));
  }
  return fmax (ceiling, -limit);
}

/* A nearly straight knee snaps at the least change in its leg's reach. So the hips ease down until
 * no leg uses more than half of what it has left, and up if both legs would buckle. They drop at
 * once only for a foot that would be out of reach. */
static void
shift_hips (PlugFeetState *state, const PlugFigure *figure, const PlugBody *body,
    const PlugVec *goals, double elapsed)
{
  double wanted = fmin (
      fmax (get_ceiling (figure, body, goals, -1), 0), get_ceiling (figure, body, goals, 0.5));

  state->hip_shift = fmin (state->hip_shift + (wanted - state->hip_shift) * get_easing (elapsed),
      get_ceiling (figure, body, goals, 0.9));
}

/* Bends a knee or an elbow in the plane that it is in, and then swings the whole limb from @root.
 * The foot or hand stays turned as it is. */
static void
reach_for (PlugBody *body, int bone, PlugVec root, PlugVec goal)
{
  PlugVec upper = plug_vec_subtract (body->position[bone + 1], body->position[bone]);
  PlugVec lower = plug_vec_subtract (body->position[bone + 2], body->position[bone + 1]);
  PlugVec hinge = plug_quat_rotate (body->rotation[bone], plug_bone_get_hinge (bone));
  double a = plug_vec_length (upper);
  double b = plug_vec_length (lower);
  double distance = plug_vec_distance (root, goal);

  if (!(a * b > 0))
    return;

  PlugVec along = plug_vec_scale (upper, 1 / a);
  PlugVec bend = plug_vec_scale (plug_vec_cross (along, lower), 1 / b);
  double angle = acos (CLAMP ((distance * distance - a * a - b * b) / (2 * a * b), -1, 1));
  /* Only the bend that is added is biased, so a limb that already reaches stays as it is. */
  double added = fmax (angle - atan2 (plug_vec_length (bend), plug_vec_dot (along, lower) / b), 0);
  PlugVec axis =
      plug_vec_normalize (plug_vec_add (bend, plug_vec_scale (hinge, fmin (added, HINGE_WEIGHT))));
  PlugVec bent = plug_quat_rotate (plug_quat_about (axis, angle), along);
  PlugQuat swing =
      plug_quat_between (plug_vec_normalize (plug_vec_add (upper, plug_vec_scale (bent, b))),
          plug_vec_direction (root, goal));

  body->rotation[bone] = plug_quat_multiply (swing, body->rotation[bone]);
  body->rotation[bone + 1] = plug_quat_multiply (
      swing, plug_bone_aim (bone + 1, body->rotation[bone + 1], plug_vec_normalize (bent)));
}

/* Tips @rotation up until the point at @tip is no lower than at rest. @height is that of the joint
 * above its own rest. Returns the same for the tip. */
static double
keep_above_floor (PlugQuat *rotation, PlugVec tip, double height)
{
  PlugVec now = plug_quat_rotate (*rotation, tip);
  double lowest = tip.y - height;

  if (now.y >= lowest)
    return now.y - lowest;

  double level = sqrt (fmax (plug_vec_dot (tip, tip) - lowest * lowest, 0));
  PlugVec raised = plug_vec_scale (plug_vec_normalize ((PlugVec){ now.x, 0, now.z }), level);

  raised.y = lowest;
  /* A foot that points straight down could be tipped any way, so it is left as it is. */
  raised = plug_vec_mix (
      now, raised, smoothstep (0.2, 0.6, hypot (now.x, now.z) / plug_vec_length (tip)));
  *rotation = plug_quat_multiply (
      plug_quat_between (plug_vec_normalize (now), plug_vec_normalize (raised)), *rotation);
  return 0;
}

/* A foot that is longer than the performer's would dig in as its heel lifts. */
static void
lift_toes (const PlugFigure *figure, int foot, PlugVec ankle, PlugBody *body)
{
  double height = keep_above_floor (
      &body->rotation[foot], get_toes (figure, foot), ankle.y - figure->rest.position[foot].y);

  keep_above_floor (&body->rotation[foot + 1],
      plug_vec_scale (PLUG_FORWARD, TOE_LENGTH * figure->leg_length), height);
}

/* Arms that are longer than the performer's would go through the floor in a handstand or a crawl.
 */
static void
lift_hand (const PlugFigure *figure, int arm, PlugVec shift, PlugBody *body)
{
  PlugVec wrist = plug_vec_add (body->position[arm + 2], shift);
  double lowest = WRIST_HEIGHT * figure->leg_length;

  if (wrist.y < lowest) {
    wrist.y = lowest;
    reach_for (body, arm, plug_vec_add (body->position[arm], shift), wrist);
  }
  keep_above_floor (&body->rotation[arm + 2],
      plug_vec_scale (plug_bone_get_direction (arm), HAND_LENGTH * figure->leg_length),
      wrist.y - lowest);
}

void
plug_feet_plant (PlugFeetState *state, const PlugFigure *figure, const PlugVec paths[2],
    double elapsed, PlugBody *body)
{
  PlugVec goals[2];

  elapsed = state->has_begun ? elapsed : INFINITY;
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    goals[side] = find_goal (&state->feet[side], figure, body,
        plug_bone_on_side (PLUG_BONE_FOOT, side), paths[side], elapsed);
  shift_hips (state, figure, body, goals, elapsed);
  state->has_begun = TRUE;

  PlugVec shift = plug_vec_scale (PLUG_UPWARD, state->hip_shift);
  PlugVec pelvis = plug_vec_add (plug_body_get_pelvis (body, figure->map), shift);

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    int thigh = plug_bone_on_side (PLUG_BONE_UPPER_LEG, side);

    reach_for (body, thigh, plug_vec_add (body->position[thigh], shift), goals[side]);
    lift_toes (figure, thigh + 2, goals[side], body);
    if (plug_bone_map_has_pair (figure->map, PLUG_BONE_UPPER_ARM))
      lift_hand (figure, plug_bone_on_side (PLUG_BONE_UPPER_ARM, side), shift, body);
  }
  plug_figure_place (figure, pelvis, body);
}
