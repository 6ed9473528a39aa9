/* Parsing the MOTION part of a BVH file into rows. */
#include "base/error.h"
#include "formats/bvh/hierarchy.h"
#include "formats/bvh/stream.h"
#include "model/resample.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define MAX_FRAME_TIME_LENGTH 32

/* What begins a comment, and the rarer spaces, of which a line may consist. The last is a byte of
 * the no-break space. */
#define OTHER_ROW_MARKS "#/\f\v\xa0"

typedef struct {
  PlugReader base;
  PlugBvhHierarchy hierarchy;
  PlugBvhStream stream;

  double *row;
  guint n_filled;
  guint64 row_line; /* where the row began */
  gboolean rows_wrap;
  guint64 heading_rows; /* how many lines that are not blank come before the first frame */
  GError *bad_word;     /* only a warning if no line follows, since the file was then cut short */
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
      !plug_decimal_to_int (&count, 0, &self->stream.n_declared))
    return plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID, "%s is not a number of frames",
        plug_excerpt (text, -1).text);
  return TRUE;
}

static gboolean
read_frame_time (BvhReader *self, const char *text, GError **error)
{
  PlugDecimal seconds;
  const char *end = plug_parse_decimal (text, TRUE, &seconds);

  if (end == NULL || *end != '\0' || !plug_rate_from_interval (&seconds, &self->stream.rate))
    return plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID,
        "the Frame Time %s is not a number of seconds from 0.000001 to 3600",
        plug_excerpt (text, -1).text);
  if (seconds.mark == ',')
    plug_bvh_hierarchy_note_comma (&self->hierarchy);
  if (end - text <= MAX_FRAME_TIME_LENGTH)
    self->stream.frame_time = g_strdelimit (g_strdup (text), ",", '.');
  self->row = g_new (double, self->hierarchy.n_channels + 1);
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
  guint n_stored = MIN (self->n_filled, n_channels);
  const char *start = line;

  self->n_filled +=
      plug_parse_row (&line, line + strlen (line), self->row + n_stored, n_channels - n_stored);
  if (memchr (start, ',', (gsize) (line - start)) != NULL)
    plug_bvh_hierarchy_note_comma (&self->hierarchy);

  /* What is left begins with something unusual. */
  line = plug_bvh_skip_spaces (line);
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

/* A row may run over several lines, if the first row did. It always ends at the end of a line. */
static gboolean
read_row (BvhReader *self, const char *line, GError **error)
{
  guint n_before = self->n_filled;

  if (!plug_pass_error (error, &self->bad_word))
    return FALSE;
  if (n_before == 0)
    self->row_line = self->base.line;
  else if (self->stream.n_rows == 0)
    self->rows_wrap = TRUE;
  else if (!self->rows_wrap)
    return wrong_length (self, n_before, error);

  if (!read_numbers (self, line, error))
    return FALSE;
  if (self->n_filled > self->hierarchy.n_channels)
    return wrong_length (self, n_before > 0 ? n_before : self->n_filled, error);
  if (self->n_filled < self->hierarchy.n_channels)
    return TRUE;
  self->n_filled = 0;
  return plug_bvh_stream_add_row (&self->stream, self->row, error);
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

  if (*text == '\0')
    return TRUE;
  if (*text == '#' || (text[0] == '/' && text[1] == '/')) {
    plug_notes_add (self->hierarchy.notes, reader->line, text);
    return TRUE;
  }
  if (self->hierarchy.expect != PLUG_BVH_EXPECT_NOTHING)
    return plug_bvh_hierarchy_read_line (&self->hierarchy, text, error);
  if (self->stream.n_rows == 0 && (value = after_keyword (text, "frames")) != NULL)
    return read_frame_count (self, value, error);
  if (self->row != NULL) {
    if (self->heading_rows == 0)
      self->heading_rows = reader->n_rows - 1;
    if (read_row (self, text, error))
      return TRUE;
    /* The rows before the bad one are still emitted. */
    if (self->stream.n_rows > 0)
      plug_bvh_stream_flush (&self->stream, NULL);
    return FALSE;
  }
  if ((value = after_keyword (text, "frametime")) != NULL)
    return read_frame_time (self, value, error);
  return plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
      "expected Frames or Frame Time, not %s", plug_excerpt (text, -1).text);
}

