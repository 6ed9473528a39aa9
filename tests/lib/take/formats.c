/* plug_take_open() on formats other than .plm. The expected values are worked out by hand. */
#include "../suite.h"

#include <glib/gstdio.h>
#include <plug/plug.h>

#define MS G_GINT64_CONSTANT (1000000)
#define N_THREADS 4
#define N_ROWS 2000

/* In centimetres. The hips move 20 cm along X, and turn by 90 degrees about Z. */
static const char bvh[] = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\n"
                          "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
                          "JOINT Head\n{\nOFFSET 0 60 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
                          "End Site\n{\nOFFSET 0 20 0\n}\n}\n"
                          "JOINT Foot\n{\nOFFSET 0 -90 0\nCHANNELS 0\n}\n}\n"
                          "MOTION\nFrames: 2\nFrame Time: 0.1\n"
                          "0 90 0 0 0 0 0 0 0\n20 90 0 90 0 0 0 0 0\n";

static PlugTake *
open_text (const char *text, GError **error)
{
  return plug_take_open_memory (text, strlen (text), error);
}

static PlugSampler *
sample_at (PlugTake *take, gint64 time)
{
  ck_assert_ptr_nonnull (take);

  PlugSampler *sampler = plug_sampler_new (take, plug_take_find_stream (take, NULL), NULL);

  ck_assert_int_eq (plug_sampler_sample (sampler, time, NULL), PLUG_SAMPLE_MEASURED);
  return sampler;
}

START_TEST (a_bvh_file_gives_poses_in_metres)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "walk.dat", NULL);

  ck_assert (g_file_set_contents (path, bvh, -1, NULL));

  g_autoptr (PlugTake) take = plug_take_open (path, NULL);

  g_unlink (path);
  g_rmdir (folder);

  g_autoptr (PlugSampler) sampler = sample_at (take, 100 * MS);
  PlugTransform head;

  ck_assert_str_eq (plug_take_get_stream_name (take, 0), "walk");
  ck_assert_int_eq (plug_take_get_duration (take), 200 * MS);
  plug_sampler_get_world (
      sampler, plug_header_find_node (plug_take_get_stream_header (take, 0), "Head"), &head);
  ck_assert_float_eq_tol (head.translation[0], 0.2F - 0.6F, 1e-5F);
  ck_assert_float_eq_tol (head.translation[1], 0.9F, 1e-5F);
}
END_TEST

START_TEST (a_table_is_interpolated)
{
  g_autoptr (PlugTake) take = open_text ("time,a,b\n0,1,10\n0.1,2,30\n0.2,4,70\n", NULL);
  g_autoptr (PlugSampler) sampler = sample_at (take, 150 * MS);

  ck_assert_str_eq (plug_take_get_stream_name (take, 0), "csv");
  ck_assert_float_eq_tol (plug_sampler_get_values (sampler)[0], 3, 1e-5F);
  ck_assert_float_eq_tol (plug_sampler_get_values (sampler)[1], 50, 1e-4F);
}
END_TEST

START_TEST (markers_are_nodes)
{
  g_autoptr (PlugTake) take = open_text ("Trajectories\n100\n,,Heel,,\nFrame,Sub Frame,X,Y,Z\n"
                                         ",,mm,mm,mm\n1,0,10,20,30\n2,0,50,20,30\n",
      NULL);
  g_autoptr (PlugSampler) sampler = sample_at (take, 5 * MS);
  PlugTransform heel;

  plug_sampler_get_world (
      sampler, plug_header_find_node (plug_take_get_stream_header (take, 0), "Heel"), &heel);
  ck_assert_float_eq_tol (heel.translation[0], 0.03F, 1e-6F);
}
END_TEST

START_TEST (json_runs_at_30_frames_a_second)
{
  g_autoptr (PlugTake) take =
      open_text ("{0: {'jaw': 0.0}, 1: {'jaw': 0.5}, 2: {'jaw': 1.0}}", NULL);
  g_autoptr (PlugSampler) sampler = sample_at (take, 50 * MS);

  ck_assert_float_eq_tol (plug_sampler_get_values (sampler)[0], 0.75F, 1e-5F);
}
END_TEST

START_TEST (a_gltf_animation_is_a_stream)
{
  /* The floats 0 and 1, which are the times; then 0, 0, 0 and 2, 0, 0. */
  static const char gltf[] =
      "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{}],\"buffers\":[{\"byteLength\":32,"
      "\"uri\":\"data:;base64,AAAAAAAAgD8AAAAAAAAAAAAAAAAAAABAAAAAAAAAAAA=\"}],"
      "\"bufferViews\":[{\"buffer\":0,\"byteLength\":32}],\"accessors\":["
      "{\"bufferView\":0,\"componentType\":5126,\"count\":2,\"type\":\"SCALAR\"},"
      "{\"bufferView\":0,\"byteOffset\":8,\"componentType\":5126,\"count\":2,\"type\":\"VEC3\"}],"
      "\"animations\":[{\"name\":\"Slide\",\"samplers\":[{\"input\":0,\"output\":1}],"
      "\"channels\":[{\"sampler\":0,\"target\":{\"node\":0,\"path\":\"translation\"}}]}]}";
  g_autoptr (PlugTake) take = open_text (gltf, NULL);
  g_autoptr (PlugSampler) sampler = sample_at (take, 250 * MS);

  ck_assert_str_eq (plug_take_get_stream_name (take, 0), "Slide");
  ck_assert_float_eq_tol (plug_sampler_get_values (sampler)[0], 0.5F, 1e-6F);
}
END_TEST

