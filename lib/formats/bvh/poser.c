#include "formats/bvh/poser.h"

#include "base/containers.h"
#include "formats/bvh/euler-batch.h"
#include "model/frame.h"

#include <string.h>

/* A joint's rotation channels. */
typedef struct {
  PlugEulerJoint euler;
  guint columns[3];
  float *rotation; /* in the frame */
} Turn;

/* A joint's position channel. */
typedef struct {
  guint column;
  double origin;      /* what it is added to */
  float *translation; /* in the frame */
} Shift;

/* A joint that has scale channels, or some channel twice. Those are rare. */
typedef struct {
  guint node;
  guint column; /* of its first channel */
} OddJoint;

struct _PlugBvhPoser {
  const GArray *joints;
  const PlugBvhOptions *options;
  const PlugHeader *header;
  PlugEulerBatch *batch;
  GArray *turns;
  GArray *shifts;
  GArray *odd_joints;
  float *rest; /* the frame's values that have no channel, on the file's axes */
  float *frame;
};

static float *
find_property (const PlugBvhPoser *poser, int property)
{
  return poser->frame + poser->header->properties[property].offset;
}

static void
add_joint (PlugBvhPoser *poser, guint index, guint column)
{
  const PlugBvhJoint *joint = &g_array_index (poser->joints, PlugBvhJoint, index);
  const PlugNode *node = &poser->header->nodes[index];
  const char *letters = joint->channels.letters;
  gboolean is_relative =
      plug_bvh_is_relative (poser->options->positions, joint->parent == PLUG_NONE);
  Turn turn = { 0 };
  guint n_axes = 0;

  if (node->scale != PLUG_NONE || plug_bvh_channels_repeat (letters)) {
    g_array_append_vals (poser->odd_joints, &(OddJoint){ index, column }, 1);
    return;
  }
  for (const char *letter = letters; *letter != '\0'; letter++, column++) {
    if (*letter >= 'x') {
      turn.columns[n_axes++] = column;
    } else {
      Shift shift = { column, is_relative ? joint->offset[*letter - 'X'] : 0,
        find_property (poser, node->translation) + (*letter - 'X') };

      g_array_append_val (poser->shifts, shift);
    }
  }
  if (n_axes > 0) {
    turn.euler = plug_euler_batch_add (
        poser->batch, plug_bvh_channels_filter (letters, PLUG_BVH_ROTATIONS).letters);
    turn.rotation = find_property (poser, node->rotation);
    g_array_append_val (poser->turns, turn);
  }
}

PlugBvhPoser *
plug_bvh_poser_new (const GArray *joints, const PlugBvhOptions *options, const PlugHeader *header)
{
  PlugBvhPoser *poser = g_new (PlugBvhPoser, 1);

  *poser = (PlugBvhPoser){
    .joints = joints,
    .options = options,
    .header = header,
    .batch = plug_euler_batch_new (joints->len),
    .turns = g_array_new (FALSE, FALSE, sizeof (Turn)),
    .shifts = g_array_new (FALSE, FALSE, sizeof (Shift)),
    .odd_joints = g_array_new (FALSE, FALSE, sizeof (OddJoint)),
    .rest = g_new0 (float, header->n_values + 1),
    .frame = g_new0 (float, header->n_values + 1),
  };
  for (guint i = 0, column = 0; i < joints->len; i++) {
    const PlugBvhJoint *joint = &g_array_index (joints, PlugBvhJoint, i);
    PlugTransform rest = plug_bvh_joint_read (joint, options, &(const double *){ NULL });

    plug_frame_set_local (header, poser->rest, (int) i, &rest);
    add_joint (poser, i, column);
    column += (guint) strlen (joint->channels.letters);
  }
  return poser;
}

void
plug_bvh_poser_free (PlugBvhPoser *poser)
{
  plug_euler_batch_free (poser->batch);
  g_array_unref (poser->turns);
  g_array_unref (poser->shifts);
  g_array_unref (poser->odd_joints);
  g_free (poser->rest);
  g_free (poser->frame);
  g_free (poser);
}

const float *
plug_bvh_poser_apply (PlugBvhPoser *poser, const double *row)
{
  memcpy (poser->frame, poser->rest, poser->header->n_values * sizeof (float));
  PLUG_FOR_ELEMENTS (Turn, turn, poser->turns) {
    for (guint n = 0; n < turn->euler.n_axes; n++)
      *plug_euler_joint_angle (&turn->euler, n) = row[turn->columns[n]];
  }
  plug_euler_batch_to_rotations (poser->batch);
  PLUG_FOR_ELEMENTS (Turn, turn, poser->turns)
    plug_euler_joint_get_rotation (&turn->euler, turn->rotation);

  /* Adding zero makes -0 plain 0, as in the header's rest pose. */
  PLUG_FOR_ELEMENTS (Shift, shift, poser->shifts)
    *shift->translation =
        (float) ((row[shift->column] + shift->origin) * poser->options->unit) + 0.0F;

  PLUG_FOR_ELEMENTS (OddJoint, odd, poser->odd_joints) {
    PlugTransform local =
        plug_bvh_joint_read (&g_array_index (poser->joints, PlugBvhJoint, odd->node),
            poser->options, &(const double *){ row + odd->column });

    plug_frame_set_local (poser->header, poser->frame, (int) odd->node, &local);
  }
  if (poser->options->up == PLUG_UP_Z)
    plug_up_convert_frame (PLUG_Z_UP_TO_Y_UP, poser->header, poser->frame);
  return poser->frame;
}
