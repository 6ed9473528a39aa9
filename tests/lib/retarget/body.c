/* Retargeting a body, against a dance whose rotations are known, twist and all. */
#include "base/units.h"
#include "model/frame.h"
#include "rigs.h"

#include <string.h>

#define N_FRAMES 100
#define DEGREES(radians) ((radians) *180 / G_PI)

typedef struct {
  PlugRetargeter *retargeter;
  PlugHeader *header;
  PlugClip *clip;
  guint n_headers;
  GString *messages;
} Result;

static void
result_free (Result *result)
{
  plug_retargeter_free (result->retargeter);
  g_clear_pointer (&result->header, plug_header_unref);
  g_clear_pointer (&result->clip, plug_clip_free);
  g_string_free (result->messages, TRUE);
  g_free (result);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Result, result_free)

static void
on_header (gpointer data, PlugHeader *header)
{
  Result *result = data;

  g_clear_pointer (&result->header, plug_header_unref);
  result->header = plug_header_ref (header);
  if (result->n_headers++ == 0)
    result->clip = plug_clip_new (header->n_values);
  ck_assert_uint_eq (result->clip->n_values, header->n_values);
}

static void
on_frame (gpointer data, guint64 time, guint64 duration, const float *values)
{
  plug_clip_add (((Result *) data)->clip, time, duration, values);
}

static void
on_message (gpointer data, const char *text, gboolean is_warning)
{
  g_string_append_printf (((Result *) data)->messages, "%s\n", text);
}

static Result *
result_new (PlugRetargetOptions options)
{
  static const PlugRetargetOutput output = { on_header, on_frame, on_message };
  Result *result = g_new0 (Result, 1);

  result->messages = g_string_new (NULL);
  result->retargeter = plug_retargeter_new (&options, &output, result);
  return result;
}

static void
push (Result *result, PlugHeader *header, const PlugClip *clip)
{
  ck_assert (plug_retargeter_set_header (result->retargeter, header, NULL));
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);)
    ck_assert (
        plug_retargeter_push (result->retargeter, entry.time, entry.duration, entry.values, NULL));
}

static Result *
retarget_clip (PlugHeader *header, const PlugClip *clip, PlugRetargetOptions options)
{
  Result *result = result_new (options);

  push (result, header, clip);
  /* Live, nothing waits to be drained. */
  ck_assert (options.is_live || plug_retargeter_drain (result->retargeter, NULL));
  return result;
}

static Result *
retarget (const Build *from, const Build *to, gboolean squats, PlugRetargetOptions options)
{
  g_autoptr (PlugHeader) header = rig_new_header (from);
  g_autoptr (PlugClip) clip = rig_perform (from, header, squats, N_FRAMES);
  g_autoptr (PlugCharacter) character = rig_new_character (to);

  options.character = character;

  Result *result = retarget_clip (header, clip, options);

  ck_assert_uint_eq (result->clip->n_frames, N_FRAMES);
  return result;
}

/* In degrees, over every bone from frame @first on. */
static double
get_worst_turn (const Result *result, const Build *build, guint first)
{
  double worst = 0;

  for (guint i = first; i < result->clip->n_frames; i += 7) {
    for (const int *bone = rig_bones; *bone >= 0; bone++)
      worst = fmax (worst,
          plug_quat_angle_between (dance_get_rotation (*bone, (double) i / RIG_RATE),
              rig_get_rotation (build, result->header, plug_clip_frame (result->clip, i), *bone)));
  }
  return DEGREES (worst);
}

static PlugVec
get_position (const Result *result, guint frame, int bone)
{
  return rig_get_position (result->header, plug_clip_frame (result->clip, frame), bone);
}

static const Build builds[] = {
  { .rest = REST_T },
  { REST_A, .seed = 1, 0.5 },
  { REST_ARMS_DOWN, .seed = 2, 2, 0.4 },
  { REST_T, .seed = 3, .is_mirrored = TRUE },
};

