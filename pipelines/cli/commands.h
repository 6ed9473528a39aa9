/* The subcommands of `plug`. @arguments begins with the subcommand's name. An error in the
 * G_OPTION_ERROR domain is wrong usage. */
#pragma once

#include <glib.h>

gboolean cli_convert (char **arguments, GError **error);
gboolean cli_restore (char **arguments, GError **error);
gboolean cli_verify (char **arguments, GError **error);
gboolean cli_info (char **arguments, GError **error);
gboolean cli_compare (char **arguments, GError **error);
gboolean cli_record (char **arguments, GError **error);
gboolean cli_play (char **arguments, GError **error);
