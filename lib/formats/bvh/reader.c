/* Reading the MOTION part of a BVH file into frames. */
#include "base/error.h"
#include "formats/bvh/bvh.h"
#include "formats/bvh/hierarchy.h"
#include "formats/rate.h"
#include "model/resample.h"
#include "model/space.h"

#include <float.h>
#include <string.h>

/* Beyond this many metres from the origin, the steps of a float begin to matter to the bound. */
#define PRECISE_RANGE 100
#define MAX_FRAME_TIME_LENGTH 32

typedef struct {
  PlugReader base;
  double unit;
  PlugBvhHierarchy hierarchy;
  gint64 n_declared; /* -1 if there is no Frames line */
  PlugRate rate;     /* 0/0 until the Frame Time line */
  char *frame_time;

  double *row;
  guint n_filled;
  guint64 row_line; /* where the row began */
  gboolean rows_wrap;
  GError *bad_word; /* forgiven if it proves to be where the file was cut */

  PlugHeader *header;
  float *frame;
  guint64 n_frames;
  gboolean is_far;
} BvhReader;

/* What follows @keyword and a colon, whatever the spaces and letter case; or NULL. */
static const char *
after_keyword (const char *line, const char *keyword)
{
  for (; *keyword != '\0'; keyword++, line++) {
    line = plug_bvh_skip_spaces (line);
    if (g_ascii_tolower (*line) != *keyword)
      return NULL;
  }
  line = plug_bvh_skip_spaces (line);
  return plug_bvh_skip_spaces (line + (*line == ':'));
}

static gboolean
read_frame_count (BvhReader *self, const char *text, GError **error)
{
  PlugDecimal count;
  const char *end = plug_parse_decimal (text, FALSE, &count);

  if (end == NULL || *end != '\0' || count.negative ||
      !plug_decimal_to_int (&count, 0, &self->n_declared))
    return plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID, "%s is not a number of frames",
        plug_excerpt (text, -1).text);
  return TRUE;
}

static gboolean
read_frame_time (BvhReader *self, const char *text, GError **error)
{
  PlugDecimal seconds;
  const char *end = plug_parse_decimal (text, TRUE, &seconds);

  if (end == NULL || *end != '\0' || !plug_rate_from_interval (&seconds, &self->rate))
    return plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID,
        "the Frame Time %s is not a number of seconds from 0.000001 to 3600",
        plug_excerpt (text, -1).text);
  if (seconds.mark == ',')
    plug_bvh_hierarchy_note_comma (&self->hierarchy);
  if (end - text <= MAX_FRAME_TIME_LENGTH)
    self->frame_time = g_strdelimit (g_strdup (text), ",", '.');
  self->row = g_new (double, self->hierarchy.n_channels + 1);
  return TRUE;
}

static gboolean
begin_stream (BvhReader *self, const double *first_row, GError **error)
{
  g_autoptr (PlugHeader) header = plug_header_new (self->base.name);
  g_autoptr (GString) unit = g_string_new (NULL);
  gboolean guesses = self->unit == 0;
  char usual[G_ASCII_DTOSTR_BUF_SIZE];

  if (guesses)
    self->unit = plug_bvh_skeleton_guess_unit (self->hierarchy.joints, first_row);
  plug_append_double (unit, self->unit);
  plug_header_set_metadata (header, PLUG_BVH_UNIT, unit->str);
  plug_header_set_rate (header, self->rate.n, self->rate.d);
  if (g_strcmp0 (self->frame_time, plug_bvh_format_frame_time (usual, self->rate.n, self->rate.d)))
    plug_header_set_metadata (header, PLUG_BVH_FRAME_TIME, self->frame_time);

  self->header = plug_bvh_skeleton_describe (self->hierarchy.joints, self->unit, header, error);
  if (self->header == NULL)
    return FALSE;
  self->frame = g_memdup2 (self->header->defaults, (self->header->n_values + 1) * sizeof (float));
  if (self->n_declared > 0 && self->n_declared <= G_MAXINT)
    self->base.duration = plug_tick_time (self->rate.n, self->rate.d, (guint64) self->n_declared);
  if (guesses)
    plug_reader_note (&self->base,
        "guessed from the skeleton's size that one unit is %s m; if it is not, set the unit "
        "property",
        unit->str);
  plug_reader_emit_header (&self->base, self->header);
  return TRUE;
}