START_TEST (any_rest_pose_on_either_side_keeps_every_rotation)
{
  const Build *to = &builds[_i % G_N_ELEMENTS (builds)];
  g_autoptr (Result) result = retarget (&builds[_i / G_N_ELEMENTS (builds)], to, FALSE,
      (PlugRetargetOptions){ .feet = PLUG_FEET_FREE });

  ck_assert_double_lt (get_worst_turn (result, to, 0), 0.1);
  ck_assert_str_eq (result->messages->str, "");
}
END_TEST

START_TEST (a_rig_with_no_rest_pose_is_judged_by_its_motion)
{
  gboolean is_live = _i >= 4;
  g_autoptr (Result) result = retarget (&(Build){ REST_HEAP, .seed = _i % 4 }, &builds[1], FALSE,
      (PlugRetargetOptions){ .feet = PLUG_FEET_FREE, .is_live = is_live });

  ck_assert_double_lt (get_worst_turn (result, &builds[1], is_live ? 80 : 0), is_live ? 12 : 6);
  ck_assert_uint_eq (result->n_headers, 1);
  ck_assert_ptr_nonnull (strstr (result->messages->str, "judged from its motion"));
}
END_TEST

/* Upright and alike on both sides, but its arms point forwards, and are rolled. */
START_TEST (a_rest_pose_with_arms_forward_is_not_trusted)
{
  g_autoptr (PlugHeader) usual = rig_new_header (&builds[0]);
  g_autoptr (PlugHeader) header = plug_header_copy (usual);
  g_autoptr (PlugClip) clip = rig_perform (&builds[0], usual, FALSE, N_FRAMES);
  g_autoptr (PlugCharacter) character = rig_new_character (&builds[1]);

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    int arm = plug_bone_on_side (PLUG_BONE_UPPER_ARM, side);

    plug_quat_store (plug_quat_multiply (plug_quat_about_axis (1, (side - 0.5) * G_PI),
                         plug_quat_about_axis (0, 0.6)),
        header->nodes[plug_header_find_node (usual, plug_bones[arm].unity_name)].rest.rotation);
  }

  g_autoptr (Result) result = retarget_clip (sealed (header), clip,
      (PlugRetargetOptions){ .character = character, .feet = PLUG_FEET_FREE });

  ck_assert_double_lt (get_worst_turn (result, &builds[1], 0), 6);
}
END_TEST

START_TEST (toes_do_not_dig_into_the_floor)
{
  g_autoptr (PlugHeader) header = rig_new_header (&builds[0]);
  g_autoptr (PlugClip) clip = rig_perform (&builds[0], header, TRUE, 1);
  g_autoptr (PlugCharacter) character = rig_new_character (&builds[0]);
  const PlugNode *foot = &header->nodes[plug_header_find_node (header, "LeftFoot")];

  plug_quat_store (
      plug_quat_about_axis (0, 0.5), clip->values + header->properties[foot->rotation].offset);

  g_autoptr (Result) result =
      retarget_clip (header, clip, (PlugRetargetOptions){ .character = character });

  ck_assert_double_eq_tol (get_position (result, 0, PLUG_BONE_FOOT).y, 0.1, 1e-4);
  ck_assert_double_eq_tol (get_position (result, 0, PLUG_BONE_TOES).y, 0.05, 1e-4);
}
END_TEST

START_TEST (feet_that_hang_from_the_root_stay_on_the_legs)
{
  const PlugRetargetOptions options = { 0 };
  g_autoptr (Result) loose =
      retarget (&builds[0], &(Build){ REST_A, .seed = 1, .has_loose_feet = TRUE }, FALSE, options);
  g_autoptr (Result) usual = retarget (&builds[0], &(Build){ REST_A, .seed = 1 }, FALSE, options);

  for (guint i = 0; i < N_FRAMES; i++)
    ck_assert_double_lt (plug_vec_distance (get_position (loose, i, PLUG_BONE_TOES),
                             get_position (usual, i, PLUG_BONE_TOES)),
        1e-5);
}
END_TEST

