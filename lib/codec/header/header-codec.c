#include "codec/header/header-codec.h"

#include "base/error.h"
#include "base/float-mode.h"
#include "codec/header/model.h"
#include "codec/header/transcript.h"

/* The range coder works in words, and its decoder reads this far past what the encoder had written
 * at the same place. */
#define WORD_SIZE 4
#define LOOK_AHEAD 8

/* Ends on the value in the range that has the most zero bytes at its end, and leaves those out. */
static void
finish (PlugRangeCoder *coder)
{
  guint size = coder->out->len;
  guint64 mask = G_MAXUINT64;

  while ((-coder->code & mask) >= coder->range)
    mask >>= 8;
  plug_range_narrow (coder, -coder->code & mask, 1);
  while (coder->out->len > size && coder->out->data[coder->out->len - 1] == 0)
    g_byte_array_set_size (coder->out, coder->out->len - 1);
}

GBytes *
plug_header_codec_encode (PlugCursor header)
{
  if (plug_cursor_left (&header) > PLUG_MAX_MODELLED_HEADER_SIZE)
    return NULL;

  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();
  g_autoptr (GString) text = plug_transcript_write (header);

  if (text->len >= PLUG_MAX_TRANSCRIPT_SIZE)
    return NULL;

  g_autoptr (PlugTextModel) model = plug_text_model_new ();
  PlugRangeCoder coder = plug_range_encoder (g_byte_array_new ());

  /* The string's terminator marks the end. */
  for (gsize i = 0; i <= text->len; i++)
    plug_text_model_code (model, &coder, (guint8) text->str[i]);
  finish (&coder);
  return g_byte_array_free_to_bytes (coder.out);
}

/* FALSE unless the transcript ends where @coded does, which after damage it seldom will. */
static gboolean
decode_transcript (PlugCursor coded, GString *text)
{
  /* The decoder reads into these zeros, so what is left of them shows how far it has gone. */
  gsize size = plug_cursor_left (&coded) + LOOK_AHEAD + WORD_SIZE;
  g_autofree guint8 *padded = memcpy (g_malloc0 (size), coded.at, plug_cursor_left (&coded));
  g_autoptr (PlugTextModel) model = plug_text_model_new ();
  PlugRangeCoder coder = plug_range_decoder (plug_cursor (padded, size));

  while (text->len < PLUG_MAX_TRANSCRIPT_SIZE && plug_cursor_left (&coder.input) >= WORD_SIZE) {
    guint8 byte = plug_text_model_code (model, &coder, 0);
    gsize left = plug_cursor_left (&coder.input);

    if (byte == '\0')
      return left >= WORD_SIZE && left <= 2 * WORD_SIZE;
    g_string_append_c (text, (char) byte);
  }
  return FALSE;
}

GBytes *
plug_header_codec_decode (PlugCursor coded, GError **error)
{
  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();
  g_autoptr (GString) text = g_string_new (NULL);
  GBytes *header = NULL;

  if (plug_cursor_left (&coded) <= PLUG_MAX_TRANSCRIPT_SIZE && decode_transcript (coded, text))
    header = plug_transcript_read (text->str);
  if (header == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the header of a stream is damaged");
  return header;
}
