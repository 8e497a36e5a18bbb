"""Runs judged in pairs, and rated by Bradley-Terry."""
