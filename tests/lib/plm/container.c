#include "takes.h"

#include "plm/sniff.h"

#define NO_TIME PLUG_NO_TIME

static GBytes *
marker (guint64 time, const char *label)
{
  return plug_plm_sample_new (time, "example.org/app.Marker", label, strlen (label));
}

static void
assert_noise (const PlugPacket *packet, guint32 seed, gsize size)
{
  g_autoptr (GBytes) expected = noise (seed, size);

  ck_assert (g_bytes_equal (packet->data, expected));
}

START_TEST (packets_come_back_in_order_of_time)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  PlugPlmTrack *audio = take_add_audio (&take, PLUG_ENCODING_OPUS);
  PlugPlmTrack *face = take_add_animation (&take, "face", PLUG_ENCODING_RAW, 2);
  PlugPacket *clipped = plug_packet_new (NULL, 5 * MS, 20 * MS, noise (1, 30));

  clipped->clip_start = 312;
  clipped->clip_end = 7;
  ck_assert (plug_plm_track_add (audio, clipped, NULL));
  add (face, 0, NO_TIME, noise (2, 8));
  add (face, 10 * MS, 30 * MS, NULL);
  set_scalars (face, "renamed", PLUG_ENCODING_RAW, 3);
  add (face, 40 * MS, 10 * MS, noise (3, 12));

  g_autoptr (GBytes) bytes = take_end (&take);
  g_autoptr (Reading) reading = read_all (bytes, _i);

  ck_assert_str_eq (reading->warnings->str, "");
  ck_assert_uint_eq (reading->packets->len, 4);
  assert_noise (packet_at (reading, 0), 2, 8);
  ck_assert_uint_eq (packet_at (reading, 0)->duration, NO_TIME);
  assert_noise (packet_at (reading, 1), 1, 30);
  ck_assert_uint_eq (packet_at (reading, 1)->clip_start, 312);
  ck_assert_uint_eq (packet_at (reading, 1)->clip_end, 7);
  ck_assert_ptr_null (packet_at (reading, 2)->data);
  ck_assert_uint_eq (packet_at (reading, 2)->duration, 30 * MS);
  assert_noise (packet_at (reading, 3), 3, 12);
  ck_assert_str_eq (packet_at (reading, 3)->setup->header->name, "face");

  const PlugPlmIndex *index = reading->file->index;
  g_autoptr (PlugHeader) all = plug_plm_stream_dup_union (plug_plm_index_stream (index, 0), NULL);

  ck_assert_uint_eq (index->streams->len, 2);
  ck_assert_uint_eq (all->n_values, 3);
  ck_assert (_i == 0 || plug_plm_file_scan (reading->file, NULL));
  ck_assert_uint_eq (plug_plm_index_stream (index, 0)->n_frames, 2);
  ck_assert_uint_eq (plug_plm_index_stream (index, 1)->start, 5 * MS);
  ck_assert_uint_eq (plug_plm_index_duration (index), 50 * MS);
}
END_TEST

START_TEST (names_are_unique_and_empty_streams_are_kept)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);

  take_add_animation (&take, "audio", PLUG_ENCODING_CURVES, 1);
  take_add_audio (&take, PLUG_ENCODING_PCM);

  PlugPlmSource in = { 0 };

  ck_assert (plug_plm_source_init (
      &in, "in.bvh", "00FF000000000000000000000000000000000000000000000000000000000a01"));
  g_array_append_val (plug_plm_writer_get_index (take.writer)->sources, in);

  g_autoptr (GBytes) bytes = take_end (&take);
  g_autoptr (GBytes) copy = copy_file (bytes);
  g_autoptr (Reading) reading = read_all (copy, TRUE);
  const PlugPlmIndex *index = reading->file->index;

  ck_assert (g_bytes_equal (bytes, copy));
  ck_assert_str_eq (plug_plm_index_stream (index, 1)->name, "audio#2");
  ck_assert_str_eq (g_array_index (index->sources, PlugPlmSource, 0).name, "in.bvh");
  ck_assert_str_eq (g_array_index (index->sources, PlugPlmSource, 0).sha256,
      "00ff000000000000000000000000000000000000000000000000000000000a01");
}
END_TEST

