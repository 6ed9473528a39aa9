/* A stream of values as words of 4 or 8 bytes. Each word is stored as its difference from a
 * prediction, and the bytes of equal weight are stored together, as a plane. */
#pragma once

#include "base/wire.h"

typedef enum {
  PLUG_WORDS_PLAIN, /* the bytes as they are, and not in planes */
  PLUG_WORDS_ZERO,
  PLUG_WORDS_COLUMN,  /* the column's last value */
  PLUG_WORDS_SUBJECT, /* its last value for the same subject */
  PLUG_WORDS_LINE,    /* the line through its last two for that subject */
  PLUG_WORDS_N_PREDICTORS
} PlugWordPredictor;

typedef struct {
  PlugWordPredictor predictor;
  guint width;
  guint32 scale; /* divides every difference */
} PlugWordCoding;

/* Where a value lies in its stream, and the earlier ones of its size that may predict it. One that
 * does not exist is given as @offset. */
typedef struct {
  guint32 offset;
  guint32 size;
  guint32 column_last;
  guint32 subject_last;
  guint32 subject_before;
} PlugWordValue;

/* Writes the planes of @data to @planes, and sets the scale. @values, of PlugWordValue, cover
 * @data, and each is a whole number of words. */
void plug_words_encode (
    PlugWordCoding *coding, const GByteArray *data, const GArray *values, guint8 *planes);

/* Decoding is in place. The first turns the planes into differences. The second then turns those
 * of each value, in order, into the value. */
void plug_words_join_planes (const PlugWordCoding *coding, guint8 *data, gsize size);
void plug_words_restore (const PlugWordCoding *coding, guint8 *data, const PlugWordValue *value);
