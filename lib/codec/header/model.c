/* Each context remembers which bytes have followed it, and how often. Those bytes are offered as
 * candidates, one at a time, and a flag says whether each is the right one. Most bytes take one
 * flag, where coding their bits would take eight. */
#include "codec/header/model.h"

#include "codec/curves/entropy.h"
#include "codec/header/contexts.h"
#include "codec/header/dictionary.h"
#include "codec/header/followers.h"

/* Chances and weights are in 65536ths. Log odds are in 256ths of a bit. */
#define ONE 65536
#define MAX_LOG_ODDS (15 * 256)

/* One for each context, and one for the candidate itself. */
#define N_INPUTS (PLUG_N_CONTEXTS + 1)
#define N_STATES 8

/* A weight learns quickly at first, and settles as it is used. */
#define FIRST_WEIGHT (ONE / 6)
#define SLOWEST_RATE 4

/* Smaller errors teach little, and most errors are smaller. */
#define MIN_ERROR 512

/* Only the end of the dictionary trains the weights. The rest would double the time for no gain. */
#define N_TRAINING_BYTES 1500

typedef struct {
  gint64 slope;
  gint64 offset;
  guint n_uses;
} Weight;

struct _PlugTextModel {
  GString *text;
  PlugTextPlace place;
  PlugFollowerTable *table;
  Weight weights[PLUG_N_TEXT_CLASSES][N_INPUTS][N_STATES];
};

/* The logarithm of four times @count plus one, with straight lines between the powers of two. */
static int
log_count (guint count)
{
  return plug_octaves (4 * count + 1);
}

/* The logistic function, with straight lines likewise. */
static int
to_chance (gint64 log_odds)
{
  guint size = (guint) MIN (ABS (log_odds), MAX_LOG_ODDS);
  int lesser = (int) (ONE * 256 / (256 + ((256 + size % 256) << size / 256)));

  return log_odds > 0 ? ONE - lesser : lesser;
}

static gboolean
code_flag (PlugRangeCoder *coder, int chance, gboolean flag)
{
  guint64 bound = coder->range / ONE * (guint) chance;

  if (coder->out == NULL)
    flag = coder->code < bound;
  plug_range_narrow (coder, flag ? 0 : bound, flag ? bound : coder->range - bound);
  return flag;
}

/* Codes whether @candidate is the byte, after @rank others were not, and learns from the answer.
 * With no @coder it only learns. */
static gboolean
offer (Weight weights[N_INPUTS][N_STATES], PlugFollowers followers[PLUG_N_CONTEXTS],
    PlugRangeCoder *coder, guint8 candidate, guint rank, gboolean is_right)
{
  gboolean ends_word = candidate == ' ' || candidate == ',' || candidate == '\n';
  Weight *chosen[N_INPUTS];
  int inputs[N_INPUTS];
  gint64 sum = 0;

  for (guint i = 0; i < PLUG_N_CONTEXTS; i++) {
    guint count = plug_followers_count (&followers[i], candidate);
    guint others = followers[i].total -= count;
    guint state = (count > 0) + 2 * (others > 0);

    chosen[i] = &weights[i][state + (state == 3 && followers[i].items[0].byte == candidate)];
    inputs[i] = log_count (count) - log_count (others);
  }
  chosen[PLUG_N_CONTEXTS] = &weights[PLUG_N_CONTEXTS][MIN (rank, 3) + 4 * ends_word];
  inputs[PLUG_N_CONTEXTS] = 0;
  for (guint i = 0; i < N_INPUTS; i++)
    sum += (FIRST_WEIGHT + chosen[i]->slope) * inputs[i] + chosen[i]->offset * 256;

  int chance = to_chance (sum >> 16);

  if (coder != NULL)
    is_right = code_flag (coder, chance, is_right);

  gint64 error = is_right * ONE - chance;

  if (ABS (error) < MIN_ERROR)
    return is_right;
  for (guint i = 0; i < N_INPUTS; i++) {
    gint64 step = error * (SLOWEST_RATE + 512 / (16 + chosen[i]->n_uses++));

    chosen[i]->slope += step * inputs[i] >> 18;
    chosen[i]->offset += step >> 8;
  }
  return is_right;
}

static guint8
code_byte (PlugTextModel *model, PlugFollowers followers[PLUG_N_CONTEXTS], PlugRangeCoder *coder,
    guint8 byte)
{
  guint class = plug_text_place_get_class (&model->place);
  guint8 was_offered[256] = { 0 };
  guint rank = 0;

  for (guint i = 0; i < PLUG_N_CONTEXTS; i++) {
    for (guint j = 0; j < followers[i].n_items; j++) {
      guint8 candidate = followers[i].items[j].byte;

      if (was_offered[candidate])
        continue;
      if (offer (model->weights[class], followers, coder, candidate, rank++, candidate == byte))
        return candidate;
      was_offered[candidate] = TRUE;
    }
  }
  return coder != NULL ? (guint8) plug_code_uniform (coder, byte, 256) : byte;
}

static void
find_followers (PlugTextModel *model, PlugFollowers followers[PLUG_N_CONTEXTS])
{
  guint32 contexts[PLUG_N_CONTEXTS];

  plug_text_place_get_contexts (&model->place, model->text, contexts);
  for (guint i = 0; i < PLUG_N_CONTEXTS; i++)
    followers[i] = plug_follower_table_find (model->table, contexts[i]);
}

static void
add_byte (PlugTextModel *model, const PlugFollowers followers[PLUG_N_CONTEXTS], guint8 byte)
{
  for (guint i = 0; i < PLUG_N_CONTEXTS; i++)
    plug_follower_table_add (model->table, &followers[i], byte);
  plug_text_place_advance (&model->place, g_string_append_c (model->text, (char) byte));
}

guint8
plug_text_model_code (PlugTextModel *model, PlugRangeCoder *coder, guint8 byte)
{
  PlugFollowers followers[PLUG_N_CONTEXTS];

  find_followers (model, followers);
  byte = code_byte (model, followers, coder, byte);
  add_byte (model, followers, byte);
  return byte;
}

static gpointer
learn_dictionary (gpointer unused)
{
  g_autoptr (GString) dictionary = plug_header_dictionary_new ();
  PlugTextModel *model = g_new0 (PlugTextModel, 1);

  model->text = g_string_new (NULL);
  model->table = plug_follower_table_new ();
  for (gsize i = 0; i < dictionary->len; i++) {
    PlugFollowers followers[PLUG_N_CONTEXTS];

    find_followers (model, followers);
    if (dictionary->len - i <= N_TRAINING_BYTES)
      code_byte (model, followers, NULL, (guint8) dictionary->str[i]);
    add_byte (model, followers, (guint8) dictionary->str[i]);
  }
  return model;
}

PlugTextModel *
plug_text_model_new (void)
{
  static GOnce once = G_ONCE_INIT;
  const PlugTextModel *primed = g_once (&once, learn_dictionary, NULL);
  PlugTextModel *model = g_memdup2 (primed, sizeof *primed);

  model->text = g_string_new_len (primed->text->str, (gssize) primed->text->len);
  model->table = plug_follower_table_copy (primed->table);
  return model;
}

void
plug_text_model_free (PlugTextModel *model)
{
  g_string_free (model->text, TRUE);
  plug_follower_table_free (model->table);
  g_free (model);
}
