/* Damages one take in many ways, and checks all that is read against what was written. */
#include "takes.h"

#include "codec/curves.h"
#include "codec/delta/delta.h"
#include "plm/loss.h"
#include "stream/decoder.h"

#include <plug/sampler.h>

#define STEP (50 * MS)
#define PER_CHUNK 20
#define N_STEPS 160
#define END (N_STEPS * STEP)
#define PCM_SIZE 100 /* of one step */
#define N_TRIALS 24

typedef enum {
  CHANGE,
  ZERO_TOP,
  CUT,
  ZERO,
  REMOVE,
  REPEAT,
  INSERT_ELSEWHERE,
  OVERWRITE,
  REMOVE_BLOCKS,
  REPEAT_BLOCKS,
  N_DAMAGES,
} Damage;

static const char *const names[] = { "curves", "delta", "raw", "audio" };
#define N_STREAMS G_N_ELEMENTS (names)

/* What a reader made of each step of each stream. */
typedef enum {
  ABSENT,
  MEASURED,
  IN_GAP,
} Fate;

typedef struct {
  Fate steps[N_STREAMS][N_STEPS];
} Fates;

/* Whole numbers, which every codec keeps exactly. */
static float
value_at (guint step)
{
  return (float) (step * step % 97);
}

static PlugPlmTrack *
add_track (Take *take, PlugEncoding encoding, PlugHeader *header)
{
  PlugPlmTrack *track = plug_plm_writer_add_track (take->writer, PLUG_STREAM_ANIMATION, 0);
  g_autoptr (PlugSetup) setup = plug_setup_new (encoding, header);

  ck_assert (plug_plm_track_set_setup (track, setup, NULL));
  return track;
}

static PlugHeader *
make_header (const char *name)
{
  PlugHeader *header = plug_header_new (name);

  plug_header_set_rate (header, 20, 1);
  plug_header_add_value (header, "value", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return sealed (header);
}

/* A live recording has each chunk after the rest of its second. */
static GBytes *
make_take (gboolean is_live)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  g_autoptr (PlugHeader) curves_header = make_header ("curves");
  g_autoptr (PlugHeader) delta_header = make_header ("delta");
  g_autoptr (PlugHeader) raw_header = make_header ("raw");
  g_autoptr (PlugDeltaEncoder) encoder =
      plug_delta_encoder_new (delta_header, (PlugBound){ 0, 0 }, NULL);
  PlugPlmTrack *curves = add_track (&take, PLUG_ENCODING_CURVES, curves_header);
  PlugPlmTrack *delta =
      add_track (&take, PLUG_ENCODING_DELTA, plug_delta_encoder_get_header (encoder));
  PlugPlmTrack *raw = add_track (&take, PLUG_ENCODING_RAW, raw_header);
  PlugPlmTrack *audio = take_add_audio (&take, PLUG_ENCODING_PCM);
  g_autoptr (PlugClip) clip = plug_clip_new (1);

  for (guint step = 0; step < N_STEPS; step++) {
    float value = value_at (step);
    PlugPacket *packet = plug_packet_new (
        NULL, step * STEP, STEP, plug_delta_encode (encoder, &value, step % PER_CHUNK == 0));

    packet->is_delta = step % PER_CHUNK != 0;
    ck_assert (plug_plm_track_add (delta, packet, NULL));
    add (raw, step * STEP, PLUG_NO_TIME, g_bytes_new (&value, sizeof value));
    add (audio, step * STEP, STEP, noise (step, PCM_SIZE));
    plug_clip_add_frame (clip, step * STEP, STEP, &value);
    if (clip->n_frames == PER_CHUNK) {
      add (curves, clip->times[0], PER_CHUNK * STEP,
          plug_curves_encode (curves_header, (PlugBound){ 0, 0 }, clip, NULL));
      plug_clip_clear (clip);
    }
    if (is_live && step % 5 == 4)
      take_flush (&take);
  }
  return take_end (&take);
}