START_TEST (stray_joints_go_with_the_bone_that_they_lie_on)
{
  static const struct {
    PlugVec place;
    int bone; /* or -1 if it stays */
  } strays[] = {
    { { 0.1, 0.5, 0 }, PLUG_BONE_LOWER_LEG },  /* a copy of the knee */
    { { 0.08, 1.3, 0.1 }, PLUG_BONE_CHEST },   /* a breast */
    { { 0, 1.55, 0.1 }, PLUG_BONE_HEAD },      /* a nose */
    { { 0.7, 1.42, 0 }, PLUG_BONE_LOWER_ARM }, /* a cuff */
    { { 0, 0, 0 }, -1 },
    { { 2, 1, 0 }, -1 },
  };
  g_autoptr (PlugCharacter) plain = rig_new_character (&builds[0]);
  g_autoptr (PlugHeader) skeleton = plug_header_copy (plain->skeleton);
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  plug_vec_store (strays[_i].place, rest.translation);

  int stray = plug_header_add_node (skeleton, "Stray", 0, &rest);
  g_autoptr (PlugCharacter) character =
      plug_character_new ("puppet", sealed (skeleton), &plain->map, plug_face_rig_new ());
  g_autoptr (PlugHeader) header = rig_new_header (&builds[1]);
  g_autoptr (PlugClip) clip = rig_perform (&builds[1], header, FALSE, N_FRAMES);
  g_autoptr (Result) result =
      retarget_clip (header, clip, (PlugRetargetOptions){ .character = character });
  const float *frame = plug_clip_frame (result->clip, 70);
  PlugTransform moved = plug_frame_get_relative (result->header, frame, stray, PLUG_NONE);
  PlugVec expected = strays[_i].place;
  int bone = strays[_i].bone;

  if (bone >= 0)
    expected = plug_vec_add (get_position (result, 70, bone),
        plug_quat_rotate (rig_get_rotation (&builds[0], result->header, frame, bone),
            plug_vec_subtract (expected, rig_get_position (skeleton, skeleton->defaults, bone))));
  ck_assert_double_lt (plug_vec_distance (plug_vec_load (moved.translation), expected), 1e-5);
}
END_TEST

/* The performer hangs an arm, and the character's is three times as long. */
START_TEST (long_arms_stay_above_the_floor)
{
  g_autoptr (PlugHeader) header = rig_new_header (&builds[0]);
  g_autoptr (PlugClip) clip = rig_perform (&builds[0], header, TRUE, 1);
  g_autoptr (PlugCharacter) plain = rig_new_character (&builds[0]);
  g_autoptr (PlugHeader) skeleton = plug_header_copy (plain->skeleton);
  const PlugNode *arm = &header->nodes[plain->map.nodes[PLUG_BONE_UPPER_ARM]];

  plug_quat_store (
      plug_quat_about_axis (2, -1.4), clip->values + header->properties[arm->rotation].offset);
  for (int bone = PLUG_BONE_LOWER_ARM; bone <= PLUG_BONE_HAND; bone++)
    skeleton->nodes[plain->map.nodes[bone]].rest.translation[0] *= 3;

  g_autoptr (PlugCharacter) character =
      plug_character_new ("ape", sealed (skeleton), &plain->map, plug_face_rig_new ());
  g_autoptr (Result) result =
      retarget_clip (header, clip, (PlugRetargetOptions){ .character = character, .feet = _i });
  double height = get_position (result, 0, PLUG_BONE_HAND).y;

  ck_assert (_i == PLUG_FEET_PLANT ? height > 0 && height < 0.05 : height < -0.2);
}
END_TEST

static double
measure_slide (PlugFeet feet, gboolean is_live)
{
  g_autoptr (Result) result = retarget (&builds[0], &(Build){ REST_T, .seed = 1, 1.5, 0.35 }, TRUE,
      (PlugRetargetOptions){ .feet = feet, .is_live = is_live });
  double slide = 0;

  for (guint i = 0; i < N_FRAMES; i++)
    slide = fmax (slide,
        plug_vec_distance (get_position (result, i, PLUG_BONE_FOOT), (PlugVec){ 0.15, 0.15, 0 }));
  return slide;
}

START_TEST (planted_feet_stay_put_on_other_proportions)
{
  ck_assert_double_gt (measure_slide (PLUG_FEET_FREE, _i), 0.2);
  ck_assert_double_lt (measure_slide (PLUG_FEET_PLANT, _i), 0.001);
}
END_TEST

