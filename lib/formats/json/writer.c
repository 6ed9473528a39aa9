#include "codec/keys/motion.h"
#include "formats/csv/conventions.h"
#include "formats/json/header.h"
#include "formats/json/json.h"
#include "formats/json/printer.h"
#include "formats/text.h"
#include "model/origin.h"

#include <math.h>

typedef struct {
  PlugWriter writer;
  PlugJsonOptions options;
  PlugHeader *header; /* as the document has it; its frames are those of writer.header */
  GStrv names;
  double *origins; /* by value, or NULL */
  PlugClip *clip;
} JsonWriter;

/* Reduces @header to what a bare document holds: scalars at a fixed rate. */
static PlugHeader *
strip_header (const PlugHeader *header, const char *const *names, GError **error)
{
  g_autoptr (PlugHeader) bare = plug_header_new (header->name);

  plug_header_set_rate (bare, PLUG_JSON_BARE_RATE, 1);
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_kind_is_motion (header->properties[i].kind))
      return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
          "bare JSON holds only scalars, and the stream has %s", plug_excerpt (names[i], -1).text);
    plug_header_add_value (bare, names[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);
  }
  return plug_header_seal (bare, error) ? g_steal_pointer (&bare) : NULL;
}

static gboolean
json_begin (PlugWriter *writer, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;

  self->names = plug_json_name_properties (writer->header);
  self->origins = plug_header_dup_origins (writer->header);
  self->clip = plug_clip_new (writer->header->n_values);
  if (!self->options.bare) {
    self->header = plug_header_ref (writer->header);
    return TRUE;
  }
  plug_writer_fix_rate (writer, PLUG_JSON_BARE_RATE, 1);
  self->header = strip_header (writer->header, (const char *const *) self->names, error);
  return self->header != NULL;
}

static gboolean
json_write_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;

  plug_clip_add (self->clip, time, duration, values);
  return TRUE;
}

static void
write_value (const JsonWriter *self, const PlugProperty *property, const float *value, GString *out)
{
  double origin = self->origins != NULL ? self->origins[property->offset] : 0;

  if (origin != 0 && isfinite (*value)) {
    plug_json_add_word (out, "");
    plug_append_float_from_origin (out, *value, origin);
  } else {
    plug_json_add_floats (out, value, plug_kind_width (property->kind));
  }
}

static void
write_frames (const JsonWriter *self, const double *numbers, guint depth, GString *out)
{
  const PlugHeader *header = self->header;
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < header->n_properties; i++) {
    GString *key = g_string_new (NULL);

    plug_json_add_key (key, self->names[i]);
    g_string_prepend (key, i > 0 ? "," : "");
    g_ptr_array_add (keys, g_string_free (key, FALSE));
  }

  for (guint frame = 0; frame < self->clip->n_frames; frame++) {
    plug_json_break_line (out, depth);
    g_string_append_printf (out, "\"%u\":{", (guint) numbers[frame]);
    for (guint i = 0; i < header->n_properties; i++) {
      const PlugProperty *property = &header->properties[i];

      g_string_append (out, keys->pdata[i]);
      write_value (self, property, plug_clip_frame (self->clip, frame) + property->offset, out);
    }
    g_string_append_c (out, '}');
  }
}

static gboolean
is_flat (const PlugCurve *curve)
{
  return curve->n_keys == 2 && !curve->has_slopes[0] &&
      memcmp (curve->values, plug_curve_values (curve, 1), curve->width * sizeof (float)) == 0;
}

/* A curve holds after its last key, so a flat one needs only its first. One curve keeps its last
 * key, to mark the end of the take. */
static void
shorten_flat_curves (GPtrArray *curves)
{
  gboolean end_is_marked = FALSE;

  for (guint i = 0; i < curves->len; i++)
    end_is_marked |= !is_flat (curves->pdata[i]);
  for (guint i = end_is_marked ? 0 : 1; i < curves->len; i++) {
    PlugCurve *curve = curves->pdata[i];

    if (is_flat (curve))
      curve->n_keys = 1;
  }
}