START_TEST (a_track_waits_for_the_others_unless_told_not_to)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  PlugPlmTrack *audio = take_add_audio (&take, PLUG_ENCODING_PCM);
  PlugPlmTrack *face = take_add_animation (&take, "face", PLUG_ENCODING_RAW, 1);

  g_bytes_unref (plug_plm_writer_pop (take.writer, NULL));
  add (audio, 100 * MS, MS, noise (0, 2));
  add (audio, 200 * MS, MS, noise (0, 2));
  plug_plm_track_advance (face, 150 * MS);
  /* The first packet ends the block of setups. */
  g_bytes_unref (plug_plm_writer_pop (take.writer, NULL));
  ck_assert_ptr_null (plug_plm_writer_pop (take.writer, NULL));
  ck_assert (plug_plm_track_is_awaited (face));
  ck_assert_uint_eq (plug_plm_track_queued_time (audio), 0);
  ck_assert_uint_gt (plug_plm_track_queued_size (audio), 0);

  plug_plm_track_skip (face);
  ck_assert_ptr_null (plug_plm_writer_pop (take.writer, NULL));
  ck_assert_uint_eq (plug_plm_track_queued_size (audio), 0);
  g_bytes_unref (take_end (&take));
}
END_TEST

START_TEST (samples_take_the_time_of_their_packet)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  PlugPlmTrack *samples = plug_plm_writer_add_track (take.writer, PLUG_STREAM_SAMPLES, 0);
  const guint64 times[] = { NO_TIME, 0, 9 * MS, 3 * MS, NO_TIME };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    add (samples, times[i], NO_TIME, marker (77, "go"));
  ck_assert (!plug_plm_track_add (samples, plug_packet_new (NULL, 0, 0, noise (0, 0)), &error));
  assert_error (error, PLUG_ERROR_INVALID, "not a PackedSample");

  g_autoptr (GBytes) bytes = take_end (&take);
  g_autoptr (Reading) reading = read_all (bytes, _i);

  ck_assert_uint_eq (reading->packets->len, G_N_ELEMENTS (times));
  for (guint i = 0; i < G_N_ELEMENTS (times); i++) {
    g_autoptr (GBytes) expected = marker (times[i], "go");

    ck_assert_uint_eq (packet_at (reading, i)->time, times[i]);
    ck_assert (g_bytes_equal (packet_at (reading, i)->data, expected));
  }
}
END_TEST

/* Delta frames every 100 ms with a key each second, Opus, and markers. As in a live recording, the
 * animation is stored late. */
static GBytes *
make_long_take (void)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  PlugPlmTrack *delta = take_add_animation (&take, "body", PLUG_ENCODING_DELTA, 1);
  PlugPlmTrack *audio = take_add_audio (&take, PLUG_ENCODING_OPUS);
  PlugPlmTrack *samples = plug_plm_writer_add_track (take.writer, PLUG_STREAM_SAMPLES, 0);

  for (guint i = 0; i < 115; i++) {
    if (i < 100) {
      add (audio, i * 100 * MS, 100 * MS, noise (i, 50));
      add (samples, i * 100 * MS, NO_TIME, marker (0, "tick"));
    }
    if (i >= 15) {
      PlugPacket *frame = plug_packet_new (NULL, (i - 15) * 100 * MS, NO_TIME, noise (i, 9));

      frame->is_delta = (i - 15) % 10 != 0;
      ck_assert (plug_plm_track_add (delta, frame, NULL));
    }
    if (i % 3 == 0)
      take_flush (&take);
  }
  return take_end (&take);
}

static void
assert_run (const Reading *reading, PlugStreamKind kind, guint first, guint n_packets)
{
  g_autoptr (GPtrArray) packets = packets_of (reading, kind);

  ck_assert_uint_eq (packets->len, n_packets);
  for (guint i = 0; i < n_packets; i++)
    ck_assert_uint_eq (((PlugPacket *) packets->pdata[i])->time, (first + i) * 100 * MS);
}