/* The offsets of the blocks, and last that of the end mark. */
static GArray *
list_blocks (GBytes *take)
{
  GArray *offsets = g_array_new (FALSE, FALSE, sizeof (guint));
  const guint8 *data = g_bytes_get_data (take, NULL);

  for (guint at = 7, size = 1; size > 0; at += size + 8) {
    PlugCursor word = plug_cursor (data + at, 4);

    g_array_append_val (offsets, at);
    size = plug_cursor_u32 (&word) & G_MAXINT32;
  }
  return offsets;
}

static GBytes *
damage_take (GBytes *take, Damage damage, gboolean keeps_index, GRand *rand)
{
  g_autoptr (GArray) blocks = list_blocks (take);
  const guint8 *data = g_bytes_get_data (take, NULL);
  int end = (int) g_array_index (blocks, guint, blocks->len - 1);
  guint size = keeps_index ? g_bytes_get_size (take) : (guint) end;
  guint from = g_rand_int_range (rand, 0, end);
  guint to = from + g_rand_int_range (rand, 1, end / 3);
  guint place = g_rand_int_range (rand, 7, end);
  GByteArray *out = g_byte_array_append (g_byte_array_new (), data, size);

  if (damage == REMOVE_BLOCKS || damage == REPEAT_BLOCKS) {
    guint first = g_rand_int_range (rand, 0, (int) blocks->len - 2);

    from = g_array_index (blocks, guint, first);
    to = g_array_index (blocks, guint, first + g_rand_int_range (rand, 1, 3));
  }
  to = MIN (to, (guint) end);
  if (damage == REPEAT || damage == REPEAT_BLOCKS)
    place = to;

  if (damage == CHANGE) {
    out->data[from] ^= g_rand_int_range (rand, 1, 256);
  } else if (damage == ZERO_TOP) {
    memset (out->data, 0, 512);
  } else if (damage == CUT) {
    g_byte_array_set_size (out, MAX (from, 7));
  } else if (damage == ZERO) {
    memset (out->data + from, 0, to - from);
  } else if (damage == REMOVE || damage == REMOVE_BLOCKS) {
    g_byte_array_remove_range (out, from, to - from);
  } else if (damage == OVERWRITE) {
    memcpy (out->data + place, data + from, MIN (to - from, end - place));
  } else {
    g_byte_array_set_size (out, place);
    g_byte_array_append (out, data + from, to - from);
    g_byte_array_append (out, data + place, size - place);
  }
  return g_byte_array_free_to_bytes (out);
}

static guint
stream_named (const char *name)
{
  guint stream = 0;

  while (!g_str_equal (names[stream], name))
    stream++;
  return stream;
}

/* @next is the first step that may still come, so that nothing is doubled or out of order. */
static void
note (Fate *steps, guint *next, guint64 time, guint64 duration, Fate fate)
{
  guint first = time / STEP;
  guint last = fate == IN_GAP ? (time + duration) / STEP : first + 1;

  if (time % STEP != 0 || first < *next || last > N_STEPS)
    ck_abort_msg ("step %u comes when %u is due", first, *next);
  for (*next = first; *next < last; (*next)++)
    steps[*next] = fate;
}

static Fates
check_reading (const Reading *reading)
{
  Fates fates = { 0 };
  guint next[N_STREAMS] = { 0 };
  PlugDecoder *decoders[N_STREAMS];

  ck_assert_msg (reading->error == NULL, "%s", reading->error ? reading->error->message : "");
  for (guint i = 0; i < N_STREAMS; i++)
    decoders[i] = plug_decoder_new ();
  for (guint i = 0; i < reading->packets->len; i++) {
    const PlugPacket *packet = reading->packets->pdata[i];
    guint stream = stream_named (packet->setup->name);

    if (packet->setup->header == NULL) {
      g_autoptr (GBytes) sound = noise (packet->time / STEP, PCM_SIZE);

      if (packet->data != NULL && !g_bytes_equal (packet->data, sound))
        ck_abort_msg ("the audio has moved");
      note (fates.steps[stream], &next[stream], packet->time, packet->duration,
          packet->data != NULL ? MEASURED : IN_GAP);
      continue;
    }
    plug_decoder_push (decoders[stream], packet, NULL);
    for (PlugClipEntry entry; plug_decoder_next (decoders[stream], &entry);) {
      if (entry.values != NULL && entry.values[0] != value_at (entry.time / STEP))
        ck_abort_msg ("a frame of %s is wrong", names[stream]);
      note (fates.steps[stream], &next[stream], entry.time, entry.duration,
          entry.values != NULL ? MEASURED : IN_GAP);
    }
  }
  for (guint i = 0; i < N_STREAMS; i++)
    plug_decoder_free (decoders[i]);
  return fates;
}

