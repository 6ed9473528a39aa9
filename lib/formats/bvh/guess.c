#include "formats/bvh/guess.h"

#include "model/space.h"

#include <stdlib.h>
#include <string.h>

#define MAX_POSES 32
#define Y 1
#define Z 2

/* Metres. */
#define USUAL_UNIT 0.01
#define HUMAN_SIZE 1.7
#define TALL_HUMAN_SIZE 1.8

/* As fractions of the skeleton's size. */
#define NEAR_FLOOR 0.1
#define FAR_FROM_FLOOR 0.2

typedef enum {
  PART_FOOT = 1 << 0,
  PART_HEAD = 1 << 1,
  PART_HAND = 1 << 2,
} Parts;

/* Where the body is in one frame, by axis. */
typedef struct {
  double low[3];
  double high[3];
  double root[3];
  double centre[3]; /* the mean of its joints */
  double upward[3]; /* from its feet to its centre or, lacking feet, from its root to its head */
} Pose;

typedef struct {
  const GArray *joints;
  guint first; /* the body's joints */
  guint end;
  Parts *parts; /* by joint */
  Parts all_parts;
  PlugAffine *world;

  const double *rows[MAX_POSES];
  guint n_poses;

  /* Set by measure(), for one interpretation of the position channels. */
  Pose poses[MAX_POSES];
  Pose zero;        /* with nothing turned */
  double extent[3]; /* in the zero pose or the median one, whichever is larger */
  double size;      /* the largest of those */
} Survey;

static const PlugBvhJoint *
joint_at (const Survey *survey, guint index)
{
  return &g_array_index (survey->joints, PlugBvhJoint, index);
}

static Parts
parts_named (const char *name)
{
  static const struct {
    const char *word;
    Parts part;
  } words[] = { { "foot", PART_FOOT }, { "ankle", PART_FOOT }, { "toe", PART_FOOT },
    { "paw", PART_FOOT }, { "hoof", PART_FOOT }, { "足", PART_FOOT }, { "head", PART_HEAD },
    { "neck", PART_HEAD }, { "頭", PART_HEAD }, { "首", PART_HEAD }, { "hand", PART_HAND },
    { "wrist", PART_HAND }, { "手", PART_HAND } };
  g_autofree char *lower = g_ascii_strdown (name, -1);
  Parts parts = 0;

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    parts |= strstr (lower, words[i].word) != NULL ? words[i].part : 0;
  return parts;
}

/* The body is the tree with the most joints, less a root that only marks the origin. */
static void
find_body (Survey *survey)
{
  guint n_children = 0;

  for (guint first = 0, i = 1; i <= survey->joints->len; i++) {
    if (i < survey->joints->len && joint_at (survey, i)->parent != PLUG_NONE)
      continue;
    if (i - first > survey->end - survey->first) {
      survey->first = first;
      survey->end = i;
    }
    first = i;
  }
  for (guint i = survey->first; i < survey->end; i++) {
    survey->parts[i] = parts_named (joint_at (survey, i)->name);
    survey->all_parts |= survey->parts[i];
    n_children += joint_at (survey, i)->parent == (int) survey->first;
  }
  if (n_children == 1 && (survey->all_parts & PART_FOOT) &&
      strpbrk (joint_at (survey, survey->first + 1)->channels.letters, PLUG_BVH_POSITIONS) != NULL)
    survey->first++;
}

static void
place_joints (Survey *survey, const double *row, PlugBvhPositions positions, gboolean turned)
{
  const PlugBvhOptions options = { .unit = 1, .positions = positions };

  for (guint i = 0; i < survey->end; i++) {
    const PlugBvhJoint *joint = joint_at (survey, i);
    PlugTransform local = plug_bvh_joint_read (joint, &options, &row);

    if (!turned)
      plug_quat_store (PLUG_QUAT_IDENTITY, local.rotation);
    survey->world[i] = plug_affine_from_transform (&local);
    if (joint->parent != PLUG_NONE)
      survey->world[i] = plug_affine_multiply (&survey->world[joint->parent], &survey->world[i]);
  }
}

static double
coordinate (const Survey *survey, guint joint, guint axis)
{
  PlugVec place = survey->world[joint].origin;

  return axis == Z ? place.z : axis == Y ? place.y : place.x;
}

/* The mean of the joints that are any of @parts, or of all if that is 0. */
static double
mean_of (const Survey *survey, Parts parts, guint axis)
{
  double sum = 0;
  guint count = 0;

  for (guint i = survey->first; i < survey->end; i++) {
    if (parts == 0 || (survey->parts[i] & parts)) {
      sum += coordinate (survey, i, axis);
      count++;
    }
  }
  return sum / MAX (count, 1);
}

