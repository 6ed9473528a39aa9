#include "base/error.h"
#include "base/limits.h"
#include "formats/bvh/bvh.h"
#include "formats/bvh/channels.h"
#include "formats/bvh/euler.h"
#include "formats/rate.h"
#include "model/difference.h"
#include "model/frame.h"

#include <string.h>

#define DEFAULT_UNIT 0.01

/* A millionth of a degree is under a tenth of a float's step in a quaternion. */
#define ANGLE_DECIMALS 6
#define ANGLE_PARTS 1e6

/* Indents stop growing here, so that a long chain does not take quadratic space. */
#define MAX_INDENT 64
#define PADDED_COUNT_WIDTH 12

/* Motion smaller than this, beyond the stream's own error, is not worth a warning. */
#define NEGLIGIBLE 1e-4

typedef struct {
  int node;
  PlugBvhChannels channels;
  PlugBvhChannels turns;
  PlugEulerTrack track;
} Joint;

typedef struct {
  PlugWriter base;
  double unit;
  GString *hierarchy;
  GArray *joints; /* in the file's order, without End Sites */
  guint64 n_rows;
  gboolean lost_motion;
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

static void
begin_line (GString *out, guint depth, const char *text)
{
  for (guint i = 0; i < MIN (depth, MAX_INDENT); i++)
    g_string_append_c (out, '\t');
  g_string_append (out, text);
}

/* BVH has no quoting, so whatever could end a name or a line has to go. */
static void
append_name (GString *out, const char *name)
{
  for (const char *at = name; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);
    gboolean is_inner_space = character == ' ' && at > name && at[1] != '\0';

    if (character == '{' || character == '}' || g_unichar_iscntrl (character) ||
        (g_unichar_isspace (character) && !is_inner_space))
      character = '_';
    g_string_append_unichar (out, character);
  }
}

static void
open_block (BvhWriter *self, guint depth, const float offset[3])
{
  GString *out = self->hierarchy;

  begin_line (out, depth, "{\n");
  begin_line (out, depth + 1, "OFFSET");
  for (guint axis = 0; axis < 3; axis++) {
    g_string_append_c (out, ' ');
    plug_append_float_in_unit (out, isfinite (offset[axis]) ? offset[axis] : 0, self->unit);
  }
  g_string_append_c (out, '\n');
}

static void
open_end_site (BvhWriter *self, guint depth, const float offset[3])
{
  begin_line (self->hierarchy, depth, "End Site\n");
  open_block (self, depth, offset);
}

static void
open_node (BvhWriter *self, int index, guint depth, gboolean is_leaf)
{
  const PlugHeader *header = self->base.header;
  const PlugNode *node = &header->nodes[index];
  GString *out = self->hierarchy;
  Joint joint = { .node = index, .channels = plug_bvh_channels_of_node (header, index) };

  if (is_leaf && plug_bvh_node_is_end_site (header, index)) {
    open_end_site (self, depth, node->rest.translation);
    return;
  }

  joint.turns = plug_bvh_channels_filter (joint.channels.letters, PLUG_BVH_ROTATIONS);
  joint.track.noise = header->bound.distance / PLUG_SHELL;
  g_array_append_val (self->joints, joint);
  begin_line (out, depth, depth == 0 ? "ROOT " : "JOINT ");
  append_name (out, *node->name != '\0' ? node->name : node->label);
  g_string_append_c (out, '\n');
  open_block (self, depth, node->rest.translation);
  begin_line (out, depth + 1, "CHANNELS ");
  plug_append_fixed (out, (gint64) strlen (joint.channels.letters), 0);
  for (const char *letter = joint.channels.letters; *letter != '\0'; letter++)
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
  const PlugHeader *header = self->base.header;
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
  guint n_values = 0;

  for (guint i = 0; i < header->n_nodes; i++) {
    const PlugNode *node = &header->nodes[i];

    if (node->parent == PLUG_NONE)
      continue;
    has_bones = TRUE;
    has_lengths |= plug_vec_length (plug_vec_load (node->rest.translation)) > 0;
  }
  if (has_bones && !has_lengths)
    plug_writer_warn (writer, "there are no bone lengths: every joint's OFFSET is zero");

  for (guint i = 0; i < header->n_properties; i++)
    n_values += !plug_kind_is_motion (header->properties[i].kind);
  if (n_values > 0)
    plug_writer_warn (writer,
        "BVH holds only joints, so the stream's other values (%u) are left out; CSV holds them",
        n_values);
}

static gboolean
begin (PlugWriter *writer, GError **error)
{
  BvhWriter *self = (BvhWriter *) writer;
  gboolean has_channels = FALSE;

  if (self->unit == 0)
    self->unit = find_unit (writer->header);
  write_hierarchy (self);
  for (guint i = 0; i < self->joints->len; i++)
    has_channels |= g_array_index (self->joints, Joint, i).channels.letters[0] != '\0';
  if (!has_channels)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the stream has no moving joints, which are all that BVH holds; write it as CSV");
  warn_of_losses (writer);
  plug_writer_fix_rate (writer, 0, 1);
  return TRUE;
}

