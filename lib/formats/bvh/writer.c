#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "formats/bvh/anchors.h"
#include "formats/bvh/euler-batch.h"
#include "formats/bvh/rebase.h"
#include "formats/bvh/row-printer.h"
#include "formats/notes.h"
#include "formats/rate.h"
#include "model/difference.h"
#include "model/frame.h"
#include "retarget/character.h"

#include <string.h>

#define DEFAULT_UNIT 0.01

/* Indents stop growing here, so that a long chain does not take quadratic space. */
#define MAX_INDENT 64

/* Characters for the count of frames and the Frame Time together, in a padded preamble. */
#define PADDED_WIDTH 34
#define MIN_COUNT_WIDTH 12
#define MAX_DRIFT 1e-6 /* seconds */

/* Motion smaller than this, beyond the stream's own error, is not worth a warning. */
#define NEGLIGIBLE 1e-4

/* In radians. A very loose bound would otherwise make every pose count as gimbal lock. */
#define MAX_NOISE 0.25

typedef struct {
  int node;
  PlugBvhChannels channels;
  PlugBvhChannels turns;
  gboolean may_lose;     /* it can move or scale in a way that it has no channel for */
  const float *rotation; /* in the writer's frame, or at rest */
  PlugEulerJoint euler;
  PlugBvhAnchors anchors;
} Joint;

typedef struct {
  PlugWriter base;
  PlugBvhOptions options;
  PlugBvhRebaser *rebaser; /* or NULL */
  PlugHeader *header;      /* the file's, on the file's axes */
  float *frame;            /* likewise */
  GString *hierarchy;
  GArray *joints; /* in the file's order, without End Sites */
  PlugEulerBatch *batch;
  PlugBvhRowPrinter *printer;
  guint64 n_rows;
  guint n_renamed;

  /* The most that a joint has moved or scaled without a channel for it. */
  double lost_motion; /* metres */
  double lost_scale;
  int moved_node;
  int scaled_node;
} BvhWriter;

static double
find_unit (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, PLUG_BVH_UNIT);
  double unit = 0;

  if (text == NULL || plug_parse_double (text, FALSE, &unit, NULL) == NULL)
    return DEFAULT_UNIT;
  return unit >= 1e-9 && unit <= 1e9 ? unit : DEFAULT_UNIT;
}

static PlugBvhPositions
find_positions (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, PLUG_BVH_POSITIONS_METADATA);

  for (guint i = PLUG_BVH_RELATIVE; plug_bvh_positions_choices[i].name != NULL; i++) {
    if (g_strcmp0 (text, plug_bvh_positions_choices[i].name) == 0)
      return i;
  }
  return PLUG_BVH_ABSOLUTE;
}

static void
clear_joint (gpointer joint)
{
  plug_bvh_anchors_clear (&((Joint *) joint)->anchors);
}

static void
begin_line (GString *out, guint depth, const char *text)
{
  for (guint i = 0; i < MIN (depth, MAX_INDENT); i++)
    g_string_append_c (out, '\t');
  g_string_append (out, text);
}

/* BVH has no quoting, so characters that could end a name are replaced. FALSE if any was. */
static gboolean
append_name (GString *out, const char *name)
{
  gsize start = out->len;

  for (const char *at = name; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);
    gboolean is_inner_space = character == ' ' && at > name && at[1] != '\0';

    if (character == '{' || character == '}' || g_unichar_iscntrl (character) ||
        (g_unichar_isspace (character) && !is_inner_space))
      character = '_';
    g_string_append_unichar (out, character);
  }
  return g_str_equal (out->str + start, name);
}

/* @written, unless it is NULL, gets the offset as a reader will see it. */
static void
open_block (BvhWriter *self, guint depth, const float offset[3], double *written)
{
  GString *out = self->hierarchy;

  begin_line (out, depth, "{\n");
  begin_line (out, depth + 1, "OFFSET");
  for (guint axis = 0; axis < 3; axis++) {
    g_string_append_c (out, ' ');

    gsize start = out->len;

    plug_append_float_in_unit (out, isfinite (offset[axis]) ? offset[axis] : 0, self->options.unit);
    if (written != NULL)
      plug_parse_double (out->str + start, FALSE, &written[axis], NULL);
  }
  g_string_append_c (out, '\n');
}

static void
open_end_site (BvhWriter *self, guint depth, const float offset[3])
{
  begin_line (self->hierarchy, depth, "End Site\n");
  open_block (self, depth, offset, NULL);
}

static gboolean
may_lose (const PlugNode *node, const char *channels)
{
  const float *scale = node->rest.scale;

  return node->scale != PLUG_NONE || scale[0] != 1 || scale[1] != 1 || scale[2] != 1 ||
      (node->translation != PLUG_NONE && strspn (PLUG_BVH_POSITIONS, channels) < 3);
}

