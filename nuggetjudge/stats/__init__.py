"""Statistics on arrays. Nothing here knows a judge."""
