"""A reader of Plug's formats, written from docs/format-*.md and proto/. It shares no code with
libplug, and is meant to be plain rather than fast or safe against hostile files."""