START_TEST (a_seek_starts_each_stream_where_it_can_be_decoded)
{
  g_autoptr (GBytes) whole = make_long_take ();
  /* Without its last byte the file has no index, and is scanned. */
  g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (whole, 0, g_bytes_get_size (whole) - _i);

  for (guint ms = 0; ms < 9000; ms += 50) {
    g_autoptr (Reading) reading = read_from (bytes, ms * MS, 9000 * MS);
    guint key = ms / 1000 * 10;
    guint preroll = ms > 160 ? (ms - 160) / 100 : 0;
    guint sample = (ms + 99) / 100;

    assert_run (reading, PLUG_STREAM_ANIMATION, key, 90 - key);
    assert_run (reading, PLUG_STREAM_AUDIO, preroll, 90 - preroll);
    assert_run (reading, PLUG_STREAM_SAMPLES, sample, 90 - sample);
    for (guint i = 1; i < reading->packets->len; i++)
      ck_assert_uint_le (packet_at (reading, i - 1)->time, packet_at (reading, i)->time);
  }
}
END_TEST

START_TEST (long_pcm_is_split)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  g_autoptr (GBytes) sound = noise (1, 200000);

  add (take_add_audio (&take, PLUG_ENCODING_PCM), 0, NO_TIME, g_bytes_ref (sound));

  g_autoptr (GBytes) bytes = take_end (&take);
  g_autoptr (Reading) reading = read_from (bytes, 70000 * MS, NO_TIME);
  const PlugPacket *first = packet_at (reading, 0);

  ck_assert_uint_gt (first->time, 50000 * MS);
  ck_assert_uint_gt (first->time + first->duration, 70000 * MS);
  ck_assert_mem_eq (g_bytes_get_data (first->data, NULL),
      (const guint8 *) g_bytes_get_data (sound, NULL) + 2 * (first->time / MS),
      g_bytes_get_size (first->data));
}
END_TEST

START_TEST (what_is_no_recording_is_refused)
{
  static const struct {
    const char *bytes;
    gsize size;
    PlugError code;
    const char *words;
  } cases[] = {
    { "", 0, PLUG_ERROR_INVALID, "empty" },
    { "HIERARCHY\nROOT Hips\n", 20, PLUG_ERROR_INVALID, "not a .plm" },
    { "\x04\x22\x4d\x18\x40", 5, PLUG_ERROR_INVALID, "LZ4 header" },
    { "\x04\x22\x4d\x18\x40\x40\xc0\x03\0\0\x80\x02hi", 14, PLUG_ERROR_INVALID, "not a .plm" },
    { "\x04\x22\x4d\x18\x40\x40\xc0\x05\0\0\x80\xff\xff\xff\xff\x01", 16, PLUG_ERROR_LIMIT,
        "256 MiB" },
    { "\x25\x12\x23\x0a\x1c/plume.sample.RecordMetadata\x12\x03\xc0\x3e\x02", 38,
        PLUG_ERROR_UNSUPPORTED, "later version" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GBytes) bytes = g_bytes_new_static (cases[i].bytes, cases[i].size);
    g_autoptr (Reading) reading = read_all (bytes, _i);

    assert_error (reading->error, cases[i].code, cases[i].words);
    ck_assert (plug_plm_sniff ((const guint8 *) cases[i].bytes, cases[i].size) ==
        (cases[i].code == PLUG_ERROR_UNSUPPORTED));
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, packets_come_back_in_order_of_time, 0, 2);
  tcase_add_test (tests, names_are_unique_and_empty_streams_are_kept);
  tcase_add_test (tests, a_track_waits_for_the_others_unless_told_not_to);
  tcase_add_loop_test (tests, samples_take_the_time_of_their_packet, 0, 2);
  tcase_add_loop_test (tests, a_seek_starts_each_stream_where_it_can_be_decoded, 0, 2);
  tcase_add_test (tests, long_pcm_is_split);
  tcase_add_loop_test (tests, what_is_no_recording_is_refused, 0, 2);
}
