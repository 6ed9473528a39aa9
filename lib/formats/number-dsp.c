#include "formats/number-dsp.h"

#include "base/lanes-text.h"

PLUG_ALWAYS_INLINE Octets
match_blanks (Octets text)
{
  return octets_match (text, ' ') | octets_match (text, '\t');
}

/* A bit for each of 64 characters. */
PLUG_ALWAYS_INLINE guint64
find_blanks (const char *text)
{
  guint64 bits = 0;

  for (guint i = 0; i < 64; i += sizeof (Octets))
    bits |= (guint64) octets_match_bits (match_blanks (octets_load (text + i))) << i;
  return bits;
}

/* All the bytes ahead of the first of @matches. */
PLUG_ALWAYS_INLINE Octets
ahead_of (Octets matches)
{
  return (matches - 1) & ~matches;
}

/* @heads and @tails are the 16 characters from the start of a word. They become 16 digits: a zero,
 * those ahead of the mark, those after it, and more zeros. Returns what to divide that number by,
 * or NaN. Both are exact, so the quotient is rounded correctly. */
PLUG_ALWAYS_INLINE Doubles
extract_digits (guint64 *heads, guint64 *tails)
{
  Octets head = octets_load (heads);
  Octets tail = octets_load (tails);
  Octets head_blanks = match_blanks (head);
  Octets tail_blanks = match_blanks (tail);
  Octets in_head = ahead_of (head_blanks);
  Octets in_tail = (tail_blanks - (in_head >> 63)) & ~tail_blanks;
  Octets minus = octets_match (head, '-') & 0xff;
  Octets stops = octets_match (head, '.') | octets_match (head, ',') | head_blanks;
  Octets whole = ahead_of (stops);
  Octets digits = (head ^ EACH_BYTE ('0')) & in_head & ~minus;
  Octets high = (digits & whole) << 8 | (digits & ~whole << 8);
  Octets low = (tail ^ EACH_BYTE ('0')) & in_tail;
  Doubles divisor = octets_join_digits (whole + 1) *
      doubles_select (minus == 0, doubles_all (1e8), doubles_all (-1e8));

  DoublesMask is_unfit = (stops == 0) | ((head_blanks | tail_blanks) == 0);
  DoublesMask has_no_digit = (in_head & ~minus & ~stops) == 0;
  DoublesMask has_only_digits =
      (octets_match_up_to (high, 9) & octets_match_up_to (low, 9)) == G_MAXUINT64;
  Doubles nan = doubles_all (NAN);

  octets_store (heads, high);
  octets_store (tails, low);
  return doubles_select (
      is_unfit | has_no_digit, nan, doubles_select (has_only_digits, divisor, nan));
}

PLUG_ALWAYS_INLINE Doubles
join_digits (const guint64 *heads, const guint64 *tails)
{
  return octets_join_digits (octets_load (heads)) * 1e8 + octets_join_digits (octets_load (tails));
}

static guint
parse_words (const char *text, guint length, PlugWords *words)
{
  guint64 heads[PLUG_STRETCH_WORDS];
  guint64 tails[PLUG_STRETCH_WORDS];
  guint64 follows_blank = 1;
  gsize n_words = 0;

  for (gsize block = 0; block < length; block += 64) {
    guint64 blanks = find_blanks (text + block);

    for (guint64 starts = ~blanks & (blanks << 1 | follows_blank); starts != 0;
         starts &= starts - 1) {
      gsize start = block + (guint) __builtin_ctzll (starts);

      memcpy (&heads[n_words], text + start, 8);
      memcpy (&tails[n_words], text + start + 8, 8);
      words->starts[n_words++] = (guint16) start;
    }
    follows_blank = blanks >> 63;
  }
  memset (&heads[n_words], 0, sizeof (Octets));
  memset (&tails[n_words], 0, sizeof (Octets));
  for (gsize i = 0; i < n_words; i += N_DOUBLES)
    doubles_store (&words->values[i], extract_digits (&heads[i], &tails[i]));
  for (gsize i = 0; i < n_words; i += N_DOUBLES)
    doubles_store (
        &words->values[i], join_digits (&heads[i], &tails[i]) / doubles_load (&words->values[i]));
  return (guint) n_words;
}

/* @number / @divisor, rounded down. Both are whole, and @number is below 10^12. */
PLUG_ALWAYS_INLINE Doubles
divide (Doubles number, double divisor)
{
  return doubles_round ((number - (divisor - 1) / 2) * (1 / divisor));
}

/* Sixteen digits in fours: two zeros and six whole digits; then a zero in place of the point, six
 * decimals and a zero. */
PLUG_ALWAYS_INLINE void
split_in_fours (Doubles value, PlugHalfText *heads, PlugHalfText *tails)
{
  Doubles millionths = doubles_round (doubles_abs (value) * 1e6);
  Doubles thousandths = divide (millionths, 1e3);
  Doubles ones = divide (millionths, 1e6);
  Doubles myriads = divide (millionths, 1e10);

  octets_store (
      heads, octets_from_whole (myriads) | octets_from_whole (ones - myriads * 1e4) << 32);
  octets_store (tails,
      octets_from_whole (thousandths - ones * 1e3) |
          octets_from_whole (millionths * 10 - thousandths * 1e4) << 32);
}

/* Makes text of those digits, without leading and trailing zeros. */
PLUG_ALWAYS_INLINE void
trim_digits (Doubles value, PlugHalfText *heads, PlugHalfText *tails)
{
  Octets fits = octets_from_mask (doubles_abs (value * 1e6) < 1e12 - 0.5);
  Octets is_negative = octets_from_mask (value * 1e6 < -0.5);
  Octets high = octets_load (heads) & fits;
  Octets low = octets_load (tails) & fits;

  /* The last whole digit stays even if it is 0. A sign takes the place of a leading zero. */
  Octets leading = ahead_of (~octets_match (high, 0) | G_MAXUINT64 << 56);
  Octets skipped = leading >> (is_negative & 8);
  Octets head = (high | EACH_BYTE ('0')) ^ ((leading ^ skipped) & EACH_BYTE ('0' ^ '-'));
  Octets tail = (low | EACH_BYTE ('0')) ^ ('0' ^ '.');

  /* All up to the last decimal that is not 0. */
  Octets kept = low | low >> 8;

  kept |= kept >> 16;
  kept |= kept >> 32;

  Octets n_skipped = octets_count_matches (skipped);
  Octets length = 16 - n_skipped - octets_count_matches (octets_match (kept, 0));

  octets_store (heads, head >> 8 * n_skipped | tail << (64 - 8 * n_skipped));
  octets_store (tails, tail >> 8 * n_skipped | (length & fits) << 56);
}

static void
print_millionths (const double *values, gsize n_values, PlugHalfText *heads, PlugHalfText *tails)
{
  /* In short loops the processor can overlap the long chains of one round with the next. */
  for (gsize i = 0; i < n_values; i += N_DOUBLES)
    split_in_fours (doubles_load (&values[i]), &heads[i], &tails[i]);
  for (gsize i = 0; i < n_values; i += N_DOUBLES) {
    octets_store (&heads[i], octets_split_digits (octets_load (&heads[i])));
    octets_store (&tails[i], octets_split_digits (octets_load (&tails[i])));
  }
  for (gsize i = 0; i < n_values; i += N_DOUBLES)
    trim_digits (doubles_load (&values[i]), &heads[i], &tails[i]);
}

const PlugNumberDsp PLUG_DSP (plug_number_dsp) = { parse_words, print_millionths };
