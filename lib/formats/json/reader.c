#include "base/containers.h"
#include "codec/keys/curve.h"
#include "formats/csv/cells.h"
#include "formats/json/header.h"
#include "formats/json/json.h"
#include "formats/json/origins.h"
#include "formats/json/parts.h"
#include "formats/json/records.h"

#include <math.h>
#include <string.h>

typedef struct {
  PlugReader reader;
  PlugRate rate; /* 0 if none was given */
  GString *text;
} JsonReader;

/* What is known while one document is read. */
typedef struct {
  PlugReader *reader;
  const PlugJson *json;
  PlugJsonSchema *schema;
  PlugJsonTiming *timing;
  guint next_gap;           /* the index of the next to emit */
  GArray *ranges;           /* PlugJsonRange by property */
  GArray *keys;             /* Entry: those of every curve */
  const char *time_key;     /* the key that holds each frame's time, or NULL */
  const char *frame_key;    /* the key that holds each frame's number, or NULL */
  const char *guessed_form; /* what it is read as, if its rate is a guess; or NULL */
} Document;

/* A frame or a key. */
typedef struct {
  double number;
  const PlugJsonValue *place; /* where the number is */
  const PlugJsonValue *content;
} Entry;

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a;
  const Entry *second = b;

  return (first->number > second->number) - (first->number < second->number);
}

static gboolean
sort_entries (const Document *document, GArray *entries, GError **error)
{
  g_array_sort (entries, compare_entries);
  for (guint i = 1; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);

    if (entry->number == entry[-1].number)
      return plug_json_fail (
          document->json, entry->place, error, "frame %u is here twice", (guint) entry->number);
  }
  return TRUE;
}

static PlugJsonRange *
range_of (const Document *document, int property)
{
  if ((guint) property >= document->ranges->len)
    g_array_set_size (document->ranges, (guint) property + 1);
  return &g_array_index (document->ranges, PlugJsonRange, property);
}

/* Reads the @width floats of a value, less its property's @origin. */
static gboolean
get_value (const Document *document, const PlugJsonValue *value, const char *what, guint width,
    double origin, float *floats, GError **error)
{
  double number;

  if (!plug_json_get_floats (document->json, value, what, width, floats, error))
    return FALSE;
  if (origin != 0 && isfinite (*floats) &&
      plug_json_get_number (document->json, value, what, &number, NULL))
    *floats = plug_float_from_origin (number, origin);
  return TRUE;
}

static gboolean
emit_header (Document *document, gint64 last_frame, GError **error)
{
  if (!plug_json_schema_finish (document->schema, document->timing->rate, error))
    return FALSE;
  if (last_frame >= 0)
    document->reader->duration = plug_json_timing_end (document->timing, (guint) last_frame);
  if (document->guessed_form != NULL)
    plug_reader_note (document->reader,
        "it states no rate, so it is read as %s at %d frames a second, which makes it %s s long; "
        "--input-rate overrules that",
        document->guessed_form, PLUG_JSON_BARE_RATE,
        plug_number_text ("%.6g", (double) document->reader->duration / PLUG_SECOND).text);
  plug_reader_emit_header (document->reader, document->schema->header);
  return TRUE;
}

/* Emits the gaps that start before @time, cut short there. Returns when the next one starts. */
static guint64
emit_gaps_before (Document *document, guint64 time)
{
  GArray *gaps = document->timing->gaps;

  for (; document->next_gap < gaps->len; document->next_gap++) {
    const PlugGap *gap = &g_array_index (gaps, PlugGap, document->next_gap);

    if (gap->time >= time)
      return gap->time;
    plug_reader_emit_frame (
        document->reader, gap->time, MIN (gap->duration, time - gap->time), NULL);
  }
  return G_MAXUINT64;
}

static void
emit_frame (Document *document, guint number, const float *values)
{
  guint64 time = plug_json_timing_time (document->timing, number);
  guint64 end = plug_json_timing_end (document->timing, number);
  guint64 next_gap = emit_gaps_before (document, time);

  plug_reader_emit_frame (document->reader, time, MIN (end, next_gap) - time, values);
}

