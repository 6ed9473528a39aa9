#include "../suite.h"
#include "codec/delta/delta.h"
#include "plume/recording.h"

#include <glib/gstdio.h>
#include <math.h>
#include <plug/plug.h>
#include <unistd.h>

#define MS G_GINT64_CONSTANT (1000000)

/* The take below has a frame every 20 ms from START to END, but for one long gap. */
#define START (500 * MS)
#define GAP_START (3000 * MS)
#define GAP_END (9500 * MS)
#define END (12000 * MS)
#define STEP (20 * MS)

static PlugHeader *
make_arm (void)
{
  PlugHeader *header = plug_header_new ("arm");
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  rest.translation[0] = 2;
  plug_header_add_node (header, "Arm", PLUG_NONE, NULL);
  plug_header_add_node (header, "Arm", 0, &rest);
  plug_header_add_value (header, "seconds", PLUG_KIND_SCALAR, PLUG_NONE, -1);
  plug_header_add_motion (header, 0, PLUG_KIND_ROTATION);
  plug_header_set_rate (header, 50, 1);
  return header;
}

/* The arm turns about Z at a radian a second. */
static void
fill_frame (gint64 time, float frame[5])
{
  double seconds = time / 1e9;

  memcpy (frame, (float[]){ seconds, 0, 0, sin (seconds / 2), cos (seconds / 2) }, 20);
}

static char *
make_path (void)
{
  char *path = NULL;

  close (g_file_open_tmp ("take-XXXXXX.plm", &path, NULL));
  return path;
}

static PlugTake *
make_take (void)
{
  g_autofree char *path = make_path ();
  g_autoptr (PlugHeader) header = make_arm ();
  g_autoptr (PlugTakeWriter) writer = plug_take_writer_new (path, NULL);
  int stream = plug_take_writer_add_stream (writer, header, 0.0001, 0.0001, NULL);
  float frame[5];

  for (gint64 time = START; time < END; time += STEP) {
    fill_frame (time, frame);
    if (time >= GAP_START && time < GAP_END)
      ck_assert (plug_take_writer_add_gap (writer, stream, time, STEP, NULL));
    else
      ck_assert (plug_take_writer_add_frame (writer, stream, time, frame, NULL));
  }
  ck_assert (plug_take_writer_finish (writer, NULL));

  PlugTake *take = plug_take_open (path, NULL);

  g_unlink (path);
  return take;
}

static void
check_sample (PlugSampler *sampler, gint64 time)
{
  gboolean in_gap = time >= GAP_START && time < GAP_END;
  gint64 shown = time < GAP_END ? CLAMP (time, START, GAP_START - STEP) : MIN (time, END - STEP);
  PlugSampleResult expected = time < START ? PLUG_SAMPLE_BEFORE_START
      : time >= END                        ? PLUG_SAMPLE_AFTER_END
      : in_gap                             ? PLUG_SAMPLE_IN_GAP
                                           : PLUG_SAMPLE_MEASURED;
  PlugSampleResult result = plug_sampler_sample (sampler, time, NULL);
  PlugTransform world;

  plug_sampler_get_world (sampler, 1, &world);
  if (result != expected || fabs (plug_sampler_get_values (sampler)[0] - shown / 1e9) > 0.00011 ||
      hypot (world.translation[0] - 2 * cos (shown / 1e9),
          world.translation[1] - 2 * sin (shown / 1e9)) > 0.00011)
    ck_abort_msg ("at %.3f s: result %d, with the frame of %.4f s", time / 1e9, result,
        plug_sampler_get_values (sampler)[0]);
}

