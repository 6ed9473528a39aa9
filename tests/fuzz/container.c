/* The .plm reader. Checksums would stop most changes at the door, so there are seeds without LZ4
 * too, and the index is a target of its own whose input is given a sound checksum. */
#include "../lib/take/pieces.h"
#include "codec/curves.h"
#include "formats/open.h"
#include "plm/check.h"
#include "plm/copy.h"
#include "plm/index-wire.h"
#include "plm/reader.h"
#include "plm/sniff.h"
#include "plm/trailer.h"
#include "plume/check.h"
#include "plume/recording.h"
#include "target.h"

#include <lz4frame.h>

#define SEEK_TIME 100000000
#define MAX_PACKETS 1000
#define MAX_SEED_SIZE (1 << 20)

static gboolean
read_packets (PlugPlmReader *reader)
{
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < MAX_PACKETS; i++) {
    g_autoptr (PlugPacket) packet = plug_plm_reader_next (reader, &error);

    g_free (plug_plm_reader_pop_warning (reader));
    if (packet == NULL)
      return error == NULL && i > 0;
    if (packet->setup != NULL && packet->setup->encoding == PLUG_ENCODING_RAW &&
        packet->data != NULL)
      REQUIRE (g_bytes_get_size (packet->data) == packet->setup->header->n_values * sizeof (float));
  }
  return TRUE;
}

static gboolean
discard (GBytes *bytes, gpointer user_data, GError **error)
{
  return TRUE;
}

static gboolean
read_file (GBytes *bytes)
{
  g_autoptr (PlugPlmFile) file = plug_plume_open_bytes (bytes, NULL);

  plug_plm_sniff (DATA_AND_SIZE (bytes));
  if (file == NULL)
    return FALSE;

  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);
  PlugPlmReader *reader = plug_plm_reader_new (file, PLUG_PLM_ALL_STREAMS);
  gboolean is_sound = read_packets (reader);

  plug_plm_reader_seek (reader, SEEK_TIME, PLUG_NO_TIME);
  is_sound &= read_packets (reader);
  plug_plm_reader_free (reader);
  plug_plume_check_streams (file, faults);
  is_sound &= plug_plm_file_scan (file, NULL);
  return plug_plm_file_copy (file, discard, NULL, NULL) && is_sound;
}

/* As plumedemux plays it. */
static gboolean
play_stored_file (GBytes *bytes)
{
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);

  g_autoptr (PlugSource) source =
      plug_source_open (plug_format_find ("plm"), &input, NULL, NULL, NULL);

  if (source == NULL)
    return FALSE;

  gboolean is_sound = plug_source_measure (source, NULL, NULL, NULL);
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, PLUG_SOURCE_ALL_STREAMS);

  for (guint64 start = 0; start <= 4 * SEEK_TIME; start += 2 * SEEK_TIME) {
    PlugPacket *packet;

    plug_source_reader_seek (reader, start, PLUG_NO_TIME);
    for (guint i = 0; i < MAX_PACKETS && (packet = plug_source_reader_next (reader, NULL)) != NULL;
         i++)
      plug_packet_free (packet);
  }
  return is_sound;
}

static gboolean
run_container (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  plug_plm_check (&input, faults);

  gboolean is_exact = plug_exact_sniff (&input);

  plug_plm_input_clear (&input);
  return is_exact ? play_stored_file (bytes) : read_file (bytes);
}

static void
add_packet (PlugPlmTrack *track, guint64 time, guint64 duration, GBytes *data)
{
  REQUIRE (plug_plm_track_add (track, plug_packet_new (NULL, time, duration, data), NULL));
}

static PlugPlmTrack *
add_track (PlugPlmWriter *writer, PlugSetup *setup)
{
  PlugPlmTrack *track = plug_plm_writer_add_track (writer, plug_encoding_kind (setup->encoding), 0);

  REQUIRE (plug_plm_track_set_setup (track, setup, NULL));
  return track;
}