static guint
count (const Fate *steps, Fate fate)
{
  guint n = 0;

  for (guint step = 0; step < N_STEPS; step++)
    n += steps[step] == fate ? 1 : 0;
  return n;
}

/* Between two things that were read, there is nothing but measurements and gaps. */
static void
check_no_holes (const Fates *fates)
{
  for (guint stream = 0; stream < N_STREAMS; stream++) {
    const Fate *steps = fates->steps[stream];
    guint n_runs = 0;

    for (guint step = 0; step < N_STEPS; step++)
      n_runs += steps[step] != ABSENT && (step == 0 || steps[step - 1] == ABSENT) ? 1 : 0;
    ck_assert_msg (n_runs <= 1, "%s has a hole that is no gap", names[stream]);
  }
}

/* A delta decoder that has run up to a lost keyframe may recover, which it cannot after a seek. */
static gboolean
may_need_history (guint stream, const Fate *steps, guint step)
{
  return g_str_equal (names[stream], "delta") && steps[step - step % PER_CHUNK] != MEASURED;
}

/* Samples backwards, halfway between frames, so that it has to seek and to interpolate. */
static void
check_sampler (GBytes *file, const Fates *fates)
{
  g_autoptr (PlugTake) take =
      plug_take_open_memory (g_bytes_get_data (file, NULL), g_bytes_get_size (file), NULL);

  for (guint stream = 0; stream < N_STREAMS - 1; stream++) {
    const Fate *steps = fates->steps[stream];
    g_autoptr (PlugSampler) sampler =
        plug_sampler_new (take, plug_take_find_stream (take, names[stream]), NULL);

    for (int step = N_STEPS - 2; sampler != NULL && step >= 0; step -= 3) {
      PlugSampleResult result =
          plug_sampler_sample (sampler, (gint64) (step * STEP + STEP / 2), NULL);
      gboolean is_between = steps[step] == MEASURED && steps[step + 1] == MEASURED;
      float mean = (value_at (step) + value_at (step + 1)) / 2;

      if (result == PLUG_SAMPLE_IN_GAP && may_need_history (stream, steps, step))
        continue;
      if (steps[step] == IN_GAP ? result != PLUG_SAMPLE_IN_GAP
              : is_between
              ? result != PLUG_SAMPLE_MEASURED || plug_sampler_get_values (sampler)[0] != mean
              : steps[step] == ABSENT && result == PLUG_SAMPLE_MEASURED)
        ck_abort_msg ("%s, step %d: the sampler gives %d", names[stream], step, result);
    }
  }
}

static void
check_lost_times (PlugPlmFile *file, const Fates *fates)
{
  g_autoptr (GArray) losses = plug_plm_file_find_lost_times (file, NULL, NULL);
  Fates listed = { 0 };

  for (guint i = 0; i < losses->len; i++) {
    const PlugPlmLoss *loss = &g_array_index (losses, PlugPlmLoss, i);

    for (guint64 time = loss->start; time < loss->end && loss->end <= END; time += STEP)
      listed.steps[stream_named (loss->stream->name)][time / STEP] = IN_GAP;
  }
  for (guint stream = 0; stream < N_STREAMS; stream++) {
    for (guint step = 0; step < N_STEPS; step++) {
      if ((listed.steps[stream][step] == IN_GAP) != (fates->steps[stream][step] == IN_GAP))
        ck_abort_msg ("%s, step %u: the list of lost times is wrong", names[stream], step);
    }
  }
}

static void
check_span (GBytes *file, const Fates *whole, GRand *rand)
{
  guint first = g_rand_int_range (rand, 0, N_STEPS);
  guint last = g_rand_int_range (rand, (int) first, N_STEPS);
  g_autoptr (Reading) reading = read_from (file, first * STEP, (last + 1) * STEP);
  Fates fates = check_reading (reading);

  for (guint stream = 0; stream < N_STREAMS; stream++) {
    for (guint step = first; step <= last; step++) {
      if (fates.steps[stream][step] != whole->steps[stream][step] &&
          !(fates.steps[stream][step] == IN_GAP &&
              may_need_history (stream, whole->steps[stream], step)))
        ck_abort_msg ("%s, step %u: a seek to %u changes it", names[stream], step, first);
    }
  }
}

