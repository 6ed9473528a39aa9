#include "base/cpu.h"

static gboolean
has_simd (void)
{
#if defined(__x86_64__)
  return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2");
#elif defined(__aarch64__)
  /* Every 64-bit ARM processor has NEON. */
  return TRUE;
#else
  return FALSE;
#endif
}

gboolean
plug_cpu_uses_simd (void)
{
  enum {
    PLAIN = 1,
    SIMD
  };
  static gsize choice;

  if (g_once_init_enter (&choice))
    g_once_init_leave (
        &choice, has_simd () && g_strcmp0 (g_getenv ("PLUG_SIMD"), "none") != 0 ? SIMD : PLAIN);
  return choice == SIMD;
}