/* Where the values of @property will be for every row. If that is PLUG_NONE they are @rest. */
static const float *
find_values (const BvhWriter *self, int property, const float *rest)
{
  return property != PLUG_NONE ? self->frame + self->header->properties[property].offset : rest;
}

/* @offset is as it was written. */
static void
add_joint (BvhWriter *self, int index, PlugBvhChannels channels, const double offset[3])
{
  const PlugNode *node = &self->header->nodes[index];
  const float *translation = find_values (self, node->translation, node->rest.translation);
  const float *scale = find_values (self, node->scale, node->rest.scale);
  gboolean is_relative = plug_bvh_is_relative (self->options.positions, node->parent == PLUG_NONE);
  Joint joint = {
    .node = index,
    .channels = channels,
    .turns = plug_bvh_channels_filter (channels.letters, PLUG_BVH_ROTATIONS),
    .may_lose = may_lose (node, channels.letters),
    .rotation = find_values (self, node->rotation, node->rest.rotation),
  };
  guint n_angles = 0;

  if (joint.turns.letters[0] != '\0')
    joint.euler = plug_euler_batch_add (self->batch, joint.turns.letters);
  for (const char *letter = channels.letters; *letter != '\0'; letter++) {
    if (*letter >= 'x')
      plug_bvh_row_printer_add_angle (
          self->printer, plug_euler_joint_angle (&joint.euler, n_angles++));
    else if (*letter >= 'X')
      plug_bvh_row_printer_add_float (self->printer, &translation[*letter - 'X'],
          is_relative ? offset[*letter - 'X'] : 0, self->options.unit);
    else
      plug_bvh_row_printer_add_float (self->printer, &scale[*letter - 'U'], 0, 1);
  }
  g_array_append_val (self->joints, joint);
}

static void
open_node (BvhWriter *self, int index, guint depth, gboolean is_leaf)
{
  const PlugHeader *header = self->header;
  const PlugNode *node = &header->nodes[index];
  GString *out = self->hierarchy;
  PlugBvhChannels channels = plug_bvh_channels_of_node (header, index);
  double offset[3];

  if (is_leaf && plug_bvh_node_is_end_site (header, index)) {
    open_end_site (self, depth, node->rest.translation);
    return;
  }

  begin_line (out, depth, depth == 0 ? "ROOT " : "JOINT ");
  self->n_renamed += !append_name (out, *node->name != '\0' ? node->name : node->label);
  g_string_append_c (out, '\n');
  open_block (self, depth, node->rest.translation, offset);
  add_joint (self, index, channels, offset);
  begin_line (out, depth + 1, "CHANNELS ");
  plug_append_fixed (out, (gint64) strlen (channels.letters), 0);
  for (const char *letter = channels.letters; *letter != '\0'; letter++)
    g_string_append_printf (out, " %s", plug_bvh_channel_word (*letter));
  g_string_append_c (out, '\n');

  /* Many programs insist that every limb ends in an End Site. */
  if (is_leaf && depth + 1 < PLUG_MAX_DEPTH &&
      plug_header_get_metadata (header, PLUG_BVH_END_SITES) == NULL) {
    open_end_site (self, depth + 1, (const float[3]){ 0 });
    begin_line (out, depth + 1, "}\n");
  }
}

static void
write_hierarchy (BvhWriter *self)
{
  const PlugHeader *header = self->header;
  /* Shifted by one, so that the roots are the children of PLUG_NONE. */
  g_autofree int *first_children = g_new (int, header->n_nodes + 1);
  g_autofree int *next_siblings = g_new (int, header->n_nodes);
  guint depth = 0;

  for (guint i = 0; i <= header->n_nodes; i++)
    first_children[i] = PLUG_NONE;
  for (int node = (int) header->n_nodes; node-- > 0;) {
    next_siblings[node] = first_children[header->nodes[node].parent + 1];
    first_children[header->nodes[node].parent + 1] = node;
  }

  for (int node = first_children[0]; node != PLUG_NONE;) {
    int next = first_children[node + 1];

    open_node (self, node, depth++, next == PLUG_NONE);
    for (; next == PLUG_NONE && node != PLUG_NONE; node = header->nodes[node].parent) {
      begin_line (self->hierarchy, --depth, "}\n");
      next = next_siblings[node];
    }
    node = next;
  }
}