START_TEST (a_take_lists_what_it_holds)
{
  g_autoptr (PlugTake) take = make_take ();
  const PlugHeader *header = plug_take_get_stream_header (take, 0);
  int rotation = plug_header_find_property (header, 0, "rotation");

  ck_assert_int_eq (plug_take_get_n_streams (take), 1);
  ck_assert_int_eq (plug_take_get_duration (take), END);
  ck_assert_int_eq (plug_take_find_stream (take, "arm"), 0);
  ck_assert_int_eq (plug_take_find_stream (take, "leg"), PLUG_NONE);
  ck_assert_int_eq (plug_header_find_node (header, "Arm#2"), 1);
  ck_assert_int_eq (plug_header_get_node_parent (header, 1), 0);
  ck_assert_float_eq (plug_header_get_node_rest (header, 1)->translation[0], 2);
  ck_assert_int_eq (plug_header_get_property_kind (header, rotation), PLUG_KIND_ROTATION);
  ck_assert_int_eq (plug_header_get_property_offset (header, rotation), 1);
  ck_assert_int_eq (plug_header_get_n_values (header), 5);
  ck_assert_float_eq (plug_header_get_defaults (header)[0], -1);
}
END_TEST

static gpointer
sample_at_random (gpointer take)
{
  static int n_seeds;
  g_autoptr (GRand) random = g_rand_new_with_seed (g_atomic_int_add (&n_seeds, 1));
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);

  for (guint i = 0; i < 500; i++)
    check_sample (sampler, g_rand_int_range (random, -1000, 14000) * MS + MS / 2);
  return NULL;
}

START_TEST (any_order_of_times_gives_the_same_poses)
{
  g_autoptr (PlugTake) take = make_take ();
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);
  GThread *other = g_thread_new ("other", sample_at_random, take);

  for (gint64 time = -MS / 2; time < END + 2000 * MS; time += 7 * MS)
    check_sample (sampler, time);
  for (gint64 time = END + MS / 2; time > 0; time -= 33 * MS)
    check_sample (sampler, time);
  check_sample (sampler, G_MAXINT64);
  check_sample (sampler, G_MININT64);
  sample_at_random (take);
  g_thread_join (other);
}
END_TEST

START_TEST (local_and_world_transforms_agree)
{
  g_autoptr (PlugTake) take = make_take ();
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);
  const float expected[16] = { cos (1), sin (1), 0, 0, -sin (1), cos (1), 0, 0, 0, 0, 1, 0,
    2 * cos (1), 2 * sin (1), 0, 1 };
  PlugTransform local;
  float matrix[16];

  plug_sampler_sample (sampler, 1000 * MS, NULL);
  plug_sampler_get_local (sampler, 1, &local);
  plug_sampler_get_world_matrix (sampler, 1, matrix);
  ck_assert_float_eq (local.translation[0], 2);
  for (guint i = 0; i < 16; i++)
    ck_assert_float_eq_tol (matrix[i], expected[i], 0.0001);
}
END_TEST

