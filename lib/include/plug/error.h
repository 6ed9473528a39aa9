/* How libplug reports failure. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#if defined(__GNUC__)
#define PLUG_API __attribute__ ((visibility ("default")))
#else
#define PLUG_API
#endif

#define PLUG_ERROR (plug_error_quark ())

typedef enum {
  /* The data is damaged, or is not what it claims to be. */
  PLUG_ERROR_INVALID,
  /* The data passes a limit, which the message names. */
  PLUG_ERROR_LIMIT,
  /* The data is sound, but is from a later version or does not fit the format asked for. */
  PLUG_ERROR_UNSUPPORTED,
  /* A name or pattern matches nothing. */
  PLUG_ERROR_NOT_FOUND,
} PlugError;

PLUG_API GQuark plug_error_quark (void);

G_END_DECLS
