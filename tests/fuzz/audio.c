/* What lib/ reads of sound files: WAV's chunks, encoders' delays, damage and FLAC's comments. */
#include "codec/flac-frame.h"
#include "formats/audio/damage.h"
#include "formats/audio/flac-layout.h"
#include "formats/wav/wav.h"
#include "target.h"

static void
read_as_flac (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autoptr (GPtrArray) headers = g_ptr_array_new ();

  g_ptr_array_add (headers, bytes);
  g_ptr_array_add (headers, bytes);
  plug_flac_read_layout (headers, PLUG_FLAC_MAX_CHANNELS);
  plug_flac_read_frame (data, size, 0, &(PlugFlacFrame){ 0 });
}

static gboolean
run (const guint8 *data, gsize size)
{
  g_autofree guint8 *copy = g_memdup2 (data, size);
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  PlugPlmInput file;
  PlugEncoderDelays delays;
  PlugAudioDamage damage;

  read_as_flac (data, size);
  plug_plm_input_init_bytes (&file, bytes);

  g_autoptr (PlugWav) wav = plug_wav_read (&file, NULL);

  REQUIRE (wav == NULL || (wav->data_offset <= size && wav->data_size <= size - wav->data_offset));
  plug_encoder_delays_read (&file, &delays);
  plug_audio_damage_find (&file, &delays, &damage);
  plug_audio_damage_clear (&damage);
  plug_encoder_delays_patch (&delays, 0, copy, size);

  gboolean is_understood = wav != NULL || delays.tracks->len > 0;

  plug_encoder_delays_clear (&delays);
  plug_plm_input_clear (&file);
  return is_understood;
}

#define ADD_LITERAL(seeds, text) \
  g_ptr_array_add (seeds, g_bytes_new_static (text, sizeof (text) - 1))

/* Puts @content in an MP4 box, in place. */
static void
wrap_in_box (GString *content, const char *type)
{
  guint32 size = GUINT32_TO_BE ((guint32) content->len + 8);

  g_string_prepend_len (g_string_prepend (content, type), (const char *) &size, sizeof size);
}

#define APPEND_LITERAL(string, text) g_string_append_len (string, text, sizeof (text) - 1)

/* A track with an edit list, and an iTunSMPB tag. */
static GBytes *
make_mp4 (void)
{
  GString *file = g_string_new (NULL);

  APPEND_LITERAL (file, "\0\0\0\0\0\0\0\1\0\0\0\x08mp4a");
  wrap_in_box (file, "stsd");
  wrap_in_box (file, "stbl");
  wrap_in_box (file, "minf");
  APPEND_LITERAL (file, "\0\0\0\x1cmdhd\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xbb\x80\0\1\0\0");
  wrap_in_box (file, "mdia");
  APPEND_LITERAL (file, "\0\0\0\x18tkhd\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1");
  APPEND_LITERAL (file, "\0\0\0\044edts\0\0\0\034elst\0\0\0\0\0\0\0\1\0\0\3\0\0\0\4\0\0\1\0\0");
  wrap_in_box (file, "trak");
  APPEND_LITERAL (file, "\0\0\0\x1cmvhd\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\xe8\0\0\3\0");
  APPEND_LITERAL (file, "\0\0\0\x3cudtaiTunSMPB 00000000 00000840 00000100 0000000000007530");
  wrap_in_box (file, "moov");
  return g_string_free_to_bytes (g_string_prepend_len (file, "\0\0\0\010ftyp", 8));
}

static void
add_seeds (GPtrArray *seeds)
{
  const PlugWavHeader header = { { PLUG_WAV_INTEGER, 8000, 3, 6, 0x7 }, PLUG_SECOND, TRUE };

  g_ptr_array_add (seeds, plug_wav_header_write (&header, PLUG_WAV_UNKNOWN_SIZE, NULL));
  g_ptr_array_add (seeds, plug_wav_header_write (&header, G_GUINT64_CONSTANT (6) << 30, NULL));
  ADD_LITERAL (seeds,
      "ID3\3\0\0\0\0\0\x35iTunSMPB\0 00000000 00000210 00000500 0000000000007530"
      "\xff\xf3\x90\xc0\0\0\0\0\0\0\0\0\0Info\0\0\0\1\0\0\0\x20LAME3.100            \x24\x05\0");
  ADD_LITERAL (seeds,
      "\x1a\x45\xdf\xa3\x80\x18\x53\x80\x67\xff\x16\x54\xae\x6b\x90\xae\x8e\xd7\x81\x01\x86\x85"
      "A_AAC\x56\xaa\x81\x70\x1f\x43\xb6\x75\x80");
  g_ptr_array_add (seeds, make_mp4 ());
}

const FuzzTarget fuzz_audio = { "audio", run, add_seeds };