/* Frames are keyed by their numbers, or else are a list that starts with frame 0. */
static gboolean
list_frames (const Document *document, const PlugJsonValue *body, GArray *frames, GError **error)
{
  gboolean keyed = body->type == PLUG_JSON_OBJECT;
  double first = 0;

  for (const PlugJsonValue *at = body + 1; at < body + body->size; at += keyed + at[keyed].size) {
    PlugJsonValue counted = { PLUG_JSON_NUMBER, 1, at->offset, .number = frames->len };
    Entry frame = { .place = at, .content = at + keyed };

    if (document->frame_key != NULL) {
      plug_json_get_number (
          document->json, plug_json_find (at, document->frame_key), "", &counted.number, NULL);
      first = frames->len == 0 ? counted.number : first;
      counted.number -= first;
    }
    if (!plug_json_timing_get_number (
            document->timing, document->json, keyed ? at : &counted, &frame.number, error) ||
        !plug_json_expect (document->json, frame.content, PLUG_JSON_OBJECT, "a frame", error))
      return FALSE;
    if (frame.number != rint (frame.number))
      return plug_json_fail (document->json, at, error, "a frame's number must be whole");
    g_array_append_val (frames, frame);
  }
  return sort_entries (document, frames, error);
}

static gboolean
is_time (const Document *document, const PlugJsonValue *key)
{
  return document->time_key != NULL && plug_json_is_word (key, document->time_key);
}

