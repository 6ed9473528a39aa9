/* An exact .plm as a take. In every file, row N is at N tenths of a second and holds the value N.
 */
#include "../suite.h"
#include "exact/texts.h"
#include "formats/open.h"
#include "pieces.h"

#include <plug/plug.h>

#define TENTH G_GINT64_CONSTANT (100000000)
#define N_PIECES 6 /* after the heading, which has row 0 */
#define PIECE_ROWS 50
#define N_ROWS (1 + N_PIECES * PIECE_ROWS)
#define N_THREADS 4
#define WIDE_JOINTS 1400
#define N_SAMPLES 12

#define HIERARCHY \
  "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n}\nMOTION\n"

typedef struct {
  const char *format;
  const char *option;
  const char *value;
  const char *heading;
  const char *row; /* in which N is the row's number, and T its time */
} Kind;

static const Kind kinds[] = {
  { "bvh", "unit", "1", HIERARCHY "Frames: 301\nFrame Time: 0.1\n", "N 0 0\n" },
  { "csv", "time-unit", "s", "time,a\n", "T,N\n" },
  { "csv", "input-rate", "10", "a,b\n", "N,1\n" },
  { "markers", "up", "y", "Trajectories\n10\n,,Heel,,\nFrame,Sub Frame,X,Y,Z\n,,m,m,m\n",
      "N,0,N,0,0\n" },
};

/* @aside is one more line, which follows row @aside_row; or NULL. */
static GBytes *
store_with_aside (const Kind *kind, guint64 lost, const char *aside, guint aside_row)
{
  g_autoptr (PlugOriginal) original = plug_original_new ();
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  GString *text = g_string_new (kind->heading);

  original->name = g_strdup ("walk.txt");
  original->format = g_strdup (kind->format);
  g_hash_table_insert (original->options, g_strdup (kind->option), g_strdup (kind->value));
  for (guint row = 0; row < N_ROWS; row++) {
    for (const char *at = kind->row; *at != '\0'; at++) {
      if (*at == 'T')
        g_string_append_printf (text, "%u.%u", row / 10, row % 10);
      else if (*at == 'N')
        g_string_append_printf (text, "%u", row);
      else
        g_string_append_c (text, *at);
    }
    if (aside != NULL && row == aside_row)
      g_string_append (text, aside);
    if (row % PIECE_ROWS == 0) {
      g_ptr_array_add (texts, g_strdup (text->str));
      g_string_truncate (text, 0);
    }
  }
  g_string_free (text, TRUE);
  g_ptr_array_add (texts, NULL);
  return store_pieces (original, (const char *const *) texts->pdata, lost);
}

static GBytes *
store (const Kind *kind, guint64 lost)
{
  return store_with_aside (kind, lost, NULL, 0);
}

/* Has so many values that opening does not read them all, as it does those of a short file. Its
 * `Frames` counts the aside as a frame. */
static GBytes *
store_wide_bvh (guint64 lost, const char *aside, guint aside_row)
{
  g_autoptr (GString) heading = g_string_new (HIERARCHY);
  g_autoptr (GString) row = g_string_new ("N 0 0");

  g_string_truncate (heading, heading->len - strlen ("}\nMOTION\n"));
  for (guint i = 0; i < WIDE_JOINTS; i++) {
    g_string_append_printf (
        heading, "JOINT j%u\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n}\n", i);
    g_string_append (row, " 0 0 0");
  }
  g_string_append_printf (
      heading, "}\nMOTION\nFrames: %u\nFrame Time: 0.1\n", N_ROWS + (aside != NULL));
  g_string_append_c (row, '\n');
  return store_with_aside (
      &(Kind){ "bvh", "unit", "1", heading->str, row->str }, lost, aside, aside_row);
}

static PlugTake *
open_take (GBytes *file, GError **error)
{
  return plug_take_open_memory (g_bytes_get_data (file, NULL), g_bytes_get_size (file), error);
}

/* Samples rows of every piece, in an order that jumps both ways. Returns how many were wrong. */
static guint
count_wrong_rows (PlugTake *take, guint64 lost)
{
  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, 0, NULL);
  guint n_wrong = 0;

  for (guint i = 0; i < N_SAMPLES; i++) {
    guint row = (i * 125 + 1) % N_ROWS;
    guint held = row;
    PlugSampleResult result = plug_sampler_sample (sampler, row * TENTH + 1000, NULL);

    while (lost >> ((held + PIECE_ROWS - 1) / PIECE_ROWS) & 1)
      held--;
    n_wrong += result != (held == row ? PLUG_SAMPLE_MEASURED : PLUG_SAMPLE_IN_GAP) ||
        ABS (plug_sampler_get_values (sampler)[0] - (float) held) > 1e-3F;
  }
  return n_wrong;
}