static void
check_channels_suffice (BvhWriter *self, const Joint *joint, const PlugTransform *local)
{
  const PlugHeader *header = self->base.header;
  const PlugNode *node = &header->nodes[joint->node];
  const char *letters = joint->channels.letters;

  for (guint axis = 0; axis < 3 && !self->lost_motion; axis++) {
    double moved = fabsf (local->translation[axis] - node->rest.translation[axis]);
    double scaled = fabsf (local->scale[axis] - 1) * PLUG_SHELL;
    double allowed = header->bound.distance + NEGLIGIBLE;
    gboolean loses_scale = scaled > allowed && strchr (letters, PLUG_BVH_SCALES[axis]) == NULL;

    self->lost_motion =
        loses_scale || (moved > allowed && strchr (letters, PLUG_BVH_POSITIONS[axis]) == NULL);
    if (self->lost_motion)
      plug_writer_warn (&self->base, "BVH has no channel for %s of the joint %s, so it is left out",
          loses_scale ? "the scale" : "part of the motion", plug_excerpt (node->label, -1).text);
  }
}

static void
write_joint (BvhWriter *self, Joint *joint, const PlugTransform *local)
{
  GString *out = self->base.out;
  double degrees[3] = { 0 };
  const double *angle = degrees;

  if (joint->turns.letters[0] != '\0')
    plug_euler_from_rotation (&joint->track, joint->turns.letters, local->rotation, degrees);
  for (const char *letter = joint->channels.letters; *letter != '\0'; letter++) {
    if (*letter < 'X')
      plug_append_float (out, local->scale[*letter - 'U']);
    else if (*letter < 'x')
      plug_append_float_in_unit (out, local->translation[*letter - 'X'], self->unit);
    else if (isfinite (*angle))
      plug_append_fixed (out, llrint (*angle++ * ANGLE_PARTS), ANGLE_DECIMALS);
    else
      plug_append_double (out, *angle++);
    g_string_append_c (out, ' ');
  }
}

static gboolean
write_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  BvhWriter *self = (BvhWriter *) writer;
  const PlugHeader *header = writer->header;

  for (guint i = 0; i < self->joints->len; i++) {
    Joint *joint = &g_array_index (self->joints, Joint, i);
    const PlugNode *node = &header->nodes[joint->node];
    PlugTransform local = plug_frame_get_local (header, values, joint->node);

    if (plug_frame_get_parent (header, values, joint->node) != node->parent &&
        plug_frame_is_active (header, values, joint->node))
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "%s changes its parent in frame %" G_GUINT64_FORMAT ", which BVH cannot hold",
          plug_excerpt (node->label, -1).text, self->n_rows);
    check_channels_suffice (self, joint, &local);
    write_joint (self, joint, &local);
  }
  writer->out->str[writer->out->len - 1] = '\n';
  self->n_rows++;
  return TRUE;
}

/* The text that the stream came with, unless its rate has changed since. */
static const char *
find_frame_time (const PlugWriter *writer, char usual[G_ASCII_DTOSTR_BUF_SIZE])
{
  const char *text = plug_header_get_metadata (writer->header, PLUG_BVH_FRAME_TIME);
  PlugDecimal seconds;
  PlugRate rate;
  const char *end = text != NULL ? plug_parse_decimal (text, FALSE, &seconds) : NULL;

  if (end != NULL && *end == '\0' && plug_rate_from_interval (&seconds, &rate) &&
      rate.n == writer->rate_n && rate.d == writer->rate_d)
    return text;
  return plug_bvh_format_frame_time (usual, writer->rate_n, writer->rate_d);
}

static void
write_preamble (PlugWriter *writer, gboolean padded, GString *out)
{
  BvhWriter *self = (BvhWriter *) writer;
  char usual[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (out, "HIERARCHY\n");
  g_string_append (out, self->hierarchy->str);
  g_string_append_printf (out, "MOTION\nFrames: %-*" G_GUINT64_FORMAT "\nFrame Time: %s\n",
      padded ? PADDED_COUNT_WIDTH : 0, self->n_rows, find_frame_time (writer, usual));
}

static void
clear (PlugWriter *writer)
{
  BvhWriter *self = (BvhWriter *) writer;

  g_string_free (self->hierarchy, TRUE);
  g_array_unref (self->joints);
}

PlugWriter *
plug_bvh_writer_new (double unit)
{
  static const PlugWriterClass klass = {
    .size = sizeof (BvhWriter),
    .begin = begin,
    .write_frame = write_frame,
    .write_preamble = write_preamble,
    .clear = clear,
  };
  BvhWriter *self = plug_writer_new (&klass);

  self->unit = unit;
  self->hierarchy = g_string_new (NULL);
  self->joints = g_array_new (FALSE, FALSE, sizeof (Joint));
  return &self->base;
}
