"""nuggetjudge inside other tools."""
