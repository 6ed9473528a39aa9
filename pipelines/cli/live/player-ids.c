#include "live/player-ids.h"

#include "base/limits.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* An abstract socket's name has one owner, leaves no file, and is freed even by a crash. Nothing
 * listens on it. */
static gboolean
bind_name (int fd, const CliEndpoint *receiver, guint id)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  const char *host =
      g_ascii_strcasecmp (receiver->host, "localhost") == 0 ? "127.0.0.1" : receiver->host;

  g_snprintf (address.sun_path + 1, sizeof address.sun_path - 1, "plug-player/%u/%u/%s", id,
      receiver->port, host);
  return bind (fd, (struct sockaddr *) &address, sizeof address) == 0;
}

guint
cli_player_id_reserve (const CliEndpoint *receiver, guint wanted)
{
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

  if (fd < 0)
    return wanted;
  for (guint i = 0; i < PLUG_MAX_SENDERS; i++) {
    guint id = (wanted - 1 + i) % PLUG_MAX_SENDERS + 1;

    if (bind_name (fd, receiver, id))
      return id;
  }
  close (fd);
  return wanted;
}
