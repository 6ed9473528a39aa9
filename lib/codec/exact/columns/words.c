#include "codec/exact/columns/words.h"

#include "base/arithmetic.h"
#include "base/containers.h"

static inline guint64
load (const guint8 *at, guint width)
{
  guint64 word = 0;

  if (width == 4)
    memcpy (&word, at, 4);
  else
    memcpy (&word, at, 8);
  return GUINT64_FROM_LE (word);
}

static inline guint64
predict (const PlugWordCoding *coding, const guint8 *data, const PlugWordValue *value, gsize at)
{
  guint32 source =
      coding->predictor == PLUG_WORDS_COLUMN ? value->column_last : value->subject_last;

  if (coding->predictor == PLUG_WORDS_ZERO || source == value->offset)
    return 0;

  guint64 last = load (data + source + at, coding->width);

  return coding->predictor == PLUG_WORDS_LINE
      ? 2 * last - load (data + value->subject_before + at, coding->width)
      : last;
}

static inline gint64
difference (const PlugWordCoding *coding, const guint8 *data, const PlugWordValue *value, gsize at)
{
  guint64 rest =
      load (data + value->offset + at, coding->width) - predict (coding, data, value, at);

  return coding->width == 4 ? (gint32) rest : (gint64) rest;
}

/* The greatest common divisor of the differences. Clocks often count in steps of 100 ns. */
static guint32
find_scale (const PlugWordCoding *coding, const guint8 *data, const GArray *values)
{
  guint64 scale = 0;

  PLUG_FOR_ELEMENTS (const PlugWordValue, value, values) {
    for (gsize at = 0; at < value->size; at += coding->width) {
      gint64 rest = difference (coding, data, value, at);

      scale = plug_gcd (scale, rest < 0 ? 0 - (guint64) rest : (guint64) rest);
      if (scale == 1)
        return 1;
    }
  }
  return scale > 0 && scale <= G_MAXUINT32 ? (guint32) scale : 1;
}

void
plug_words_encode (
    PlugWordCoding *coding, const GByteArray *data, const GArray *values, guint8 *planes)
{
  gsize n_words = data->len / coding->width;

  coding->scale = find_scale (coding, data->data, values);
  PLUG_FOR_ELEMENTS (const PlugWordValue, value, values) {
    for (gsize at = 0; at < value->size; at += coding->width, planes++) {
      gint64 rest = difference (coding, data->data, value, at);
      guint64 word = plug_zigzag (coding->scale > 1 ? rest / coding->scale : rest);

      for (guint plane = 0; plane < coding->width; plane++)
        planes[plane * n_words] = (guint8) (word >> 8 * plane);
    }
  }
}

void
plug_words_join_planes (const PlugWordCoding *coding, guint8 *data, gsize size)
{
  g_autofree guint8 *planes = g_memdup2 (data, size);
  gsize n_words = size / coding->width;

  for (guint plane = 0; plane < coding->width; plane++) {
    for (gsize i = 0; i < n_words; i++)
      data[i * coding->width + plane] = planes[plane * n_words + i];
  }
}

void
plug_words_restore (const PlugWordCoding *coding, guint8 *data, const PlugWordValue *value)
{
  for (gsize at = 0; at < value->size; at += coding->width) {
    guint64 rest = (guint64) plug_unzigzag (load (data + value->offset + at, coding->width));
    guint64 word = GUINT64_TO_LE (rest * coding->scale + predict (coding, data, value, at));

    memcpy (data + value->offset + at, &word, coding->width);
  }
}