static void
take_bytes (PlugPlmWriter *writer, GByteArray *file)
{
  for (GBytes *bytes; (bytes = plug_plm_writer_pop (writer, NULL)) != NULL; g_bytes_unref (bytes))
    g_byte_array_append (file, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* Two seconds of single frames under the arm's header, then two under one with another scalar. */
static GByteArray *
make_unchunked_file (PlugEncoding encoding)
{
  g_autoptr (PlugPlmWriter) writer = plug_plume_writer_new (PLUG_PLM_LAYOUT_PLUG);
  PlugPlmTrack *track = plug_plm_writer_add_track (writer, PLUG_STREAM_ANIMATION, 0);
  GByteArray *file = g_byte_array_new ();

  for (gint64 part = 0; part < 2; part++) {
    g_autoptr (PlugHeader) header = make_arm ();

    if (part == 1)
      plug_header_add_value (header, "added", PLUG_KIND_SCALAR, PLUG_NONE, 0);

    g_autoptr (PlugDeltaEncoder) delta =
        plug_delta_encoder_new (sealed (header), (PlugBound){ 0.0001, 0.0001 }, NULL);
    g_autoptr (PlugSetup) setup = plug_setup_new (
        encoding, encoding == PLUG_ENCODING_DELTA ? plug_delta_encoder_get_header (delta) : header);
    float frame[6] = { [5] = 7 };

    ck_assert (plug_plm_track_set_setup (track, setup, NULL));
    for (gint64 time = part * 2000 * MS; time < (part + 1) * 2000 * MS; time += STEP) {
      PlugPacket *packet = plug_packet_new (NULL, time, STEP, NULL);

      fill_frame (time, frame);
      packet->is_delta = encoding == PLUG_ENCODING_DELTA && time % (1000 * MS) != 0;
      packet->data = encoding == PLUG_ENCODING_DELTA
          ? plug_delta_encode (delta, frame, !packet->is_delta)
          : g_bytes_new (frame, header->n_values * sizeof (float));
      ck_assert (plug_plm_track_add (track, packet, NULL));
      if (time % (1000 * MS) == 1000 * MS - STEP)
        plug_plm_writer_flush (writer);
      take_bytes (writer, file);
    }
  }
  plug_plm_writer_finish (writer);
  take_bytes (writer, file);
  return file;
}

START_TEST (raw_and_delta_streams_are_sampled_across_a_change_of_header)
{
  g_autoptr (GByteArray) file =
      make_unchunked_file (_i == 0 ? PLUG_ENCODING_RAW : PLUG_ENCODING_DELTA);
  g_autoptr (PlugTake) take = plug_take_open_memory (file->data, file->len, NULL);
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);
  const float *values = plug_sampler_get_values (sampler);
  const int times[][3] = { { 3510, 3510, 7 }, { 1510, 1510, 0 }, { 1990, 1980, 0 },
    { 2000, 2000, 7 }, { 10, 10, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (times); i++) {
    ck_assert_int_eq (plug_sampler_sample (sampler, times[i][0] * MS, NULL), PLUG_SAMPLE_MEASURED);
    ck_assert_float_eq_tol (values[0], times[i][1] / 1000.0, 0.00011);
    ck_assert_float_eq (values[5], times[i][2]);
  }
}
END_TEST

START_TEST (damage_is_a_gap_and_never_a_wrong_pose)
{
  g_autoptr (GByteArray) file = make_unchunked_file (PLUG_ENCODING_RAW);

  file->data[file->len * 3 / 8] ^= 0xff;

  g_autoptr (PlugTake) take = plug_take_open_memory (file->data, file->len, NULL);
  g_autoptr (PlugSampler) played = plug_sampler_new (take, 0, NULL);
  guint n_lost = 0;

  for (gint64 time = STEP / 2; time < 3980 * MS; time += STEP) {
    g_autoptr (PlugSampler) sought = plug_sampler_new (take, 0, NULL);
    PlugSampleResult result = plug_sampler_sample (played, time, NULL);
    float shown = plug_sampler_get_values (played)[0];

    ck_assert_int_eq (plug_sampler_sample (sought, time, NULL), result);
    ck_assert_float_eq (plug_sampler_get_values (sought)[0], shown);
    n_lost += result == PLUG_SAMPLE_IN_GAP;
    ck_assert_float_eq_tol (shown, result == PLUG_SAMPLE_IN_GAP ? 0.98 : time / 1e9, 0.0101);
  }
  ck_assert_uint_eq (n_lost, 50);
}
END_TEST

START_TEST (failures_say_what_is_wrong)
{
  g_autofree char *path = make_path ();
  g_autoptr (PlugHeader) header = make_arm ();
  g_autoptr (PlugTakeWriter) writer = plug_take_writer_new (path, NULL);
  g_autoptr (PlugTake) take = make_take ();
  g_autoptr (GError) error = NULL;
  const float frame[5] = { 0 };

  ck_assert_ptr_null (plug_take_open (path, &error));
  ck_assert_ptr_nonnull (strstr (error->message, path));
  g_clear_error (&error);
  g_unlink (path);

  ck_assert_int_eq (plug_take_writer_add_stream (writer, header, -1, 0, &error), PLUG_NONE);
  assert_error (error, PLUG_ERROR_INVALID, "negative");
  g_clear_error (&error);

  ck_assert_int_eq (plug_take_writer_add_stream (writer, header, 0, 0, NULL), 0);
  ck_assert (plug_take_writer_add_frame (writer, 0, 5, frame, NULL));
  ck_assert (!plug_take_writer_add_frame (writer, 0, 4, frame, &error));
  assert_error (error, PLUG_ERROR_INVALID, "before 5");
  g_clear_error (&error);

  ck_assert_ptr_null (plug_sampler_new (take, plug_take_find_stream (take, "leg"), &error));
  assert_error (error, PLUG_ERROR_NOT_FOUND, "no such stream");
}
END_TEST

START_TEST (only_a_regular_file_opens)
{
  g_autoptr (GError) error = NULL;

  ck_assert_ptr_null (plug_take_open (_i == 0 ? g_get_tmp_dir () : "/dev/null", &error));
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "not a file");
}
END_TEST

/* One stream stops after a frame and another never starts. The file is read while it is open. */
START_TEST (a_performance_reaches_the_file_as_it_goes)
{
  g_autofree char *path = make_path ();
  g_autoptr (PlugHeader) header = make_arm ();
  g_autoptr (PlugTakeWriter) writer = plug_take_writer_new (path, NULL);
  float frame[5];

  for (int stream = 0; stream < 3; stream++)
    ck_assert_int_eq (plug_take_writer_add_stream (writer, header, 0, 0, NULL), stream);
  for (gint64 time = START; time <= START + 1000 * MS; time += STEP) {
    fill_frame (time, frame);
    ck_assert (plug_take_writer_add_frame (writer, 0, time, frame, NULL));
    if (time == START)
      ck_assert (plug_take_writer_add_frame (writer, 1, time, frame, NULL));
    g_usleep (STEP / 1000 / 3);
  }

  g_autoptr (PlugTake) take = plug_take_open (path, NULL);

  g_unlink (path);
  ck_assert_ptr_nonnull (take);

  g_autoptr (PlugSampler) busy = plug_sampler_new (take, 0, NULL);
  g_autoptr (PlugSampler) stopped = plug_sampler_new (take, 1, NULL);

  check_sample (busy, START + 970 * MS);
  check_sample (stopped, START);
}
END_TEST

START_TEST (a_full_disk_is_reported)
{
  g_autoptr (PlugTakeWriter) writer = plug_take_writer_new ("/dev/full", NULL);
  g_autoptr (GError) error = NULL;

  ck_assert (!plug_take_writer_finish (writer, &error));
  ck_assert (g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOSPC));
}
END_TEST