static Pose
measure_pose (const Survey *survey)
{
  Pose pose = { 0 };

  for (guint axis = 0; axis < 3; axis++) {
    pose.low[axis] = pose.high[axis] = pose.root[axis] = coordinate (survey, survey->first, axis);
    for (guint i = survey->first; i < survey->end; i++) {
      pose.low[axis] = fmin (pose.low[axis], coordinate (survey, i, axis));
      pose.high[axis] = fmax (pose.high[axis], coordinate (survey, i, axis));
    }
    pose.centre[axis] = mean_of (survey, 0, axis);
    /* Without feet, the head shows which way is up only if there are hands: a fish's is in front.
     */
    if (survey->all_parts & PART_FOOT)
      pose.upward[axis] = pose.centre[axis] - mean_of (survey, PART_FOOT, axis);
    else if (survey->all_parts == (PART_HEAD | PART_HAND))
      pose.upward[axis] = mean_of (survey, PART_HEAD, axis) - pose.root[axis];
  }
  return pose;
}

static void
measure (Survey *survey, PlugBvhPositions positions)
{
  for (guint i = 0; i < survey->n_poses; i++) {
    place_joints (survey, survey->rows[i], positions, TRUE);
    survey->poses[i] = measure_pose (survey);
  }
  place_joints (survey, survey->rows[0], positions, FALSE);
  survey->zero = measure_pose (survey);

  survey->size = 0;
  for (guint axis = 0; axis < 3; axis++) {
    double extents[MAX_POSES];

    for (guint i = 0; i < survey->n_poses; i++)
      extents[i] = fmax (survey->poses[i].high[axis] - survey->poses[i].low[axis], 0);
    qsort (extents, survey->n_poses, sizeof (double), plug_compare_doubles);
    survey->extent[axis] =
        fmax (survey->zero.high[axis] - survey->zero.low[axis], extents[survey->n_poses / 2]);
    survey->size = fmax (survey->size, survey->extent[axis]);
  }
}

/* Whether in most poses the body rests on the plane where @axis is 0. Something with no feet must
 * also carry its root well above it, as a lamp or a robot arm does not. */
static gboolean
is_on_floor (const Survey *survey, guint axis)
{
  guint count = 0;

  for (const Pose *pose = survey->poses; pose < survey->poses + survey->n_poses; pose++) {
    gboolean is_above = survey->all_parts & PART_FOOT
        ? pose->centre[axis] > survey->size * NEAR_FLOOR / 3
        : pose->root[axis] > survey->size * (FAR_FROM_FLOOR + NEAR_FLOOR);

    count += is_above && fabs (pose->low[axis]) < survey->size * NEAR_FLOOR;
  }
  return count * 2 > survey->n_poses;
}

static gboolean
is_far_from_floor (const Survey *survey, guint axis)
{
  guint count = 0;

  for (guint i = 0; i < survey->n_poses; i++)
    count += fabs (survey->poses[i].low[axis]) > survey->size * FAR_FROM_FLOOR;
  return count * 2 > survey->n_poses;
}

/* 1 if the body is upright along Z, -1 if along Y, and otherwise 0. */
static int
vote_for_z (const Pose *pose)
{
  const double *upward = pose->upward;

  if (upward[Z] > fmax (fabs (upward[0]), fabs (upward[Y])))
    return 1;
  return upward[Y] > fmax (fabs (upward[0]), fabs (upward[Z])) ? -1 : 0;
}

/* Any one clue can mislead: a swimmer lies along Z, and many zero poses lie on their back or do not
 * look like a body. So the motion and the zero pose have a vote each, and the floor has two. */
static PlugUp
guess_up (const Survey *survey)
{
  int in_motion = 0;

  for (guint i = 0; i < survey->n_poses; i++)
    in_motion += vote_for_z (&survey->poses[i]);

  int votes = CLAMP (in_motion, -1, 1) + 2 * (is_on_floor (survey, Z) - is_on_floor (survey, Y));

  if (in_motion < 0 && votes <= 0)
    return PLUG_UP_Y;
  return votes + vote_for_z (&survey->zero) > 0 ? PLUG_UP_Z : PLUG_UP_Y;
}

static guint
up_axis (const Survey *survey, PlugUp given)
{
  return (given != PLUG_UP_AUTO ? given : guess_up (survey)) == PLUG_UP_Z ? Z : Y;
}

/* How many bones would shrink to almost nothing if their position channels replaced their OFFSET.
 * It is 0 unless most would. */