static gboolean
warns_of_loss (const PlugTake *take)
{
  for (int i = 0; i < plug_take_get_n_messages (take); i++) {
    if (strstr (plug_take_get_message (take, i, NULL), "it is damaged") != NULL)
      return TRUE;
  }
  return FALSE;
}

START_TEST (a_lost_piece_is_a_gap_and_moves_nothing)
{
  static const guint64 losses[] = { 0, 1 << 1, 1 << 3, 1 << 2 | 1 << 3 | 1 << 5 };

  for (guint i = 0; i < G_N_ELEMENTS (kinds) * G_N_ELEMENTS (losses); i++) {
    guint64 lost = losses[i % G_N_ELEMENTS (losses)];
    g_autoptr (GBytes) file = store (&kinds[i / G_N_ELEMENTS (losses)], lost);
    g_autoptr (GError) error = NULL;
    g_autoptr (PlugTake) take = open_take (file, &error);

    ck_assert_msg (take != NULL, "case %u: %s", i, error->message);
    ck_assert_str_eq (plug_take_get_stream_name (take, 0), "walk");
    ck_assert_int_eq (plug_take_get_duration (take), N_ROWS * TENTH);
    ck_assert_int_eq (warns_of_loss (take), lost != 0);
    ck_assert_msg (count_wrong_rows (take, lost) == 0, "case %u", i);
  }
}
END_TEST

START_TEST (a_bvh_file_that_lost_its_end_keeps_its_length)
{
  g_autoptr (GBytes) file = store (&kinds[0], 1 << N_PIECES);
  g_autoptr (PlugTake) take = open_take (file, NULL);

  ck_assert_int_eq (plug_take_get_duration (take), N_ROWS * TENTH);
  ck_assert_int_eq (count_wrong_rows (take, 1 << N_PIECES), 0);
}
END_TEST

START_TEST (lines_that_are_not_frames_are_not_counted_on)
{
  static const Kind uneven[] = {
    { "bvh", "unit", "1", HIERARCHY "Frames: 301\nFrame Time: 0.1\n", "N 0\n0\n" },
    { "bvh", "unit", "1", HIERARCHY "Frames: 301\nFrame Time: 0.1\n", "N 0 0\n# note\n" },
    { "csv", "input-rate", "10", "a,b\n", "N,1\n# note\n" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (uneven); i++) {
    g_autoptr (GBytes) whole = store (&uneven[i], 0);
    g_autoptr (GBytes) damaged = store (&uneven[i], 1 << 3);
    g_autoptr (PlugTake) take = open_take (whole, NULL);
    g_autoptr (GError) error = NULL;

    ck_assert_int_eq (count_wrong_rows (take, 0), 0);
    ck_assert_ptr_null (open_take (damaged, &error));
    ck_assert_ptr_nonnull (strstr (error->message, "are not known"));
  }
}
END_TEST

START_TEST (a_lost_heading_is_an_error)
{
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autoptr (GBytes) file = store (&kinds[i], 1);
    g_autoptr (GError) error = NULL;

    ck_assert_ptr_null (open_take (file, &error));
    ck_assert_ptr_nonnull (strstr (error->message, "lost to damage"));
  }
}
END_TEST

START_TEST (stored_guesses_outlast_a_change_of_guessing)
{
  Kind kind = kinds[0];

  /* With no bones to measure, today's guess is centimetres. */
  kind.option = "guessed-unit";

  g_autoptr (GBytes) file = store (&kind, 0);
  g_autoptr (PlugTake) take = open_take (file, NULL);

  ck_assert_int_eq (count_wrong_rows (take, 0), 0);
}
END_TEST

START_TEST (a_seek_in_bvh_begins_at_its_piece)
{
  g_autoptr (GBytes) file = store_wide_bvh (0, NULL, 0);
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, file);

  g_autoptr (PlugSource) source =
      plug_source_open (plug_format_find ("plm"), &input, NULL, NULL, NULL);
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, 0);

  plug_packet_free (plug_source_reader_next (reader, NULL));
  for (guint piece = N_PIECES; piece-- > 0;) {
    plug_source_reader_seek (reader, (piece * PIECE_ROWS + 20) * TENTH, PLUG_NO_TIME);

    g_autoptr (PlugPacket) packet = plug_source_reader_next (reader, NULL);

    ck_assert_int_eq (packet->time, (piece * PIECE_ROWS + 1) * TENTH);
  }
}
END_TEST

