#include "codec/curves/keys.h"

#define ORDER_BITS 4
#define FIRST_VALUE_ORDER 6

/* The numbers stored for each span. Those with straight lines have the first two. */
enum {
  FIELD_LENGTH,
  FIELD_RISE,
  FIELD_START_BEND,
  FIELD_END_BEND,
  N_FIELDS,
};

typedef struct {
  guint64 numbers[N_FIELDS];
} Fields;

static guint
count_fields (const PlugKeys *keys)
{
  return keys->has_tangents ? N_FIELDS : FIELD_START_BEND;
}

/* How far the tangent at the end of @last would climb over @n_frames, in half steps. Smooth motion
 * carries it on, so cubics are stored as their difference from it. */
static guint32
carry_tangent (const PlugKeys *keys, const PlugSpan *last, guint32 n_frames)
{
  if (!keys->has_tangents || last == NULL)
    return 0;
  return (guint32) ((last->rise + 2 * (gint64) last->end_bend) * n_frames / last->n_frames);
}

static guint64
fold (guint32 number)
{
  return plug_zigzag ((gint32) number);
}

static Fields
to_fields (const PlugKeys *keys, guint index)
{
  const PlugSpan *span = &g_array_index (keys->spans, PlugSpan, index);
  guint32 carried = carry_tangent (keys, index > 0 ? span - 1 : NULL, span->n_frames);
  gint32 excess = (gint32) ((guint32) span->rise - carried);

  return (Fields){ { span->n_frames - 1, fold ((guint32) excess),
      fold ((guint32) span->start_bend + (guint32) (index > 0 ? excess / 2 : 0)),
      fold ((guint32) span->end_bend + (guint32) span->start_bend) } };
}

static PlugSpan
from_fields (const PlugKeys *keys, const Fields *fields)
{
  guint index = keys->spans->len;
  const PlugSpan *last = index > 0 ? &g_array_index (keys->spans, PlugSpan, index - 1) : NULL;
  gint32 excess = (gint32) plug_unzigzag (fields->numbers[FIELD_RISE]);
  PlugSpan span = { .n_frames = (guint32) fields->numbers[FIELD_LENGTH] + 1 };

  span.rise = (gint32) ((guint32) excess + carry_tangent (keys, last, span.n_frames));
  if (keys->has_tangents) {
    span.start_bend = (gint32) ((guint32) plug_unzigzag (fields->numbers[FIELD_START_BEND]) -
        (guint32) (index > 0 ? excess / 2 : 0));
    span.end_bend = (gint32) ((guint32) plug_unzigzag (fields->numbers[FIELD_END_BEND]) -
        (guint32) span.start_bend);
  }
  return span;
}

/* Picks each field's code from the mean length of its numbers. */
static void
choose_orders (const PlugKeys *keys, guint orders[N_FIELDS])
{
  guint64 sums[N_FIELDS] = { 0 };

  for (guint i = 0; i < keys->spans->len; i++) {
    Fields fields = to_fields (keys, i);

    for (guint field = 0; field < N_FIELDS; field++)
      sums[field] += plug_log2 (fields.numbers[field] + 1);
  }
  for (guint field = 0; field < N_FIELDS; field++) {
    guint64 mean = (sums[field] + keys->spans->len / 4) / MAX (keys->spans->len, 1);

    orders[field] = (guint) MIN (mean, (1u << ORDER_BITS) - 1);
  }
}

guint64
plug_keys_size (const PlugKeys *keys)
{
  guint64 size = plug_number_size (plug_zigzag (keys->first), FIRST_VALUE_ORDER) +
      count_fields (keys) * ORDER_BITS;
  guint orders[N_FIELDS];

  choose_orders (keys, orders);
  for (guint i = 0; i < keys->spans->len; i++) {
    Fields fields = to_fields (keys, i);

    for (guint field = 0; field < count_fields (keys); field++)
      size += plug_number_size (fields.numbers[field], orders[field]);
  }
  return size;
}

void
plug_keys_write (PlugBitWriter *bits, const PlugKeys *keys)
{
  guint orders[N_FIELDS];

  choose_orders (keys, orders);
  plug_bits_put_signed (bits, keys->first, FIRST_VALUE_ORDER);
  for (guint field = 0; field < count_fields (keys); field++)
    plug_bits_put (bits, orders[field], ORDER_BITS);
  for (guint i = 0; i < keys->spans->len; i++) {
    Fields fields = to_fields (keys, i);

    for (guint field = 0; field < count_fields (keys); field++)
      plug_bits_put_number (bits, fields.numbers[field], orders[field]);
  }
}

gboolean
plug_keys_read (PlugBitReader *bits, guint n_frames, PlugKeys *keys)
{
  guint n_fields = count_fields (keys);
  guint orders[N_FIELDS];

  keys->first = plug_bits_get_signed (bits, FIRST_VALUE_ORDER);
  for (guint field = 0; field < n_fields; field++)
    orders[field] = plug_bits_get (bits, ORDER_BITS);

  for (guint n_left = n_frames - 1; n_left > 0;) {
    Fields fields = { { 0 } };

    for (guint field = 0; field < n_fields; field++)
      fields.numbers[field] = plug_bits_get_number (bits, orders[field]);
    if (fields.numbers[FIELD_LENGTH] >= n_left)
      return FALSE;

    PlugSpan span = from_fields (keys, &fields);

    g_array_append_val (keys->spans, span);
    n_left -= span.n_frames;
  }
  return TRUE;
}

void
plug_keys_evaluate (const PlugKeys *keys, const double *times, double *values)
{
  double from = keys->first;

  values[0] = from / 2;
  for (guint i = 0; i < keys->spans->len; i++) {
    PlugSpan span = g_array_index (keys->spans, PlugSpan, i);
    double start = times[0];
    double per_time = 1 / (times[span.n_frames] - start);

    for (gsize frame = 1; frame < span.n_frames; frame++)
      values[frame] = plug_span_evaluate (&span, from, (times[frame] - start) * per_time);
    from += span.rise;
    values += span.n_frames;
    times += span.n_frames;
    values[0] = from / 2;
  }
}