static guint
count_collapsed_bones (const Survey *survey)
{
  static const PlugBvhOptions absolute = { .unit = 1 };
  const double *row = survey->rows[0];
  guint n_collapsed = 0;
  guint n_kept = 0;

  for (guint i = 0; i < survey->end; i++) {
    const PlugBvhJoint *joint = joint_at (survey, i);
    PlugTransform local = plug_bvh_joint_read (joint, &absolute, &row);
    double length =
        plug_vec_length ((PlugVec){ joint->offset[0], joint->offset[1], joint->offset[2] });

    if (joint->parent == PLUG_NONE || !plug_bvh_joint_has_both_positions (joint))
      continue;
    if (plug_vec_length (plug_vec_load (local.translation)) < length / 4)
      n_collapsed++;
    else
      n_kept++;
  }
  return n_collapsed > n_kept ? n_collapsed : 0;
}

/* Positions are absolute, or relative if the bones would otherwise collapse. Another interpretation
 * wins only if that one looks wrong and the other puts the body on the floor. */
static PlugBvhPositions
guess_positions (Survey *survey, PlugUp up)
{
  guint n_collapsed = count_collapsed_bones (survey);
  gboolean is_whole = n_collapsed < 3;
  PlugBvhPositions usual = is_whole ? PLUG_BVH_ABSOLUTE : PLUG_BVH_RELATIVE;
  const PlugBvhPositions others[] = { PLUG_BVH_RELATIVE, PLUG_BVH_RELATIVE_JOINTS,
    PLUG_BVH_RELATIVE_ROOT };

  measure (survey, usual);
  if (!is_far_from_floor (survey, up_axis (survey, up)) && (n_collapsed == 0 || !is_whole))
    return usual;
  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    if (plug_bvh_is_relative (others[i], FALSE) != (n_collapsed > 0))
      continue;
    measure (survey, others[i]);
    if (is_on_floor (survey, up_axis (survey, up)))
      return others[i];
  }
  return usual;
}

/* Whichever of @units brings @size nearest to that of a human, if it is then @low to @high. */
static double
nearest_unit (const double *units, double size, double low, double high)
{
  double best = units[0];

  for (; *units != 0; units++) {
    if (fabs (log (size * *units / HUMAN_SIZE)) < fabs (log (size * best / HUMAN_SIZE)))
      best = *units;
  }
  return size * best >= low && size * best <= high ? best : 0;
}

/* A unit that is too large only makes the error bound tighter than it says, and one that is too
 * small makes it false. So in doubt the larger unit is chosen. */
static double
guess_unit (double size, gboolean is_human)
{
  static const double decimal[] = { 1, 0.1, 0.01, 0.001, 0 };
  static const double usual[] = { 1, 0.01, 0.001, 0 };
  static const double rare[] = { 0.3048, 0.1, 0.056444 /* CMU's */, 0.0254, 0 };
  double unit;

  if (!(size > 1e-6 && size < 1e9))
    return USUAL_UNIT;
  if (!is_human)
    return nearest_unit (decimal, size, 0, INFINITY);
  if ((unit = nearest_unit (usual, size, 0.9, 2.6)) > 0 ||
      (unit = nearest_unit (rare, size, 1.25, 2.25)) > 0 ||
      (unit = nearest_unit (usual, size, 0.9, INFINITY)) > 0)
    return unit;

  /* It is in no known unit. Two digits are enough to make it a human. */
  double scale = pow (10, 1 - floor (log10 (TALL_HUMAN_SIZE / size)));

  return ceil (TALL_HUMAN_SIZE / size * scale) / scale;
}

PlugBvhFigure
plug_bvh_guess (const GArray *joints, const double *rows, guint n_rows, guint n_channels,
    PlugBvhOptions *options)
{
  g_autofree Parts *parts = g_new0 (Parts, joints->len);
  g_autofree PlugAffine *world = g_new (PlugAffine, joints->len);
  Survey survey = { joints, .parts = parts, .world = world,
    .n_poses = CLAMP (n_rows, 1, MAX_POSES) };

  for (guint i = 0; i < MIN (n_rows, MAX_POSES); i++)
    survey.rows[i] = rows + (gsize) i * n_rows / survey.n_poses * n_channels;
  find_body (&survey);
  if (options->positions == PLUG_BVH_POSITIONS_AUTO)
    options->positions = guess_positions (&survey, options->up);
  measure (&survey, options->positions);
  if (options->up == PLUG_UP_AUTO)
    options->up = guess_up (&survey);

  guint up = up_axis (&survey, options->up);
  gboolean is_tall = survey.extent[up] > 0.8 * survey.size;
  gboolean has_head_and_feet = (survey.all_parts & PART_HEAD) && (survey.all_parts & PART_FOOT);

  if (options->unit == 0)
    options->unit =
        guess_unit (survey.size, is_tall && (has_head_and_feet || is_on_floor (&survey, up)));
  return (PlugBvhFigure){ is_tall ? survey.extent[up] : survey.size, is_tall };
}
