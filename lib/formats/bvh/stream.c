#include "formats/bvh/stream.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/bvh/guess.h"
#include "model/origin.h"
#include "model/resample.h"
#include "model/space.h"

#include <float.h>

#define MAX_HELD_VALUES (1 << 20)
#define MAX_HELD_AFTER_JUMP (1 << 16) /* so that a seek decodes little */
#define NOTES_METADATA "bvh.notes"

/* The codecs leave room for rounding within this many metres of a joint's parent. */
#define PRECISE_RANGE 100

/* A joint that may be beyond that range. */
typedef struct {
  guint node;
  guint column; /* of its first channel */
  guint depth;
} MeasuredJoint;

void
plug_bvh_stream_init (
    PlugBvhStream *stream, const PlugBvhHierarchy *hierarchy, const PlugBvhOptions *options)
{
  *stream = (PlugBvhStream){
    .n_declared = -1,
    .hierarchy = hierarchy,
    .options = *options,
    .held = g_array_new (FALSE, FALSE, sizeof (double)),
    .lines = g_array_new (FALSE, FALSE, sizeof (guint64)),
  };
}

void
plug_bvh_stream_clear (PlugBvhStream *stream)
{
  g_clear_pointer (&stream->anchors, plug_bvh_anchor_finder_free);
  g_clear_pointer (&stream->poser, plug_bvh_poser_free);
  g_clear_pointer (&stream->header, plug_header_unref);
  g_clear_pointer (&stream->emitted, plug_header_unref);
  g_array_unref (stream->held);
  g_array_unref (stream->lines);
  g_free (stream->frame_time);
}

static void
note_unit (PlugReader *reader, const char *unit, PlugBvhFigure figure, double metres)
{
  if (figure.size > 0)
    plug_reader_note (reader,
        "guessed that 1 unit = %s m, which makes the figure %s m %s; if it is not, set --unit",
        unit, plug_number_text ("%.2f", figure.size * metres).text,
        figure.is_tall ? "tall" : "long");
  else
    plug_reader_note (reader,
        "guessed that 1 unit = %s m, since there are no bones to measure; if it is not, set --unit",
        unit);
}

/* Guesses the options that were not given, reports the guesses, and stores the result. The
 * defaults, Y up and absolute positions, are stored only if the user gave them. */
static void
resolve_options (PlugBvhStream *stream, PlugHeader *header)
{
  PlugReader *reader = stream->hierarchy->reader;
  PlugBvhOptions *options = &stream->options;
  PlugBvhOptions given = *options;
  PlugBvhFigure figure =
      plug_bvh_guess (stream->hierarchy->joints, (const double *) (gpointer) stream->held->data,
          stream->lines->len, stream->hierarchy->n_channels, options);
  const char *positions = plug_bvh_positions_choices[options->positions].name;
  g_autoptr (GString) unit = g_string_new (NULL);

  if (given.up != PLUG_UP_AUTO || options->up != PLUG_UP_Y)
    plug_header_set_metadata (header, PLUG_UP_METADATA, plug_up_choices[options->up].name);
  if (given.up == PLUG_UP_AUTO && options->up != PLUG_UP_Y)
    plug_reader_note (reader,
        "guessed that Z is up, and turned the figure to stand along Y; if it is not, set --up y");

  if (given.positions != PLUG_BVH_POSITIONS_AUTO || options->positions != PLUG_BVH_ABSOLUTE)
    plug_header_set_metadata (header, PLUG_BVH_POSITIONS_METADATA, positions);
  if (given.positions == PLUG_BVH_POSITIONS_AUTO && options->positions != PLUG_BVH_ABSOLUTE)
    plug_reader_note (reader,
        "guessed that position channels are added to OFFSET (%s), since otherwise the figure is "
        "collapsed or off the floor; if they are not, set --positions absolute",
        positions);

  plug_append_double (unit, options->unit);
  plug_header_set_metadata (header, PLUG_BVH_UNIT, unit->str);
  if (given.unit == 0)
    note_unit (reader, unit->str, figure, options->unit);
}

static void
name_ignored_options (const PlugBvhHierarchy *hierarchy)
{
  for (guint i = 0; i < hierarchy->joints->len; i++) {
    if (plug_bvh_joint_has_both_positions (&g_array_index (hierarchy->joints, PlugBvhJoint, i)))
      return;
  }
  plug_reader_ignore_option (
      hierarchy->reader, "positions", "every joint with position channels has an OFFSET of 0");
}

