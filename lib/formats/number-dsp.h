/* Parsing and printing the numbers of a row side by side. */
#pragma once

#include "base/cpu.h"

/* The most characters in one stretch of a row, and how many spaces must follow them. */
#define PLUG_STRETCH_LENGTH 1024
#define PLUG_STRETCH_PADDING 64

#define PLUG_STRETCH_WORDS (PLUG_STRETCH_LENGTH / 2 + PLUG_MAX_LANES)

/* What lies between spaces and tabs. */
typedef struct {
  guint16 starts[PLUG_STRETCH_WORDS];
  /* The nearest double, if the word is a plain decimal: at most 15 characters, with at most 7 ahead
   * of any point or comma, and no exponent or plus sign. Otherwise NaN. */
  double values[PLUG_STRETCH_WORDS];
} PlugWords;

/* Half of the text of a number. The last byte of the second half is the length of the text. */
typedef struct {
  char text[8];
} PlugHalfText;

typedef struct {
  /* Returns how many words there are. */
  guint (*parse_words) (const char *text, guint length, PlugWords *words);
  /* Rounds to six decimals, and prints as plug_print_fixed() does. A number that is not finite, or
   * has more than six whole digits, gets a length of 0. */
  void (*print_millionths) (
      const double *values, gsize n_values, PlugHalfText *heads, PlugHalfText *tails);
} PlugNumberDsp;

PLUG_DECLARE_DSP (PlugNumberDsp, plug_number_dsp)