static void
warn_of_losses (PlugWriter *writer)
{
  const PlugHeader *header = writer->header;
  gboolean has_bones = FALSE;
  gboolean has_lengths = FALSE;
  guint n_values = plug_header_count_non_motion (header);

  for (guint i = 0; i < header->n_nodes; i++) {
    const PlugNode *node = &header->nodes[i];

    if (node->parent == PLUG_NONE)
      continue;
    has_bones = TRUE;
    has_lengths |= plug_vec_length (plug_vec_load (node->rest.translation)) > 0;
  }
  if (has_bones && !has_lengths)
    plug_writer_warn (writer, "there are no bone lengths: every joint's OFFSET is zero");

  if (n_values > 0 && plug_header_get_metadata (header, PLUG_CHARACTER_METADATA) != NULL)
    plug_writer_warn (writer,
        "BVH holds only joints, so the face's weights (%u) are left out; .glb and CSV hold them",
        n_values);
  else if (n_values > 0)
    plug_writer_warn (writer,
        "BVH holds only joints, so the stream's other values (%u) are left out; CSV holds them",
        n_values);
}

static gboolean
begin (PlugWriter *writer, GError **error)
{
  BvhWriter *self = (BvhWriter *) writer;

  self->rebaser = plug_bvh_rebaser_new (writer->header);

  const PlugHeader *header = self->rebaser != NULL ? self->rebaser->header : writer->header;

  if (self->options.unit == 0)
    self->options.unit = find_unit (header);
  if (self->options.up == PLUG_UP_AUTO)
    self->options.up = header->was_z_up ? PLUG_UP_Z : PLUG_UP_Y;
  if (self->options.positions == PLUG_BVH_POSITIONS_AUTO)
    self->options.positions = find_positions (header);

  self->header = plug_header_copy (header);
  if (self->options.up == PLUG_UP_Z)
    plug_up_convert_header (PLUG_Y_UP_TO_Z_UP, self->header);
  if (!plug_header_seal (self->header, error))
    return FALSE;
  self->frame = g_new (float, self->header->n_values + 1);
  self->batch = plug_euler_batch_new (self->header->n_nodes);

  write_hierarchy (self);
  if (!plug_bvh_row_printer_has_channels (self->printer))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the stream has no moving joints, which are all that BVH holds; write it as CSV");
  warn_of_losses (writer);
  plug_notes_warn_of_unwritten (writer);
  if (self->n_renamed > 0)
    plug_writer_warn (writer,
        "BVH names cannot have braces, line ends or outer spaces, so %u were written with \"_\"",
        self->n_renamed);
  plug_writer_fix_rate (writer, 0, 1);
  return TRUE;
}

/* Each header has the anchors for its own frames. They are valid only for the source's up axis. */
static void
follow_header (PlugWriter *writer, PlugHeader *header)
{
  BvhWriter *self = (BvhWriter *) writer;

  if (self->rebaser != NULL || header->was_z_up != (self->options.up == PLUG_UP_Z))
    return;
  PLUG_FOR_ELEMENTS (Joint, joint, self->joints) {
    if (joint->euler.n_axes == 0)
      continue;
    plug_bvh_anchors_load (
        &joint->anchors, header, self->header->nodes[joint->node].label, joint->turns.letters);
    plug_euler_joint_set_anchor (&joint->euler, NULL);
  }
}

static void
measure_losses (BvhWriter *self, const Joint *joint)
{
  PlugTransform local = plug_frame_get_local (self->header, self->frame, joint->node);
  const float *rest = self->header->nodes[joint->node].rest.translation;
  const char *letters = joint->channels.letters;

  for (guint axis = 0; axis < 3; axis++) {
    double moved = fabsf (local.translation[axis] - rest[axis]);
    double scaled = fabsf (local.scale[axis] - 1);

    if (moved > self->lost_motion && strchr (letters, PLUG_BVH_POSITIONS[axis]) == NULL) {
      self->lost_motion = moved;
      self->moved_node = joint->node;
    }
    if (scaled > self->lost_scale && strchr (letters, PLUG_BVH_SCALES[axis]) == NULL) {
      self->lost_scale = scaled;
      self->scaled_node = joint->node;
    }
  }
}

static gboolean
check_parents (const BvhWriter *self, GError **error)
{
  const PlugHeader *header = self->header;

  PLUG_FOR_ELEMENTS (Joint, joint, self->joints) {
    const PlugNode *node = &header->nodes[joint->node];

    if (plug_frame_get_parent (header, self->frame, joint->node) != node->parent &&
        plug_frame_is_active (header, self->frame, joint->node))
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "%s changes its parent in frame %" G_GUINT64_FORMAT ", which BVH cannot hold",
          plug_excerpt (node->label, -1).text, self->n_rows);
  }
  return TRUE;
}