START_TEST (a_frame_that_is_commented_out_moves_no_seek)
{
  /* In the heading's piece, and beyond what opening reads. */
  static const guint rows[] = { 0, 5 * PIECE_ROWS };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (GBytes) file = store_wide_bvh (0, "# 9 9 9\n", rows[i]);
    g_autoptr (PlugTake) take = open_take (file, NULL);

    ck_assert_int_eq (plug_take_get_duration (take), N_ROWS * TENTH);
    ck_assert_int_eq (count_wrong_rows (take, 0), 0);
  }
}
END_TEST

START_TEST (a_comment_is_found_among_coded_rows)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint row = 0; row < N_ROWS; row++)
    g_string_append_printf (text, "%s%u 1.5 -%u\n", row == PIECE_ROWS ? "#" : "", row, row * row);

  g_autoptr (GBytes) coded = plug_rows_encode ((const guint8 *) text->str, text->len);
  const PlugPiece piece = { .size = text->len, .method = PLUG_METHOD_ROWS };

  ck_assert (plug_piece_may_have (&piece, plug_cursor_from_bytes (coded), "/#"));
  /* The sizes of the texts are no part of them. */
  ck_assert (!plug_piece_may_have (&piece, plug_cursor_from_bytes (coded), "/\1\2"));
}
END_TEST

typedef struct {
  PlugPlmInput file;
  guint64 n_read;
} Counter;

static gssize
read_counted (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  Counter *counter = source;
  gssize n_read = counter->file.read (counter->file.source, offset, out, size, error);

  counter->n_read += (guint64) MAX (n_read, 0);
  return n_read;
}

START_TEST (a_file_with_no_blocks_is_read_once_for_all_its_pieces)
{
  g_autoptr (GBytes) stored = store (&kinds[0], 0);
  Counter counter = { .n_read = 0 };

  plug_plm_input_init_bytes (&counter.file, stored);

  const PlugPlmInput input = { read_counted, &counter, .size = counter.file.size };
  g_autoptr (PlugExactFile) file = plug_exact_file_open (&input, NULL);

  /* Each round begins before the end of the last. */
  for (guint first = 0; first < 2; first++) {
    counter.n_read = 0;
    for (guint piece = 1 + first; piece <= N_PIECES; piece++) {
      g_autoptr (GBytes) rows = plug_exact_file_decode (file, piece, NULL);
      g_autofree char *row = g_strdup_printf ("%u 0 0\n", (piece - 1) * PIECE_ROWS + 1);

      ck_assert_mem_eq (g_bytes_get_data (rows, NULL), row, strlen (row));
    }
    ck_assert_uint_eq (counter.n_read, input.size);
  }
  plug_plm_input_clear (&counter.file);
}
END_TEST

static gpointer
sample_in_thread (gpointer take)
{
  return GUINT_TO_POINTER (count_wrong_rows (take, 1 << 2));
}

START_TEST (threads_share_the_pieces)
{
  g_autoptr (GBytes) file = store_wide_bvh (1 << 2, NULL, 0);
  g_autoptr (PlugTake) take = open_take (file, NULL);
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new (NULL, sample_in_thread, take);
  for (guint i = 0; i < N_THREADS; i++)
    ck_assert_ptr_null (g_thread_join (threads[i]));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_lost_piece_is_a_gap_and_moves_nothing);
  tcase_add_test (tests, a_bvh_file_that_lost_its_end_keeps_its_length);
  tcase_add_test (tests, lines_that_are_not_frames_are_not_counted_on);
  tcase_add_test (tests, a_lost_heading_is_an_error);
  tcase_add_test (tests, stored_guesses_outlast_a_change_of_guessing);
  tcase_add_test (tests, a_seek_in_bvh_begins_at_its_piece);
  tcase_add_test (tests, a_frame_that_is_commented_out_moves_no_seek);
  tcase_add_test (tests, a_comment_is_found_among_coded_rows);
  tcase_add_test (tests, a_file_with_no_blocks_is_read_once_for_all_its_pieces);
  tcase_add_test (tests, threads_share_the_pieces);
}