static gboolean
finish (PlugReader *reader, GError **error)
{
  BvhReader *self = (BvhReader *) reader;
  guint64 n_rows = self->stream.n_rows;
  gint64 n_declared = self->stream.n_declared;
  gboolean is_cut = self->n_filled > 0 || self->bad_word != NULL;

  if (self->hierarchy.expect == PLUG_BVH_EXPECT_HIERARCHY)
    return plug_fail (
        error, PLUG_ERROR_INVALID, "this is not a BVH file: none of its lines is HIERARCHY");
  if (self->row == NULL)
    return plug_reader_fail (reader, error, PLUG_ERROR_INVALID, "the file ends before its %s",
        self->hierarchy.expect == PLUG_BVH_EXPECT_NOTHING ? "Frame Time" : "MOTION");
  if (self->rows_wrap && n_rows == 0)
    return wrong_length (self, self->n_filled, error);
  if (!plug_bvh_stream_flush (&self->stream, error))
    return FALSE;

  plug_notes_warn_of_left_out (self->hierarchy.notes, reader);
  if (is_cut)
    plug_reader_warn (reader,
        "line %" G_GUINT64_FORMAT ": the last row is cut short after %u of its %u values, and is "
        "left out",
        self->row_line, self->n_filled, self->hierarchy.n_channels);
  if (n_declared >= 0 && (guint64) n_declared != n_rows + is_cut)
    plug_reader_warn (reader,
        "the file says that it has %" G_GINT64_FORMAT " frames, but it has %" G_GUINT64_FORMAT,
        n_declared, n_rows);
  /* Some exporters declare one frame too many. */
  reader->is_cut = is_cut || n_declared > (gint64) n_rows + 1;
  return TRUE;
}

/* A count of lines tells the time only if each is one frame. A comment is none, and a frame may run
 * over several. This judges the lines that have been read. */
static gboolean
has_frame_in_each_row (const BvhReader *self)
{
  return !self->rows_wrap && self->base.n_rows - self->heading_rows == self->stream.n_rows;
}

/* How many more lines follow the heading, in the whole file, than it declares frames. */
static gint64
count_extra_rows (const BvhReader *self)
{
  return (gint64) (self->base.n_rows_in_all - self->heading_rows) - self->stream.n_declared;
}

/* Only `Frames` says how long the take was. */
static gboolean
lose_end (BvhReader *self, GError **error)
{
  PlugBvhStream *stream = &self->stream;
  gint64 n_missing = stream->n_declared - (gint64) stream->n_rows;

  self->n_filled = 0;
  if (!plug_bvh_stream_lose (stream, (guint64) MAX (n_missing, 0), error))
    return FALSE;
  if (n_missing <= 0) {
    plug_reader_warn_of_lost_rows (&self->base, PLUG_ALL_ROWS);
    plug_reader_emit_loss (
        &self->base, plug_tick_time (stream->rate.n, stream->rate.d, stream->n_rows), PLUG_NO_TIME);
  }
  return TRUE;
}

static gboolean
lose_rows (PlugReader *reader, guint64 n_rows, GError **error)
{
  BvhReader *self = (BvhReader *) reader;
  PlugBvhStream *stream = &self->stream;

  if (self->row == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "its hierarchy is lost to damage");
  if (self->heading_rows == 0)
    self->heading_rows = reader->n_rows;
  if (n_rows == PLUG_ALL_ROWS)
    return lose_end (self, error);

  /* Any of the extra lines may be among those that are lost. */
  gboolean has_extra_rows =
      stream->n_declared > 0 && reader->n_rows_in_all > 0 && count_extra_rows (self) > 0;

  if (has_frame_in_each_row (self) && !has_extra_rows)
    return plug_bvh_stream_lose (stream, n_rows, error);
  return plug_bvh_stream_flush (stream, error) &&
      plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
          "the next lines are lost to damage, and since not every line of this file is a frame, "
          "the times of later frames are not known");
}

static gboolean
find_row (PlugReader *reader, guint64 time, guint64 *first, guint64 *row)
{
  const BvhReader *self = (BvhReader *) reader;
  const PlugBvhStream *stream = &self->stream;

  if (stream->header == NULL || reader->duration == 0 || !has_frame_in_each_row (self) ||
      count_extra_rows (self) != 0)
    return FALSE;

  /* One frame earlier makes up for the rounding. */
  double frame = floor ((double) time / PLUG_SECOND * stream->rate.n / stream->rate.d) - 1;

  *first = self->heading_rows;
  *row = *first + (guint64) CLAMP (frame, 0, (double) stream->n_declared - 1);
  return TRUE;
}

static void
go_to_row (PlugReader *reader, guint64 row)
{
  BvhReader *self = (BvhReader *) reader;

  self->n_filled = 0;
  g_clear_error (&self->bad_word);
  plug_bvh_stream_go_to (&self->stream, row - self->heading_rows);
}

static void
clear (PlugReader *reader)
{
  BvhReader *self = (BvhReader *) reader;

  g_array_unref (self->hierarchy.joints);
  plug_notes_free (self->hierarchy.notes);
  plug_bvh_stream_clear (&self->stream);
  g_clear_error (&self->bad_word);
  g_free (self->row);
}

PlugReader *
plug_bvh_reader_new (gconstpointer options)
{
  static const PlugReaderClass klass = { sizeof (BvhReader), read_line, finish, clear };
  static const PlugRowHooks row_hooks = { lose_rows, find_row, go_to_row, OTHER_ROW_MARKS };
  BvhReader *self = plug_reader_new (&klass);

  self->base.row_hooks = &row_hooks;
  self->hierarchy = (PlugBvhHierarchy){ &self->base, plug_bvh_skeleton_new (), plug_notes_new (),
    .open_joint = PLUG_NONE };
  plug_bvh_stream_init (&self->stream, &self->hierarchy, options);
  return &self->base;
}