static GBytes *
make_file (PlugPlmLayout layout)
{
  g_autoptr (PlugPlmWriter) writer = plug_plume_writer_new (layout);
  g_autoptr (PlugHeader) header = fuzz_sample_header ();
  g_autoptr (PlugClip) clip = fuzz_sample_clip (header, 5);
  g_autoptr (PlugSetup) curves = plug_setup_new (PLUG_ENCODING_CURVES, header);
  g_autoptr (PlugSetup) pcm = plug_setup_new (PLUG_ENCODING_PCM, NULL);
  GByteArray *out = g_byte_array_new ();

  pcm->rate = 100;
  pcm->channels = 1;
  pcm->sample_format = g_strdup ("S16LE");
  plug_plm_writer_set_start_time (writer, 0);
  add_packet (add_track (writer, curves), 0, clip->end,
      plug_curves_encode (header, (PlugBound){ 0.001, 0.001 }, clip, NULL));
  add_packet (add_track (writer, pcm), 0, 2 * SEEK_TIME, g_bytes_new_take (g_malloc0 (40), 40));
  add_packet (plug_plm_writer_add_track (writer, PLUG_STREAM_SAMPLES, 0), SEEK_TIME, PLUG_NO_TIME,
      plug_plm_sample_new (0, "/plume.sample.common.Marker", "\x0a\x01x", 3));
  plug_plm_writer_finish (writer);
  for (GBytes *bytes; (bytes = plug_plm_writer_pop (writer, NULL)) != NULL; g_bytes_unref (bytes))
    g_byte_array_append (out, DATA_AND_SIZE (bytes));
  return g_byte_array_free_to_bytes (out);
}

/* Returns the records of @file, and sets the size of the LZ4 frame that they were in. */
static GBytes *
decompress (GBytes *file, gsize *frame_size)
{
  g_autofree guint8 *records = g_malloc (MAX_SEED_SIZE);
  const void *data = g_bytes_get_data (file, frame_size);
  gsize size = MAX_SEED_SIZE;
  LZ4F_dctx *context;

  LZ4F_createDecompressionContext (&context, LZ4F_VERSION);
  REQUIRE (LZ4F_decompress (context, records, &size, data, frame_size, NULL) == 0);
  LZ4F_freeDecompressionContext (context);
  return g_bytes_new (records, size);
}

/* Each whole, and with a piece lost. */
static void
add_exact_seeds (GPtrArray *seeds, const char *format, const char *const *pieces)
{
  g_autoptr (PlugOriginal) original = plug_original_new ();

  original->name = g_strconcat ("take.", format, NULL);
  original->format = g_strdup (format);
  g_hash_table_insert (original->options, g_strdup ("guessed-unit"), g_strdup ("1"));
  g_ptr_array_add (seeds, store_pieces (original, pieces, 0));
  g_ptr_array_add (seeds, store_pieces (original, pieces, 1 << 1));
}

static void
add_container_seeds (GPtrArray *seeds)
{
  static const char hierarchy[] = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n}\n"
                                  "MOTION\nFrames: 6\nFrame Time: 0.1\n0\n";

  add_exact_seeds (seeds, "bvh", (const char *[]){ hierarchy, "1\n2\n", "400\n4\n", "5\n", NULL });
  add_exact_seeds (
      seeds, "csv", (const char *[]){ "time,a\n0,1\n", "0.1,2\n", "0.2,3\n0.3,4\n", NULL });
  for (PlugPlmLayout layout = PLUG_PLM_LAYOUT_PLUG; layout <= PLUG_PLM_LAYOUT_PLUME; layout++) {
    GBytes *file = make_file (layout);
    gsize frame_size;

    g_ptr_array_add (seeds, decompress (file, &frame_size));
    g_ptr_array_add (seeds, file);
  }
}

static gboolean
run_index (const guint8 *data, gsize size)
{
  static GBytes *file;
  static gsize frame_size;

  if (file == NULL) {
    file = make_file (PLUG_PLM_LAYOUT_PLUG);
    g_bytes_unref (decompress (file, &frame_size));
  }

  g_autoptr (GBytes) message = g_bytes_new_static (data, size);
  g_autoptr (GBytes) trailer = plug_plm_trailer_new (message, frame_size);
  g_autoptr (PlugPlmIndex) index = plug_plm_index_unpack (message);
  g_autoptr (GByteArray) whole = g_byte_array_new ();

  g_byte_array_append (whole, g_bytes_get_data (file, NULL), (guint) frame_size);
  g_byte_array_append (whole, DATA_AND_SIZE (trailer));
  return index != NULL && run_container (whole->data, whole->len);
}

static void
add_index_seeds (GPtrArray *seeds)
{
  g_autoptr (GBytes) bytes = make_file (PLUG_PLM_LAYOUT_PLUG);
  g_autoptr (PlugPlmFile) file = plug_plume_open_bytes (bytes, NULL);

  g_ptr_array_add (seeds, plug_plm_index_pack (file->index, PLUG_PLM_INDEX_WHOLE, 0));
}

const FuzzTarget fuzz_container = { "container", run_container, add_container_seeds };
const FuzzTarget fuzz_index = { "index", run_index, add_index_seeds };
