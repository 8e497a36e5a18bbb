"""What answers are judged against."""
