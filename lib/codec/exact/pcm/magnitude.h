/* IEEE 754 numbers taken apart and put together with integers alone, so that no processor's
 * rounding mode or treatment of denormals matters. Bit 0 is the place of the smallest denormal. */
#pragma once

#include "codec/curves/bits.h"

typedef struct {
  guint fraction_bits;
  guint64 infinity;
  guint64 sign;
} PlugFloatType;

/* The number @digits * 2^@place. */
typedef struct {
  guint64 digits;
  int place;
} PlugMagnitude;

static inline PlugFloatType
plug_float_type (guint size)
{
  return size == 4 ? (PlugFloatType){ 23, 0x7f800000, 0x80000000 }
                   : (PlugFloatType){ 52, (guint64) 0x7ff << 52, (guint64) 1 << 63 };
}

/* The place above the highest bit of @magnitude, which is not 0. */
static inline int
plug_magnitude_top (PlugMagnitude magnitude)
{
  return magnitude.place + (int) plug_log2 (magnitude.digits) + 1;
}

/* Infinities and NaNs give 0. */
static inline PlugMagnitude
plug_magnitude_from_bits (const PlugFloatType *type, guint64 bits)
{
  guint64 positive = bits & ~type->sign;
  guint64 place = MAX (positive >> type->fraction_bits, 1) - 1;

  return (PlugMagnitude){ positive < type->infinity ? positive - (place << type->fraction_bits) : 0,
    (int) place };
}

/* The nearest float, with ties to even. @magnitude is at least 1. */
static inline guint64
plug_magnitude_to_bits (const PlugFloatType *type, PlugMagnitude magnitude)
{
  int place = MAX (plug_magnitude_top (magnitude) - (int) type->fraction_bits - 1, 0);
  int excess = place - magnitude.place;
  guint64 digits = excess > 0 ? magnitude.digits >> excess : magnitude.digits << -excess;

  if ((guint64) place >= type->infinity >> type->fraction_bits)
    return type->infinity;
  if (excess > 0)
    digits += (magnitude.digits << (64 - excess) | (digits & 1)) > (guint64) 1 << 63;
  return MIN (((guint64) place << type->fraction_bits) + digits, type->infinity);
}
