#include "formats/markers/writer.h"

#include "base/containers.h"
#include "base/wire.h"
#include "formats/csv/conventions.h"
#include "formats/length-unit.h"
#include "formats/number.h"
#include "model/timecode.h"
#include "model/up-axis.h"

#include <math.h>

/* Past this, a gap is frames that are missing. It reads back the same. */
#define MAX_BLANK_ROWS 1000000
/* In nanoseconds. A take keeps each time within half of this. */
#define MAX_JITTER 10000
/* In seconds: the reader's own limit. */
#define MAX_ORIGIN 4e9

typedef struct {
  const PlugMarkerSection *section;
  double metres;       /* in a unit of position */
  gint64 n_sub_frames; /* in a frame of the slowest section */
  GString *text;
  guint n_rows;
  guint n_blank_rows;
  gint64 frame; /* of the next row, counting from 0 on the table's clock */
} Rows;

static gboolean
is_shown (const PlugHeader *header, const PlugMarkerField *field, const float *values)
{
  if (field->property->kind == PLUG_KIND_SCALAR)
    return plug_float_to_bits (values[field->property->offset]) != PLUG_CSV_EMPTY_BITS;
  return field->node->active == PLUG_NONE ||
      values[header->properties[field->node->active].offset] != 0;
}

/* @values is in the file's axes, or NULL for a blank row. */
static void
append_row (Rows *rows, guint64 time, const float *values)
{
  const PlugMarkerSection *section = rows->section;
  const PlugMarkerLayout *layout = section->layout;
  gint64 frame = (gint64) floor ((double) rows->frame / (double) rows->n_sub_frames);
  GString *text = rows->text;

  g_string_append_printf (
      text, "%" G_GINT64_FORMAT "%c", frame + layout->first_frame, layout->delimiter);
  if (layout->has_seconds)
    plug_append_fixed (text, section->origin + (gint64) MIN (time, PLUG_CLOCK_MAX), 9);
  else
    plug_append_fixed (text, rows->frame - frame * rows->n_sub_frames, 0);
  PLUG_FOR_ELEMENTS (const PlugMarkerField, field, section->fields) {
    g_string_append_c (text, layout->delimiter);
    if (values != NULL && is_shown (section->header, field, values))
      plug_append_float_in_unit (text, values[field->property->offset + field->part],
          field->property->kind == PLUG_KIND_TRANSLATION ? rows->metres : 1);
  }
  g_string_append_c (text, '\n');
  rows->n_rows++;
  rows->frame++;
}

static void
append_frame (Rows *rows, const PlugClipEntry *frame)
{
  const PlugHeader *header = rows->section->header;
  g_autofree float *values = g_memdup2 (frame->values, header->n_values * sizeof (float));

  if (header->was_z_up)
    plug_up_convert_frame (PLUG_Y_UP_TO_Z_UP, header, values);
  append_row (rows, frame->time, values);
}

static gint64
count_frames (double rate, double time)
{
  return llround (CLAMP (rate * time / PLUG_SECOND, -1e15, 1e15));
}

static void
append_gap (Rows *rows, const PlugClipEntry *gap)
{
  double rate = rows->section->rate;
  gint64 n_rows = gap->duration != PLUG_NO_TIME ? count_frames (rate, (double) gap->duration) : 1;

  for (gint64 i = 0; i < n_rows && rows->n_blank_rows < MAX_BLANK_ROWS; i++) {
    append_row (rows, gap->time + (guint64) llround ((double) i * PLUG_SECOND / rate), NULL);
    rows->n_blank_rows++;
  }
}

static gboolean
is_uneven (const PlugClip *clip, double rate)
{
  guint64 start = plug_clip_start (clip);

  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    if (fabs (remainder ((double) (entry.time - start), PLUG_SECOND / rate)) > MAX_JITTER)
      return TRUE;
  }
  return FALSE;
}

static void
append_clip (Rows *rows, const PlugClip *clip)
{
  const PlugMarkerSection *section = rows->section;
  /* A reader evens out times that nearly agree with the frame numbers. So uneven rows are numbered
   * one after another, across any pause. */
  gboolean is_consecutive = section->layout->has_seconds && is_uneven (clip, section->rate);

  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    gboolean follows_last = is_consecutive && rows->n_rows > 0;

    if (!follows_last)
      rows->frame = count_frames (section->rate, (double) section->origin + (double) entry.time);
    if (entry.values != NULL)
      append_frame (rows, &entry);
    else if (!follows_last)
      append_gap (rows, &entry);
  }
}

static double
get_rate (const PlugHeader *header)
{
  return (double) header->rate_n / header->rate_d;
}

static gint64
get_origin (const PlugHeader *header)
{
  const char *origin = plug_header_get_metadata (header, PLUG_CLOCK_ORIGIN);
  double seconds = origin != NULL ? g_ascii_strtod (origin, NULL) : 0;

  return fabs (seconds) < MAX_ORIGIN ? llround (seconds * PLUG_SECOND) : 0;
}

/* The rows are printed first, because the headings state how many there are. */
static void
append_section (GString *text, PlugMarkerSection *section, const PlugClip *clip, double slowest)
{
  g_autoptr (GString) body = g_string_new (NULL);
  Rows rows = {
    .section = section,
    .metres = plug_length_unit_size (section->unit),
    .n_sub_frames = llround (MIN (section->rate / slowest, G_MAXINT)),
    .text = body,
  };

  append_clip (&rows, clip);
  section->n_rows = rows.n_rows;
  section->layout->append_headings (text, section);
  g_string_append_len (text, body->str, (gssize) body->len);
}

GBytes *
plug_marker_write (const PlugMarkerVariant *variant, const char *file_name, const GArray *contents)
{
  const PlugMarkerLayout *layout = &variant->dialect->layout;
  const PlugHeader *first = g_array_index (contents, PlugMarkerContent, 0).header;
  GString *text = g_string_new (plug_header_get_metadata (first, layout->notes_key));
  double slowest = INFINITY;

  if (text->len > 0 && !g_str_has_suffix (text->str, "\n"))
    g_string_append_c (text, '\n');
  PLUG_FOR_ELEMENTS (const PlugMarkerContent, content, contents)
    slowest = MIN (get_rate (content->header), slowest);
  PLUG_FOR_ELEMENTS (const PlugMarkerContent, content, contents) {
    g_autoptr (GArray) fields = plug_marker_list_fields (content->header, layout);
    PlugMarkerSection section = {
      .layout = layout,
      .file_name = file_name,
      .title = contents->len > 1 ? content->name : NULL,
      .unit = variant->unit,
      .long_unit = variant->long_unit,
      .header = content->header,
      .fields = fields,
      .rate = get_rate (content->header),
      .origin = get_origin (content->header),
    };

    append_section (text, &section, content->clip, slowest);
  }
  return g_string_free_to_bytes (text);
}