static void
check_damage (GBytes *file, Damage damage, gboolean has_index, GRand *rand)
{
  g_autoptr (Reading) reading = read_all (file, TRUE);
  g_autoptr (Reading) piped = read_all (file, FALSE);
  g_autoptr (GBytes) copy = copy_file (file);
  g_autoptr (Reading) repaired = read_all (copy, TRUE);
  Fates fates = check_reading (reading);
  Fates piped_fates = check_reading (piped);
  Fates repaired_fates = check_reading (repaired);

  ck_assert_uint_gt (reading->warnings->len, 0);
  check_no_holes (&fates);
  check_no_holes (&piped_fates);
  check_no_holes (&repaired_fates);
  /* A copy also finds blocks that are not where the index says. */
  if (damage != OVERWRITE)
    ck_assert_mem_eq (&fates, &repaired_fates, sizeof fates);
  check_sampler (file, &fates);
  check_sampler (copy, &repaired_fates);
  check_lost_times (reading->file, &repaired_fates);
  check_span (file, &fates, rand);

  for (guint stream = 0; stream < N_STREAMS; stream++) {
    guint n_measured = count (fates.steps[stream], MEASURED);

    /* The last raw frame has no duration, so its stream ends where it begins. */
    if (has_index && damage != CUT)
      ck_assert_uint_le (count (fates.steps[stream], ABSENT), stream == 2 ? 1 : 0);
    if (damage == CHANGE || damage == ZERO_TOP) {
      ck_assert_uint_ge (n_measured, N_STEPS - PER_CHUNK);
      ck_assert_uint_ge (count (piped_fates.steps[stream], MEASURED), N_STEPS - 2 * PER_CHUNK);
    }
    if (damage == REPEAT_BLOCKS)
      ck_assert_uint_eq (n_measured, N_STEPS);
    /* Only the block in which the bytes land is broken. */
    if (damage == REPEAT || damage == INSERT_ELSEWHERE)
      ck_assert_uint_ge (n_measured, N_STEPS - PER_CHUNK);
  }
}

START_TEST (what_survives_is_right_and_what_is_lost_is_a_gap)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (_i);
  g_autoptr (GBytes) converted = make_take (FALSE);
  g_autoptr (GBytes) live = make_take (TRUE);

  for (guint trial = 0; trial < N_TRIALS; trial++) {
    gboolean has_index = trial % 2 == 0;
    g_autoptr (GBytes) file = damage_take (trial % 4 < 2 ? converted : live, _i, has_index, rand);

    check_damage (file, _i, has_index, rand);
  }
}
END_TEST

START_TEST (a_chunk_that_does_not_decode_is_a_gap_too)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);
  g_autoptr (PlugHeader) header = make_header ("curves");
  PlugPlmTrack *track = add_track (&take, PLUG_ENCODING_CURVES, header);

  for (guint step = 0; step < 3; step++) {
    g_autoptr (PlugClip) clip = plug_clip_new (1);

    plug_clip_add_frame (clip, step * STEP, STEP, (float[]){ value_at (step) });
    add (track, step * STEP, STEP,
        step == 1 ? g_bytes_new ("\1\1", 2)
                  : plug_curves_encode (header, (PlugBound){ 0, 0 }, clip, NULL));
  }

  g_autoptr (GBytes) file = take_end (&take);
  g_autoptr (Reading) reading = read_all (file, TRUE);
  const Fates expected = { .steps = { { MEASURED, IN_GAP, MEASURED } } };
  Fates fates = check_reading (reading);

  ck_assert_mem_eq (&fates, &expected, sizeof fates);
  check_sampler (file, &expected);
  check_lost_times (reading->file, &expected);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, what_survives_is_right_and_what_is_lost_is_a_gap, 0, N_DAMAGES);
  tcase_add_test (tests, a_chunk_that_does_not_decode_is_a_gap_too);
}
