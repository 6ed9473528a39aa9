#include "exact/cutter.h"

#include "base/limits.h"
#include "codec/exact/lines.h"

/* Of rows that have not come before in the piece: some 10 s of a body at 120 Hz. */
#define ROWS_SIZE (1 << 20)
#define MAX_HEADING_SIZE (1 << 20)
#define SAMPLES_SIZE (2 << 20)
#define RECORDS_SIZE (8 << 20)

/* Rows that repeat cost next to nothing, but only within a piece, so they do not count. */
static gsize
measure_rows (const guint8 *text, gsize size, gsize limit)
{
  g_autoptr (PlugLineSet) seen = plug_line_set_new ();
  gsize new_size = 0;
  gsize at = 0;

  while (at < size && new_size < limit) {
    gsize length = plug_line_size (text + at, size - at);

    /* The end of a full window may cut a line, even between its CR and LF. */
    if (at + length == PLUG_MAX_PIECE_SIZE && at > 0)
      return at;
    if (plug_line_set_add (seen, text + at, length) == 0)
      new_size += length;
    at += length;
  }
  /* A short last piece would not repay its start. */
  return size < PLUG_MAX_PIECE_SIZE && size - at < ROWS_SIZE / 2 ? size : at;
}

static void
cut_text (PlugPiece *piece, const guint8 *text, gsize size, gboolean is_long)
{
  gsize heading_size =
      piece->offset == 0 ? plug_lines_measure_heading (text, MIN (size, MAX_HEADING_SIZE)) : 0;

  /* A take starts at the time of its first row, so that must outlast the loss of any other piece.
   */
  if (heading_size > 0 && size > ROWS_SIZE)
    heading_size += plug_line_size (text + heading_size, size - heading_size);
  piece->method = heading_size > 0 ? PLUG_METHOD_LZMA : PLUG_METHOD_ROWS;
  piece->size =
      heading_size > 0 ? heading_size : measure_rows (text, size, is_long ? size : ROWS_SIZE);
  for (gsize at = 0, length; at < piece->size; at += length) {
    length = plug_line_size (text + at, piece->size - at);
    /* A line that fills the window ends in a later piece. */
    piece->n_rows += length < PLUG_MAX_PIECE_SIZE && !plug_line_is_blank (text + at, length);
  }
}

static void
cut_wav (PlugPiece *piece, const PlugExactLayout *layout, gsize size, gboolean is_long)
{
  guint64 frame_size = MAX ((guint64) layout->pcm.channels * layout->pcm.sample_size, 1);
  guint64 end = layout->samples_offset + layout->samples_size;

  if (piece->offset < layout->samples_offset) {
    piece->size = MIN (size, layout->samples_offset - piece->offset);
  } else if (piece->offset < end) {
    guint64 most = MIN (MIN (size, end - piece->offset), is_long ? size : SAMPLES_SIZE);

    if (most >= frame_size) {
      piece->size = most - most % frame_size;
      piece->method = PLUG_METHOD_PCM;
    }
  }
}

/* The end of the record at @at, which may lie past @size. What is no record goes on for ever. */
static guint64
find_record_end (const guint8 *records, gsize size, guint64 at)
{
  PlugCursor cursor = plug_cursor (records + at, size - at);
  guint64 length = plug_cursor_varint (&cursor);

  return cursor.failed || length > PLUG_MAX_RECORD_SIZE ? G_MAXINT64
                                                        : (guint64) (cursor.at - records) + length;
}

/* A record that is larger than a piece has a run of plain pieces to itself. */
static void
cut_records (PlugPiece *piece, guint64 unfinished, const guint8 *records, gsize size, gsize limit)
{
  guint64 at = 0;

  while (unfinished == 0 && at < MIN (size, limit) && find_record_end (records, size, at) <= size)
    at = find_record_end (records, size, at);
  if (at > 0) {
    piece->size = at;
    piece->method = PLUG_METHOD_COLUMNS;
  } else if (unfinished > 0) {
    piece->size = MIN (size, unfinished);
  }
}

PlugPiece
plug_cutter_peek (const PlugCutter *cutter, const guint8 *window, gsize size, gboolean is_long)
{
  PlugPiece piece = { cutter->offset, size, .method = PLUG_METHOD_LZMA,
    .first_row = cutter->n_rows };

  if (cutter->layout.method == PLUG_METHOD_ROWS)
    cut_text (&piece, window, size, is_long);
  else if (cutter->layout.method == PLUG_METHOD_PCM)
    cut_wav (&piece, &cutter->layout, size, is_long);
  else if (cutter->layout.method == PLUG_METHOD_COLUMNS)
    cut_records (&piece, cutter->unfinished, window, size,
        is_long || size < RECORDS_SIZE * 3 / 2 ? size : RECORDS_SIZE);
  return piece;
}

void
plug_cutter_advance (PlugCutter *cutter, const PlugPiece *piece, const guint8 *window)
{
  cutter->offset += piece->size;
  cutter->n_rows += piece->n_rows;
  if (cutter->layout.method == PLUG_METHOD_COLUMNS) {
    guint64 end =
        cutter->unfinished > 0 ? cutter->unfinished : find_record_end (window, piece->size, 0);

    cutter->unfinished = end - MIN (end, piece->size);
  }
}
