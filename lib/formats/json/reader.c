#include "formats/json/header.h"
#include "formats/json/json.h"
#include "formats/keys/curve.h"

#include <math.h>
#include <string.h>

typedef struct {
  PlugReader reader;
  PlugRate rate;
  GString *text;
} JsonReader;

/* What is known while one document is read. */
typedef struct {
  PlugReader *reader;
  const PlugJson *json;
  PlugJsonSchema *schema;
  PlugJsonTiming *timing;
  guint next_gap; /* to be given out */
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

static gboolean
emit_header (Document *document, gint64 last_frame, GError **error)
{
  if (!plug_json_schema_finish (document->schema, document->timing->rate, error))
    return FALSE;
  if (last_frame >= 0)
    document->reader->duration = plug_json_timing_end (document->timing, (guint) last_frame);
  plug_reader_emit_header (document->reader, document->schema->header);
  return TRUE;
}

/* Gives out the gaps that start before @time, cut short there. Returns when the next one starts. */
static guint64
emit_gaps_before (Document *document, guint64 time)
{
  GArray *gaps = document->timing->gaps;

  for (; document->next_gap < gaps->len; document->next_gap++) {
    const PlugGap *gap = &g_array_index (gaps, PlugGap, document->next_gap);

    if (gap->time >= time)
      return gap->time;
    plug_reader_emit_gap (document->reader, gap->time, MIN (gap->duration, time - gap->time));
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

/* Frames are keyed by their numbers, or else are a list from frame 0. */
static gboolean
list_frames (const Document *document, const PlugJsonValue *body, GArray *frames, GError **error)
{
  gboolean keyed = body->type == PLUG_JSON_OBJECT;

  for (const PlugJsonValue *at = body + 1; at < body + body->size; at += keyed + at[keyed].size) {
    PlugJsonValue counted = { PLUG_JSON_NUMBER, 1, at->offset, .number = frames->len };
    Entry frame = { .place = at, .content = at + keyed };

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

/* @seen is by property: the last frame that had it. */
static gboolean
read_values (const Document *document, const PlugJsonValue *frame, const PlugJsonValue **seen,
    float *values, GError **error)
{
  const PlugHeader *header = document->schema->header;

  if (!document->schema->hold)
    memcpy (values, header->defaults, header->n_values * sizeof (float));
  PLUG_JSON_FOR_KEYS (key, frame) {
    int index = plug_json_schema_use (document->schema, key, NULL);
    const PlugProperty *property = &header->properties[index];

    if (seen[index] == frame)
      return plug_json_fail (document->json, key, error, "%s is in this frame twice",
          plug_excerpt (key->string, -1).text);
    seen[index] = frame;
    if (key[1].type != PLUG_JSON_NULL &&
        !plug_json_get_floats (document->json, key + 1, "a value", plug_kind_width (property->kind),
            values + property->offset, error))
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
  for (guint i = 0; i < frames->len; i++) {
    const Entry *frame = &g_array_index (frames, Entry, i);

    last = (gint64) frame->number;
    PLUG_JSON_FOR_KEYS (key, frame->content) {
      if (plug_json_schema_use (document->schema, key, error) == PLUG_NONE)
        return FALSE;
    }
  }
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
read_key (const Document *document, const Entry *entry, PlugCurve *curve, GError **error)
{
  const PlugJsonValue *part = entry->place + 1;
  float values[4];

  if (!plug_json_get_floats (document->json, part, "a key's value", curve->width, values, error))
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
read_curve (const Document *document, const PlugJsonValue *list, PlugCurve *curve, GError **error)
{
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
  }
  if (!sort_entries (document, keys, error))
    return FALSE;
  for (guint i = 0; i < keys->len; i++) {
    if (!read_key (document, &g_array_index (keys, Entry, i), curve, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
sample_curves (Document *document, const GPtrArray *curves, GError **error)
{
  const GArray *times = document->timing->times;
  gint64 first = times != NULL ? 0 : G_MAXINT64;
  gint64 last = times != NULL ? (gint64) times->len - 1 : -1;

  for (guint i = 0; i < curves->len; i++) {
    const PlugCurve *curve = curves->pdata[i];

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
    if (!read_curve (document, key + 1, curves->pdata[index], error))
      return FALSE;
  }
  return sample_curves (document, curves, error);
}

typedef struct {
  const PlugJsonValue *header;
  const PlugJsonValue *frames;
  const PlugJsonValue *curves;
} Parts;

/* Bare curves may be called "header" or "frames", but they are lists of lists. */
static gboolean
is_part (const PlugJsonValue *value)
{
  return value != NULL &&
      (value->type == PLUG_JSON_OBJECT ||
          (value->type == PLUG_JSON_LIST && value->length > 0 &&
              value[1].type == PLUG_JSON_OBJECT));
}

static gboolean
find_wrapped_parts (const PlugJson *json, Parts *parts, GError **error)
{
  const PlugJsonValue *root = json->root;

  PLUG_JSON_FOR_KEYS (key, root) {
    if (key + 1 != parts->header && key + 1 != parts->frames && key + 1 != parts->curves &&
        key[1].type != PLUG_JSON_NULL)
      return plug_json_fail (json, key, error,
          "a wrapped file holds one \"header\", one of \"frames\" and \"curves\", and nothing "
          "else");
  }
  if ((parts->frames == NULL) == (parts->curves == NULL))
    return plug_json_fail (json, root, error, "the file must hold either \"frames\" or \"curves\"");
  return parts->frames == NULL || parts->frames->type == PLUG_JSON_LIST ||
      plug_json_expect (json, parts->frames, PLUG_JSON_OBJECT, "\"frames\"", error);
}

static gboolean
find_parts (const PlugJson *json, Parts *parts, GError **error)
{
  const PlugJsonValue *root = json->root;

  *parts = (Parts){ .frames = root };
  if (root->type == PLUG_JSON_LIST && is_part (root))
    return TRUE;
  if (!plug_json_expect (json, root, PLUG_JSON_OBJECT, "a Plug JSON file", error))
    return FALSE;

  Parts wrapped = { plug_json_find (root, "header"), plug_json_find (root, "frames"),
    plug_json_find (root, "curves") };

  if (is_part (wrapped.header) || is_part (wrapped.frames) || is_part (wrapped.curves)) {
    *parts = wrapped;
    return find_wrapped_parts (json, parts, error);
  }
  if (root->length == 0 || root[2].type == PLUG_JSON_OBJECT)
    return TRUE;
  *parts = (Parts){ .curves = root };
  return root[2].type == PLUG_JSON_LIST ||
      plug_json_fail (json, root + 2, error,
          "this is not Plug JSON, which has frames as in {\"0\": {\"jaw\": 0.5}} "
          "or curves as in {\"jaw\": [[0, 0.5]]}");
}

gboolean
plug_json_is_foreign (const char *text)
{
  g_autoptr (PlugJson) json =
      g_utf8_validate (text, -1, NULL) ? plug_json_parse (text, NULL) : NULL;
  Parts parts;

  /* A wrapped file with a fault is still one of ours. */
  return json != NULL && !find_parts (json, &parts, NULL) &&
      (parts.frames == json->root || parts.curves == json->root);
}

static gboolean
json_finish (PlugReader *reader, GError **error)
{
  JsonReader *self = (JsonReader *) reader;
  g_autoptr (PlugJson) json = plug_json_parse (self->text->str, error);
  g_auto (PlugJsonSchema) schema = { 0 };
  g_auto (PlugJsonTiming) timing = { .rate = self->rate };
  Document document = { reader, json, &schema, &timing, 0 };
  Parts parts;

  if (json == NULL || !find_parts (json, &parts, error) ||
      !plug_json_schema_begin (&schema, reader, json, parts.header, error) ||
      !plug_json_timing_read (&timing, json, parts.header, error))
    return FALSE;
  if (parts.frames != NULL ? !read_frames (&document, parts.frames, error)
                           : !read_curves (&document, parts.curves, error))
    return FALSE;
  emit_gaps_before (&document, G_MAXUINT64);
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

  self->rate = rate.n > 0 ? rate : (PlugRate){ PLUG_JSON_BARE_RATE, 1 };
  self->text = g_string_new (NULL);
  return &self->reader;
}