/* A sanitizer brings its own allocator. */
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__clang__)
#define COUNTS_ALLOCATIONS

void *__libc_malloc (size_t size);
void *__libc_calloc (size_t count, size_t size);
void *__libc_realloc (void *memory, size_t size);

static _Thread_local guint n_allocations;

void *
malloc (size_t size)
{
  n_allocations++;
  return __libc_malloc (size);
}

void *
calloc (size_t count, size_t size)
{
  n_allocations++;
  return __libc_calloc (count, size);
}

void *
realloc (void *memory, size_t size)
{
  n_allocations++;
  return __libc_realloc (memory, size);
}

START_TEST (sampling_within_a_chunk_allocates_nothing)
{
  g_autoptr (PlugTake) take = make_take ();
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);
  guint at_first = n_allocations;

  check_sample (sampler, 2000 * MS);

  guint once_loaded = n_allocations;

  for (gint64 time = 2499 * MS; time >= 1500 * MS; time -= MS)
    check_sample (sampler, time);

  guint at_last = n_allocations;

  ck_assert_uint_gt (once_loaded, at_first);
  ck_assert_uint_eq (at_last, once_loaded);
}
END_TEST
#endif

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_take_lists_what_it_holds);
  tcase_add_test (tests, any_order_of_times_gives_the_same_poses);
  tcase_add_test (tests, local_and_world_transforms_agree);
  tcase_add_loop_test (tests, raw_and_delta_streams_are_sampled_across_a_change_of_header, 0, 2);
  tcase_add_test (tests, damage_is_a_gap_and_never_a_wrong_pose);
  tcase_add_test (tests, failures_say_what_is_wrong);
  tcase_add_loop_test (tests, only_a_regular_file_opens, 0, 2);
  tcase_add_test (tests, a_performance_reaches_the_file_as_it_goes);
  tcase_add_test (tests, a_full_disk_is_reported);
#ifdef COUNTS_ALLOCATIONS
  tcase_add_test (tests, sampling_within_a_chunk_allocates_nothing);
#endif
}