static void
assert_twice_is_once (PlugCharacter *character)
{
  g_autoptr (PlugHeader) header = rig_new_header (&builds[2]);
  g_autoptr (PlugClip) clip = rig_perform (&builds[2], header, FALSE, N_FRAMES);
  PlugRetargetOptions options = { .character = character };
  g_autoptr (Result) once = retarget_clip (header, clip, options);

  options.is_live = TRUE;

  g_autoptr (Result) twice = retarget_clip (once->header, once->clip, options);

  ck_assert (plug_header_equal (once->header, twice->header));
  for (guint i = 0; i < N_FRAMES * once->header->n_values; i++)
    ck_assert_float_eq_tol (once->clip->values[i], twice->clip->values[i], 1e-5);
}

START_TEST (retargeting_again_changes_nothing)
{
  g_autoptr (PlugCharacter) character = _i > 0 ? rig_new_character (&builds[_i]) : NULL;

  assert_twice_is_once (character);
}
END_TEST

/* Its knuckles turn the hand's axes, although nothing drives them. */
START_TEST (retargeting_again_keeps_a_hand_whose_fingers_are_idle)
{
  g_autoptr (PlugCharacter) plain = rig_new_character (&builds[0]);
  g_autoptr (PlugHeader) skeleton = plug_header_copy (plain->skeleton);
  PlugBoneMap map = plain->map;
  PlugTransform knuckle = { { 0.08f, 0.03f, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };

  map.nodes[PLUG_BONE_INDEX] =
      plug_header_add_node (skeleton, "Index", map.nodes[PLUG_BONE_HAND], &knuckle);
  knuckle.translation[1] = -0.03f;
  map.nodes[PLUG_BONE_LITTLE] =
      plug_header_add_node (skeleton, "Little", map.nodes[PLUG_BONE_HAND], &knuckle);

  g_autoptr (PlugCharacter) character =
      plug_character_new ("puppet", sealed (skeleton), &map, plug_face_rig_new ());

  assert_twice_is_once (character);
}
END_TEST

START_TEST (a_frame_with_a_missing_joint_is_a_gap)
{
  g_autoptr (PlugHeader) header = rig_new_header (&builds[0]);
  g_autoptr (PlugClip) clip = rig_perform (&builds[0], header, FALSE, N_FRAMES);

  plug_clip_frame (clip, 10)[20] = NAN;
  plug_clip_add_gap (clip, clip->end, PLUG_SECOND);

  g_autoptr (Result) result = retarget_clip (header, clip, (PlugRetargetOptions){ .is_live = _i });

  ck_assert_uint_eq (result->clip->n_frames, N_FRAMES - 1);
  ck_assert_uint_eq (result->clip->n_gaps, 2);
  ck_assert_uint_eq (result->clip->gaps[0].time, clip->times[10]);
  ck_assert_uint_eq (result->clip->gaps[1].duration, PLUG_SECOND);
}
END_TEST

/* The first frame alone would put the floor a metre too high. */
START_TEST (the_floor_is_learnt_across_headers)
{
  g_autoptr (PlugHeader) header = rig_new_header (&builds[0]);
  g_autoptr (PlugHeader) renewed = plug_header_copy (header);
  g_autoptr (PlugClip) leap = rig_perform (&builds[0], header, TRUE, 1);
  g_autoptr (PlugClip) squats = rig_perform (&builds[0], header, TRUE, N_FRAMES);
  g_autoptr (PlugCharacter) character = rig_new_character (&builds[0]);
  g_autoptr (Result) result = result_new ((PlugRetargetOptions){ .character = character });

  plug_header_set_metadata (renewed, "timecode", "01:00:00:00");
  leap->values[1] += 1;
  push (result, header, leap);
  push (result, sealed (renewed), squats);
  ck_assert (plug_retargeter_drain (result->retargeter, NULL));

  ck_assert_str_eq (plug_header_get_metadata (result->header, "timecode"), "01:00:00:00");
  ck_assert_double_eq_tol (get_position (result, 0, PLUG_BONE_FOOT).y, 1.1, 1e-4);
  ck_assert_double_eq_tol (get_position (result, 50, PLUG_BONE_FOOT).y, 0.1, 1e-4);
}
END_TEST

START_TEST (the_head_follows_either_the_face_or_the_body)
{
  static const struct {
    PlugHeadSource source;
    double yaw;
    gboolean is_live;
    gboolean follows_face;
  } cases[] = {
    { PLUG_HEAD_AUTO, 0.5, FALSE, TRUE },
    { PLUG_HEAD_AUTO, 0.5, TRUE, TRUE },
    { PLUG_HEAD_AUTO, 0.02, FALSE, FALSE },
    { PLUG_HEAD_AUTO, 0.02, TRUE, FALSE },
    { PLUG_HEAD_BODY, 0.5, FALSE, FALSE },
    { PLUG_HEAD_FACE, 0.02, FALSE, TRUE },
  };
  g_autoptr (Result) result =
      retarget (&(Build){ .has_face = TRUE, .head_yaw = cases[_i].yaw }, &builds[1], FALSE,
          (PlugRetargetOptions){ .head = cases[_i].source, .is_live = cases[_i].is_live });
  double seconds = 80.0 / RIG_RATE;
  PlugQuat head = rig_get_rotation (
      &builds[1], result->header, plug_clip_frame (result->clip, 80), PLUG_BONE_HEAD);
  int model = cases[_i].follows_face ? PLUG_BONE_CHEST : PLUG_BONE_HEAD;

  ck_assert_double_eq_tol (plug_quat_angle_between (head, dance_get_rotation (model, seconds)),
      cases[_i].follows_face ? cases[_i].yaw : 0, 0.002);
}
END_TEST

START_TEST (what_has_no_body_or_face_is_refused)
{
  g_autoptr (PlugHeader) header = plug_header_new ("lamp");
  g_autoptr (Result) result = result_new ((PlugRetargetOptions){ .is_live = TRUE });
  g_autoptr (GError) error = NULL;

  plug_header_add_motion (
      header, plug_header_add_node (header, "Shade", PLUG_NONE, NULL), PLUG_KIND_ROTATION);
  ck_assert (plug_retargeter_set_header (result->retargeter, sealed (header), NULL));
  ck_assert (!plug_retargeter_push (result->retargeter, 0, 0, header->defaults, &error));
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "\"lamp\" is not a humanoid");
}
END_TEST

