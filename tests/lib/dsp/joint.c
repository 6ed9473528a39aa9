#include "check-dsp.h"
#include "codec/curves/joint-dsp.h"

#define N_BLOCKS 12
#define BLOCK PLUG_JOINT_BLOCK
#define PAST PLUG_JOINT_PAST

/* Three streams of symbols, and then three of bits. */
#define N_STREAMS 6

typedef struct {
  PlugJointBlock start;
  PlugJointBlock blocks[N_BLOCKS]; /* as the writer left each */
  guint8 *streams[N_STREAMS];
  gsize sizes[N_STREAMS];
} Recording;

typedef struct {
  PlugJointBlock block;
  PlugSymbolReader symbols[3];
  PlugBitReader bits[3];
} Reader;

static void
recording_clear (Recording *recording)
{
  for (guint i = 0; i < N_STREAMS; i++)
    g_free (recording->streams[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recording, recording_clear)

/* With no more than the promised padding, so that a sanitizer sees a read past it. */
static void
set_stream (Recording *recording, guint index, const guint8 *data, gsize size)
{
  guint8 *padded = g_malloc (size + PLUG_STREAM_PADDING);

  memset (padded, 0x5a, size + PLUG_STREAM_PADDING);
  if (size > 0)
    memcpy (padded, data, size);
  g_free (recording->streams[index]);
  recording->streams[index] = padded;
  recording->sizes[index] = size;
}

/* A signed number of up to 32 bits. */
static gint32
draw_bits (GRand *random, guint n_bits)
{
  return n_bits > 0 ? (gint32) g_rand_int (random) >> (32 - n_bits) : 0;
}

static void
begin_block (PlugJointBlock *block, guint index)
{
  block->first = index * BLOCK;
  for (guint i = 0; i < 3; i++) {
    memcpy (block->values[i], block->values[i] + BLOCK, PAST * sizeof (gint32));
    memcpy (block->changes[i], block->changes[i] + BLOCK, PAST * sizeof (gint32));
  }
}

/* The seeds go through every size of noise, and so every number of low bits. The last have any
 * weights and pulls, whose sums wrap. */
static Recording
record (GRand *random, int seed)
{
  gboolean is_wild = seed > 32;
  guint n_bits = is_wild ? (guint) seed * 5 % 33 : (guint) seed;
  Recording recording = { .start.distributions = plug_distributions () };
  PlugSymbolWriter symbols[3] = { 0 };
  PlugBitWriter bits[3] = { 0 };

  for (guint i = 0; i < 3; i++) {
    recording.start.models[i] = plug_error_model_init (MIN (n_bits + 5, PLUG_MAX_FIRST_ERROR));
    recording.start.values[i][PAST + BLOCK - 1] = draw_bits (random, 32);
    for (guint j = 0; j < PLUG_N_TAPS; j++)
      recording.start.taps[i][j] = (guint32) draw_bits (random, is_wild ? 13 : 6);
    for (guint j = 0; j < i; j++)
      recording.start.siblings[i][j] = (guint32) draw_bits (random, is_wild ? 13 : 6);
    plug_symbols_reserve (&symbols[i], N_BLOCKS * BLOCK);
  }

  PlugJointBlock block = recording.start;

  for (guint index = 0; index < N_BLOCKS; index++) {
    begin_block (&block, index);
    for (guint at = 0; at < G_N_ELEMENTS (block.activity); at++)
      block.activity[at] = (gint16) draw_bits (random, is_wild ? 13 : 9);
    for (guint at = 0; at < BLOCK; at++) {
      for (guint i = 0; i < 3; i++) {
        /* Jumps are escaped. In one block they are common enough to follow each other. */
        gboolean jumps = g_rand_int_range (random, 0, index == N_BLOCKS - 3 ? 3 : 60) == 0;
        gint32 *value = block.values[i] + PAST + at;

        block.pulls[i][at] = draw_bits (random, is_wild ? 32 : 11);
        value[0] = (gint32) ((guint32) value[-1] +
            (guint32) draw_bits (random, jumps ? MIN (n_bits + 10, 32) : n_bits));
        plug_joint_block_write (&block, i, at, symbols, bits);
      }
    }
    recording.blocks[index] = block;
  }

  for (guint i = 0; i < 3; i++) {
    g_autoptr (GByteArray) bytes = g_byte_array_new ();

    plug_symbols_finish (&symbols[i], bytes);
    set_stream (&recording, i, bytes->data, bytes->len);
    set_stream (&recording, 3 + i, bits[i].data, (bits[i].n_bits + 7) / 8);
    g_free (symbols[i].ranges);
    g_free (bits[i].data);
  }
  return recording;
}

static Reader
open_reader (const Recording *recording)
{
  Reader reader = { .block = recording->start };

  for (guint i = 0; i < 3; i++) {
    const guint8 *words = recording->streams[i];

    reader.symbols[i] =
        plug_symbols_open ((PlugCursor){ words, words + recording->sizes[i], FALSE });
    reader.bits[i] = (PlugBitReader){ recording->streams[3 + i], recording->sizes[3 + i], 0 };
  }
  return reader;
}

/* Reads a block with each build, in two parts, either of which may be empty. */
static void
read_block (GRand *random, const Recording *recording, guint index, Reader readers[2])
{
  const PlugJointDsp *builds[] = DSP_BUILDS (plug_joint_dsp);
  const PlugJointBlock *written = &recording->blocks[index];
  gsize cut = index % 3 == 0 ? 0 : (gsize) g_rand_int_range (random, 1, BLOCK + 1);

  for (guint build = 0; build < 2; build++) {
    Reader *reader = &readers[build];

    begin_block (&reader->block, index);
    memcpy (reader->block.pulls, written->pulls, sizeof written->pulls);
    memcpy (reader->block.activity, written->activity, sizeof written->activity);
    builds[build]->read_steps (&reader->block, 0, cut, reader->symbols, reader->bits);
    builds[build]->read_steps (&reader->block, cut, BLOCK, reader->symbols, reader->bits);
  }
}

static void
assert_same_blocks (const PlugJointBlock *a, const PlugJointBlock *b)
{
  assert_that (memcmp (a->values, b->values, sizeof a->values) == 0);
  assert_that (memcmp (a->changes, b->changes, sizeof a->changes) == 0);
  assert_that (memcmp (a->scores, b->scores, sizeof a->scores) == 0);
  assert_that (memcmp (a->models, b->models, sizeof a->models) == 0);
}

static void
assert_same_readers (const Reader readers[2])
{
  assert_same_blocks (&readers[0].block, &readers[1].block);
  for (guint i = 0; i < 3; i++) {
    assert_that (readers[0].symbols[i].state == readers[1].symbols[i].state);
    assert_that (readers[0].symbols[i].input.at == readers[1].symbols[i].input.at);
    assert_that (readers[0].bits[i].position == readers[1].bits[i].position);
  }
}

static gboolean
ran_out (const Reader *reader)
{
  gboolean any = FALSE;

  for (guint i = 0; i < 3; i++)
    any |= reader->symbols[i].input.failed || plug_bits_ran_out (&reader->bits[i]);
  return any;
}

START_TEST (steps_are_read_as_they_were_written)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_auto (Recording) recording = record (random, _i);
  Reader readers[2] = { open_reader (&recording), open_reader (&recording) };

  for (guint index = 0; index < N_BLOCKS; index++) {
    read_block (random, &recording, index, readers);
    assert_same_blocks (&recording.blocks[index], &readers[0].block);
    assert_same_readers (readers);
  }
  for (guint i = 0; i < 3; i++) {
    ck_assert (plug_symbols_ended (&readers[1].symbols[i]));
    ck_assert_uint_eq ((readers[1].bits[i].position + 7) / 8, recording.sizes[3 + i]);
  }
}
END_TEST

/* A damaged chunk must decode alike on every machine, or be refused on every machine. */
START_TEST (damage_is_read_alike_until_a_stream_runs_out)
{
  for (guint stream = 0; stream < N_STREAMS; stream++) {
    g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i * N_STREAMS + stream);
    g_auto (Recording) recording = record (random, _i);
    gsize at = (gsize) (g_rand_double (random) * (double) recording.sizes[stream]);

    if (g_rand_boolean (random))
      set_stream (&recording, stream, recording.streams[stream], at);
    else
      recording.streams[stream][at] ^= (guint8) g_rand_int_range (random, 1, 256);

    Reader readers[2] = { open_reader (&recording), open_reader (&recording) };

    for (guint index = 0; index < N_BLOCKS; index++) {
      read_block (random, &recording, index, readers);
      assert_that (ran_out (&readers[0]) == ran_out (&readers[1]));
      if (!ran_out (&readers[0]))
        assert_same_readers (readers);
    }
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, steps_are_read_as_they_were_written, 0, N_SEEDS);
  tcase_add_loop_test (tests, damage_is_read_alike_until_a_stream_runs_out, 0, N_SEEDS);
}