START_TEST (a_wav_file_has_a_length)
{
  /* 8000 Hz, mono, 16 bits, and 160 bytes of samples. */
  static const char wav[44 + 160] = "RIFF\xc4\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0"
                                    "\x80\x3e\0\0\2\0\x10\0data\xa0\0\0\0";
  g_autoptr (PlugTake) take = plug_take_open_memory (wav, sizeof wav, NULL);

  ck_assert_int_eq (plug_take_get_n_streams (take), 1);
  ck_assert_ptr_null (plug_take_get_stream_header (take, 0));
  ck_assert_int_eq (plug_take_get_duration (take), 10 * MS);
}
END_TEST

static int
count_messages (const PlugTake *take, const char *words, gboolean as_warning)
{
  int count = 0;

  for (int i = 0; i < plug_take_get_n_messages (take); i++) {
    gboolean is_warning = !as_warning;

    count += strstr (plug_take_get_message (take, i, &is_warning), words) != NULL &&
        is_warning == as_warning;
  }
  return count;
}

START_TEST (warnings_and_guesses_are_kept)
{
  g_autofree char *miscounted = g_strdup (bvh);
  /* It states 160 bytes of samples, and has 20. */
  static const char wav[44 + 20] = "RIFF\xc4\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0"
                                   "\x80\x3e\0\0\2\0\x10\0data\xa0\0\0\0";

  *strstr (miscounted, "2\nFrame Time") = '3';

  g_autoptr (PlugTake) skeleton = open_text (miscounted, NULL);
  g_autoptr (PlugTake) unsorted = open_text ("time,a\n0,1\n0.2,3\n0.1,2\n0.3,4\n", NULL);
  g_autoptr (PlugTake) plain = open_text ("time,a\n0,1\n0.1,2\n", NULL);
  g_autoptr (PlugTake) audio = plug_take_open_memory (wav, sizeof wav, NULL);

  ck_assert_int_eq (count_messages (skeleton, "0.01 m", FALSE), 1);
  ck_assert_int_eq (count_messages (skeleton, "3", TRUE), 1);
  ck_assert_int_eq (count_messages (unsorted, "", TRUE), 1);
  ck_assert_int_eq (count_messages (audio, "", TRUE), 1);
  ck_assert_ptr_nonnull (plug_take_get_message (audio, 0, NULL));
  ck_assert_int_eq (plug_take_get_n_messages (plain), 0);
}
END_TEST

START_TEST (failures_name_their_cause)
{
  g_autofree char *broken = g_strdup (bvh);
  g_autoptr (GError) error = NULL;

  ck_assert_ptr_null (open_text ("PXR-USDC", &error));
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "a USD file");
  g_clear_error (&error);

  *strstr (broken, "60") = 'x';
  ck_assert_ptr_null (open_text (broken, &error));
  assert_error (error, PLUG_ERROR_INVALID, "line 8");
}
END_TEST

/* Row i is at i hundredths of a second, and holds 3 i. */
static gpointer
count_right_rows (gpointer take)
{
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);
  int n_right = 0;

  for (int i = N_ROWS - 1; i >= 0; i -= 20) {
    n_right += plug_sampler_sample (sampler, 10 * MS * i, NULL) == PLUG_SAMPLE_MEASURED &&
        plug_sampler_get_values (sampler)[0] == (float) (3 * i);
  }
  return GINT_TO_POINTER (n_right);
}

START_TEST (threads_share_a_table)
{
  g_autoptr (GString) table = g_string_new ("time,a\n");
  GThread *threads[N_THREADS];

  for (int i = 0; i < N_ROWS; i++)
    g_string_append_printf (table, "%d.%02d,%d\n", i / 100, i % 100, 3 * i);

  g_autoptr (PlugTake) take = open_text (table->str, NULL);

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new (NULL, count_right_rows, take);
  for (guint i = 0; i < N_THREADS; i++)
    ck_assert_int_eq (GPOINTER_TO_INT (g_thread_join (threads[i])), N_ROWS / 20);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_bvh_file_gives_poses_in_metres);
  tcase_add_test (tests, a_table_is_interpolated);
  tcase_add_test (tests, markers_are_nodes);
  tcase_add_test (tests, json_runs_at_30_frames_a_second);
  tcase_add_test (tests, a_gltf_animation_is_a_stream);
  tcase_add_test (tests, a_wav_file_has_a_length);
  tcase_add_test (tests, warnings_and_guesses_are_kept);
  tcase_add_test (tests, failures_name_their_cause);
  tcase_add_test (tests, threads_share_a_table);
}