static PlugHeader *
make_first_bones (void)
{
  PlugHeader *header = plug_header_new ("dancer");

  plug_header_add_motion (
      header, plug_header_add_node (header, "Hips", PLUG_NONE, NULL), PLUG_KIND_ROTATION);
  return sealed (header);
}

START_TEST (a_live_sender_may_start_with_few_bones)
{
  g_autoptr (PlugHeader) few = make_first_bones ();
  g_autoptr (PlugHeader) header = rig_new_header (&builds[0]);
  g_autoptr (PlugClip) clip = rig_perform (&builds[0], header, FALSE, N_FRAMES);
  g_autoptr (Result) result = result_new ((PlugRetargetOptions){ .is_live = TRUE, .patience = 2 });

  ck_assert (plug_retargeter_set_header (result->retargeter, few, NULL));
  for (guint i = 0; i < 3; i++)
    ck_assert (plug_retargeter_push (result->retargeter, 0, 0, i > 0 ? few->defaults : NULL, NULL));
  if (_i == 0) {
    push (result, header, clip);
    ck_assert (plug_retargeter_drain (result->retargeter, NULL));
    ck_assert_uint_eq (result->clip->n_frames, N_FRAMES);
    ck_assert_ptr_nonnull (strstr (result->messages->str, "left out (2)"));
  } else if (_i == 1) {
    ck_assert (!plug_retargeter_push (result->retargeter, 0, 0, few->defaults, NULL));
  } else {
    ck_assert (!plug_retargeter_drain (result->retargeter, NULL));
  }
}
END_TEST

