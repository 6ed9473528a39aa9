/* Modelled headers. Few changes to one get past the model, so transcripts have their own target. */
#include "codec/header/header-codec.h"
#include "codec/header/transcript.h"
#include "target.h"

static void
check_round_trip (GBytes *header)
{
  g_autoptr (GBytes) coded = plug_header_codec_encode (plug_cursor_from_bytes (header));

  if (coded != NULL) {
    g_autoptr (GBytes) back = plug_header_codec_decode (plug_cursor_from_bytes (coded), NULL);

    REQUIRE (back != NULL && g_bytes_equal (back, header));
  }
}

static gboolean
run_header_codec (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) input = g_bytes_new (data, size);
  g_autoptr (GBytes) header = plug_header_codec_decode (plug_cursor (data, size), &error);

  REQUIRE ((header == NULL) == (error != NULL));
  check_round_trip (input);
  return header != NULL;
}

static void
add_header_codec_seeds (GPtrArray *seeds)
{
  g_autoptr (PlugHeader) header = fuzz_sample_header ();

  g_ptr_array_add (
      seeds, plug_header_codec_encode (plug_cursor_from_bytes (plug_header_get_bytes (header))));
}

static gboolean
run_transcript (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (GBytes) header = plug_transcript_read (text);

  if (header == NULL)
    return FALSE;

  /* This gives the writer well-formed messages, which changed bytes seldom are. */
  g_autoptr (GString) again = plug_transcript_write (plug_cursor_from_bytes (header));
  g_autoptr (GBytes) back = plug_transcript_read (again->str);

  REQUIRE (back != NULL && g_bytes_equal (back, header));
  return TRUE;
}

static void
add_transcript_seeds (GPtrArray *seeds)
{
  g_autoptr (PlugHeader) header = fuzz_sample_header ();
  GString *text = plug_transcript_write (plug_cursor_from_bytes (plug_header_get_bytes (header)));

  g_string_prepend (text, "u0.0254\n");
  g_string_append (text, "Mmunit\nv0.0254\ne1e-05\nx5a0101\n");
  g_ptr_array_add (seeds, g_string_free_to_bytes (text));
}

const FuzzTarget fuzz_header_codec = { "header-codec", run_header_codec, add_header_codec_seeds };
const FuzzTarget fuzz_transcript = { "transcript", run_transcript, add_transcript_seeds };