static GPtrArray *
fit_curves (const JsonWriter *self, const double *numbers)
{
  PlugKeyJob job = { self->header, self->clip, numbers, self->options.bound, PLUG_SLOPES_BY_KEY };
  GPtrArray *curves = plug_keys_fit_motion (&job);

  for (int i = 0; i < (int) curves->len; i++) {
    gboolean was_discrete = self->writer.header->properties[i].kind == PLUG_KIND_DISCRETE;

    job.bound.tolerance = was_discrete ? 0 : self->options.bound.tolerance;
    if (curves->pdata[i] == NULL)
      curves->pdata[i] = plug_keys_fit_values (&job, &i, 1);
  }
  shorten_flat_curves (curves);
  return curves;
}

static void
write_keys (
    const JsonWriter *self, const PlugProperty *property, const PlugCurve *curve, GString *out)
{
  for (guint key = 0; key < curve->n_keys; key++) {
    plug_json_open (out, '[');
    plug_json_add_int (out, (gint64) curve->positions[key]);
    write_value (self, property, plug_curve_values (curve, key), out);
    if (curve->has_slopes[key]) {
      plug_json_add_floats (out, plug_curve_slopes (curve, key, PLUG_SLOPE_IN), curve->width);
      plug_json_add_floats (out, plug_curve_slopes (curve, key, PLUG_SLOPE_OUT), curve->width);
    }
    g_string_append_c (out, ']');
  }
}

static void
write_curves (const JsonWriter *self, const double *numbers, guint depth, GString *out)
{
  g_autoptr (GPtrArray) curves = self->clip->n_frames > 0 ? fit_curves (self, numbers) : NULL;

  for (guint i = 0; i < self->header->n_properties; i++) {
    if (i > 0 || depth > 0)
      plug_json_break_line (out, MAX (depth, 1));
    plug_json_open_member (out, self->names[i], '[');
    if (curves != NULL)
      write_keys (self, &self->header->properties[i], curves->pdata[i], out);
    g_string_append_c (out, ']');
  }
}

static gboolean
json_finish (PlugWriter *writer, GError **error)
{
  JsonWriter *self = (JsonWriter *) writer;
  GString *out = writer->out;

  if (self->header == NULL) {
    g_string_append (out, "{}\n");
    return TRUE;
  }

  gboolean as_curves = self->options.form == PLUG_JSON_CURVES;
  g_auto (PlugJsonTiming) timing = { .rate = { self->header->rate_n, self->header->rate_d } };
  g_autofree double *numbers = plug_json_timing_plan (&timing, self->clip, !as_curves);
  gboolean wrapped = !self->options.bare && plug_json_needs_header (self->header, &timing);
  PlugBound bound = self->header->bound;
  const char *time_heading = plug_header_get_metadata (self->header, PLUG_CSV_TIME_COLUMN);

  if (!wrapped && time_heading != NULL)
    plug_writer_warn (writer, "the source's column %s is written as frame numbers, at %d a second",
        plug_excerpt (time_heading, -1).text, PLUG_JSON_BARE_RATE);
  if (as_curves)
    bound = plug_bound_add (bound, self->options.bound);
  if (wrapped) {
    plug_json_open (out, '{');
    plug_json_add_key (out, "header");
    plug_json_write_header (self->header, bound, &timing, (const char *const *) self->names, out);
    plug_json_add_line_key (out, 1, as_curves ? "curves" : "frames");
  }
  plug_json_open (out, '{');
  if (as_curves)
    write_curves (self, numbers, wrapped ? 2 : 0, out);
  else
    write_frames (self, numbers, wrapped ? 2 : 1, out);
  g_string_append (out, wrapped ? "}}\n" : "}\n");
  return TRUE;
}

static void
json_clear (PlugWriter *writer)
{
  JsonWriter *self = (JsonWriter *) writer;

  g_clear_pointer (&self->header, plug_header_unref);
  g_clear_pointer (&self->clip, plug_clip_free);
  g_strfreev (self->names);
  g_free (self->origins);
}

PlugWriter *
plug_json_writer_new (gconstpointer options)
{
  static const PlugWriterClass klass = {
    .size = sizeof (JsonWriter),
    .begin = json_begin,
    .write_frame = json_write_frame,
    .finish = json_finish,
    .clear = json_clear,
  };
  JsonWriter *self = plug_writer_new (&klass);

  self->options = *(const PlugJsonOptions *) options;
  return &self->writer;
}
