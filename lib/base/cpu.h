/* Choosing among the builds of a table of vector routines. base/lanes.h says how to write one. */
#pragma once

#include <glib.h>

/* For the parts of an inner loop, where a call would spill vectors and hide constant arguments. */
#define PLUG_ALWAYS_INLINE __attribute__ ((always_inline)) static inline

/* Arrays that vector routines work on have room for a multiple of this many numbers, so that no
 * routine needs a loop for the last few. */
#define PLUG_MAX_LANES 8

static inline gsize
plug_pad_to_lanes (gsize count)
{
  return (count + PLUG_MAX_LANES - 1) / PLUG_MAX_LANES * PLUG_MAX_LANES;
}

/* Whether this processor has AVX2 and BMI2, or NEON, and PLUG_SIMD is not "none" in the
 * environment. */
gboolean plug_cpu_uses_simd (void);

/* A table @name is built as name_c and as name_simd. Where Plug has no vector instructions for the
 * processor's family, both are plain C. */
#define PLUG_DECLARE_DSP(Type, name) \
  extern const Type name##_c; \
  extern const Type name##_simd; \
  static inline const Type *name (void) \
  { \
    return plug_cpu_uses_simd () ? &name##_simd : &name##_c; \
  }
