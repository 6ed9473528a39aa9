/* The two codecs. An input is a header, then chunks or packets. */
#include "codec/curves.h"
#include "codec/delta/delta.h"
#include "model/space.h"
#include "target.h"

static const PlugBound bounds[] = { { 0.001, 0.0001 }, { 0.05, 0.01 }, { 0, 0 } };

static PlugHeader *
take_header (PlugCursor *input)
{
  g_autoptr (GBytes) bytes = fuzz_take_piece (input);

  return bytes != NULL ? plug_header_from_bytes (DATA_AND_SIZE (bytes), NULL) : NULL;
}

static GByteArray *
begin_input (const PlugHeader *header)
{
  GByteArray *input = g_byte_array_new ();

  fuzz_append_piece (input, DATA_AND_SIZE (plug_header_get_bytes (header)));
  return input;
}

/* Whatever decodes can be cut, and gives the same bits. */
static void
check_cut (const PlugHeader *header, GBytes *chunk, const PlugClip *whole)
{
  g_autoptr (PlugClip) kept = plug_clip_new (header->n_values);
  g_autoptr (PlugClip) back = plug_clip_new (header->n_values);
  g_autoptr (GBytes) cut = NULL;

  REQUIRE (
      plug_curves_cut (header, chunk, 0, whole->end / 5, whole->end / 5 * 4, kept, &cut, NULL));
  if (cut == NULL)
    return;
  REQUIRE (
      plug_curves_decode (header, DATA_AND_SIZE (cut), plug_clip_start (kept), back, NULL, NULL));
  REQUIRE (back->n_frames == kept->n_frames && back->n_gaps == kept->n_gaps);
  for (guint i = 0; i < kept->n_frames; i++) {
    REQUIRE (back->times[i] == kept->times[i]);
    REQUIRE (memcmp (plug_clip_frame (back, i), plug_clip_frame (kept, i),
                 header->n_values * sizeof (float)) == 0);
  }
}

static gboolean
run_curves (const guint8 *data, gsize size)
{
  PlugCursor input = plug_cursor (data, size);
  g_autoptr (PlugHeader) header = take_header (&input);
  g_autoptr (GBytes) chunk = fuzz_take_piece (&input);

  if (header == NULL || chunk == NULL)
    return FALSE;

  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);
  g_autoptr (GError) error = NULL;
  PlugCurvesStats stats = { 0 };
  PlugChunkInfo info;

  if (!plug_curves_decode (header, DATA_AND_SIZE (chunk), 0, clip, &stats, &error)) {
    REQUIRE (error != NULL);
    return FALSE;
  }
  REQUIRE (plug_curves_peek (DATA_AND_SIZE (chunk), &info, NULL));
  REQUIRE (info.n_frames == clip->n_frames && info.n_gaps == clip->n_gaps);
  for (guint i = 1; i < clip->n_frames; i++)
    REQUIRE (clip->times[i] >= clip->times[i - 1]);
  check_cut (header, chunk, clip);
  return TRUE;
}

static void
add_chunk (GPtrArray *seeds, PlugHeader *header, PlugBound bound, const PlugClip *clip)
{
  g_autoptr (GBytes) chunk = plug_curves_encode (header, bound, clip, NULL);
  GByteArray *input = begin_input (header);

  fuzz_append_piece (input, DATA_AND_SIZE (chunk));
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (input));
}

/* A joint that undoes its parent's tremor has guides, and a weight that rests at 0 has a floor. */
static void
add_tremor (GPtrArray *seeds)
{
  g_autoptr (PlugHeader) header = plug_header_new ("tremor");
  PlugTransform rest = { { 0, 0.25F, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };

  for (int node = 0; node < 2; node++) {
    plug_header_add_node (header, "link", node - 1, &rest);
    plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
  }
  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  REQUIRE (plug_header_seal (header, NULL));

  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);

  for (guint i = 0; i < 70; i++) {
    PlugQuat turn = plug_quat_multiply (plug_quat_about_axis (0, 0.02 * sin (i * i)),
        plug_quat_about_axis (2, 0.02 * sin (3 * i * i)));
    float frame[9] = { [8] = (float) fmax (0.2 * sin (0.3 * i) + turn.x, 0) };

    plug_quat_store (turn, frame);
    plug_quat_store (plug_quat_conjugate (turn), frame + 4);
    plug_clip_add_frame (clip, i * G_GUINT64_CONSTANT (1000000), 1000000, frame);
  }
  add_chunk (seeds, header, bounds[0], clip);
}

static void
add_curves_seeds (GPtrArray *seeds)
{
  g_autoptr (PlugHeader) header = fuzz_sample_header ();

  for (guint i = 0; i < 2 * G_N_ELEMENTS (bounds); i++) {
    g_autoptr (PlugClip) clip = fuzz_sample_clip (header, i % 2 ? 80 : 8);

    add_chunk (seeds, header, bounds[i / 2], clip);
  }
  add_tremor (seeds);
}

static gboolean
run_delta (const guint8 *data, gsize size)
{
  PlugCursor input = plug_cursor (data, size);
  g_autoptr (PlugHeader) header = take_header (&input);
  g_autoptr (PlugDeltaDecoder) decoder =
      header != NULL ? plug_delta_decoder_new (header, NULL) : NULL;

  if (decoder == NULL)
    return FALSE;

  g_autofree float *frame = g_new (float, MAX (header->n_values, 1));
  gboolean is_sound = TRUE;

  for (GBytes *packet; (packet = fuzz_take_piece (&input)) != NULL; g_bytes_unref (packet)) {
    plug_delta_is_keyframe (DATA_AND_SIZE (packet));
    is_sound &= plug_delta_decode (decoder, DATA_AND_SIZE (packet), frame);
  }
  return is_sound;
}

static void
add_delta_seeds (GPtrArray *seeds)
{
  g_autoptr (PlugHeader) header = fuzz_sample_header ();
  g_autoptr (PlugClip) clip = fuzz_sample_clip (header, 12);

  for (guint i = 0; i < G_N_ELEMENTS (bounds); i++) {
    g_autoptr (PlugDeltaEncoder) encoder = plug_delta_encoder_new (header, bounds[i], NULL);
    GByteArray *input = begin_input (plug_delta_encoder_get_header (encoder));

    for (guint frame = 0; frame < clip->n_frames; frame++) {
      g_autoptr (GBytes) packet = plug_delta_encode (encoder, plug_clip_frame (clip, frame), FALSE);

      fuzz_append_piece (input, DATA_AND_SIZE (packet));
    }
    g_ptr_array_add (seeds, g_byte_array_free_to_bytes (input));
  }
}

const FuzzTarget fuzz_curves = { "curves", run_curves, add_curves_seeds };
const FuzzTarget fuzz_delta = { "delta", run_delta, add_delta_seeds };