static gboolean
write_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  BvhWriter *self = (BvhWriter *) writer;
  const PlugHeader *header = self->header;

  if (self->rebaser != NULL)
    values = plug_bvh_rebaser_apply (self->rebaser, values);
  memcpy (self->frame, values, header->n_values * sizeof (float));
  if (self->options.up == PLUG_UP_Z)
    plug_up_convert_frame (PLUG_Y_UP_TO_Z_UP, header, self->frame);
  if (header->has_moving_parents && !check_parents (self, error))
    return FALSE;

  PLUG_FOR_ELEMENTS (Joint, joint, self->joints) {
    if (joint->may_lose)
      measure_losses (self, joint);
    if (joint->euler.n_axes > 0)
      plug_euler_joint_set_rotation (&joint->euler, joint->rotation);
    if (joint->anchors.list != NULL)
      plug_euler_joint_set_anchor (&joint->euler,
          plug_bvh_anchors_find (
              &joint->anchors, (gint64) time + writer->trimmed, joint->rotation));
  }
  plug_euler_batch_to_angles (self->batch, MIN (header->bound.distance / PLUG_SHELL, MAX_NOISE));
  plug_bvh_row_printer_print (self->printer, writer->out);
  self->n_rows++;
  return TRUE;
}

static gboolean
finish (PlugWriter *writer, GError **error)
{
  BvhWriter *self = (BvhWriter *) writer;

  if (self->header == NULL)
    return TRUE;

  double allowed = self->header->bound.distance + NEGLIGIBLE;

  if (self->lost_motion > allowed)
    plug_writer_warn (writer,
        "BVH has no channel for part of the motion of the joint %s, so up to %s mm is left out",
        plug_excerpt (self->header->nodes[self->moved_node].label, -1).text,
        plug_number_text ("%.1f", self->lost_motion * 1000).text);
  if (self->lost_scale * PLUG_SHELL > allowed)
    plug_writer_warn (writer,
        "BVH has no channel for the scale of the joint %s, so up to %s%% is left out",
        plug_excerpt (self->header->nodes[self->scaled_node].label, -1).text,
        plug_number_text ("%.1f", self->lost_scale * 100).text);
  return TRUE;
}

/* The text that the stream came with, unless its rate has changed since. Otherwise it has ten
 * digits, or more if with those the last of @n_rows would be off its time. */
static const char *
find_frame_time (const PlugWriter *writer, guint64 n_rows, PlugNumberText *made)
{
  const char *text = plug_header_get_metadata (writer->header, PLUG_BVH_FRAME_TIME);
  PlugDecimal seconds;
  PlugRate rate;
  double written = 0;
  const char *end = text != NULL ? plug_parse_decimal (text, FALSE, &seconds) : NULL;

  if (end != NULL && *end == '\0' && plug_rate_from_interval (&seconds, &rate) &&
      rate.n == writer->rate_n && rate.d == writer->rate_d)
    return text;

  double interval = (double) writer->rate_d / writer->rate_n;

  *made = plug_bvh_format_frame_time (writer->rate_n, writer->rate_d);
  plug_parse_double (made->text, FALSE, &written, NULL);
  if (!(fabs (written - interval) * (double) n_rows <= MAX_DRIFT))
    *made = plug_number_text ("%.15g", interval);
  return made->text;
}

static void
write_preamble (PlugWriter *writer, gboolean padded, GString *out)
{
  BvhWriter *self = (BvhWriter *) writer;
  PlugNumberText made;
  const char *frame_time = find_frame_time (writer, self->n_rows, &made);
  int width = padded ? MAX (PADDED_WIDTH - (int) strlen (frame_time), MIN_COUNT_WIDTH) : 0;

  g_string_append (out, "HIERARCHY\n");
  g_string_append (out, self->hierarchy->str);
  g_string_append_printf (out, "MOTION\nFrames: %-*" G_GUINT64_FORMAT "\nFrame Time: %s\n", width,
      self->n_rows, frame_time);
}

static void
clear (PlugWriter *writer)
{
  BvhWriter *self = (BvhWriter *) writer;

  g_string_free (self->hierarchy, TRUE);
  g_array_unref (self->joints);
  g_clear_pointer (&self->header, plug_header_unref);
  g_clear_pointer (&self->rebaser, plug_bvh_rebaser_free);
  g_clear_pointer (&self->batch, plug_euler_batch_free);
  plug_bvh_row_printer_free (self->printer);
  g_free (self->frame);
}

PlugWriter *
plug_bvh_writer_new (gconstpointer options)
{
  static const PlugWriterClass klass = {
    .size = sizeof (BvhWriter),
    .begin = begin,
    .follow_header = follow_header,
    .write_frame = write_frame,
    .finish = finish,
    .write_preamble = write_preamble,
    .clear = clear,
  };
  BvhWriter *self = plug_writer_new (&klass);

  self->options = *(const PlugBvhOptions *) options;
  self->hierarchy = g_string_new (NULL);
  self->printer = plug_bvh_row_printer_new ();
  self->joints = plug_array_new (sizeof (Joint), clear_joint);
  return &self->base;
}