static gboolean
describe (PlugBvhStream *stream, GError **error)
{
  PlugReader *reader = stream->hierarchy->reader;
  PlugRate rate = stream->rate;
  g_autoptr (PlugHeader) header = plug_header_new (reader->name);
  g_autofree char *notes = plug_notes_finish (stream->hierarchy->notes, reader, NOTES_METADATA);

  plug_header_set_metadata (header, NOTES_METADATA, notes);
  resolve_options (stream, header);
  name_ignored_options (stream->hierarchy);
  plug_header_set_rate (header, rate.n, rate.d);
  if (g_strcmp0 (stream->frame_time, plug_bvh_format_frame_time (rate.n, rate.d).text) != 0)
    plug_header_set_metadata (header, PLUG_BVH_FRAME_TIME, stream->frame_time);

  stream->header =
      plug_bvh_skeleton_describe (stream->hierarchy->joints, &stream->options, header, error);
  if (stream->header == NULL)
    return FALSE;
  stream->poser = plug_bvh_poser_new (stream->hierarchy->joints, &stream->options, stream->header);
  if (stream->n_declared > 0 && stream->n_declared <= G_MAXINT)
    reader->duration = plug_tick_time (rate.n, rate.d, (guint64) stream->n_declared);
  return TRUE;
}

static gboolean
is_precise (PlugVec place)
{
  double squared = plug_vec_dot (place, place);

  return !isfinite (squared) || squared <= PRECISE_RANGE * PRECISE_RANGE;
}

/* Most joints only turn, so their OFFSET decides once for all rows. */
static GArray *
list_joints_to_measure (const PlugBvhStream *stream)
{
  const GArray *joints = stream->hierarchy->joints;
  GArray *list = g_array_new (FALSE, FALSE, sizeof (MeasuredJoint));
  g_autofree guint *depths = g_new0 (guint, joints->len);

  for (guint i = 0, column = 0; i < joints->len; i++) {
    const PlugBvhJoint *joint = &g_array_index (joints, PlugBvhJoint, i);

    depths[i] = joint->parent == PLUG_NONE ? 1 : depths[joint->parent] + 1;
    if (strpbrk (joint->channels.letters, PLUG_BVH_POSITIONS) != NULL ||
        !is_precise (plug_bvh_joint_read_position (joint, &stream->options, NULL)))
      g_array_append_vals (list, &(MeasuredJoint){ i, column, depths[i] }, 1);
    column += (guint) strlen (joint->channels.letters);
  }
  return list;
}

/* How far float32's rounding can move a joint in the held row @index, beyond what the codecs allow
 * for. A distant joint is moved by the rounding of its position and of each ancestor's rotation. */
static double
measure_rounding (PlugBvhStream *stream, guint index, const GArray *joints)
{
  const PlugBvhHierarchy *hierarchy = stream->hierarchy;
  const double *row = &g_array_index (stream->held, double, (gsize) index * hierarchy->n_channels);
  double rounding = 0;

  PLUG_FOR_ELEMENTS (MeasuredJoint, measured, joints) {
    const PlugBvhJoint *joint = &g_array_index (hierarchy->joints, PlugBvhJoint, measured->node);
    PlugVec place = plug_bvh_joint_read_position (joint, &stream->options, row + measured->column);

    if (is_precise (place))
      continue;
    rounding += sqrt (plug_vec_dot (place, place)) * FLT_EPSILON * measured->depth;
    if (!stream->has_warned)
      plug_reader_warn (hierarchy->reader,
          "line %" G_GUINT64_FORMAT ": the joint %s is more than 100 m out, so its rounding to "
          "float32 is added to the error bound; check the unit",
          g_array_index (stream->lines, guint64, index),
          plug_excerpt (stream->header->nodes[measured->node].label, -1).text);
    stream->has_warned = TRUE;
  }
  return rounding;
}

static double
measure_held_rows (PlugBvhStream *stream)
{
  g_autoptr (GArray) joints = list_joints_to_measure (stream);
  double rounding = 0;

  for (guint i = 0; i < stream->lines->len; i++)
    rounding = fmax (rounding, measure_rounding (stream, i, joints));
  return rounding;
}

