/* Lanes that each hold eight characters, the first in the lowest byte: see base/lanes.h. There are
 * as many as a Doubles has, and comparing them gives a DoublesMask. */
#pragma once

#include "base/lanes.h"

typedef LANES_OF (guint64, N_DOUBLES) Octets;
typedef guint8 OctetBytes __attribute__ ((vector_size (sizeof (Octets))));

#define EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

/* From numbers that hold characters as memory does. */
PLUG_ALWAYS_INLINE Octets
octets_load (const void *from)
{
  Octets lanes;

  memcpy (&lanes, from, sizeof lanes);
  return BY_TARGET (GUINT64_FROM_LE (lanes), lanes, lanes);
}

PLUG_ALWAYS_INLINE void
octets_store (void *to, Octets lanes)
{
  lanes = BY_TARGET (GUINT64_TO_LE (lanes), lanes, lanes);
  memcpy (to, &lanes, sizeof lanes);
}

/* All bytes set in the lanes of @mask, and none in the others. */
PLUG_ALWAYS_INLINE Octets
octets_from_mask (DoublesMask mask)
{
  return (Octets) BY_TARGET (-mask, mask, mask);
}

/* The bits of a whole number from 0 to 2^32. Anything else gives garbage. */
PLUG_ALWAYS_INLINE Octets
octets_from_whole (Doubles number)
{
  Doubles shifted = number + 0x1p52;
  Octets bits;

  memcpy (&bits, &shifted, sizeof bits);
  return bits & G_MAXUINT32;
}

/* These two give 0xff for each byte that passes, and 0 for the others. */
PLUG_ALWAYS_INLINE Octets
octets_match (Octets octets, guint8 byte)
{
  return (Octets) ((OctetBytes) octets == byte);
}

PLUG_ALWAYS_INLINE Octets
octets_match_up_to (Octets octets, guint8 byte)
{
  return (Octets) ((OctetBytes) octets <= byte);
}

PLUG_ALWAYS_INLINE Octets
octets_count_matches (Octets matches)
{
  Octets ones = matches & EACH_BYTE (1);

  return BY_TARGET (ones * EACH_BYTE (1) >> 56,
      (Octets) _mm256_sad_epu8 ((__m256i) ones, _mm256_setzero_si256 ()),
      ones * EACH_BYTE (1) >> 56);
}

/* A bit for each byte of @matches, from the lowest up. */
PLUG_ALWAYS_INLINE guint32
octets_match_bits (Octets matches)
{
#if N_DOUBLES == 4
  return (guint32) _mm256_movemask_epi8 ((__m256i) matches);
#else
  guint32 bits = 0;

  /* Each byte keeps a bit of its own, and the product sums them in its top byte. */
  for (guint lane = 0; lane < N_DOUBLES; lane++)
    bits |= (guint32) ((LANE (matches, lane) & 0x8040201008040201) * EACH_BYTE (1) >> 56)
        << 8 * lane;
  return bits;
#endif
}

/* The number whose eight decimal digits are the bytes of @digits, each from 0 to 9. */
PLUG_ALWAYS_INLINE Doubles
octets_join_digits (Octets digits)
{
#if N_DOUBLES == 4
  __m256i twos = _mm256_maddubs_epi16 ((__m256i) digits, _mm256_set1_epi16 (1 << 8 | 10));
  __m256i fours = _mm256_madd_epi16 (twos, _mm256_set1_epi32 (1 << 16 | 100));
  Octets eight =
      (Octets) _mm256_mul_epu32 (fours, _mm256_set1_epi64x (10000)) + ((Octets) fours >> 32);

  /* AVX2 cannot convert such lanes, so they go in the low bits of 2^52. */
  return (Doubles) (eight | (Octets) doubles_all (0x1p52)) - 0x1p52;
#else
  Octets twos = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  Octets fours = (twos * 100 + (twos >> 16)) & 0x0000ffff0000ffff;

  return LANES_CONVERT (Doubles, (DoublesMask) ((fours * 10000 + (fours >> 32)) & 0xffffffff));
#endif
}

/* The reverse, from @fours, whose low 32 bits are the number of the first four digits and whose
 * high 32 bits are that of the last four. */
PLUG_ALWAYS_INLINE Octets
octets_split_digits (Octets fours)
{
  /* Each division is a product and a shift, which is exact in this range. */
#if N_DOUBLES == 4
  typedef guint16 Shorts __attribute__ ((vector_size (sizeof (Octets))));
  Shorts hundreds = (Shorts) _mm256_mulhi_epu16 ((__m256i) fours, _mm256_set1_epi16 (5243)) >> 3;
  Octets twos = (Octets) hundreds | (Octets) ((Shorts) fours - hundreds * 100) << 16;
  Shorts tens = (Shorts) _mm256_mulhi_epu16 ((__m256i) twos, _mm256_set1_epi16 (6554));

  return (Octets) (tens | ((Shorts) twos - tens * 10) << 8);
#else
  Octets hundreds = (fours * 5243 >> 19) & 0x0000007f0000007f;
  Octets twos = hundreds | (fours - hundreds * 100) << 16;
  Octets tens = (twos * 103 >> 10) & 0x000f000f000f000f;

  return tens | (twos - tens * 10) << 8;
#endif
}