START_TEST (a_face_that_a_live_sender_adds_is_reported)
{
  g_autoptr (Result) result =
      retarget (&builds[0], &builds[1], FALSE, (PlugRetargetOptions){ .is_live = TRUE });
  g_autoptr (PlugHeader) plain = rig_new_header (&builds[0]);
  g_autoptr (PlugHeader) header = plug_header_copy (plain);

  plug_header_add_value (header, "Blush", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  ck_assert (plug_retargeter_set_header (result->retargeter, sealed (header), NULL));
  ck_assert (
      plug_retargeter_push (result->retargeter, result->clip->end, 0, header->defaults, NULL));
  ck_assert_str_eq (result->messages->str, "the character has no place for Blush\n");
}
END_TEST

/* A stream that is on a character keeps its nodes when its sender adds a bone. */
START_TEST (a_bone_that_starts_to_turn_is_followed)
{
  g_autoptr (Result) first = retarget (&builds[0], &builds[0], FALSE, (PlugRetargetOptions){ 0 });
  g_autoptr (PlugHeader) early = plug_header_copy_empty (first->header);
  int toes = plug_header_find_node (first->header, "LeftToes");
  g_autoptr (Result) result = result_new ((PlugRetargetOptions){ .is_live = TRUE });

  for (guint i = 0; i < first->header->n_nodes; i++)
    plug_header_add_node_like (early, &first->header->nodes[i], first->header->nodes[i].parent);
  for (guint i = 0; i < first->header->n_properties; i++) {
    const PlugProperty *property = &first->header->properties[i];

    if (property->node != toes)
      plug_header_add_property_like (early, property, property->node);
  }
  for (guint i = 0; i < 2; i++) {
    PlugHeader *header = i == 0 ? sealed (early) : first->header;

    g_clear_pointer (&result->clip, plug_clip_free);
    result->n_headers = 0;
    ck_assert (plug_retargeter_set_header (result->retargeter, header, NULL));
    ck_assert (plug_retargeter_push (result->retargeter, i, 0, header->defaults, NULL));
    ck_assert_int_eq (
        result->header->nodes[plug_header_find_node (result->header, "LeftToes")].rotation !=
            PLUG_NONE,
        i);
  }
}
END_TEST

/* Retargets a T-posed rig whose joints all lie at its hips, as many VMC senders have them. */
static Result *
retarget_rotations (gboolean squats, PlugRetargetOptions options)
{
  g_autoptr (PlugHeader) whole = rig_new_header (&builds[0]);
  g_autoptr (PlugHeader) header = plug_header_copy (whole);
  g_autoptr (PlugClip) clip = rig_perform (&builds[0], whole, squats, N_FRAMES);
  g_autoptr (PlugCharacter) character = rig_new_character (&builds[1]);

  for (guint i = 2; i < header->n_nodes; i++)
    plug_vec_store ((PlugVec){ 0, 0, 0 }, header->nodes[i].rest.translation);
  options.character = character;
  return retarget_clip (sealed (header), clip, options);
}

START_TEST (a_rig_with_only_rotations_is_an_adult_in_a_t_pose)
{
  g_autoptr (Result) dance =
      retarget_rotations (FALSE, (PlugRetargetOptions){ .feet = PLUG_FEET_FREE, .is_live = _i });
  g_autoptr (Result) squats = retarget_rotations (TRUE, (PlugRetargetOptions){ .is_live = _i });

  ck_assert_double_lt (get_worst_turn (dance, &builds[1], 0), 0.1);
  ck_assert_str_eq (dance->messages->str,
      "its bones have no lengths, so it is taken to be an adult who rests in a T-pose\n");
  for (guint i = 0; i < N_FRAMES; i++)
    ck_assert_double_lt (
        plug_vec_distance (get_position (squats, i, PLUG_BONE_FOOT), (PlugVec){ 0.05, 0.05, 0 }),
        0.005);
}
END_TEST

START_TEST (what_is_most_missed_is_named_first)
{
  g_autoptr (PlugHeader) plain = rig_new_header (&builds[0]);
  g_autoptr (PlugHeader) header = plug_header_copy (plain);
  g_autoptr (PlugCharacter) character = rig_new_character (&builds[1]);
  int hips = plug_header_find_node (plain, "Hips");
  const char *const names[] = { "Lamp", "MCH-pivot", "Tail" };

  plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, hips, 0);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    plug_header_add_motion (header,
        plug_header_add_node (header, names[i], i > 0 ? hips : PLUG_NONE, NULL),
        PLUG_KIND_TRANSLATION);
  plug_header_add_value (header, "Joy", PLUG_KIND_SCALAR, PLUG_NONE, 0.3f);
  plug_header_add_value (header, "Angry", PLUG_KIND_SCALAR, PLUG_NONE, 0);

  g_autoptr (PlugClip) clip = plug_clip_new (sealed (header)->n_values);

  for (guint i = 0; i < 2; i++)
    plug_clip_add_frame (clip, i, 0, header->defaults);
  for (guint i = plain->n_values; i < header->n_values - 2; i++)
    plug_clip_frame (clip, 1)[i] = -1;

  g_autoptr (Result) result =
      retarget_clip (header, clip, (PlugRetargetOptions){ .character = character });

  ck_assert_str_eq (result->messages->str,
      "the character has no place for Joy, Tail.translation, Lamp.translation and 1 more\n");
}
END_TEST