static void
check_range (BvhReader *self)
{
  const PlugHeader *header = self->header;

  for (guint i = 0; i < header->n_nodes && !self->is_far; i++) {
    const PlugNode *node = &header->nodes[i];

    if (node->translation == PLUG_NONE && self->n_frames > 0)
      continue;

    PlugVec place = plug_vec_load (node->translation != PLUG_NONE
            ? self->frame + header->properties[node->translation].offset
            : node->rest.translation);

    self->is_far = plug_vec_dot (place, place) > PRECISE_RANGE * PRECISE_RANGE;
    if (self->is_far)
      plug_reader_warn (&self->base,
          "line %" G_GUINT64_FORMAT ": the joint %s is more than 100 m out, where rounding to "
          "float32 can add to the error bound; check the unit",
          self->base.line, plug_excerpt (node->label, -1).text);
  }
}

static gboolean
emit_row (BvhReader *self, GError **error)
{
  guint64 time = plug_tick_time (self->rate.n, self->rate.d, self->n_frames);
  guint64 end = plug_tick_time (self->rate.n, self->rate.d, self->n_frames + 1);

  if (self->header == NULL && !begin_stream (self, self->row, error))
    return FALSE;
  plug_bvh_skeleton_pose (self->hierarchy.joints, self->header, self->unit, self->row, self->frame);
  check_range (self);
  plug_reader_emit_frame (&self->base, time, end - time, self->frame);
  self->n_frames++;
  self->n_filled = 0;
  return TRUE;
}

static gboolean
wrong_length (BvhReader *self, guint n_values, GError **error)
{
  self->base.line = self->row_line;
  return plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID,
      "the row has %u values, but the joints have %u channels", n_values,
      self->hierarchy.n_channels);
}

/* Adds the numbers of @line to the row. Surplus ones are only counted. */
static gboolean
read_numbers (BvhReader *self, const char *line, GError **error)
{
  guint n_channels = self->hierarchy.n_channels;

  while (*line != '\0') {
    double value = 0;
    char mark;
    const char *end = plug_parse_double (line, TRUE, &value, &mark);

    if (G_UNLIKELY (end == NULL || !(plug_bvh_is_space (*end) || *end == '\0') ||
            (fabs (value) > FLT_MAX && isfinite (value)))) {
      gsize length = strcspn (line, " \t");
      gboolean may_be_cut = line[length] == '\0' && strspn (line, "+-.0123456789eE") == length;

      plug_reader_set_error (&self->base,
          may_be_cut && self->n_filled < n_channels ? &self->bad_word : error, PLUG_ERROR_INVALID,
          "%s is not a number that a channel can hold", plug_excerpt (line, (gssize) length).text);
      return self->bad_word != NULL;
    }
    if (G_UNLIKELY (mark == ','))
      plug_bvh_hierarchy_note_comma (&self->hierarchy);
    self->row[MIN (self->n_filled, n_channels)] = value;
    self->n_filled++;
    line = plug_bvh_skip_spaces (end);
  }
  return TRUE;
}

/* A row may run over several lines, if the first did. It always ends with a line. */
static gboolean
read_row (BvhReader *self, const char *line, GError **error)
{
  guint n_before = self->n_filled;

  if (self->bad_word != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->bad_word));
    return FALSE;
  }
  if (n_before == 0)
    self->row_line = self->base.line;
  else if (self->n_frames == 0)
    self->rows_wrap = TRUE;
  else if (!self->rows_wrap)
    return wrong_length (self, n_before, error);

  if (!read_numbers (self, line, error))
    return FALSE;
  if (self->n_filled > self->hierarchy.n_channels)
    return wrong_length (self, n_before > 0 ? n_before : self->n_filled, error);
  return self->n_filled < self->hierarchy.n_channels || emit_row (self, error);
}

