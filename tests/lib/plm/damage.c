#include "takes.h"

#define FRAME_HEADER_SIZE 7
#define N_BLOCKS 6
#define PER_BLOCK 3
#define CHANGE_BLOCK 3

static guint
width_at (guint frame)
{
  return frame < CHANGE_BLOCK * PER_BLOCK ? 2 : 3;
}

/* Three frames in each block, and a new header halfway. @ends gets where each block ends,
 * and @top where the one with the first header does. */
static GBytes *
make_take (gsize *top, gsize *ends)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  PlugPlmTrack *face = take_add_animation (&take, "face", PLUG_ENCODING_RAW, width_at (0));

  take_flush (&take);
  *top = take.bytes->len;
  for (guint i = 0; i < N_BLOCKS * PER_BLOCK; i++) {
    if (i == CHANGE_BLOCK * PER_BLOCK)
      set_scalars (face, "face", PLUG_ENCODING_RAW, width_at (i));
    add (face, i * MS, MS, noise (i, width_at (i) * sizeof (float)));
    if (i % PER_BLOCK == PER_BLOCK - 1) {
      take_flush (&take);
      ends[i / PER_BLOCK] = take.bytes->len;
    }
  }
  return take_end (&take);
}

/* Checks that @reading has the right frames, but for those of the blocks from @first to @last. */
static void
assert_lost_only (const Reading *reading, guint first, guint last)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new ();
  guint place = 0;
  gboolean is_right = reading->error == NULL;

  for (guint i = 0; i < reading->packets->len; i++) {
    if (((PlugPacket *) reading->packets->pdata[i])->data != NULL)
      g_ptr_array_add (frames, reading->packets->pdata[i]);
  }
  for (guint i = 0; is_right && i < N_BLOCKS * PER_BLOCK; i++) {
    if (i / PER_BLOCK >= first && i / PER_BLOCK <= last)
      continue;

    g_autoptr (GBytes) expected = noise (i, width_at (i) * sizeof (float));
    PlugPacket *packet = place < frames->len ? frames->pdata[place++] : NULL;

    is_right = packet != NULL && packet->time == i * MS && g_bytes_equal (packet->data, expected) &&
        packet->setup->header->n_values == width_at (i);
  }
  ck_assert_msg (
      is_right && place == frames->len, "blocks %u to %u: %s", first, last, reading->warnings->str);
}

static guint
block_of (const gsize *ends, gsize offset)
{
  guint block = 0;

  while (block < N_BLOCKS && ends[block] <= offset)
    block++;
  return block;
}

static GBytes *
with_byte_changed (GBytes *bytes, gsize offset, guint8 flip)
{
  gsize size;
  guint8 *data = g_bytes_unref_to_data (g_bytes_ref (bytes), &size);

  /* With no bits to flip, the byte becomes 0: a block's size then looks like the end mark. */
  data[offset] = flip != 0 ? data[offset] ^ flip : data[offset] != 0 ? 0 : 2;
  return g_bytes_new_take (data, size);
}

START_TEST (a_file_cut_anywhere_gives_its_whole_blocks)
{
  gsize top, ends[N_BLOCKS];
  g_autoptr (GBytes) whole = make_take (&top, ends);

  for (gsize size = FRAME_HEADER_SIZE; size < g_bytes_get_size (whole); size++) {
    g_autoptr (GBytes) cut = g_bytes_new_from_bytes (whole, 0, size);
    g_autoptr (Reading) reading = read_all (cut, _i);

    assert_lost_only (reading, block_of (ends, size), N_BLOCKS);
    ck_assert_ptr_nonnull (strstr (reading->warnings->str, "cut short"));
  }
}
END_TEST

