/* A decoder must repeat the encoder's predictions to the bit. So both run in the default
 * floating-point mode, though their caller may round otherwise or flush small numbers to zero. */
#pragma once

#include <fenv.h>
#include <float.h>
#include <glib.h>

#if FLT_EVAL_METHOD != 0
#error "Doubles are given excess precision. On 32-bit x86, build with -msse2 -mfpmath=sse."
#endif

/* The caller's mode, which is put back at the end of the scope. */
typedef fenv_t PlugFloatMode;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugFloatMode, fesetenv)

static inline PlugFloatMode
plug_float_mode_use_default (void)
{
  PlugFloatMode callers;

  fegetenv (&callers);
  fesetenv (FE_DFL_ENV);
  return callers;
}