/* Text that has been through a web page or a word processor has no-break spaces. */
static char *
make_spaces_plain (char *line)
{
  static const char no_break_space[] = "\u00a0";
  char *out = strstr (line, no_break_space);

  if (out == NULL)
    return line;
  for (const char *in = out; *in != '\0'; in++) {
    gboolean is_space = in[0] == no_break_space[0] && in[1] == no_break_space[1];

    in += is_space;
    *out++ = is_space ? ' ' : *in;
  }
  *out = '\0';
  return line;
}

static gboolean
read_line (PlugReader *reader, char *line, gsize length, GError **error)
{
  BvhReader *self = (BvhReader *) reader;
  const char *text = plug_bvh_skip_spaces (g_strchomp (make_spaces_plain (line)));
  const char *value;

  if (*text == '\0' || *text == '#' || (text[0] == '/' && text[1] == '/'))
    return TRUE;
  if (self->hierarchy.expect != PLUG_BVH_EXPECT_NOTHING)
    return plug_bvh_hierarchy_read_line (&self->hierarchy, text, error);
  if (self->header == NULL && (value = after_keyword (text, "frames")) != NULL)
    return read_frame_count (self, value, error);
  if (self->row != NULL)
    return read_row (self, text, error);
  if ((value = after_keyword (text, "frametime")) != NULL)
    return read_frame_time (self, value, error);
  return plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
      "expected Frames or Frame Time, not %s", plug_excerpt (text, -1).text);
}

static gboolean
finish (PlugReader *reader, GError **error)
{
  BvhReader *self = (BvhReader *) reader;
  gboolean is_cut = self->n_filled > 0 || self->bad_word != NULL;

  if (self->hierarchy.expect == PLUG_BVH_EXPECT_HIERARCHY)
    return plug_fail (
        error, PLUG_ERROR_INVALID, "this is not a BVH file: none of its lines is HIERARCHY");
  if (self->row == NULL)
    return plug_reader_fail (reader, error, PLUG_ERROR_INVALID, "the file ends before its %s",
        self->hierarchy.expect == PLUG_BVH_EXPECT_NOTHING ? "Frame Time" : "MOTION");
  if (self->rows_wrap && self->n_frames == 0)
    return wrong_length (self, self->n_filled, error);
  if (self->header == NULL && !begin_stream (self, NULL, error))
    return FALSE;

  if (is_cut)
    plug_reader_warn (reader,
        "line %" G_GUINT64_FORMAT ": the last row is cut short after %u of its %u values, and is "
        "left out",
        self->row_line, self->n_filled, self->hierarchy.n_channels);
  if (self->n_declared >= 0 && (guint64) self->n_declared != self->n_frames + is_cut)
    plug_reader_warn (reader,
        "the file says that it has %" G_GINT64_FORMAT " frames, but it has %" G_GUINT64_FORMAT,
        self->n_declared, self->n_frames);
  return TRUE;
}

static void
clear (PlugReader *reader)
{
  BvhReader *self = (BvhReader *) reader;

  plug_bvh_hierarchy_clear (&self->hierarchy);
  g_clear_pointer (&self->header, plug_header_unref);
  g_clear_error (&self->bad_word);
  g_free (self->frame_time);
  g_free (self->row);
  g_free (self->frame);
}

PlugReader *
plug_bvh_reader_new (double unit)
{
  static const PlugReaderClass klass = { sizeof (BvhReader), read_line, finish, clear };
  BvhReader *self = plug_reader_new (&klass);

  self->unit = unit;
  self->n_declared = -1;
  plug_bvh_hierarchy_init (&self->hierarchy, &self->base);
  return &self->base;
}
