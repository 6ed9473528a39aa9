/* The PCM method. An input is a varint, the size of the samples, and then their coded form. The
 * same bytes are also coded as samples, which must come back. */
#include "codec/exact/exact.h"
#include "target.h"

#include <math.h>

#define MAX_SIZE (256 << 10)

static const PlugPcmLayout layouts[] = { { 1, 1, FALSE }, { 2, 2, FALSE }, { 3, 3, FALSE },
  { 2, 4, FALSE }, { 1, 4, TRUE }, { 2, 4, TRUE }, { 1, 8, TRUE }, { 2, 8, TRUE } };

static void
round_trip (const guint8 *data, gsize size, const PlugPcmLayout *layout)
{
  size -= size % ((gsize) layout->channels * layout->sample_size);
  if (size == 0)
    return;

  g_autoptr (GBytes) coded = plug_pcm_encode (data, size, layout);
  g_autofree guint8 *back = g_malloc (size);

  REQUIRE (coded != NULL && plug_pcm_decode (plug_cursor_from_bytes (coded), back, size, NULL));
  REQUIRE (memcmp (back, data, size) == 0);
}

static gboolean
run (const guint8 *data, gsize size)
{
  PlugCursor coded = plug_cursor (data, size);
  guint64 stated = plug_cursor_varint (&coded);
  gsize out_size = MIN (stated, MAX_SIZE);
  g_autofree guint8 *out = g_malloc (out_size);
  const PlugPcmLayout *layout = &layouts[size % G_N_ELEMENTS (layouts)];
  gboolean is_understood = plug_pcm_decode (coded, out, out_size, NULL);

  /* Decoded samples are more like sound than the input is. */
  round_trip (is_understood ? out : data, is_understood ? out_size : size, layout);
  return is_understood;
}

static void
add_seed (GPtrArray *seeds, const PlugPcmLayout *layout, gboolean has_steps)
{
  g_autoptr (GByteArray) samples = g_byte_array_new ();
  GByteArray *seed = g_byte_array_new ();

  for (guint i = 0; i < 40 * layout->channels; i++) {
    double value = i == 7 ? NAN : has_steps ? round (90 * sin (i)) / 32767 : sin (i);
    guint64 bits = plug_float_to_bits ((float) value);

    if (layout->sample_size == 8)
      memcpy (&bits, &value, sizeof bits);
    bits = GUINT64_TO_LE (layout->is_float ? bits : (guint64) i * i);
    g_byte_array_append (samples, (const guint8 *) &bits, layout->sample_size);
  }

  g_autoptr (GBytes) coded = plug_pcm_encode (samples->data, samples->len, layout);

  plug_append_varint (seed, samples->len);
  g_byte_array_append (seed, g_bytes_get_data (coded, NULL), (guint) g_bytes_get_size (coded));
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
}

static void
add_seeds (GPtrArray *seeds)
{
  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    add_seed (seeds, &layouts[i], layouts[i].channels == 1);
}

const FuzzTarget fuzz_pcm = { "pcm", run, add_seeds };
