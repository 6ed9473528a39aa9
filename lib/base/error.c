#include "base/error.h"

GQuark
plug_error_quark (void)
{
  /* The string is copied because a plugin's memory can be unloaded. */
  return g_quark_from_string ("plug-error-quark");
}

void
plug_set_error (GError **error, PlugError code, const char *format, ...)
{
  va_list arguments;

  if (error == NULL)
    return;
  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (PLUG_ERROR, code, format, arguments));
  va_end (arguments);
}