/* @seen is by property: the last frame that had it. */
static gboolean
read_values (const Document *document, const PlugJsonValue *frame, const PlugJsonValue **seen,
    float *values, GError **error)
{
  const PlugHeader *header = document->schema->header;

  if (!document->schema->hold)
    memcpy (values, header->defaults, header->n_values * sizeof (float));
  PLUG_JSON_FOR_KEYS (key, frame) {
    if (is_time (document, key))
      continue;

    int index = plug_json_schema_use (document->schema, key, NULL);
    const PlugProperty *property = &header->properties[index];

    if (seen[index] == frame)
      return plug_json_fail (document->json, key, error, "%s is in this frame twice",
          plug_excerpt (key->string, -1).text);
    if (key[1].type == PLUG_JSON_STRING && plug_csv_is_padded (key[1].string))
      return plug_json_fail (document->json, key + 1, error,
          "%s is text, whose zeros a number would lose; JSON frames hold only numbers, but a CSV "
          "table can hold text",
          plug_excerpt (key[1].string, -1).text);
    seen[index] = frame;
    if (!get_value (document, key + 1, "a value", plug_kind_width (property->kind),
            range_of (document, index)->origin, values + property->offset, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_frames (Document *document, const PlugJsonValue *body, GError **error)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Entry));
  gint64 last = -1;

  if (!list_frames (document, body, frames, error))
    return FALSE;
  PLUG_FOR_ELEMENTS (const Entry, frame, frames) {
    last = (gint64) frame->number;
    PLUG_JSON_FOR_KEYS (key, frame->content) {
      if (is_time (document, key))
        continue;

      int index = plug_json_schema_use (document->schema, key, error);

      if (index == PLUG_NONE)
        return FALSE;
      plug_json_range_add (range_of (document, index), document->json, key + 1);
    }
  }
  /* A property gets an origin only if every frame has it, since its default is far from that. */
  for (int i = 0; i < (int) document->ranges->len; i++)
    plug_json_choose_origin (range_of (document, i), document->reader, document->schema->header, i,
        range_of (document, i)->n_values == frames->len);
  if (!emit_header (document, last, error))
    return FALSE;

  const PlugHeader *header = document->schema->header;
  g_autofree const PlugJsonValue **seen = g_new0 (const PlugJsonValue *, header->n_properties + 1);
  g_autofree float *values = g_memdup2 (header->defaults, (header->n_values + 1) * sizeof (float));

  for (guint i = 0; i < frames->len && !document->reader->stopped; i++) {
    const Entry *frame = &g_array_index (frames, Entry, i);

    if (!read_values (document, frame->content, seen, values, error))
      return FALSE;
    emit_frame (document, (guint) frame->number, values);
  }
  return TRUE;
}

static gboolean
read_key (
    const Document *document, const Entry *entry, double origin, PlugCurve *curve, GError **error)
{
  const PlugJsonValue *part = entry->place + 1;
  float values[4];

  if (!get_value (document, part, "a key's value", curve->width, origin, values, error))
    return FALSE;

  guint key = plug_curve_add_key (curve, entry->number, values);

  curve->has_slopes[key] = entry->content->length == 4;
  for (PlugSlopeSide side = PLUG_SLOPE_IN; curve->has_slopes[key] && side <= PLUG_SLOPE_OUT;
       side++) {
    part += part->size;
    if (!plug_json_get_floats (document->json, part, "a tangent", curve->width,
            plug_curve_slopes (curve, key, side), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_curve (const Document *document, const PlugJsonValue *list, int property, PlugCurve *curve,
    GError **error)
{
  PlugJsonRange *range = range_of (document, property);
  g_autoptr (GArray) keys = g_array_new (FALSE, FALSE, sizeof (Entry));

  if (!plug_json_expect (document->json, list, PLUG_JSON_LIST, "a curve", error))
    return FALSE;
  PLUG_JSON_FOR_ITEMS (item, list) {
    Entry key = { .place = item + 1, .content = item };

    if (item->type != PLUG_JSON_LIST || (item->length != 2 && item->length != 4))
      return plug_json_fail (
          document->json, item, error, "a key must be [frame, value] or [frame, value, in, out]");
    if (!plug_json_timing_get_number (
            document->timing, document->json, key.place, &key.number, error))
      return FALSE;
    g_array_append_val (keys, key);
    plug_json_range_add (range, document->json, key.place + 1);
  }
  plug_json_choose_origin (range, document->reader, document->schema->header, property, TRUE);
  if (!sort_entries (document, keys, error))
    return FALSE;
  for (guint i = 0; i < keys->len; i++) {
    if (!read_key (document, &g_array_index (keys, Entry, i), range->origin, curve, error))
      return FALSE;
  }
  g_array_append_vals (document->keys, keys->data, keys->len);
  return TRUE;
}

/* Limits the frames that are made up between keys. A header that lists times bounds them itself. */
static gboolean
check_frame_count (const Document *document, GError **error)
{
  const PlugJsonTiming *timing = document->timing;
  g_autoptr (GError) cause = NULL;
  PlugFill fill = { 0 };

  g_array_sort (document->keys, compare_entries);
  for (guint i = 1, next_gap = 0; i < document->keys->len && timing->times == NULL; i++) {
    const Entry *key = &g_array_index (document->keys, Entry, i);

    if (!plug_json_timing_fill (timing, &fill, &next_gap,
            plug_json_timing_time (timing, (guint) key[-1].number),
            plug_json_timing_time (timing, (guint) key->number), &cause))
      return plug_json_fail_limit (document->json, key->place, error, "%s", cause->message);
  }
  return TRUE;
}

static gboolean
sample_curves (Document *document, const GPtrArray *curves, GError **error)
{
  const GArray *times = document->timing->times;
  gint64 first = times != NULL ? 0 : G_MAXINT64;
  gint64 last = times != NULL ? (gint64) times->len - 1 : -1;

  PLUG_FOR_POINTERS (const PlugCurve, curve, curves) {
    if (curve != NULL && curve->n_keys > 0) {
      first = MIN (first, (gint64) floor (curve->positions[0]));
      last = MAX (last, (gint64) ceil (curve->positions[curve->n_keys - 1]));
    }
  }
  if (!emit_header (document, last, error))
    return FALSE;

  const PlugHeader *header = document->schema->header;
  g_autofree guint *keys = g_new0 (guint, curves->len + 1);
  g_autofree float *values = g_memdup2 (header->defaults, (header->n_values + 1) * sizeof (float));
  guint gap = 0;

  for (gint64 number = first; number <= last && !document->reader->stopped; number++) {
    if (plug_json_timing_skips (document->timing, &gap, (guint) number))
      continue;
    for (guint i = 0; i < curves->len; i++) {
      const PlugCurve *curve = curves->pdata[i];

      if (curve != NULL && curve->n_keys > 0)
        plug_curve_evaluate (
            curve, &keys[i], (double) number, values + header->properties[i].offset);
    }
    emit_frame (document, (guint) number, values);
  }
  return TRUE;
}

static gboolean
read_curves (Document *document, const PlugJsonValue *body, GError **error)
{
  g_autoptr (GPtrArray) curves = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_curve_free);

  document->reader->variant = "curves";
  if (!plug_json_expect (document->json, body, PLUG_JSON_OBJECT, "\"curves\"", error))
    return FALSE;
  PLUG_JSON_FOR_KEYS (key, body) {
    int index = plug_json_schema_use (document->schema, key, error);

    if (index == PLUG_NONE)
      return FALSE;
    g_ptr_array_set_size (curves, (int) document->schema->header->n_properties);
    if (curves->pdata[index] != NULL)
      return plug_json_fail (
          document->json, key, error, "%s has two curves", plug_excerpt (key->string, -1).text);

    PlugKind kind = document->schema->header->properties[index].kind;

    curves->pdata[index] = plug_curve_new (kind, plug_kind_width (kind));
    if (!read_curve (document, key + 1, index, curves->pdata[index], error))
      return FALSE;
  }
  return check_frame_count (document, error) && sample_curves (document, curves, error);
}

static gboolean
states (const PlugJsonParts *parts, const char *key)
{
  return parts->header != NULL && plug_json_find (parts->header, key) != NULL;
}

/* Times a list of frames by a key such as "time" or "frame", unless the header gives the times. */
static gboolean
use_own_times (
    Document *document, const PlugJsonParts *parts, gboolean is_rate_given, GError **error)
{
  const PlugJson *json = document->json;

  if (states (parts, "rate") || states (parts, "times"))
    return TRUE;
  if (!is_rate_given)
    document->guessed_form = parts->curves != NULL ? "curves of [frame, value]" : "frames";
  if (parts->curves != NULL)
    return is_rate_given || parts->header != NULL ||
        plug_json_check_bare_curves (json, parts->curves, error);
  if (states (parts, "properties"))
    return TRUE;
  if (!plug_json_check_subjects (json, parts->frames, error))
    return FALSE;

  const PlugJsonValue *key = plug_json_find_time_key (parts->frames);

  if (key == NULL)
    document->frame_key = plug_json_find_frame_key (json, parts->frames);
  if (key == NULL || is_rate_given)
    return TRUE;
  document->time_key = key->string;
  document->guessed_form = NULL;
  return plug_json_time_records (document->reader, json, parts->frames, key->string,
      document->timing, document->schema->header, error);
}

static gboolean
json_finish (PlugReader *reader, GError **error)
{
  JsonReader *self = (JsonReader *) reader;
  g_autoptr (PlugJson) json = plug_json_parse (self->text->str, error);
  g_auto (PlugJsonSchema) schema = { 0 };
  g_auto (PlugJsonTiming) timing = {
    .rate = self->rate.n > 0 ? self->rate : (PlugRate){ PLUG_JSON_BARE_RATE, 1 }
  };
  g_autoptr (GArray) keys = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GArray) ranges = g_array_new (FALSE, TRUE, sizeof (PlugJsonRange));
  Document document = { reader, json, &schema, &timing, 0, ranges, keys, NULL, NULL, NULL };
  PlugJsonParts parts;

  if (json == NULL || !plug_json_find_parts (json, &parts, error) ||
      !plug_json_schema_begin (&schema, reader, json, parts.header, error) ||
      !plug_json_timing_read (&timing, json, parts.header, error) ||
      !use_own_times (&document, &parts, self->rate.n > 0, error))
    return FALSE;
  if (states (&parts, "rate"))
    plug_reader_ignore_option (reader, "input-rate", "its header states the rate");
  if (parts.frames != NULL ? !read_frames (&document, parts.frames, error)
                           : !read_curves (&document, parts.curves, error))
    return FALSE;
  emit_gaps_before (&document, G_MAXUINT64);
  if (parts.has_only_names)
    plug_reader_warn (reader, "the file has names but no values, so it may not be animation");
  if (json->n_comments > 0)
    plug_reader_warn (reader, "comments are left out: %u; the header's \"metadata\" can hold text",
        json->n_comments);
  return TRUE;
}

static gboolean
json_read_line (PlugReader *reader, char *line, gsize length, GError **error)
{
  JsonReader *self = (JsonReader *) reader;

  if (reader->line > 1)
    g_string_append_c (self->text, '\n');
  g_string_append_len (self->text, line, (gssize) length);
  return TRUE;
}

static void
json_clear (PlugReader *reader)
{
  g_string_free (((JsonReader *) reader)->text, TRUE);
}

PlugReader *
plug_json_reader_new (PlugRate rate)
{
  static const PlugReaderClass klass = {
    .size = sizeof (JsonReader),
    .read_line = json_read_line,
    .finish = json_finish,
    .clear = json_clear,
  };
  JsonReader *self = plug_reader_new (&klass);

  self->rate = rate;
  self->text = g_string_new (NULL);
  return &self->reader;
}