static void
emit_held_rows (PlugBvhStream *stream)
{
  const PlugBvhHierarchy *hierarchy = stream->hierarchy;

  for (guint i = 0; i < stream->lines->len && !hierarchy->reader->stopped; i++) {
    guint64 row = stream->n_rows - stream->lines->len + i;
    guint64 time = plug_tick_time (stream->rate.n, stream->rate.d, row);
    guint64 end = plug_tick_time (stream->rate.n, stream->rate.d, row + 1);
    const float *frame = plug_bvh_poser_apply (
        stream->poser, &g_array_index (stream->held, double, (gsize) i * hierarchy->n_channels));

    plug_reader_emit_frame (hierarchy->reader, time, end - time, frame);
  }
  g_array_set_size (stream->held, 0);
  g_array_set_size (stream->lines, 0);
}

gboolean
plug_bvh_stream_flush (PlugBvhStream *stream, GError **error)
{
  PlugReader *reader = stream->hierarchy->reader;
  gboolean is_first = stream->header == NULL;

  if (is_first && !describe (stream, error))
    return FALSE;

  g_autoptr (PlugHeader) header = stream->anchors != NULL
      ? plug_bvh_anchor_finder_flush (stream->anchors, stream->header)
      : NULL;
  gboolean is_new = stream->emitted == NULL || header != NULL;

  if (header == NULL)
    header = plug_header_copy (stream->emitted == NULL ? stream->header : stream->emitted);
  stream->rounding = fmax (stream->rounding, measure_held_rows (stream));
  is_new |= plug_header_allow_rounding (header, (PlugBound){ .distance = stream->rounding });
  if (is_new) {
    if (!plug_header_seal (header, error))
      return FALSE;
    if (is_first)
      plug_reader_emit_header (reader, header);
    else
      plug_reader_renew_header (reader, header);
    g_clear_pointer (&stream->emitted, plug_header_unref);
    stream->emitted = g_steal_pointer (&header);
  }
  emit_held_rows (stream);
  return TRUE;
}

/* A file that states no length may still be growing, so only a second of it is held back. */
static gboolean
holds_enough (const PlugBvhStream *stream)
{
  return stream->held->len >= (stream->has_jumped ? MAX_HELD_AFTER_JUMP : MAX_HELD_VALUES) ||
      (stream->n_declared <= 0 && (guint64) stream->lines->len * stream->rate.d >= stream->rate.n);
}

gboolean
plug_bvh_stream_add_row (PlugBvhStream *stream, const double *row, GError **error)
{
  if (stream->anchors == NULL)
    stream->anchors = plug_bvh_anchor_finder_new (stream->hierarchy->joints, stream->n_rows);
  g_array_append_vals (stream->held, row, stream->hierarchy->n_channels);
  g_array_append_val (stream->lines, stream->hierarchy->reader->line);
  stream->n_rows++;
  if (plug_bvh_anchor_finder_add (stream->anchors, row) && !holds_enough (stream))
    return TRUE;
  return plug_bvh_stream_flush (stream, error);
}

void
plug_bvh_stream_go_to (PlugBvhStream *stream, guint64 row)
{
  g_array_set_size (stream->held, 0);
  g_array_set_size (stream->lines, 0);
  /* The anchors of other rows do not hold here, so a new header is due. */
  g_clear_pointer (&stream->anchors, plug_bvh_anchor_finder_free);
  g_clear_pointer (&stream->emitted, plug_header_unref);
  stream->n_rows = row;
  stream->has_jumped = TRUE;
}

gboolean
plug_bvh_stream_lose (PlugBvhStream *stream, guint64 n_rows, GError **error)
{
  PlugReader *reader = stream->hierarchy->reader;
  PlugRate rate = stream->rate;
  guint64 next = stream->n_rows + n_rows;

  if (!plug_bvh_stream_flush (stream, error))
    return FALSE;
  if (next > G_MAXINT || (double) next * rate.d / rate.n * PLUG_SECOND >= (double) PLUG_MAX_TIME)
    return plug_fail (error, PLUG_ERROR_LIMIT, "more rows are lost than a take can have");
  if (n_rows == 0)
    return TRUE;

  guint64 start = plug_tick_time (rate.n, rate.d, stream->n_rows);
  guint64 end = plug_tick_time (rate.n, rate.d, next);
  g_autofree char *text = plug_loss_describe ("motion", start, end);

  plug_reader_warn (reader, "%s", text);
  plug_reader_emit_loss (reader, start, end);
  plug_reader_emit_frame (reader, start, end - start, NULL);
  plug_bvh_stream_go_to (stream, next);
  return TRUE;
}
