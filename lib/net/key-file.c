#include "net/key-file.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>

#define MAX_KEY_SIZE 4096

char *
plug_key_file_read (const char *path, GError **error)
{
  char key[MAX_KEY_SIZE + 1];
  FILE *file = fopen (path, "rbe");
  gsize size = file != NULL ? fread (key, 1, sizeof key, file) : 0;
  const char *fault = file == NULL || ferror (file) ? g_strerror (errno) : NULL;

  if (file != NULL)
    fclose (file);
  if (size > MAX_KEY_SIZE)
    fault = "a key has at most " G_STRINGIFY (MAX_KEY_SIZE) " bytes";
  else if (memchr (key, '\0', size) != NULL)
    fault = "a key is text with no zero bytes, such as `head -c 32 /dev/urandom | base64` makes";

  while (size > 0 && (key[size - 1] == '\n' || key[size - 1] == '\r'))
    size--;
  if (fault == NULL && size > 0)
    return g_strndup (key, size);
  return plug_fail_null (error, PLUG_ERROR_INVALID, "the key file %s: %s", path,
      fault != NULL ? fault : "it is empty");
}