START_TEST (frames_with_no_times_move_as_at_their_rate)
{
  const Build *from = &(Build){ .rest = REST_HEAP };
  g_autoptr (PlugHeader) header = rig_new_header (from);
  g_autoptr (PlugClip) clip = rig_perform (from, header, FALSE, N_FRAMES);
  const PlugRetargetOptions options = { .is_live = _i };
  g_autoptr (Result) timed = retarget_clip (header, clip, options);
  g_autoptr (Result) untimed = result_new (options);

  ck_assert (plug_retargeter_set_header (untimed->retargeter, header, NULL));
  for (guint i = 0; i < N_FRAMES; i++)
    ck_assert (plug_retargeter_push (
        untimed->retargeter, PLUG_NO_TIME, PLUG_NO_TIME, plug_clip_frame (clip, i), NULL));
  ck_assert (plug_retargeter_drain (untimed->retargeter, NULL));
  ck_assert_mem_eq (timed->clip->values, untimed->clip->values,
      sizeof (float) * N_FRAMES * timed->header->n_values);
}
END_TEST

void
add_tests (TCase *tests)
{
  const int n_builds = G_N_ELEMENTS (builds);

  tcase_add_loop_test (
      tests, any_rest_pose_on_either_side_keeps_every_rotation, 0, n_builds * n_builds);
  tcase_add_loop_test (tests, a_rig_with_no_rest_pose_is_judged_by_its_motion, 0, 8);
  tcase_add_test (tests, a_rest_pose_with_arms_forward_is_not_trusted);
  tcase_add_test (tests, toes_do_not_dig_into_the_floor);
  tcase_add_loop_test (tests, stray_joints_go_with_the_bone_that_they_lie_on, 0, 6);
  tcase_add_loop_test (tests, long_arms_stay_above_the_floor, 0, 2);
  tcase_add_test (tests, feet_that_hang_from_the_root_stay_on_the_legs);
  tcase_add_loop_test (tests, planted_feet_stay_put_on_other_proportions, 0, 2);
  tcase_add_loop_test (tests, retargeting_again_changes_nothing, 0, n_builds);
  tcase_add_test (tests, retargeting_again_keeps_a_hand_whose_fingers_are_idle);
  tcase_add_loop_test (tests, a_frame_with_a_missing_joint_is_a_gap, 0, 2);
  tcase_add_test (tests, the_floor_is_learnt_across_headers);
  tcase_add_loop_test (tests, the_head_follows_either_the_face_or_the_body, 0, 6);
  tcase_add_test (tests, what_has_no_body_or_face_is_refused);
  tcase_add_loop_test (tests, a_live_sender_may_start_with_few_bones, 0, 3);
  tcase_add_test (tests, a_face_that_a_live_sender_adds_is_reported);
  tcase_add_test (tests, a_bone_that_starts_to_turn_is_followed);
  tcase_add_loop_test (tests, a_rig_with_only_rotations_is_an_adult_in_a_t_pose, 0, 2);
  tcase_add_test (tests, what_is_most_missed_is_named_first);
  tcase_add_loop_test (tests, frames_with_no_times_move_as_at_their_rate, 0, 2);
}