START_TEST (any_changed_byte_costs_one_block_at_most)
{
  static const guint8 flips[] = { 0, 0x01, 0x80, 0xff };
  gsize top, ends[N_BLOCKS];
  g_autoptr (GBytes) whole = make_take (&top, ends);

  for (gsize offset = FRAME_HEADER_SIZE; offset < g_bytes_get_size (whole); offset++) {
    g_autoptr (GBytes) damaged = with_byte_changed (whole, offset, flips[_i]);
    g_autoptr (Reading) reading = read_all (damaged, TRUE);
    g_autoptr (GBytes) copy = copy_file (damaged);
    g_autoptr (Reading) repaired = read_all (copy, TRUE);
    guint block = offset < top ? N_BLOCKS : block_of (ends, offset);

    assert_lost_only (reading, block, block);
    ck_assert_msg (reading->warnings->len > 0, "no warning for byte %zu", offset);
    ck_assert (plug_plm_file_scan (reading->file, NULL) && reading->file->faults->len > 0);
    assert_lost_only (repaired, block, block);
    ck_assert_str_eq (repaired->warnings->str, "");
  }
}
END_TEST

START_TEST (frames_are_never_read_under_the_wrong_header)
{
  gsize top, ends[N_BLOCKS];
  g_autoptr (GBytes) whole = make_take (&top, ends);
  g_autoptr (GBytes) damaged = with_byte_changed (whole, ends[CHANGE_BLOCK] - 1, 1);
  g_autoptr (GBytes) worse = with_byte_changed (damaged, ends[CHANGE_BLOCK + 1] - 1, 1);
  /* A pipe has no way to the index, and the only spare of the header is in the next block. */
  g_autoptr (Reading) reading = read_all (worse, FALSE);
  g_autoptr (Reading) saved = read_all (damaged, FALSE);

  assert_lost_only (saved, CHANGE_BLOCK, CHANGE_BLOCK);
  assert_lost_only (reading, CHANGE_BLOCK, N_BLOCKS);
  ck_assert_ptr_nonnull (strstr (reading->warnings->str, "header of a stream is lost"));
}
END_TEST

START_TEST (the_rest_of_an_oversized_record_is_not_taken_for_records)
{
  g_autoptr (GBytes) inner = plug_plm_sample_new (1, "/a", "", 0);
  guint period = 1 + g_bytes_get_size (inner);

  /* One of these shifts would put a record at the start of each block. */
  for (guint shift = 0; shift < period; shift++) {
    Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
    PlugPlmTrack *samples = plug_plm_writer_add_track (take.writer, PLUG_STREAM_SAMPLES, 0);
    g_autoptr (GByteArray) nested = g_byte_array_new ();

    for (guint i = 0; i < shift; i++)
      plug_append_u8 (nested, 0);
    while (nested->len < 150000) {
      plug_append_varint (nested, period - 1);
      g_byte_array_append (nested, g_bytes_get_data (inner, NULL), period - 1);
    }
    take_flush (&take);

    gsize start = take.bytes->len;

    add (samples, 5, 0, plug_plm_sample_new (5, "/big", nested->data, nested->len));
    add (samples, 6, 0, plug_plm_sample_new (6, "/after", "", 0));

    g_autoptr (GBytes) whole = take_end (&take);
    g_autoptr (GBytes) damaged = with_byte_changed (whole, start + 20, 1);
    g_autoptr (Reading) reading = read_all (damaged, _i);

    ck_assert_uint_eq (reading->packets->len, 1);
    ck_assert_uint_eq (packet_at (reading, 0)->time, 6);
  }
}
END_TEST

START_TEST (a_second_recording_joined_on_is_left_out)
{
  gsize top, ends[N_BLOCKS];
  g_autoptr (GBytes) one = make_take (&top, ends);
  GByteArray *both = g_bytes_unref_to_array (g_bytes_ref (one));

  g_byte_array_append (both, g_bytes_get_data (one, NULL), g_bytes_get_size (one));

  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (both);
  g_autoptr (Reading) reading = read_all (bytes, TRUE);

  assert_lost_only (reading, N_BLOCKS, N_BLOCKS);
  ck_assert_uint_gt (reading->warnings->len, 0);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, a_file_cut_anywhere_gives_its_whole_blocks, 0, 2);
  tcase_add_loop_test (tests, any_changed_byte_costs_one_block_at_most, 0, 4);
  tcase_add_test (tests, frames_are_never_read_under_the_wrong_header);
  tcase_add_loop_test (tests, the_rest_of_an_oversized_record_is_not_taken_for_records, 0, 2);
  tcase_add_test (tests, a_second_recording_joined_on_is_left_out);
}
